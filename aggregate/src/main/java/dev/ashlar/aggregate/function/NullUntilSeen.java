package dev.ashlar.aggregate.function;

import static dev.ashlar.memory.Layouts.BYTE;

import dev.ashlar.blocked.FixedVector;
import dev.ashlar.internal.Jit;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.util.function.IntPredicate;

/**
 * State whose result is null for a group that has had no value. Once every group has had one, which
 * is usually soon, keeping track costs nothing.
 */
abstract class NullUntilSeen extends GroupState {
  private final FixedVector seen = fixed(1);
  private int unseen;
  private int seenBelow;

  NullUntilSeen(MemoryPool pool) {
    super(pool);
  }

  final void markSeen(GroupedRows rows) {
    if (unseen == 0) {
      return;
    }
    MemorySegment flags = seen.segment();
    int[] groups = rows.groups();
    int count = rows.count();
    // The groups that are known to be seen share one flag, so that they miss no cache.
    int least = Math.max(seenBelow - 1, 0);
    unseen -= Jit.intApart(() -> mark(flags, groups, count, least));
    seenBelow = unseen == 0 ? seen.size() : seenBelow;
  }

  /** Returns how many flags it changed. */
  private static int mark(MemorySegment flags, int[] groups, int count, int least) {
    int fresh = 0;
    for (int i = 0; i < count; i++) {
      long group = Math.max(groups[i], least);
      fresh += 1 - flags.get(BYTE, group);
      flags.set(BYTE, group, (byte) 1);
    }
    return fresh;
  }

  final IntPredicate isSeen() {
    MemorySegment flags = seen.segment();
    return unseen == 0 ? GroupOutput.ALL : group -> flags.get(BYTE, group) != 0;
  }

  @Override
  final boolean isFlat() {
    return true;
  }

  @Override
  protected void growTo(int groups) {
    int before = seen.size();
    seen.growTo(groups);
    unseen += seen.size() - before;
    super.growTo(groups);
  }

  @Override
  protected void drop(int count) {
    MemorySegment flags = seen.segment();
    for (int group = 0; unseen > 0 && group < count; group++) {
      unseen -= 1 - flags.get(BYTE, group);
    }
    seenBelow = Math.max(seenBelow - count, 0);
    super.drop(count);
  }
}

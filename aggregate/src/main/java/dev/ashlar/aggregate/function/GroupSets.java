package dev.ashlar.aggregate.function;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.aggregate.keys.GroupBlocks;
import dev.ashlar.array.RowHasher;
import dev.ashlar.blocked.FixedVector;
import dev.ashlar.internal.Jit;
import dev.ashlar.internal.Prefetch;
import dev.ashlar.memory.GrowableBuffer;
import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntConsumer;

/**
 * A set of longs for each group: a small hash table of its own, in one arena. That takes a third of
 * the memory of one table of pairs, and a rehash stays within its group.
 */
final class GroupSets implements AutoCloseable {
  static final int READ_STEP = 256;

  private static final int LARGEST_BITS = 32;

  /** The slots of this many rows stay in the first-level cache once fetched. */
  private static final int BLOCK_ROWS = 256;

  /** A probe starts at a multiple of four slots, and nearly always ends among those four. */
  private static final int BUCKET_BYTES = 32;

  private static final int LEAST_BITS = 2;

  /**
   * For each group, two words. The first has its table's offset in the arena, and in its top byte
   * the log of its slots. The second is twice the slots in use, plus one if the set has zero, which
   * in a slot means free.
   */
  private final FixedVector heads;

  private final GrowableBuffer arena;

  /** By log of size, the offset of an outgrown table, which holds that of the next; or zero. */
  private final long[] outgrown = new long[LARGEST_BITS + 1];

  /** The arena starts with an empty bucket, which every group has until its first value. */
  private long used = BUCKET_BYTES;

  private long[] hashes = {};
  private long[] homes = {};
  private final int[] pending = new int[BLOCK_ROWS];
  private final long[] moved = new long[READ_STEP];
  private final long[] movedHashes = new long[READ_STEP];

  GroupSets(MemoryPool pool) {
    this.heads = new FixedVector(pool, 2 * Long.BYTES, GroupBlocks.BLOCK_SIZE);
    this.arena = new GrowableBuffer(pool);
  }

  long size(int group) {
    long tally = heads.segment().get(LONG, 16L * group + 8);
    return (tally >>> 1) + (tally & 1);
  }

  void growTo(int groups) {
    if (heads.size() == 0) {
      arena.ensure(used, 0).asSlice(0, used).fill((byte) 0);
    }
    heads.growTo(groups);
  }

  /** If memory is refused, some of the values have been added, and the call can be repeated. */
  void add(int[] groups, long[] values, int count) {
    if (hashes.length < count) {
      hashes = new long[count];
      homes = new long[count];
    }
    RowHasher.RANDOM.hashPacked(values, null, count, hashes);
    for (int done = 0; done < count; ) {
      int from = done;
      done = Math.min(count, from + BLOCK_ROWS);
      addBlock(groups, values, from, done);
    }
  }

  private void addBlock(int[] groups, long[] values, int from, int to) {
    Jit.apart(() -> findHomes(groups, from, to));
    Prefetch.bytes(arena.segment(), homes, from, to, 0);
    int left = Jit.intApart(() -> addAtHome(groups, values, from, to));
    for (int done = 0; done < left; ) {
      int first = done;
      done = Jit.intApart(() -> addUntilFull(groups, values, first, left));
      if (done < left) {
        int group = groups[pending[done]];
        int bits = (int) bits(heads.segment().get(LONG, 16L * group));
        resize(group, Math.max(bits + 1, LEAST_BITS));
      }
    }
  }

  /**
   * Makes a group's table large enough for {@code count} more values. If memory is short, it counts
   * on their being much the same as those it has.
   */
  void reserve(int group, int count) {
    try {
      makeRoom(group, size(group) + count);
    } catch (MemoryLimitException _) {
      makeRoom(group, count);
    }
  }

  private void makeRoom(int group, long values) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(2 * values);
    if (bits > bits(heads.segment().get(LONG, 16L * group))) {
      resize(group, bits);
    }
  }

  /**
   * Adds a group's values to the {@code filled} that a buffer has, and returns its new fill.
   * Whenever it has no room for {@link #READ_STEP} and one more, {@code flush} takes all it has.
   */
  int read(int group, long[] buffer, int filled, IntConsumer flush) {
    MemorySegment table = table(heads.segment().get(LONG, 16L * group));
    for (long at = 0; at < table.byteSize(); at += 8L * READ_STEP) {
      if (filled + READ_STEP >= buffer.length) {
        flush.accept(filled);
        filled = 0;
      }
      filled = readSlots(table.asSlice(at), buffer, filled);
    }
    buffer[filled] = 0;
    return filled + (int) (heads.segment().get(LONG, 16L * group + 8) & 1);
  }

  /** Adds the values in at most {@link #READ_STEP} slots to a buffer, and returns its new fill. */
  private static int readSlots(MemorySegment slots, long[] buffer, int filled) {
    for (int i = 0, count = (int) Math.min(slots.byteSize() / 8, READ_STEP); i < count; i++) {
      long value = slots.get(LONG, 8L * i);
      buffer[filled] = value;
      filled += (int) ((value | -value) >>> 63);
    }
    return filled;
  }

  /** Tables are interleaved, so their memory goes back only with the last group. */
  void drop(int count) {
    heads.drop(count);
    if (heads.size() == 0) {
      arena.dropAndFree(0);
      used = BUCKET_BYTES;
      Arrays.fill(outgrown, 0);
    }
  }

  long allocatedBytes() {
    return heads.allocatedBytes() + arena.capacity();
  }

  @Override
  public void close() {
    heads.close();
    arena.close();
  }

  private void findHomes(int[] groups, int from, int to) {
    MemorySegment tables = heads.segment();
    for (int i = from; i < to; i++) {
      long head = tables.get(LONG, 16L * groups[i]);
      homes[i] = start(head) + home(head, hashes[i]);
    }
  }

  /**
   * Adds the values that their first bucket has or takes, with no branch. Lists the other rows as
   * {@link #pending}, and returns how many they are.
   */
  private int addAtHome(int[] groups, long[] values, int from, int to) {
    MemorySegment tables = heads.segment();
    MemorySegment slots = arena.segment();
    int left = 0;
    for (int i = from; i < to; i++) {
      long value = values[i];
      long a = slots.get(LONG, homes[i]);
      long b = slots.get(LONG, homes[i] + 8);
      long c = slots.get(LONG, homes[i] + 16);
      long d = slots.get(LONG, homes[i] + 24);
      long at = 16L * groups[i];
      long tally = tables.get(LONG, at + 8);
      // Each of these is negative for true.
      long absent =
          notZero(a ^ value) & notZero(b ^ value) & notZero(c ^ value) & notZero(d ^ value);
      long room = ((tally | 1) - (1L << bits(tables.get(LONG, at)))) & ~notZero(d);
      long adds = (absent & room) >> 63;
      slots.set(LONG, homes[i], a ^ ((a ^ value) & adds));
      slots.set(LONG, homes[i] + 8, b ^ ((b ^ a) & adds));
      slots.set(LONG, homes[i] + 16, c ^ ((c ^ b) & adds));
      slots.set(LONG, homes[i] + 24, d ^ ((d ^ c) & adds));
      tables.set(LONG, at + 8, tally - 2 * adds);
      pending[left] = i;
      left += (int) (((absent & ~room) | ~notZero(value)) >>> 63);
    }
    return left;
  }

  private static long notZero(long word) {
    return word | -word;
  }

  /** Returns the first pending index whose group needs a larger table, or else {@code to}. */
  private int addUntilFull(int[] groups, long[] values, int from, int to) {
    MemorySegment tables = heads.segment();
    MemorySegment slots = arena.segment();
    for (int k = from; k < to; k++) {
      int i = pending[k];
      long at = 16L * groups[i];
      long head = tables.get(LONG, at);
      long tally = tables.get(LONG, at + 8);
      if (values[i] == 0) {
        tally |= 1;
      } else if ((tally | 1) >= 1L << bits(head)) {
        // Half full.
        return k;
      } else {
        tally += 2 * put(slots, head, hashes[i], values[i]);
      }
      tables.set(LONG, at + 8, tally);
    }
    return to;
  }

  /** Returns one if the value is new, and else zero. */
  private static long put(MemorySegment slots, long head, long hash, long value) {
    long start = start(head);
    for (long at = home(head, hash); ; at = (at + 8) & ((8L << bits(head)) - 1)) {
      long found = slots.get(LONG, start + at);
      // One test for both ways to end, because which of them it is cannot be predicted.
      long occupied = (found | -found) >>> 63;
      if (((found ^ value) & -occupied) == 0) {
        slots.set(LONG, start + at, value);
        return 1 - occupied;
      }
    }
  }

  private void resize(int group, int bits) {
    long old = heads.segment().get(LONG, 16L * group);
    if (bits > LARGEST_BITS) {
      throw new MemoryLimitException("one group has more than 2^31 distinct values");
    }
    long head = (long) bits << 56 | allocate(bits);
    table(head).fill((byte) 0);
    MemorySegment source = table(old);
    for (long at = 0; at < source.byteSize(); at += 8L * moved.length) {
      long from = at;
      Jit.apart(() -> move(source.asSlice(from), head));
    }
    heads.segment().set(LONG, 16L * group, head);
    if (bits(old) > 0) {
      source.set(LONG, 0, outgrown[(int) bits(old)]);
      outgrown[(int) bits(old)] = start(old);
    }
  }

  private void move(MemorySegment source, long head) {
    int count = readSlots(source, moved, 0);
    RowHasher.RANDOM.hashPacked(moved, null, count, movedHashes);
    for (int i = 0; i < count; i++) {
      int first = i;
      i = Jit.intApart(() -> moveHome(table(head), head, first, count));
      if (i < count) {
        put(arena.segment(), head, movedHashes[i], moved[i]);
      }
    }
  }

  /** Stops at the first value whose bucket is full, and returns its index. */
  private int moveHome(MemorySegment table, long head, int from, int count) {
    for (int i = from; i < count; i++) {
      long at = home(head, movedHashes[i]);
      if (table.get(LONG, at + 24) != 0) {
        return i;
      }
      table.set(LONG, at + 24, table.get(LONG, at + 16));
      table.set(LONG, at + 16, table.get(LONG, at + 8));
      table.set(LONG, at + 8, table.get(LONG, at));
      table.set(LONG, at, moved[i]);
    }
    return count;
  }

  private long allocate(int bits) {
    long start = outgrown[bits];
    if (start != 0) {
      outgrown[bits] = arena.segment().get(LONG, start);
      return start;
    }
    arena.ensure(used + (8L << bits), used);
    used += 8L << bits;
    return used - (8L << bits);
  }

  private MemorySegment table(long head) {
    return arena.segment().asSlice(start(head), 8L << bits(head));
  }

  private static long start(long head) {
    return head << 8 >>> 8;
  }

  private static long bits(long head) {
    return head >>> 56;
  }

  /** Returns the offset of a value's first slot within its table. */
  private static long home(long head, long hash) {
    return (8 * (hash >>> 32 << bits(head) >>> 32)) & -BUCKET_BYTES;
  }
}

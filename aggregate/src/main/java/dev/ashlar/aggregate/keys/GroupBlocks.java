package dev.ashlar.aggregate.keys;

import dev.ashlar.array.Array;
import dev.ashlar.memory.Owned;
import java.util.Collection;

/**
 * Some columns with a row for each group, in the order of the group ids: the keys, a function's
 * state, or its results.
 *
 * <p>Taking the first n groups removes them, and <b>every other group's id falls by n</b>. So take
 * the same number from the keys and from each accumulator. The caller owns every array that it
 * gets. A call that is refused memory changes nothing. Not thread-safe.
 */
public interface GroupBlocks {
  /** The groups in a block. */
  int BLOCK_SIZE = 8192;

  /** Returns the number of groups. Their ids run from zero up to it. */
  int size();

  /** Copies the chosen groups, and keeps them. */
  Owned<Array> read(int[] groups);

  /**
   * Returns the first {@code count} groups without removing them. Unless {@link #drop} follows, the
   * result is valid only until the groups next change.
   */
  Owned<Array> peek(int count);

  /** Removes the first {@code count} groups. Cannot be refused. */
  void drop(int count);

  /** Takes the first {@code count} groups. */
  default Owned<Array> takeFirst(int count) {
    Owned<Array> columns = peek(count);
    drop(count);
    return columns;
  }

  /** Takes the next block. */
  default Owned<Array> takeBlock() {
    return takeFirst(Math.min(size(), BLOCK_SIZE));
  }

  /** Takes every block. If this fails midway, each group is in {@code blocks} or still here. */
  default void takeAll(Collection<? super Owned<Array>> blocks) {
    while (size() > 0) {
      blocks.add(takeBlock());
    }
  }
}

package dev.ashlar.array;

import java.util.List;

/** Looks for a repeated key within each of an array's maps, in time linear in their entries. */
final class UniqueKeys {
  /** The most entries of one map that the table, half full, can take. */
  private static final int MAX_ENTRIES = (1 << 29) - 1;

  private final Array keys;
  private long[] hashes = {};

  /**
   * One more than an entry's position. Positions only grow, so the slots of earlier maps read as
   * free and the table is never cleared.
   */
  private int[] slots = {};

  private UniqueKeys(Array keys) {
    this.keys = keys;
  }

  static boolean in(MapArray maps) {
    UniqueKeys check = new UniqueKeys(maps.keys());
    for (int row = 0; row < maps.length; row++) {
      int count = maps.end(row) - maps.start(row);
      if (count > 1 && !maps.isNull(row) && check.repeats(maps.start(row), count)) {
        return false;
      }
    }
    return true;
  }

  private boolean repeats(int from, int count) {
    if (count > MAX_ENTRIES) {
      throw new IllegalArgumentException("cannot check a map of " + count + " entries for repeats");
    }
    if (count > hashes.length) {
      slots = new int[4 * Integer.highestOneBit(count)];
      hashes = new long[slots.length / 2];
    }
    RowHasher.RANDOM.hash(List.of(keys), from, count, hashes);
    int mask = slots.length - 1;
    for (int i = 0; i < count; i++) {
      int slot = (int) hashes[i] & mask;
      for (int other; (other = slots[slot] - 1) >= from; slot = (slot + 1) & mask) {
        if (hashes[other - from] == hashes[i]
            && RowEquality.GROUPING.equal(keys, other, keys, from + i)) {
          return true;
        }
      }
      slots[slot] = from + i + 1;
    }
    return false;
  }
}

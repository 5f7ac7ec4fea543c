package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.INT;

import dev.ashlar.array.Array;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Orders one column of integers in a narrow range, in a third of the general sort's passes. */
final class CountingSort {
  private static final int MAX_RANGE = 4096;

  private final FixedWidthArray column;
  private final SortKey key;
  private final int[] chunk;
  private int least = Integer.MAX_VALUE;
  private int most = Integer.MIN_VALUE;

  private CountingSort(FixedWidthArray column, SortKey key) {
    this.column = column;
    this.key = key;
    this.chunk = new int[Math.min(column.length(), Chunks.SIZE)];
  }

  /** Returns the row numbers in order, or null if the column is not of that kind. */
  static @Nullable FixedWidthArray indices(Array column, SortKey key, MemoryPool pool) {
    if (!(column instanceof FixedWidthArray integers) || !NumberWords.fitsInt(integers.type())) {
      return null;
    }
    CountingSort sort = new CountingSort(integers, key);
    return sort.isNarrow() ? sort.run(pool) : null;
  }

  /** Finds the range, with whatever lies under nulls, and gives up as soon as it is too wide. */
  private boolean isNarrow() {
    for (int from = 0, count; from < column.length(); from += count) {
      count = Math.min(chunk.length, column.length() - from);
      column.readInts(from, count, chunk);
      int low = least;
      int high = most;
      for (int i = 0; i < count; i++) {
        low = Math.min(low, chunk[i]);
        high = Math.max(high, chunk[i]);
      }
      least = low;
      most = high;
      if ((long) most - least >= Math.min(MAX_RANGE, column.length())) {
        return false;
      }
    }
    return least <= most;
  }

  private FixedWidthArray run(MemoryPool pool) {
    int length = column.length();
    int[] positions = new int[most - least + 3];
    for (int from = 0, count; from < length; from += count) {
      count = readBuckets(from);
      for (int i = 0; i < count; i++) {
        positions[chunk[i]]++;
      }
    }
    RadixSort.countsToStarts(positions, positions.length, 0);
    try (Buffer rows = pool.allocate(4L * length)) {
      for (int from = 0, count; from < length; from += count) {
        count = readBuckets(from);
        scatter(from, count, positions, rows.segment());
      }
      return FixedWidthArray.ofUnchecked(Types.INT32, length, null, rows);
    }
  }

  private void scatter(int from, int count, int[] positions, MemorySegment rows) {
    for (int i = 0; i < count; i++) {
      rows.set(INT, 4L * positions[chunk[i]]++, from + i);
    }
  }

  /** The first bucket and the last are kept for nulls. Returns the size of the chunk. */
  private int readBuckets(int from) {
    int count = Math.min(chunk.length, column.length() - from);
    column.readInts(from, count, chunk);
    int flip = key.descending() ? -1 : 0;
    int shift = 1 - (key.descending() ? ~most : least);
    for (int i = 0; i < count; i++) {
      chunk[i] = (chunk[i] ^ flip) + shift;
    }
    Bits.fillNulls(column.validity(), from, count, chunk, key.nullsFirst() ? 0 : most - least + 2);
    return count;
  }
}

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

/**
 * Orders one column of integers in a narrow range, in two passes. A value's bucket is its low bits,
 * so counting can start before the range is known.
 */
final class CountingSort {
  private static final int BUCKETS = 4096;
  private static final int NULLS = BUCKETS;

  private final FixedWidthArray column;
  private final int[] chunk = new int[Chunks.SIZE];
  private final int[] positions = new int[BUCKETS + 1];
  private int least = Integer.MAX_VALUE;
  private int most = Integer.MIN_VALUE;

  private CountingSort(FixedWidthArray column) {
    this.column = column;
  }

  /** Returns the row numbers in order, or null if the column is not of that kind, or is short. */
  static @Nullable FixedWidthArray indices(Array column, SortKey key, MemoryPool pool) {
    if (!(column instanceof FixedWidthArray integers)
        || !NumberWords.fitsInt(integers.type())
        || column.length() < BUCKETS / 16) {
      return null;
    }
    CountingSort sort = new CountingSort(integers);
    return sort.count() ? sort.place(key, pool) : null;
  }

  /** Gives up as soon as the range, with whatever lies under nulls, is too wide. */
  private boolean count() {
    for (int from = 0, count; from < column.length(); from += count) {
      count = read(from);
      if ((long) most - least >= BUCKETS) {
        return false;
      }
      tally(chunk, count, positions);
    }
    return true;
  }

  private FixedWidthArray place(SortKey key, MemoryPool pool) {
    int length = column.length();
    int start = key.nullsFirst() ? positions[NULLS] : 0;
    positions[NULLS] = key.nullsFirst() ? 0 : length - positions[NULLS];
    for (int rank = 0; rank <= most - least; rank++) {
      int bucket = (key.descending() ? most - rank : least + rank) & (BUCKETS - 1);
      int size = positions[bucket];
      positions[bucket] = start;
      start += size;
    }
    try (Buffer rows = pool.allocate(4L * length)) {
      for (int from = 0, count; from < length; from += count) {
        count = read(from);
        scatter(chunk, from, count, positions, rows.segment());
      }
      return FixedWidthArray.ofUnchecked(Types.INT32, length, null, rows);
    }
  }

  /** Puts the buckets of a chunk's rows in {@link #chunk}, and returns how many. */
  private int read(int from) {
    int[] values = chunk;
    int count = Math.min(values.length, column.length() - from);
    column.readInts(from, count, values);
    int low = least;
    int high = most;
    for (int i = 0; i < count; i++) {
      low = Math.min(low, values[i]);
      high = Math.max(high, values[i]);
      values[i] &= BUCKETS - 1;
    }
    least = low;
    most = high;
    Bits.fillNulls(column.validity(), from, count, values, NULLS);
    return count;
  }

  private static void tally(int[] buckets, int count, int[] sizes) {
    for (int i = 0; i < count; i++) {
      sizes[buckets[i]]++;
    }
  }

  private static void scatter(
      int[] buckets, int from, int count, int[] positions, MemorySegment rows) {
    for (int i = 0; i < count; i++) {
      rows.set(INT, 4L * positions[buckets[i]]++, from + i);
    }
  }
}

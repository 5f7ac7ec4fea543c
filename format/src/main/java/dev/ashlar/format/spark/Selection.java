package dev.ashlar.format.spark;

import dev.ashlar.array.Array;
import dev.ashlar.array.EncodedArray;

/**
 * The rows of a column that make up a chunk. A position in the chunk is called an item. An item is
 * null if its row is, or if it lies under a null struct; what such rows hide is never looked at.
 */
final class Selection {
  int count;

  /** The row of the first item if the others follow it in order; otherwise negative. */
  int from;

  /** The null items, in no particular order. */
  int[] nulls = Heap.NO_INTS;

  int nullCount;

  private int[] rows = Heap.NO_INTS;
  private long[] nullBits = Heap.NO_LONGS;
  private boolean listed;

  /** Selects a range of rows. */
  void setRange(int from, int count) {
    this.from = from;
    this.count = count;
    nullCount = 0;
    listed = false;
  }

  /** Selects the rows that the caller writes to the result. */
  int[] setRows(int count) {
    setRange(-1, count);
    listed = true;
    rows = Heap.atLeast(rows, count);
    return rows;
  }

  boolean isRange() {
    return from >= 0;
  }

  boolean isNull(int item) {
    return nullCount > 0 && rows()[item] < 0;
  }

  /** Returns each item's row, or -1 if it is null. */
  int[] rows() {
    if (!listed) {
      list();
    }
    return rows;
  }

  private void list() {
    int[] listing = Heap.atLeast(rows, count);
    for (int i = 0, first = from, end = count; i < end; i++) {
      listing[i] = first + i;
    }
    for (int n = 0; n < nullCount; n++) {
      listing[nulls[n]] = -1;
    }
    rows = listing;
    listed = true;
  }

  /**
   * Follows {@code wanted} through a column's dictionaries and runs, and finds the nulls.
   *
   * @return the array, borrowed, whose rows are now selected
   */
  Array resolve(Array column, Selection wanted) {
    Array array = column;
    if (wanted.isRange() && wanted.nullCount == 0 && array instanceof EncodedArray encoded) {
      encoded.readValueIndexes(wanted.from, wanted.count, setRows(wanted.count));
      array = encoded.values();
    } else if (wanted.isRange() && !(array instanceof EncodedArray)) {
      setRange(wanted.from, wanted.count);
      if (wanted.nullCount > 0 || array.mayHaveNulls()) {
        findNullsInRange(array, wanted);
      }
      return array;
    } else {
      System.arraycopy(wanted.rows(), 0, setRows(wanted.count), 0, wanted.count);
    }
    for (; array instanceof EncodedArray encoded; array = encoded.values()) {
      for (int i = 0; i < count; i++) {
        rows[i] = rows[i] < 0 ? -1 : encoded.valueIndex(rows[i]);
      }
    }
    findNullsByRow(array);
    return array;
  }

  /** Lists the nulls in order. The rows are listed only if someone asks for them. */
  private void findNullsInRange(Array array, Selection wanted) {
    int words = Math.ceilDiv(count, 64);
    if (nullBits.length < words || nulls.length < count) {
      nullBits = Heap.atLeast(nullBits, words);
      nulls = Heap.atLeast(nulls, count);
    }
    for (int w = 0; w < words; w++) {
      nullBits[w] = ~array.validWord(from + 64 * w) & (-1L >>> Math.max(64 * (w + 1L) - count, 0));
    }
    for (int n = 0; n < wanted.nullCount; n++) {
      nullBits[wanted.nulls[n] >>> 6] |= 1L << wanted.nulls[n];
    }
    int found = 0;
    for (int w = 0; w < words; w++) {
      for (long bits = nullBits[w]; bits != 0; bits &= bits - 1) {
        nulls[found++] = 64 * w + Long.numberOfTrailingZeros(bits);
      }
    }
    nullCount = found;
  }

  private void findNullsByRow(Array array) {
    boolean mayHaveNulls = array.mayHaveNulls();
    nulls = Heap.atLeast(nulls, count);
    for (int i = 0; i < count; i++) {
      if (rows[i] < 0 || (mayHaveNulls && array.isNull(rows[i]))) {
        rows[i] = -1;
        nulls[nullCount++] = i;
      }
    }
  }
}

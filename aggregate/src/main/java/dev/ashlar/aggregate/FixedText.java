package dev.ashlar.aggregate;

import static dev.ashlar.memory.Layouts.INT;

import dev.ashlar.array.Array;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.internal.Jit;
import dev.ashlar.kernel.Take;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType.Addressing;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Turns strings that all have one size into fixed-size binary values, which move much faster. */
final class FixedText {
  /** A null gets that size too, so it must be small, and the nulls few. */
  private static final int MOST_NULL_BYTES = 32;

  private static final int LEAST_ROWS_A_NULL = 4;

  /** A dictionary is checked for each slice of rows, so it must not be much longer. */
  private static final int MOST_VALUES_A_ROW = 8;

  private FixedText() {}

  /** Returns the same values with a fixed size, or null if that is not possible or does not pay. */
  static @Nullable Array of(Array column, MemoryPool pool) {
    if (column instanceof OffsetBytesArray strings) {
      Array even = ofEven(strings);
      return even == null && strings.mayHaveNulls() ? aroundNulls(strings, pool) : even;
    }
    if (column instanceof DictionaryArray encoded
        && encoded.values() instanceof OffsetBytesArray strings
        && !strings.isForeign()
        && strings.length() / MOST_VALUES_A_ROW <= encoded.length()) {
      try (FixedWidthArray values = ofEven(strings)) {
        return values == null || !mayFillNulls(encoded, values.type().byteWidth())
            ? null
            : Take.take(values, encoded.keys(), pool);
      }
    }
    return null;
  }

  private static @Nullable FixedWidthArray ofEven(OffsetBytesArray strings) {
    int size = Jit.intApart(() -> strings.commonSize(0, strings.length()));
    return size > 0 ? relabel(strings, size, strings.length(), strings.validity()) : null;
  }

  /** Where nulls have no bytes, the other values lie evenly, and only need spreading out. */
  private static @Nullable Array aroundNulls(OffsetBytesArray strings, MemoryPool pool) {
    int length = strings.length();
    int present = length - strings.nullCount();
    long size = (strings.offset(length) - strings.offset(0)) / Math.max(present, 1);
    if (size == 0
        || present == length
        || strings.type().addressing() != Addressing.OFFSETS
        || strings.isForeign()
        || !mayFillNulls(strings, size)) {
      return null;
    }
    try (Buffer ranks = pool.allocate(4L * length)) {
      MemorySegment offsets = strings.offsets().segment();
      for (int from = 0, rank = 0; from < length; from += 64) {
        long valid = strings.validWord(from);
        int count = Math.min(64, length - from);
        if (!rank(offsets, from, count, valid, (int) size, rank, ranks.segment())) {
          return null;
        }
        rank += Long.bitCount(valid & (-1L >>> -count));
      }
      try (Array values = relabel(strings, (int) size, present, null);
          FixedWidthArray rows =
              FixedWidthArray.ofUnchecked(Types.INT32, length, strings.validity(), ranks)) {
        return Take.take(values, rows, pool);
      }
    }
  }

  /** Numbers the valid rows from {@code first} on, and returns whether all sizes are as hoped. */
  private static boolean rank(
      MemorySegment offsets,
      int from,
      int count,
      long valid,
      int size,
      int first,
      MemorySegment ranks) {
    int differences = 0;
    int rank = first;
    for (int i = 0; i < count; i++) {
      int bit = (int) (valid >>> i) & 1;
      long at = 4L * from + 4L * i;
      differences |= (offsets.get(INT, at + 4) - offsets.get(INT, at)) ^ (size & -bit);
      ranks.set(INT, at, rank & -bit);
      rank += bit;
    }
    return differences == 0;
  }

  private static boolean mayFillNulls(Array column, long size) {
    return !column.mayHaveNulls()
        || (size <= MOST_NULL_BYTES && column.nullCount() <= column.length() / LEAST_ROWS_A_NULL);
  }

  private static FixedWidthArray relabel(
      OffsetBytesArray strings, int size, int length, @Nullable Bitmap validity) {
    try (Buffer bytes = strings.data().slice(strings.offset(0), (long) size * length)) {
      return FixedWidthArray.ofUnchecked(Types.fixedBinary(size), length, validity, bytes);
    }
  }
}

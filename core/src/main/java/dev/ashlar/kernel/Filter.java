package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.INT;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Resource.Hold;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;

/**
 * Keeps the rows where a mask is true; a null in the mask counts as false. The result shares what
 * one of {@link Take} does, and everything if no row is dropped. Thread-safe; arguments are
 * borrowed and results are owned.
 */
public final class Filter {
  private Filter() {}

  public static Array filter(Array values, BooleanArray mask, MemoryPool pool) {
    requireLength(mask, values.length());
    try (Hold _ = values.hold();
        FixedWidthArray rows = indices(mask, pool)) {
      return rows.length() == values.length() ? values.share() : Take.take(values, rows, pool);
    }
  }

  /** Filters every column, reading the mask once. */
  public static Batch filter(Batch batch, BooleanArray mask, MemoryPool pool) {
    requireLength(mask, batch.rowCount());
    try (Hold _ = batch.hold();
        FixedWidthArray rows = indices(mask, pool)) {
      return rows.length() == batch.rowCount() ? batch.share() : Take.take(batch, rows, pool);
    }
  }

  /** Returns the numbers of the rows where the mask is true, as int32. */
  public static FixedWidthArray indices(BooleanArray mask, MemoryPool pool) {
    try (Hold _ = mask.hold()) {
      int count = 0;
      for (long row = 0; row < mask.length(); row += 64) {
        count += Long.bitCount(Logic.trueWord(mask, (int) row));
      }
      try (Buffer rows = pool.allocate(4L * count)) {
        MemorySegment target = rows.segment();
        for (int row = 0, found = 0; found < count; row += 64) {
          for (long word = Logic.trueWord(mask, row); word != 0; word &= word - 1) {
            target.setAtIndex(INT, found++, row + Long.numberOfTrailingZeros(word));
          }
        }
        return FixedWidthArray.ofUnchecked(Types.INT32, count, null, rows);
      }
    }
  }

  private static void requireLength(BooleanArray mask, int length) {
    if (mask.length() != length) {
      throw new IllegalArgumentException("a mask of " + mask.length() + " for " + length + " rows");
    }
  }
}

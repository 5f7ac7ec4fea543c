package dev.ashlar.kernel;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Resource.Hold;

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
        Selection selection = new Selection(mask, pool)) {
      return selection.of(values);
    }
  }

  /** Filters every column, reading the mask once. */
  public static Batch filter(Batch batch, BooleanArray mask, MemoryPool pool) {
    requireLength(mask, batch.rowCount());
    try (Hold _ = batch.hold();
        Selection selection = new Selection(mask, pool)) {
      return Batches.of(batch.schema(), selection.count(), i -> selection.of(batch.column(i)));
    }
  }

  /** Returns the numbers of the rows where the mask is true, as int32. */
  public static FixedWidthArray indices(BooleanArray mask, MemoryPool pool) {
    try (Selection selection = new Selection(mask, pool)) {
      return (FixedWidthArray) selection.indices().share();
    }
  }

  private static void requireLength(BooleanArray mask, int length) {
    if (mask.length() != length) {
      throw new IllegalArgumentException("a mask of " + mask.length() + " for " + length + " rows");
    }
  }
}

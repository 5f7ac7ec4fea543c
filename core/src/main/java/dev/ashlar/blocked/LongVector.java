package dev.ashlar.blocked;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** A blocked vector of {@code long} values. */
public final class LongVector extends FixedVector {
  /** Creates an empty vector that is handed over {@code blockSize} values at a time. */
  public LongVector(MemoryPool pool, int blockSize) {
    super(pool, Long.BYTES, blockSize);
  }

  public long get(int index) {
    return storage.segment().getAtIndex(LONG, Objects.checkIndex(index, size));
  }

  public void set(int index, long value) {
    storage.segment().setAtIndex(LONG, Objects.checkIndex(index, size), value);
  }

  public void append(long value) {
    int index = size;
    roomForOne().set(LONG, Long.BYTES * Integer.toUnsignedLong(index), value);
    size = index + 1;
  }

  /** Adds {@code deltas[i]} to the value at {@code indexes[i]}, for the first {@code count}. */
  public void add(int[] indexes, long[] deltas, int count) {
    MemorySegment values = segment();
    for (int i = 0; i < count; i++) {
      // Unsigned, which spares the bounds check its test for a negative offset.
      long at = Long.BYTES * Integer.toUnsignedLong(indexes[i]);
      values.set(LONG, at, values.get(LONG, at) + deltas[i]);
    }
  }
}

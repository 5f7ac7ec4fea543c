package dev.ashlar.array;

import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType.RunEndType;
import org.jspecify.annotations.Nullable;

/** Builds a {@link RunEndArray}: it gathers plain values, and finds their runs at the end. */
final class RunEndBuilder extends ArrayBuilder {
  private final RunEndType type;
  private final ArrayBuilder plain;

  RunEndBuilder(RunEndType type, MemoryPool pool) {
    super(type, pool);
    this.type = type;
    this.plain = ArrayBuilder.of(RowIndex.storedType(type.values()), pool);
  }

  @Override
  void addValue(Object value) {
    plain.append(value);
  }

  @Override
  void addNulls(int count) {
    plain.appendNulls(count);
  }

  @Override
  void addRows(Array source, int[] rows, int from, int count) {
    plain.appendRows(source, rows, from, from + count);
  }

  @Override
  Array share(int count, @Nullable Bitmap bits) {
    if (count > type.runEnds().max()) {
      throw new ArithmeticException(type.runEnds() + " run ends cannot reach row " + count);
    }
    try (Array rows = plain.peek(count);
        FixedWidthBuilder ends = new FixedWidthBuilder(type.runEnds(), pool);
        ArrayBuilder values = ArrayBuilder.of(type.values(), pool)) {
      for (int row = 0; row < count; row++) {
        if (row + 1 == count || !RowEquality.EXACT.equal(rows, row, rows, row + 1)) {
          ends.appendLong(row + 1L);
          values.appendRange(rows, row, row + 1);
        }
      }
      try (Array endArray = ends.build();
          Array valueArray = values.build()) {
        return RunEndArray.ofUnchecked(type, 0, count, (FixedWidthArray) endArray, valueArray);
      }
    }
  }

  @Override
  void forget(int count) {
    plain.drop(count);
  }

  @Override
  void shorten(int count) {
    plain.truncate(count);
  }

  @Override
  void free() {
    plain.close();
  }

  @Override
  long valueBytes() {
    return plain.allocatedBytes();
  }
}

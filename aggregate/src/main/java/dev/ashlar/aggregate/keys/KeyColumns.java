package dev.ashlar.aggregate.keys;

import static dev.ashlar.memory.Layouts.DOUBLE;
import static dev.ashlar.memory.Layouts.FLOAT;
import static dev.ashlar.memory.Layouts.SHORT;

import dev.ashlar.array.Array;
import dev.ashlar.array.BytesBuilder;
import dev.ashlar.array.Columns;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.array.internal.EvenStrings;
import dev.ashlar.array.internal.RowIndex;
import dev.ashlar.internal.Jit;
import dev.ashlar.kernel.Cast;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.Addressing;
import dev.ashlar.type.DataType.BytesType;
import dev.ashlar.type.DataType.FloatType;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;

/** The distinct keys in the form that suits the table, and their way back to the caller's types. */
final class KeyColumns implements AutoCloseable {
  /** Shared offsets stay until the table closes, so they must be small. */
  private static final int MOST_EVEN_ROWS = 1 << 16;

  private final List<DataType> outputTypes;
  private final MemoryPool pool;
  private final Columns columns;
  private final Owned<EvenStrings> evenStrings;

  /** For each string column, the mean length of the keys that were last dropped. */
  private final double[] meanLengths;

  private final DataType[] lastInputTypes;

  KeyColumns(List<DataType> types, MemoryPool pool) {
    this.outputTypes = types.stream().map(Types::decoded).toList();
    this.pool = pool;
    this.columns = new Columns(outputTypes.stream().map(RowIndex::largeStoredType).toList(), pool);
    this.evenStrings = Owned.create(types.size(), _ -> new EvenStrings(pool));
    this.meanLengths = new double[types.size()];
    this.lastInputTypes = types.toArray(DataType[]::new);
  }

  long allocatedBytes() {
    return columns.allocatedBytes()
        + evenStrings.stream().mapToLong(EvenStrings::allocatedBytes).sum();
  }

  Columns columns() {
    return columns;
  }

  @SuppressWarnings("ReferenceEquality") // Only a shortcut past the comparison.
  void check(List<Array> keys, int from, int count) {
    if (keys.size() != outputTypes.size()) {
      throw new IllegalArgumentException(keys.size() + " key columns, not " + outputTypes.size());
    }
    for (int i = 0; i < keys.size(); i++) {
      DataType type = keys.get(i).type();
      Objects.checkFromIndexSize(from, count, keys.get(i).length());
      if (type != lastInputTypes[i] && !Types.sameValues(type, outputTypes.get(i))) {
        throw new IllegalArgumentException(
            "key " + i + " is " + type + ", not " + outputTypes.get(i));
      }
      lastInputTypes[i] = type;
    }
  }

  void reserve(int count) {
    for (int i = 0; i < meanLengths.length; i++) {
      if (columns.builders().get(i) instanceof BytesBuilder strings) {
        strings.reserve(count, (long) (count * meanLengths[i]));
      } else {
        columns.builders().get(i).reserve(count);
      }
    }
  }

  Owned<Array> read(int[] groups) {
    try (Owned<Array> all = columns.peek(columns.length());
        Columns chosen = new Columns(outputTypes, pool)) {
      chosen.appendRows(all, groups, 0, groups.length);
      return canonical(chosen.buildFirst(chosen.length()));
    }
  }

  Owned<Array> copy(List<Array> keys, int from, int count) {
    try (Columns copies = new Columns(outputTypes, pool)) {
      copies.reserve(count);
      copies.appendRange(keys, from, from + count);
      return canonical(copies.buildFirst(copies.length()));
    }
  }

  Owned<Array> peek(int count) {
    try (Owned<Array> first = columns.peek(count)) {
      return canonical(Owned.create(first.size(), i -> toOutput(i, first.get(i))));
    }
  }

  private Array toOutput(int index, Array stored) {
    int length = stored.length();
    if (outputTypes.get(index) instanceof BytesType type
        && type.addressing() == Addressing.OFFSETS
        && stored instanceof OffsetBytesArray strings
        && length <= MOST_EVEN_ROWS
        && strings.data().size() <= Integer.MAX_VALUE) {
      int size = Jit.intApart(() -> strings.commonSize(0, length));
      if (size >= 0) {
        return evenStrings.get(index).of(type, length, size, strings.validity(), strings.data());
      }
    }
    return Cast.cast(stored, outputTypes.get(index), pool);
  }

  @Override
  public void close() {
    columns.close();
    evenStrings.close();
  }

  void drop(int count) {
    for (int i = 0; i < meanLengths.length; i++) {
      if (columns.builders().get(i) instanceof BytesBuilder strings && count > 0) {
        meanLengths[i] = (double) strings.dataBytes() / strings.length();
      }
    }
    columns.drop(columns.builders().isEmpty() ? 0 : count);
  }

  /**
   * Rewrites -0.0 and odd NaNs, so that a key does not depend on which row came first. In place:
   * this memory is the table's own, and the keys stay equal.
   */
  private static Owned<Array> canonical(Owned<Array> arrays) {
    arrays.forEach(KeyColumns::canonicalize);
    return arrays;
  }

  private static void canonicalize(Array array) {
    array.children().forEach(KeyColumns::canonicalize);
    if (array instanceof FixedWidthArray floats && floats.type() instanceof FloatType type) {
      MemorySegment values = floats.segment();
      for (int row = 0; row < floats.length(); row++) {
        double value = floats.getDouble(row);
        if (value == 0 || Double.isNaN(value)) {
          float plain = value == 0 ? 0 : Float.NaN;
          switch (type.bits()) {
            case 64 -> values.setAtIndex(DOUBLE, row, plain);
            case 32 -> values.setAtIndex(FLOAT, row, plain);
            default -> values.setAtIndex(SHORT, row, Float.floatToFloat16(plain));
          }
        }
      }
    }
  }
}

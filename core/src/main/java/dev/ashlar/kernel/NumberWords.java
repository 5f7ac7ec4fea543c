package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.DOUBLE;
import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Chunks;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.FixedBinaryType;
import dev.ashlar.type.DataType.FixedWidth;
import dev.ashlar.type.DataType.FloatType;
import dev.ashlar.type.DataType.IntType;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.function.IntToLongFunction;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Compares 64 numbers at a time, as ints, longs or doubles. Other types are first widened to one of
 * those, a chunk at a time. Words are asked for in order. Not thread-safe.
 */
final class NumberWords implements IntToLongFunction {
  private enum Lane {
    INTS,
    LONGS,
    DOUBLES
  }

  private final Lane lane;
  private final int width;
  private final boolean equality;
  private final Operand left;
  private final Operand right;

  NumberWords(
      Comparison.Side left,
      Comparison.Side right,
      boolean equality,
      LongFunction<MemorySegment> scratch) {
    FixedWidth type = (FixedWidth) left.array().type();
    this.lane = type instanceof FloatType ? Lane.DOUBLES : fitsInt(type) ? Lane.INTS : Lane.LONGS;
    this.width = lane == Lane.INTS ? Integer.BYTES : Long.BYTES;
    this.equality = equality;
    this.left = new Operand(left, scratch);
    this.right = new Operand(right, scratch);
  }

  static boolean handles(DataType type) {
    return type instanceof FixedWidth fixed
        && !(fixed instanceof FixedBinaryType)
        && fixed.byteWidth() <= Long.BYTES
        && RowOrder.isOrdered(fixed);
  }

  /** Whether {@link FixedWidthArray#readInts} keeps the order of a type's values. */
  static boolean fitsInt(FixedWidth type) {
    return RowOrder.isSignedInteger(type, Integer.BYTES)
        || (type instanceof IntType integer && integer.bits() < 32);
  }

  @Override
  public long applyAsLong(int row) {
    long a = left.seek(row);
    long b = right.seek(row);
    return switch (lane) {
      case INTS -> Loops.BEST.compareInts(left.lanes, a, right.lanes, b, equality);
      case LONGS -> Loops.BEST.compareLongs(left.lanes, a, right.lanes, b, equality);
      case DOUBLES -> Loops.BEST.compareDoubles(left.lanes, a, right.lanes, b, equality);
    };
  }

  private final class Operand {
    private final FixedWidthArray array;
    private final int step;
    private final MemorySegment lanes;

    /**
     * An {@code int[]}, {@code long[]} or {@code double[]}; null if the values are lanes already.
     */
    private final @Nullable Object chunk;

    Operand(Comparison.Side side, LongFunction<MemorySegment> scratch) {
      this.array = (FixedWidthArray) side.array();
      this.step = side.step();
      int size = Math.min(array.length(), Chunks.SIZE);
      boolean ready = array.type().byteWidth() == width && !array.type().equals(Types.UINT64);
      this.lanes = ready ? array.segment() : scratch.apply((long) size * width);
      this.chunk =
          ready
              ? null
              : switch (lane) {
                case INTS -> new int[size];
                case LONGS -> new long[size];
                case DOUBLES -> new double[size];
              };
    }

    /** Returns where a row lies in {@link #lanes}. */
    long seek(int row) {
      if (chunk == null) {
        return (long) row * step * width;
      }
      if (row == 0 || (step != 0 && row % Chunks.SIZE == 0)) {
        widen(chunk, row, Math.min(Chunks.SIZE, array.length() - row));
      }
      return (long) (row % Chunks.SIZE) * step * width;
    }

    private void widen(Object values, int from, int count) {
      switch (values) {
        case int[] ints -> {
          array.readInts(from, count, ints);
          MemorySegment.copy(ints, 0, lanes, INT, 0, count);
        }
        case double[] doubles -> {
          array.readDoubles(from, count, doubles);
          MemorySegment.copy(doubles, 0, lanes, DOUBLE, 0, count);
        }
        default -> {
          long[] unsigned = (long[]) values;
          array.readLongs(from, count, unsigned);
          for (int i = 0; i < count; i++) {
            lanes.set(LONG, 8L * i, unsigned[i] ^ Long.MIN_VALUE);
          }
        }
      }
    }
  }
}

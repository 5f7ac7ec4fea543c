package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.DOUBLE;
import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Chunks;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.internal.Bytes;
import dev.ashlar.internal.Jit;
import dev.ashlar.kernel.Loops.Lane;
import dev.ashlar.kernel.Loops.Numbers;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.DecimalType;
import dev.ashlar.type.DataType.FixedBinaryType;
import dev.ashlar.type.DataType.FixedWidth;
import dev.ashlar.type.DataType.FloatType;
import dev.ashlar.type.DataType.IntType;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.function.LongFunction;

/**
 * Compares numbers a chunk at a time. Those of a type that is no {@link Lane} are first widened to
 * one. Not thread-safe.
 */
final class NumberWords {
  private final Lane lane;
  private final Operand left;
  private final Operand right;

  NumberWords(Comparison.Side left, Comparison.Side right, LongFunction<MemorySegment> scratch) {
    FixedWidth type = (FixedWidth) left.array().type();
    if (type instanceof FloatType) {
      this.lane = type.equals(Types.FLOAT32) ? Lane.FLOAT32 : Lane.FLOAT64;
    } else {
      this.lane = fitsInt(type) ? Lane.INT32 : Lane.INT64;
    }
    this.left = operand(left, scratch);
    this.right = operand(right, scratch);
  }

  static boolean handles(DataType type) {
    return type instanceof FixedWidth fixed
        && !(fixed instanceof FixedBinaryType)
        && (fixed.byteWidth() <= Long.BYTES || isShortDecimal(fixed))
        && RowOrder.isOrdered(fixed);
  }

  /** Such a value is all in its first eight bytes, however many store it. */
  private static boolean isShortDecimal(FixedWidth type) {
    return type instanceof DecimalType decimal && decimal.precision() <= 18;
  }

  /** Whether {@link FixedWidthArray#readInts} keeps the order of a type's values. */
  static boolean fitsInt(FixedWidth type) {
    return RowOrder.isSignedInteger(type, Integer.BYTES)
        || (type instanceof IntType integer && integer.bits() < 32);
  }

  /** Fills the first {@code count} words. */
  void compare(boolean equality, long[] words, int count) {
    for (int from = 0, size; from < count; from += size) {
      size = Math.min(Chunks.SIZE / 64, count - from);
      Numbers a = left.read(64 * from, 64 * size);
      Numbers b = right.read(64 * from, 64 * size);
      Loops.BEST.compare(lane, a, b, equality, words, from, size);
    }
  }

  private interface Operand {
    Numbers read(int from, int count);
  }

  private Operand operand(Comparison.Side side, LongFunction<MemorySegment> scratch) {
    Operand rows = rows((FixedWidthArray) side.array(), scratch);
    if (side.step() != 0) {
      return rows;
    }
    Numbers constant = new Numbers(rows.read(0, 64).values(), 0);
    return (_, _) -> constant;
  }

  private Operand rows(FixedWidthArray array, LongFunction<MemorySegment> scratch) {
    long stride = 64L * lane.width;
    if (array.type().byteWidth() == lane.width && !array.type().equals(Types.UINT64)) {
      return (from, _) -> new Numbers(array.segment().asSlice((long) from * lane.width), stride);
    }
    int size = Math.min(array.length(), Chunks.SIZE);
    Numbers wide = new Numbers(scratch.apply((long) size * lane.width), stride);
    if (lane == Lane.INT32) {
      int[] ints = new int[size];
      return (from, count) -> {
        array.readInts(from, count, ints);
        MemorySegment.copy(ints, 0, wide.values(), INT, 0, count);
        return wide;
      };
    }
    if (lane == Lane.FLOAT64) {
      double[] doubles = new double[size];
      return (from, count) -> {
        array.readDoubles(from, count, doubles);
        MemorySegment.copy(doubles, 0, wide.values(), DOUBLE, 0, count);
        return wide;
      };
    }
    long[] longs = new long[size];
    int width = array.type().byteWidth();
    if (width > Long.BYTES) {
      return (from, count) -> {
        long at = (long) from * width;
        Jit.apart(() -> Bytes.words(array.segment(), at, width, Long.BYTES, count, longs));
        MemorySegment.copy(longs, 0, wide.values(), LONG, 0, count);
        return wide;
      };
    }
    return (from, count) -> {
      array.readLongs(from, count, longs);
      for (int i = 0; i < count; i++) {
        wide.values().set(LONG, 8L * i, longs[i] ^ Long.MIN_VALUE);
      }
      return wide;
    };
  }
}

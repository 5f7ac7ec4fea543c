package dev.ashlar.kernel;

import dev.ashlar.array.Array;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.array.BytesArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.RowEquality;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Bytes;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType.FixedBinaryType;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** One run of {@link Compare}: tests "equal" or "less" on 64 rows at a time. Not thread-safe. */
final class Comparison {
  private final int length;
  private final boolean equality;
  private final long inversion;
  private final Side left;
  private final Side right;

  /** An operand. A constant has a step of zero, so that every row reads its start. */
  private record Side(Array array, int step) {}

  private Comparison(Side rows, Compare.Operator operator, Side other) {
    this.length = rows.array.length();
    this.equality = operator.isEquality();
    this.inversion = operator.inverts() ? -1 : 0;
    this.left = operator.swaps() ? other : rows;
    this.right = operator.swaps() ? rows : other;
  }

  static Comparison ofArrays(Array left, Compare.Operator operator, Array right) {
    return new Comparison(new Side(left, 1), operator, new Side(right, 1));
  }

  /** The constant is not null or encoded, and has 64 equal rows if it {@link #hasLoop}. */
  static Comparison withConstant(Array left, Compare.Operator operator, Array constant) {
    return new Comparison(new Side(left, 1), operator, new Side(constant, 0));
  }

  /** Whether the values are compared a word at a time. */
  static boolean hasLoop(FixedWidthArray array) {
    return !(array.type() instanceof FixedBinaryType)
        && array.type().byteWidth() <= Long.BYTES
        && RowOrder.isOrdered(array.type());
  }

  /** Compares the rows that {@code validity} names. */
  BooleanArray run(@Nullable Bitmap validity, MemoryPool pool) {
    IntToLongFunction words = words(validity);
    try (Bitmap bits =
        Bits.of(
            length,
            pool,
            row ->
                inversion ^ (length - row >= 64 ? words.applyAsLong(row) : byRow(row, validity)))) {
      return BooleanArray.of(validity, bits);
    }
  }

  /** Chooses the loop for whole words. */
  private IntToLongFunction words(@Nullable Bitmap validity) {
    if (left.array instanceof FixedWidthArray a
        && right.array instanceof FixedWidthArray b
        && hasLoop(a)) {
      return numbers(a, b);
    }
    if (left.array instanceof BytesArray a && right.array instanceof BytesArray b) {
      return row -> bytes(a, b, row, Bits.word(validity, row));
    }
    if (left.array instanceof BooleanArray a && right.array instanceof BooleanArray b) {
      return row -> {
        long x = left.step == 0 ? -a.values().word(0) : a.values().word(row);
        long y = right.step == 0 ? -b.values().word(0) : b.values().word(row);
        return equality ? ~(x ^ y) : ~x & y;
      };
    }
    return row -> byRow(row, validity);
  }

  private IntToLongFunction numbers(FixedWidthArray a, FixedWidthArray b) {
    MemorySegment x = a.segment();
    MemorySegment y = b.segment();
    int width = a.type().byteWidth();
    long xStep = (long) left.step * width;
    long yStep = (long) right.step * width;
    if (a.type().equals(Types.FLOAT64)) {
      return row -> Loops.BEST.compareDoubles(x, row * xStep, y, row * yStep, equality);
    }
    if (RowOrder.isSignedInteger(a.type(), Long.BYTES)) {
      return row -> Loops.BEST.compareLongs(x, row * xStep, y, row * yStep, equality);
    }
    if (RowOrder.isSignedInteger(a.type(), Integer.BYTES)) {
      return row -> Loops.BEST.compareInts(x, row * xStep, y, row * yStep, equality);
    }
    long[] xKeys = new long[64];
    long[] yKeys = new long[64];
    return row -> {
      readKeys(a, row, left.step, xKeys);
      readKeys(b, row, right.step, yKeys);
      long word = 0;
      for (int i = 63; i >= 0; i--) {
        word = word << 1 | ((equality ? xKeys[i] == yKeys[i] : xKeys[i] < yKeys[i]) ? 1 : 0);
      }
      return word;
    };
  }

  private static void readKeys(FixedWidthArray array, int row, int step, long[] keys) {
    for (int i = 0; i < 64 && (step != 0 || row == 0); i++) {
      keys[i] = RowOrder.key(array, row + i, 0);
    }
  }

  private long bytes(BytesArray a, BytesArray b, int row, long valid) {
    long word = 0;
    for (; valid != 0; valid &= valid - 1) {
      int bit = Long.numberOfTrailingZeros(valid);
      int i = (row + bit) * left.step;
      int j = (row + bit) * right.step;
      int size = a.size(i);
      int otherSize = b.size(j);
      boolean holds =
          equality
              ? size == otherSize
                  && Bytes.equal(a.segment(i), a.position(i), b.segment(j), b.position(j), size)
              : Bytes.compare(
                      a.segment(i), a.position(i), size, b.segment(j), b.position(j), otherSize)
                  < 0;
      word |= (holds ? 1L : 0L) << bit;
    }
    return word;
  }

  private long byRow(int row, @Nullable Bitmap validity) {
    long word = 0;
    long valid = Bits.word(validity, row) & Bits.first(length - row);
    for (; valid != 0; valid &= valid - 1) {
      int bit = Long.numberOfTrailingZeros(valid);
      int i = (row + bit) * left.step;
      int j = (row + bit) * right.step;
      boolean holds =
          equality
              ? RowEquality.GROUPING.equal(left.array, i, right.array, j)
              : RowOrder.compareValues(left.array, i, right.array, j) < 0;
      word |= (holds ? 1L : 0L) << bit;
    }
    return word;
  }
}

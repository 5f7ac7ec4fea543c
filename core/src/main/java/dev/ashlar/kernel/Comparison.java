package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Array;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.array.RowEquality;
import dev.ashlar.array.ViewArray;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import java.lang.foreign.MemorySegment;
import java.util.function.IntToLongFunction;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** One run of {@link Compare}: tests "equal" or "less" on 64 rows at a time. Not thread-safe. */
final class Comparison {
  private final int length;
  private final boolean equality;
  private final long inversion;
  private final Side left;
  private final Side right;

  /** An operand. A constant has a step of zero, so that every row reads its start. */
  record Side(Array array, int step) {}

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

  /** The constant is not null or encoded, and has 64 equal rows if it is a number. */
  static Comparison withConstant(Array left, Compare.Operator operator, Array constant) {
    return new Comparison(new Side(left, 1), operator, new Side(constant, 0));
  }

  /** Compares the rows that {@code validity} names. */
  BooleanArray run(@Nullable Bitmap validity, MemoryPool pool) {
    try (Owned<Buffer> scratch = new Owned<>()) {
      IntToLongFunction words =
          words(validity, bytes -> scratch.keep(pool.allocate(bytes)).segment());
      try (Bitmap bits =
          Bits.of(
              length,
              pool,
              row ->
                  inversion
                      ^ (length - row >= 64
                          ? words.applyAsLong(row)
                          : byRow(row, Bits.word(validity, row))))) {
        return BooleanArray.of(validity, bits);
      }
    }
  }

  /** Chooses the loop for whole words, which may give anything for a null. */
  private IntToLongFunction words(@Nullable Bitmap validity, LongFunction<MemorySegment> scratch) {
    if (NumberWords.handles(left.array.type()) && NumberWords.handles(right.array.type())) {
      return new NumberWords(left, right, equality, scratch);
    }
    if (length >= 64 && StringWords.handles(left.array) && StringWords.handles(right.array)) {
      StringWords strings = new StringWords(left, right, equality, scratch);
      return row -> strings.load(row) ? strings.compare() : byRow(row, Bits.word(validity, row));
    }
    if (left.array instanceof ViewArray a && right.array instanceof ViewArray b) {
      return row -> views(a.views().segment(), b.views().segment(), row, Bits.word(validity, row));
    }
    if (left.array instanceof BooleanArray a && right.array instanceof BooleanArray b) {
      return row -> {
        long x = left.step == 0 ? -a.values().word(0) : a.values().word(row);
        long y = right.step == 0 ? -b.values().word(0) : b.values().word(row);
        return equality ? ~(x ^ y) : ~x & y;
      };
    }
    return row -> byRow(row, Bits.word(validity, row));
  }

  /** Decides by the sizes and prefixes in the views, and reads the values only where those tie. */
  private long views(MemorySegment a, MemorySegment b, int row, long valid) {
    long less = 0;
    long ties = 0;
    for (int i = 0; i < 64; i++) {
      long x = a.get(LONG, 16L * left.step * (row + i));
      long y = b.get(LONG, 16L * right.step * (row + i));
      long difference =
          equality
              ? x ^ y
              : (Long.reverseBytes(x) & 0xFFFF_FFFFL) - (Long.reverseBytes(y) & 0xFFFF_FFFFL);
      less |= difference >>> 63 << i;
      ties |= Loops.isZero(difference) << i;
    }
    return (equality ? 0 : less) | byRow(row, ties & valid);
  }

  private long byRow(int row, long wanted) {
    long word = 0;
    long valid = wanted & Bits.first(length - row);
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

package dev.ashlar.kernel;

import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.internal.Reads;
import dev.ashlar.memory.Resource.Hold;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.FloatType;
import dev.ashlar.type.DataType.IntType;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reduces numbers to one value: their sum, least, greatest or dot product. It takes float32,
 * float64 and integers up to int64 and uint32; another type is an {@link IllegalArgumentException}.
 * Nulls are skipped. Floats are ordered with NaN above infinity, and of 0.0 and -0.0 the earlier
 * wins. They are added as doubles, in an order that may change the rounding.
 *
 * <p>Arguments are borrowed. The forms for {@link PackedNumbers} allocate nothing. Thread-safe.
 */
public final class Reduce {
  /** Bounds a run so that a sum of ints cannot overflow within it, and two passes stay in cache. */
  private static final int LONGEST_RUN = 4096;

  private Reduce() {}

  /**
   * Returns the sum of integers, or zero if there are none.
   *
   * @throws ArithmeticException if the true total does not fit a {@code long}
   */
  public static long sumLong(PackedNumbers numbers) {
    IntType type = integers(numbers);
    MemorySegment values = numbers.segment();
    long wrapped = 0;
    long highHalves = 0;
    boolean hasNulls = numbers.hasNulls();
    for (int from = 0, count; from < numbers.length(); from += count) {
      count = step(hasNulls, numbers.length() - from);
      long at = position(numbers, from, type.byteWidth());
      long nulls = hasNulls ? nulls(numbers, from, count) : 0;
      if (2 * Long.bitCount(nulls) > count) {
        long valid = ~nulls & Bits.first(count);
        wrapped += sumSome(values, at, valid, type, 0);
        highHalves += type.bits() == 64 ? sumSome(values, at, valid, type, 32) : 0;
        continue;
      }
      // A few nulls are cheaper to add too, and take off.
      if (nulls != 0) {
        wrapped -= sumSome(values, at, nulls, type, 0);
        highHalves -= type.bits() == 64 ? sumSome(values, at, nulls, type, 32) : 0;
      }
      if (type.bits() == 64) {
        wrapped += Loops.BEST.sumLongs(values, at, count, 0);
        highHalves += Loops.BEST.sumLongs(values, at, count, 32);
      } else if (type.bits() == 32 && type.signed()) {
        wrapped += Loops.BEST.sumInts(values, at, count);
      } else {
        wrapped += sumAll(values, at, count, type);
      }
    }
    // The low halves add up to less than 2^63, so their carry into the high halves is exact.
    long high = highHalves + ((wrapped - (highHalves << 32)) >>> 32);
    if (type.bits() == 64 && high != (int) high) {
      throw new ArithmeticException("the sum overflows int64");
    }
    return wrapped;
  }

  /** Returns the sum of floats, or zero if there are none. */
  public static double sumDouble(PackedNumbers numbers) {
    int width = floatWidth(numbers);
    MemorySegment values = numbers.segment();
    double sum = 0;
    boolean hasNulls = numbers.hasNulls();
    for (int from = 0, count; from < numbers.length(); from += count) {
      count = step(hasNulls, numbers.length() - from);
      long at = position(numbers, from, width);
      long nulls = hasNulls ? nulls(numbers, from, count) : 0;
      if (nulls != 0) {
        for (long rest = ~nulls & Bits.first(count); rest != 0; rest &= rest - 1) {
          sum += Loops.floating(values, at, Long.numberOfTrailingZeros(rest), width);
        }
      } else {
        sum += Loops.BEST.sumFloating(values, at, count, width);
      }
    }
    return sum;
  }

  /** Returns the least integer, or {@code ifNone} if every value is null. */
  public static long minLong(PackedNumbers numbers, long ifNone) {
    return least(numbers, 0, ifNone);
  }

  /** Returns the greatest integer, or {@code ifNone} if every value is null. */
  public static long maxLong(PackedNumbers numbers, long ifNone) {
    return least(numbers, -1, ifNone);
  }

  /** Returns the least float, or {@code ifNone} if every value is null. */
  public static double minDouble(PackedNumbers numbers, double ifNone) {
    return extreme(numbers, false, ifNone);
  }

  /** Returns the greatest float, or {@code ifNone} if every value is null. */
  public static double maxDouble(PackedNumbers numbers, double ifNone) {
    return extreme(numbers, true, ifNone);
  }

  /** Returns the sum of the products of two runs of one type and length, where neither is null. */
  public static double dot(PackedNumbers left, PackedNumbers right) {
    if (!left.valueType().equals(right.valueType()) || left.length() != right.length()) {
      throw new IllegalArgumentException(
          "cannot multiply %d values of %s by %d of %s"
              .formatted(left.length(), left.valueType(), right.length(), right.valueType()));
    }
    IntType integers = left.valueType() instanceof IntType ? integers(left) : null;
    int width = integers != null ? integers.byteWidth() : floatWidth(left);
    double sum = 0;
    boolean leftNulls = left.hasNulls();
    boolean rightNulls = right.hasNulls();
    for (int from = 0, count; from < left.length(); from += count) {
      long leftAt = position(left, from, width);
      long rightAt = position(right, from, width);
      count = step(integers != null || leftNulls || rightNulls, left.length() - from);
      long nulls =
          (leftNulls ? nulls(left, from, count) : 0) | (rightNulls ? nulls(right, from, count) : 0);
      if (nulls != 0 || integers != null) {
        for (long rest = ~nulls & Bits.first(count); rest != 0; rest &= rest - 1) {
          int i = Long.numberOfTrailingZeros(rest);
          sum +=
              real(left.segment(), leftAt, i, integers, width)
                  * real(right.segment(), rightAt, i, integers, width);
        }
      } else {
        sum += Loops.BEST.dot(left.segment(), leftAt, right.segment(), rightAt, count, width);
      }
    }
    return sum;
  }

  /** Returns a column's {@link #sumLong} or {@link #sumDouble}, or null if every value is null. */
  public static @Nullable Number sum(FixedWidthArray column) {
    return reduce(column, Reduce::sumLong, Reduce::sumDouble);
  }

  /** Returns a column's least value as a {@code Long} or a {@code Double}, or null. */
  public static @Nullable Number min(FixedWidthArray column) {
    return reduce(column, numbers -> minLong(numbers, 0), numbers -> minDouble(numbers, 0));
  }

  /** Returns a column's greatest value as a {@code Long} or a {@code Double}, or null. */
  public static @Nullable Number max(FixedWidthArray column) {
    return reduce(column, numbers -> maxLong(numbers, 0), numbers -> maxDouble(numbers, 0));
  }

  /** Returns the {@linkplain #dot(PackedNumbers, PackedNumbers) dot product} of two columns. */
  public static double dot(FixedWidthArray left, FixedWidthArray right) {
    try (Hold _ = left.hold();
        Hold _ = right.hold()) {
      return dot(new Column(left), new Column(right));
    }
  }

  private static @Nullable Number reduce(
      FixedWidthArray column,
      Function<PackedNumbers, Number> ofIntegers,
      Function<PackedNumbers, Number> ofFloats) {
    try (Hold _ = column.hold()) {
      Number result =
          (column.type() instanceof IntType ? ofIntegers : ofFloats).apply(new Column(column));
      return column.nullCount() == column.length() ? null : result;
    }
  }

  /** Flipping the bits reverses the order, so the greatest is the least of the flipped values. */
  private static long least(PackedNumbers numbers, int flip, long ifNone) {
    IntType type = integers(numbers);
    MemorySegment values = numbers.segment();
    long least = Long.MAX_VALUE;
    boolean any = false;
    boolean hasNulls = numbers.hasNulls();
    for (int from = 0, count; from < numbers.length(); from += count) {
      count = step(hasNulls, numbers.length() - from);
      long at = position(numbers, from, type.byteWidth());
      long nulls = hasNulls ? nulls(numbers, from, count) : 0;
      long valid = ~nulls & Bits.first(count);
      any |= valid != 0;
      if (nulls != 0) {
        least = Math.min(least, leastValid(values, at, valid, type, flip));
      } else if (type.bits() == 64) {
        least = Math.min(least, Loops.BEST.leastLong(values, at, count, flip));
      } else if (type.bits() == 32 && type.signed()) {
        least = Math.min(least, Loops.BEST.leastInt(values, at, count, flip));
      } else {
        least = Math.min(least, leastOfAll(values, at, count, type, flip));
      }
    }
    return any ? least ^ flip : ifNone;
  }

  private static double extreme(PackedNumbers numbers, boolean greatest, double ifNone) {
    int width = floatWidth(numbers);
    MemorySegment values = numbers.segment();
    double best = ifNone;
    boolean first = true;
    boolean hasNulls = numbers.hasNulls();
    for (int from = 0, count; from < numbers.length(); from += count) {
      count = step(hasNulls, numbers.length() - from);
      long at = position(numbers, from, width);
      long nulls = hasNulls ? nulls(numbers, from, count) : 0;
      if (nulls != 0) {
        for (long rest = ~nulls & Bits.first(count); rest != 0; rest &= rest - 1) {
          double value = Loops.floating(values, at, Long.numberOfTrailingZeros(rest), width);
          best = first || Loops.beats(value, best, greatest) ? value : best;
          first = false;
        }
      } else {
        double found = Loops.BEST.extreme(values, at, count, width, greatest);
        best = first || Loops.beats(found, best, greatest) ? found : best;
        first = false;
      }
    }
    return best;
  }

  /** Values that may be null go a word of validity at a time: runs between nulls are too short. */
  private static int step(boolean byWord, int left) {
    return Math.min(byWord ? Long.SIZE : LONGEST_RUN, left);
  }

  private static long nulls(PackedNumbers numbers, int from, int count) {
    return ~numbers.validWord(from) & Bits.first(count);
  }

  private static long sumAll(MemorySegment values, long at, int count, IntType type) {
    // A loop for each width, because the compiler moves only so many tests out of one loop.
    long mask = type.signed() ? -1 : type.max();
    long sum = 0;
    switch (type.bits()) {
      case 8 -> {
        for (int i = 0; i < count; i++) {
          sum += Reads.getByte(values, at + i) & mask;
        }
      }
      case 16 -> {
        for (int i = 0; i < count; i++) {
          sum += Reads.getShort(values, at + 2L * i) & mask;
        }
      }
      default -> {
        for (int i = 0; i < count; i++) {
          sum += Reads.getInt(values, at + 4L * i) & mask;
        }
      }
    }
    return sum;
  }

  private static long sumSome(MemorySegment values, long at, long rows, IntType type, int shift) {
    long sum = 0;
    for (; rows != 0; rows &= rows - 1) {
      sum += integer(values, at, Long.numberOfTrailingZeros(rows), type) >> shift;
    }
    return sum;
  }

  private static long leastOfAll(MemorySegment values, long at, int count, IntType type, int flip) {
    long least = Long.MAX_VALUE;
    for (int i = 0; i < count; i++) {
      least = Math.min(least, integer(values, at, i, type) ^ flip);
    }
    return least;
  }

  private static long leastValid(
      MemorySegment values, long at, long valid, IntType type, int flip) {
    long least = Long.MAX_VALUE;
    for (; valid != 0; valid &= valid - 1) {
      least = Math.min(least, integer(values, at, Long.numberOfTrailingZeros(valid), type) ^ flip);
    }
    return least;
  }

  private static long position(PackedNumbers numbers, int index, int width) {
    return numbers.valuesOffset() + (long) index * width;
  }

  private static double real(
      MemorySegment values, long at, int index, @Nullable IntType integers, int width) {
    return integers == null
        ? Loops.floating(values, at, index, width)
        : (double) integer(values, at, index, integers);
  }

  private static long integer(MemorySegment values, long at, int index, IntType type) {
    long value =
        switch (type.bits()) {
          case 8 -> Reads.getByte(values, at + index);
          case 16 -> Reads.getShort(values, at + 2L * index);
          case 32 -> Reads.getInt(values, at + 4L * index);
          default -> Reads.getLong(values, at + 8L * index);
        };
    return type.signed() ? value : value & type.max();
  }

  private static IntType integers(PackedNumbers numbers) {
    if (numbers.valueType() instanceof IntType type && (type.signed() || type.bits() < 64)) {
      return type;
    }
    throw new IllegalArgumentException("cannot reduce " + numbers.valueType() + " as int64");
  }

  private static int floatWidth(PackedNumbers numbers) {
    if (numbers.valueType() instanceof FloatType type && type.bits() >= 32) {
      return type.byteWidth();
    }
    throw new IllegalArgumentException("cannot reduce " + numbers.valueType() + " as float64");
  }

  private record Column(FixedWidthArray array) implements PackedNumbers {
    @Override
    public DataType valueType() {
      return array.type();
    }

    @Override
    public MemorySegment segment() {
      return array.segment();
    }

    @Override
    public long valuesOffset() {
      return 0;
    }

    @Override
    public int length() {
      return array.length();
    }

    @Override
    public boolean hasNulls() {
      return array.mayHaveNulls();
    }

    @Override
    public long validWord(int index) {
      return array.validWord(index);
    }
  }
}

package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;
import static dev.ashlar.memory.Layouts.SHORT;

import dev.ashlar.array.FixedWidthArray;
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
    boolean nulls = numbers.hasNulls();
    long wrapped = 0;
    long highHalves = 0;
    for (long run = run(numbers, nulls, 0); count(run) > 0; run = run(numbers, nulls, end(run))) {
      long at = position(numbers, run, type.byteWidth());
      if (type.bits() == 64) {
        wrapped += Loops.BEST.sumLongs(values, at, count(run), 0);
        highHalves += Loops.BEST.sumLongs(values, at, count(run), 32);
      } else if (type.bits() == 32 && type.signed()) {
        wrapped += Loops.BEST.sumInts(values, at, count(run));
      } else {
        for (int i = 0; i < count(run); i++) {
          wrapped += integer(values, at, i, type);
        }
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
    boolean nulls = numbers.hasNulls();
    double sum = 0;
    for (long run = run(numbers, nulls, 0); count(run) > 0; run = run(numbers, nulls, end(run))) {
      sum +=
          Loops.BEST.sumFloating(
              numbers.segment(), position(numbers, run, width), count(run), width);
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
    boolean nulls = left.hasNulls() || right.hasNulls();
    double sum = 0;
    for (long run = run(left, right, nulls, 0);
        count(run) > 0;
        run = run(left, right, nulls, end(run))) {
      long leftAt = position(left, run, width);
      long rightAt = position(right, run, width);
      if (integers == null) {
        sum += Loops.BEST.dot(left.segment(), leftAt, right.segment(), rightAt, count(run), width);
      } else {
        for (int i = 0; i < count(run); i++) {
          double factor = (double) integer(left.segment(), leftAt, i, integers);
          sum += factor * (double) integer(right.segment(), rightAt, i, integers);
        }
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
    boolean nulls = numbers.hasNulls();
    long run = run(numbers, nulls, 0);
    if (count(run) == 0) {
      return ifNone;
    }
    long least = Long.MAX_VALUE;
    for (; count(run) > 0; run = run(numbers, nulls, end(run))) {
      long at = position(numbers, run, type.byteWidth());
      if (type.bits() == 64) {
        least = Math.min(least, Loops.BEST.leastLong(values, at, count(run), flip));
      } else if (type.bits() == 32 && type.signed()) {
        least = Math.min(least, Loops.BEST.leastInt(values, at, count(run), flip));
      } else {
        for (int i = 0; i < count(run); i++) {
          least = Math.min(least, integer(values, at, i, type) ^ flip);
        }
      }
    }
    return least ^ flip;
  }

  private static double extreme(PackedNumbers numbers, boolean greatest, double ifNone) {
    int width = floatWidth(numbers);
    MemorySegment values = numbers.segment();
    boolean nulls = numbers.hasNulls();
    double best = ifNone;
    boolean first = true;
    for (long run = run(numbers, nulls, 0); count(run) > 0; run = run(numbers, nulls, end(run))) {
      double found =
          Loops.BEST.extreme(values, position(numbers, run, width), count(run), width, greatest);
      best = first || Loops.beats(found, best, greatest) ? found : best;
      first = false;
    }
    return best;
  }

  private static long run(PackedNumbers numbers, boolean nulls, int from) {
    return run(numbers, numbers, nulls, from);
  }

  /** Returns the start and end, in one word, of the next values that are null on neither side. */
  private static long run(PackedNumbers left, PackedNumbers right, boolean nulls, int from) {
    int length = left.length();
    int start = nulls ? skip(left, right, from, length, 0) : from;
    int most = start + Math.min(LONGEST_RUN, length - start);
    return ((long) start << 32) | (nulls ? skip(left, right, start, most, -1) : most);
  }

  /** Skips the values whose validity is {@code skipped}, which is all zeros or all ones. */
  private static int skip(PackedNumbers left, PackedNumbers right, int from, int to, long skipped) {
    for (long at = from; at < to; at = (at | 63) + 1) {
      int base = (int) at & -64;
      long others = ((left.validWord(base) & right.validWord(base)) ^ skipped) >>> at;
      if (others != 0) {
        return (int) Math.min(at + Long.numberOfTrailingZeros(others), to);
      }
    }
    return to;
  }

  private static int end(long run) {
    return (int) run;
  }

  private static int count(long run) {
    return end(run) - (int) (run >>> 32);
  }

  private static long position(PackedNumbers numbers, long run, int width) {
    return numbers.valuesOffset() + (run >>> 32) * width;
  }

  private static long integer(MemorySegment values, long at, int index, IntType type) {
    long value =
        switch (type.bits()) {
          case 8 -> values.get(BYTE, at + index);
          case 16 -> values.get(SHORT, at + 2L * index);
          case 32 -> values.get(INT, at + 4L * index);
          default -> values.get(LONG, at + 8L * index);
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

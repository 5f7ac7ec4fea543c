package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.DOUBLE;
import static dev.ashlar.memory.Layouts.FLOAT;
import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.internal.Gather;
import dev.ashlar.internal.Reads;
import dev.ashlar.internal.VectorApi;
import java.lang.foreign.MemorySegment;

/**
 * The inner loops that the Vector API makes faster, in plain Java. {@link VectorLoops} overrides
 * them, and is the only class of this package that touches that API.
 */
sealed class Loops permits VectorLoops {
  /** What kernels call. */
  @SuppressWarnings("ClassInitializationDeadlock") // Nothing else names the subclass.
  static final Loops BEST = VectorApi.USABLE ? new VectorLoops() : new Loops();

  /** The room that a target needs after its last value, for the loops that say so. */
  static final int SLACK = 32;

  /** Writes the 16-byte values that {@code count} rows name to {@code target}. Both are native. */
  void gather16(MemorySegment source, int[] rows, int count, MemorySegment target) {
    Gather.values(source, 16, rows, 0, count, target);
  }

  /** As {@link Search#indexOf}, for ints. */
  int indexOfInt(MemorySegment values, long at, int count, int key) {
    for (int i = 0; i < count; i++) {
      if (Reads.getInt(values, at + 4L * i) == key) {
        return i;
      }
    }
    return -1;
  }

  /** As {@link Search#indexOf}, for longs. */
  int indexOfLong(MemorySegment values, long at, int count, long key) {
    for (int i = 0; i < count; i++) {
      if (Reads.getLong(values, at + 8L * i) == key) {
        return i;
      }
    }
    return -1;
  }

  /** Returns a bit for each of 1 to 64 ints from byte {@code at}: set if it is {@code key}. */
  long equalInts(MemorySegment values, long at, int count, int key) {
    long bits = 0;
    for (int i = 0; i < count; i++) {
      bits |= isZero(values.get(INT, at + 4L * i) ^ key) << i;
    }
    return bits;
  }

  /** As {@link #equalInts}, for longs. */
  long equalLongs(MemorySegment values, long at, int count, long key) {
    long bits = 0;
    for (int i = 0; i < count; i++) {
      bits |= isZero(values.get(LONG, at + 8L * i) ^ key) << i;
    }
    return bits;
  }

  /** As {@link #equalInts}, for pairs of longs, of which the second counts only if {@code both}. */
  long equalPairs(MemorySegment values, long at, int count, long first, long second, boolean both) {
    long counted = both ? -1 : 0;
    long bits = 0;
    for (int i = 0; i < count; i++) {
      long differs = (values.get(LONG, at + 16L * i + 8) ^ second) & counted;
      bits |= isZero(differs | (values.get(LONG, at + 16L * i) ^ first)) << i;
    }
    return bits;
  }

  /**
   * Returns a bit for each of 1 to 64 rows of 32-bit offsets: set if its size is from {@code min}
   * to {@code max}, neither of which is negative.
   */
  long sizesWithin(MemorySegment offsets, int from, int count, int min, int max) {
    long bits = 0;
    int start = offsets.get(INT, 4L * from);
    for (int i = 0; i < count; i++) {
      int end = offsets.get(INT, 4L * from + 4L * i + 4);
      bits |= (long) (~((end - start - min) | (max - (end - start))) >>> 31) << i;
      start = end;
    }
    return bits;
  }

  /**
   * Copies runs of native bytes in order, from run {@code from} on: run {@code i} goes from {@code
   * starts[i]} to between {@code bounds[i]} and {@code bounds[i + 1]}. Up to {@link #SLACK} bytes
   * after it are spoilt. Stops at a run that is better copied in bulk, and returns its index.
   */
  int copyShortRuns(
      MemorySegment source,
      long[] starts,
      MemorySegment target,
      long[] bounds,
      int from,
      int count) {
    long last = source.byteSize() - 16;
    for (int i = from; i < count; i++) {
      int size = (int) (bounds[i + 1] - bounds[i]);
      if (size > 48 || starts[i] > last) {
        return i;
      }
      copy16(source, starts[i], target, bounds[i]);
      if (size > 16) {
        int middle = Math.min(16, size - 16);
        copy16(source, starts[i] + middle, target, bounds[i] + middle);
        copy16(source, starts[i] + size - 16, target, bounds[i] + size - 16);
      }
    }
    return count;
  }

  static void copy16(MemorySegment source, long from, MemorySegment target, long to) {
    target.set(LONG, to, source.get(LONG, from));
    target.set(LONG, to + 8, source.get(LONG, from + 8));
  }

  /**
   * Packs the values of 4 or 8 bytes whose bits are set in the first {@code count} words, each of
   * which stands for 64 values. Up to {@link #SLACK} bytes after them are spoilt.
   */
  void compress(MemorySegment source, int width, long[] words, int count, MemorySegment target) {
    long at = 0;
    for (int i = 0; i < count; i++) {
      at = compressWord(source, 64L * width * i, width, words[i], target, at);
    }
  }

  /** Returns the mean length from which runs are faster to copy than to {@link #compress}. */
  int longRun() {
    return KeptRuns.LONG;
  }

  /**
   * Packs the values from byte {@code start} on that one word names, and returns where they end.
   */
  static long compressWord(
      MemorySegment source, long start, int width, long word, MemorySegment target, long at) {
    for (; word != 0; word &= word - 1, at += width) {
      int bit = Long.numberOfTrailingZeros(word);
      if (width == Integer.BYTES) {
        target.set(INT, at, source.get(INT, start + 4L * bit));
      } else {
        target.set(LONG, at, source.get(LONG, start + 8L * bit));
      }
    }
    return at;
  }

  /** The kinds of number that are compared as they are stored. */
  enum Lane {
    INT32(4),
    INT64(8),
    FLOAT32(4),
    FLOAT64(8);

    final int width;

    Lane(int width) {
      this.width = width;
    }
  }

  /** Numbers in groups of 64, {@code stride} bytes apart: zero repeats the first group. */
  record Numbers(MemorySegment values, long stride) {}

  /**
   * Writes {@code count} words from {@code from} on, with a bit for each pair of numbers: whether
   * the left is equal, or else less, in the order of {@link RowOrder}.
   */
  void compare(
      Lane lane, Numbers left, Numbers right, boolean equality, long[] words, int from, int count) {
    for (int w = 0; w < count; w++) {
      long word = 0;
      for (int i = 0; i < 64; i++) {
        long a = key(lane, left.values, w * left.stride, i);
        long b = key(lane, right.values, w * right.stride, i);
        word |= (equality ? isZero(a ^ b) : isLess(a, b)) << i;
      }
      words[from + w] = word;
    }
  }

  private static long key(Lane lane, MemorySegment values, long at, int index) {
    if (lane == Lane.INT32 || lane == Lane.INT64) {
      return lane == Lane.INT32
          ? values.get(INT, at + 4L * index)
          : values.get(LONG, at + 8L * index);
    }
    return RowOrder.key(
        lane == Lane.FLOAT32
            ? values.get(FLOAT, at + 4L * index)
            : values.get(DOUBLE, at + 8L * index));
  }

  /** Returns the sum of at most 2^15 ints. */
  long sumInts(MemorySegment values, long at, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += Reads.getInt(values, at + 4L * i);
    }
    return sum;
  }

  /** Returns the wrapping sum of longs, each shifted right with its sign. */
  long sumLongs(MemorySegment values, long at, int count, int shift) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += Reads.getLong(values, at + 8L * i) >> shift;
    }
    return sum;
  }

  /** Returns the least of some ints, each after an exclusive or with {@code flip}. */
  int leastInt(MemorySegment values, long at, int count, int flip) {
    int least = Integer.MAX_VALUE;
    for (int i = 0; i < count; i++) {
      least = Math.min(least, Reads.getInt(values, at + 4L * i) ^ flip);
    }
    return least;
  }

  /** Like {@link #leastInt}. */
  long leastLong(MemorySegment values, long at, int count, long flip) {
    long least = Long.MAX_VALUE;
    for (int i = 0; i < count; i++) {
      least = Math.min(least, Reads.getLong(values, at + 8L * i) ^ flip);
    }
    return least;
  }

  /** Returns the sum of floats or doubles, added in any order. */
  double sumFloating(MemorySegment values, long at, int count, int width) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
      sum += floating(values, at, i, width);
    }
    return sum;
  }

  /** Like {@link #sumFloating}, for the products of pairs. */
  double dot(
      MemorySegment left, long leftAt, MemorySegment right, long rightAt, int count, int width) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
      sum += floating(left, leftAt, i, width) * floating(right, rightAt, i, width);
    }
    return sum;
  }

  /** Returns the first of one or more floats or doubles that no other {@link #beats}. */
  double extreme(MemorySegment values, long at, int count, int width, boolean greatest) {
    double best = floating(values, at, 0, width);
    for (int i = 1; i < count; i++) {
      double value = floating(values, at, i, width);
      best = beats(value, best, greatest) ? value : best;
    }
    return best;
  }

  /** Whether a value is greater, or less, than another, where NaN is above infinity. */
  static boolean beats(double value, double other, boolean greatest) {
    double low = greatest ? other : value;
    double high = greatest ? value : other;
    return !(low >= high) && !Double.isNaN(low);
  }

  static double floating(MemorySegment values, long at, int index, int width) {
    return width == 8
        ? Double.longBitsToDouble(Reads.getLong(values, at + 8L * index))
        : Float.intBitsToFloat(Reads.getInt(values, at + 4L * index));
  }

  // These give one or zero. A conditional would become a branch after skewed data.

  static long isZero(long word) {
    return (~word & (word - 1)) >>> 63;
  }

  static long isLess(long a, long b) {
    long difference = a - b;
    return (difference ^ ((a ^ b) & (difference ^ a))) >>> 63;
  }
}

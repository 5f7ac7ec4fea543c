package dev.ashlar.kernel;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static jdk.incubator.vector.VectorOperators.NE;

import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** {@link Loops} on the Vector API. Each method gives exactly what the one it overrides does. */
final class VectorLoops extends Loops {
  private static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Long> LONGS = LongVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Double> DOUBLES = DoubleVector.SPECIES_PREFERRED;

  /** All ones in the lanes that hold the second of a pair. */
  private static final LongVector ODD_LANES = LongVector.zero(LONGS).addIndex(1).and(1).neg();

  /** Without vector registers the API is emulated, far more slowly than a plain loop. */
  static boolean hasHardware() {
    return LongVector.SPECIES_PREFERRED.vectorBitSize() >= 128;
  }

  @Override
  void gather16(MemorySegment source, int[] rows, int count, MemorySegment target) {
    for (int i = 0; i < count; i++) {
      ByteVector.fromMemorySegment(ByteVector.SPECIES_128, source, 16L * rows[i], LITTLE_ENDIAN)
          .intoMemorySegment(target, 16L * i, LITTLE_ENDIAN);
    }
  }

  @Override
  int indexOfInt(MemorySegment values, long at, int count, int key) {
    if (count > 0 && count <= 32) {
      int index = Long.numberOfTrailingZeros(equalInts(values, at, count, key));
      return index | -(index >>> 6);
    }
    for (int from = 0, step; from < count; from += step) {
      step = Math.min(32, count - from);
      long bits = equalInts(values, at + 4L * from, step, key);
      if (bits != 0) {
        return from + Long.numberOfTrailingZeros(bits);
      }
    }
    return -1;
  }

  @Override
  int indexOfLong(MemorySegment values, long at, int count, long key) {
    for (int from = 0, step; from < count; from += step) {
      step = Math.min(32, count - from);
      long bits = equalLongs(values, at + 8L * from, step, key);
      if (bits != 0) {
        return from + Long.numberOfTrailingZeros(bits);
      }
    }
    return -1;
  }

  @Override
  long equalInts(MemorySegment values, long at, int count, int key) {
    if (!holdsVectors(values, at, 4 * count)) {
      return super.equalInts(values, at, count, key);
    }
    // Not a counted loop, whose preparation would cost more than its few turns.
    long bits = 0;
    int i = 0;
    for (long left = Bits.first(count); left != 0; left >>>= INTS.length(), i += INTS.length()) {
      bits |= ints(values, at + 4L * i).eq(key).toLong() << i;
    }
    return bits & Bits.first(count);
  }

  @Override
  long equalLongs(MemorySegment values, long at, int count, long key) {
    if (!holdsVectors(values, at, 8 * count)) {
      return super.equalLongs(values, at, count, key);
    }
    long bits = 0;
    int i = 0;
    for (long left = Bits.first(count); left != 0; left >>>= LONGS.length(), i += LONGS.length()) {
      bits |= longs(values, at + 8L * i).eq(key).toLong() << i;
    }
    return bits & Bits.first(count);
  }

  @Override
  long equalPairs(MemorySegment values, long at, int count, long first, long second, boolean both) {
    if (!holdsVectors(values, at, 16 * count)) {
      return super.equalPairs(values, at, count, first, second, both);
    }
    LongVector key = ODD_LANES.and(first ^ second).lanewise(VectorOperators.XOR, first);
    long ignored = both ? 0 : -1;
    long bits = 0;
    for (int from = 0; from < count; from += 32) {
      long lanes = 0;
      for (int i = 0, end = 2 * Math.min(32, count - from); i < end; i += LONGS.length()) {
        lanes |= longs(values, at + 16L * from + 8L * i).eq(key).toLong() << i;
      }
      bits |= Long.compress(lanes & (lanes >>> 1 | ignored), 0x5555_5555_5555_5555L) << from;
    }
    return bits & Bits.first(count);
  }

  @Override
  long sizesWithin(MemorySegment offsets, int from, int count, int min, int max) {
    long at = 4L * from;
    if (!holdsVectors(offsets, at + 4, 4 * count)) {
      return super.sizesWithin(offsets, from, count, min, max);
    }
    long bits = 0;
    int i = 0;
    for (long left = Bits.first(count); left != 0; left >>>= INTS.length(), i += INTS.length()) {
      IntVector sizes = ints(offsets, at + 4L * i + 4).sub(ints(offsets, at + 4L * i));
      bits |= sizes.max(min).min(max).eq(sizes).toLong() << i;
    }
    return bits & Bits.first(count);
  }

  /** Whether the segment goes on far enough for the last vector of a run to be read whole. */
  private static boolean holdsVectors(MemorySegment values, long at, int bytes) {
    int vector = INTS.vectorByteSize();
    return ((bytes + vector - 1) & -vector) <= values.byteSize() - at;
  }

  private static IntVector ints(MemorySegment values, long at) {
    return IntVector.fromMemorySegment(INTS, values, at, LITTLE_ENDIAN);
  }

  private static LongVector longs(MemorySegment values, long at) {
    return LongVector.fromMemorySegment(LONGS, values, at, LITTLE_ENDIAN);
  }

  @Override
  long compareInts(
      MemorySegment left, long leftAt, MemorySegment right, long rightAt, boolean equality) {
    long word = 0;
    for (int i = 0; i < 64; i += INTS.length()) {
      IntVector a = IntVector.fromMemorySegment(INTS, left, leftAt + 4L * i, LITTLE_ENDIAN);
      IntVector b = IntVector.fromMemorySegment(INTS, right, rightAt + 4L * i, LITTLE_ENDIAN);
      word |= (equality ? a.eq(b).toLong() : a.lt(b).toLong()) << i;
    }
    return word;
  }

  @Override
  long compareLongs(
      MemorySegment left, long leftAt, MemorySegment right, long rightAt, boolean equality) {
    long word = 0;
    for (int i = 0; i < 64; i += LONGS.length()) {
      LongVector a = LongVector.fromMemorySegment(LONGS, left, leftAt + 8L * i, LITTLE_ENDIAN);
      LongVector b = LongVector.fromMemorySegment(LONGS, right, rightAt + 8L * i, LITTLE_ENDIAN);
      word |= (equality ? a.eq(b).toLong() : a.lt(b).toLong()) << i;
    }
    return word;
  }

  @Override
  long compareDoubles(
      MemorySegment left, long leftAt, MemorySegment right, long rightAt, boolean equality) {
    long word = 0;
    for (int i = 0; i < 64; i += DOUBLES.length()) {
      DoubleVector a =
          DoubleVector.fromMemorySegment(DOUBLES, left, leftAt + 8L * i, LITTLE_ENDIAN);
      DoubleVector b =
          DoubleVector.fromMemorySegment(DOUBLES, right, rightAt + 8L * i, LITTLE_ENDIAN);
      // Only NaN is unequal to itself.
      long bits =
          equality
              ? a.eq(b).or(a.compare(NE, a).and(b.compare(NE, b))).toLong()
              : a.lt(b).or(a.eq(a).and(b.compare(NE, b))).toLong();
      word |= bits << i;
    }
    return word;
  }
}

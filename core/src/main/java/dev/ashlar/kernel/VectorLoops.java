package dev.ashlar.kernel;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static jdk.incubator.vector.VectorOperators.GE;
import static jdk.incubator.vector.VectorOperators.NE;

import dev.ashlar.internal.Jit;
import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/** {@link Loops} on the Vector API. Each method keeps the contract of the one it overrides. */
final class VectorLoops extends Loops {
  private static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Long> LONGS = LongVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Double> DOUBLES = DoubleVector.SPECIES_PREFERRED;

  private static final boolean HAS_256_BITS = INTS.vectorBitSize() >= 256;

  /** Runs shorter than this on average are copied faster as two longs. */
  private static final long TINY_RUN = 10;

  private static final int[] INT_PACKINGS = packings(1);
  private static final int[] LONG_PACKINGS = packings(2);

  /** As many floats as {@link #DOUBLES} has lanes. */
  private static final VectorSpecies<Float> NARROW_FLOATS =
      VectorSpecies.of(float.class, VectorShape.forBitSize(DOUBLES.vectorBitSize() / 2));

  private static final VectorSpecies<Byte> BYTES = INTS.withLanes(byte.class);
  private static final VectorSpecies<Byte> NARROW_BYTES = NARROW_FLOATS.withLanes(byte.class);
  private static final VectorSpecies<Long> NARROW_LONGS = NARROW_FLOATS.withLanes(long.class);
  private static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();
  private static final Class<? extends MemorySegment> BYTE_ARRAY =
      MemorySegment.ofArray(new byte[0]).getClass();
  private static final Class<? extends MemorySegment> LONG_ARRAY =
      MemorySegment.ofArray(new long[0]).getClass();

  /** All ones in the lanes that hold the second of a pair. */
  private static final LongVector ODD_LANES = LongVector.zero(LONGS).addIndex(1).and(1).neg();

  @Override
  void gather16(MemorySegment source, int[] rows, int count, MemorySegment target) {
    // The API's own code has met other kinds of segment, even if this loop has not.
    MemorySegment from = NATIVE.cast(source);
    MemorySegment to = NATIVE.cast(target);
    for (int i = 0; i < count; i++) {
      ByteVector.fromMemorySegment(ByteVector.SPECIES_128, from, 16L * rows[i], LITTLE_ENDIAN)
          .intoMemorySegment(to, 16L * i, LITTLE_ENDIAN);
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

  // A cast to a constant class keeps each kind of segment fast once the loop has met others.
  // A vector is loaded from an array in the array's own lanes and then reinterpreted: where the
  // compiler knows that the lanes differ, it gives up and allocates each vector.
  private static IntVector ints(MemorySegment values, long at) {
    if (NATIVE.isInstance(values)) {
      return IntVector.fromMemorySegment(INTS, NATIVE.cast(values), at, LITTLE_ENDIAN);
    }
    if (BYTE_ARRAY.isInstance(values)) {
      return bytes(BYTES, values, at).reinterpretAsInts();
    }
    return LONG_ARRAY.isInstance(values)
        ? LongVector.fromMemorySegment(LONGS, LONG_ARRAY.cast(values), at, LITTLE_ENDIAN)
            .reinterpretAsInts()
        : IntVector.fromMemorySegment(INTS, values, at, LITTLE_ENDIAN);
  }

  private static LongVector longs(MemorySegment values, long at) {
    if (NATIVE.isInstance(values)) {
      return LongVector.fromMemorySegment(LONGS, NATIVE.cast(values), at, LITTLE_ENDIAN);
    }
    if (LONG_ARRAY.isInstance(values)) {
      return LongVector.fromMemorySegment(LONGS, LONG_ARRAY.cast(values), at, LITTLE_ENDIAN);
    }
    return BYTE_ARRAY.isInstance(values)
        ? bytes(BYTES, values, at).reinterpretAsLongs()
        : LongVector.fromMemorySegment(LONGS, values, at, LITTLE_ENDIAN);
  }

  private static ByteVector bytes(VectorSpecies<Byte> species, MemorySegment values, long at) {
    return ByteVector.fromMemorySegment(species, BYTE_ARRAY.cast(values), at, LITTLE_ENDIAN);
  }

  @Override
  int copyShortRuns(
      MemorySegment source,
      long[] starts,
      MemorySegment target,
      long[] bounds,
      int from,
      int count) {
    if (!HAS_256_BITS || bounds[count] - bounds[from] < TINY_RUN * (count - from)) {
      return Jit.intApart(() -> super.copyShortRuns(source, starts, target, bounds, from, count));
    }
    long last = source.byteSize() - 32;
    for (int i = from; i < count; i++) {
      int size = (int) (bounds[i + 1] - bounds[i]);
      if (size > 64 || starts[i] > last) {
        return i;
      }
      // The second move repeats the first for a short run, which costs less than a wrong guess.
      int second = Math.max(size - 32, 0);
      load32(source, starts[i]).intoMemorySegment(NATIVE.cast(target), bounds[i], LITTLE_ENDIAN);
      load32(source, starts[i] + second)
          .intoMemorySegment(NATIVE.cast(target), bounds[i] + second, LITTLE_ENDIAN);
    }
    return count;
  }

  private static ByteVector load32(MemorySegment source, long at) {
    return ByteVector.fromMemorySegment(
        ByteVector.SPECIES_256, NATIVE.cast(source), at, LITTLE_ENDIAN);
  }

  /** By a table, because the API's own {@code compress} is emulated on JDK 22 without AVX-512. */
  @Override
  void compress(MemorySegment source, int width, long[] words, int count, MemorySegment target) {
    if (!HAS_256_BITS) {
      super.compress(source, width, words, count, target);
      return;
    }
    Jit.apart(
        width == Integer.BYTES
            ? () -> compressInts(source, words, count, target)
            : () -> compressLongs(source, words, count, target));
  }

  @Override
  int longRun() {
    return HAS_256_BITS ? 256 : super.longRun();
  }

  private static void compressInts(
      MemorySegment source, long[] words, int count, MemorySegment target) {
    long at = 0;
    for (int w = 0; w < count; w++) {
      MemorySegment ints = source.asSlice(256L * w, 256);
      long word = words[w];
      for (int i = 0; i < 8; i++) {
        int bits = (int) (word >>> (8 * i)) & 255;
        IntVector.fromArray(IntVector.SPECIES_256, INT_PACKINGS, 8 * bits)
            .selectFrom(
                IntVector.fromMemorySegment(IntVector.SPECIES_256, ints, 32L * i, LITTLE_ENDIAN))
            .intoMemorySegment(target, at, LITTLE_ENDIAN);
        at += 4L * Integer.bitCount(bits);
      }
    }
  }

  private static void compressLongs(
      MemorySegment source, long[] words, int count, MemorySegment target) {
    long at = 0;
    for (int w = 0; w < count; w++) {
      MemorySegment longs = source.asSlice(512L * w, 512);
      long word = words[w];
      for (int i = 0; i < 16; i++) {
        int bits = (int) (word >>> (4 * i)) & 15;
        IntVector.fromArray(IntVector.SPECIES_256, LONG_PACKINGS, 8 * bits)
            .selectFrom(
                IntVector.fromMemorySegment(IntVector.SPECIES_256, longs, 32L * i, LITTLE_ENDIAN))
            .intoMemorySegment(target, at, LITTLE_ENDIAN);
        at += 8L * Integer.bitCount(bits);
      }
    }
  }

  /** For each choice among the values in eight ints, the lanes that bring those to the front. */
  private static int[] packings(int intsPerValue) {
    int[] lanes = new int[8 << (8 / intsPerValue)];
    for (int bits = 0; 8 * bits < lanes.length; bits++) {
      for (int lane = 0, next = 8 * bits; lane < 8; lane++) {
        if ((bits >>> (lane / intsPerValue) & 1) != 0) {
          lanes[next++] = lane;
        }
      }
    }
    return lanes;
  }

  @Override
  void compare(
      Lane lane, Numbers left, Numbers right, boolean equality, long[] words, int from, int count) {
    switch (lane) {
      case INT32 -> compareInts(left, right, equality, words, from, count);
      case INT64 -> compareLongs(left, right, equality, words, from, count);
      case FLOAT32 -> compareFloats(left, right, equality, words, from, count);
      case FLOAT64 -> compareDoubles(left, right, equality, words, from, count);
    }
  }

  // One method a species, because the API is fast only where the species is a constant. Slices of a
  // constant size need no bounds checks. Only NaN is unequal to itself.

  private static void compareInts(
      Numbers left, Numbers right, boolean equality, long[] words, int from, int count) {
    for (int w = 0; w < count; w++) {
      MemorySegment lefts = left.values().asSlice(w * left.stride(), 64 * 4);
      MemorySegment rights = right.values().asSlice(w * right.stride(), 64 * 4);
      long word = 0;
      for (int i = 0; i < 64; i += INTS.length()) {
        IntVector a = IntVector.fromMemorySegment(INTS, lefts, 4L * i, LITTLE_ENDIAN);
        IntVector b = IntVector.fromMemorySegment(INTS, rights, 4L * i, LITTLE_ENDIAN);
        word |= (equality ? a.eq(b).toLong() : a.lt(b).toLong()) << i;
      }
      words[from + w] = word;
    }
  }

  private static void compareLongs(
      Numbers left, Numbers right, boolean equality, long[] words, int from, int count) {
    for (int w = 0; w < count; w++) {
      MemorySegment lefts = left.values().asSlice(w * left.stride(), 64 * 8);
      MemorySegment rights = right.values().asSlice(w * right.stride(), 64 * 8);
      long word = 0;
      for (int i = 0; i < 64; i += LONGS.length()) {
        LongVector a = LongVector.fromMemorySegment(LONGS, lefts, 8L * i, LITTLE_ENDIAN);
        LongVector b = LongVector.fromMemorySegment(LONGS, rights, 8L * i, LITTLE_ENDIAN);
        word |= (equality ? a.eq(b).toLong() : a.lt(b).toLong()) << i;
      }
      words[from + w] = word;
    }
  }

  private static void compareFloats(
      Numbers left, Numbers right, boolean equality, long[] words, int from, int count) {
    for (int w = 0; w < count; w++) {
      MemorySegment lefts = left.values().asSlice(w * left.stride(), 64 * 4);
      MemorySegment rights = right.values().asSlice(w * right.stride(), 64 * 4);
      long word = 0;
      for (int i = 0; i < 64; i += FLOATS.length()) {
        FloatVector a = FloatVector.fromMemorySegment(FLOATS, lefts, 4L * i, LITTLE_ENDIAN);
        FloatVector b = FloatVector.fromMemorySegment(FLOATS, rights, 4L * i, LITTLE_ENDIAN);
        word |=
            (equality
                    ? a.eq(b).or(a.compare(NE, a).and(b.compare(NE, b))).toLong()
                    : a.eq(a).andNot(a.compare(GE, b)).toLong())
                << i;
      }
      words[from + w] = word;
    }
  }

  private static void compareDoubles(
      Numbers left, Numbers right, boolean equality, long[] words, int from, int count) {
    for (int w = 0; w < count; w++) {
      MemorySegment lefts = left.values().asSlice(w * left.stride(), 64 * 8);
      MemorySegment rights = right.values().asSlice(w * right.stride(), 64 * 8);
      long word = 0;
      for (int i = 0; i < 64; i += DOUBLES.length()) {
        DoubleVector a = DoubleVector.fromMemorySegment(DOUBLES, lefts, 8L * i, LITTLE_ENDIAN);
        DoubleVector b = DoubleVector.fromMemorySegment(DOUBLES, rights, 8L * i, LITTLE_ENDIAN);
        word |=
            (equality
                    ? a.eq(b).or(a.compare(NE, a).and(b.compare(NE, b))).toLong()
                    : a.eq(a).andNot(a.compare(GE, b)).toLong())
                << i;
      }
      words[from + w] = word;
    }
  }

  /** The sum of the upper halves recovers what the wrapping sum has lost. */
  @Override
  long sumInts(MemorySegment values, long at, int count) {
    int bound = INTS.loopBound(count);
    IntVector wrapped = IntVector.zero(INTS);
    IntVector uppers = wrapped;
    for (int i = 0; i < bound; i += INTS.length()) {
      IntVector next = ints(values, at + 4L * i);
      wrapped = wrapped.add(next);
      uppers = uppers.add(next.lanewise(VectorOperators.ASHR, 16));
    }
    long upper = (long) uppers.reduceLanes(VectorOperators.ADD) << 16;
    int lower = wrapped.reduceLanes(VectorOperators.ADD) - (int) upper;
    return upper + lower + super.sumInts(values, at + 4L * bound, count - bound);
  }

  @Override
  long sumLongs(MemorySegment values, long at, int count, int shift) {
    int bound = LONGS.loopBound(count);
    LongVector sums = LongVector.zero(LONGS);
    for (int i = 0; i < bound; i += LONGS.length()) {
      // Biased to be unsigned, because AVX2 cannot shift longs with their sign.
      LongVector biased = longs(values, at + 8L * i).lanewise(VectorOperators.XOR, Long.MIN_VALUE);
      sums = sums.add(biased.lanewise(VectorOperators.LSHR, shift));
    }
    return sums.reduceLanes(VectorOperators.ADD)
        - bound * (Long.MIN_VALUE >>> shift)
        + super.sumLongs(values, at + 8L * bound, count - bound, shift);
  }

  @Override
  int leastInt(MemorySegment values, long at, int count, int flip) {
    int bound = INTS.loopBound(count);
    IntVector least = IntVector.broadcast(INTS, Integer.MAX_VALUE);
    for (int i = 0; i < bound; i += INTS.length()) {
      least = least.min(ints(values, at + 4L * i).lanewise(VectorOperators.XOR, flip));
    }
    int rest = super.leastInt(values, at + 4L * bound, count - bound, flip);
    return Math.min(least.reduceLanes(VectorOperators.MIN), rest);
  }

  @Override
  long leastLong(MemorySegment values, long at, int count, long flip) {
    int lanes = LONGS.length();
    int bound = count & (-2 * lanes);
    LongVector even = LongVector.broadcast(LONGS, Long.MAX_VALUE);
    LongVector odd = even;
    for (int i = 0; i < bound; i += 2 * lanes) {
      even = even.min(longs(values, at + 8L * i).lanewise(VectorOperators.XOR, flip));
      odd = odd.min(longs(values, at + 8L * lanes + 8L * i).lanewise(VectorOperators.XOR, flip));
    }
    long rest = super.leastLong(values, at + 8L * bound, count - bound, flip);
    return Math.min(even.min(odd).reduceLanes(VectorOperators.MIN), rest);
  }

  @Override
  double sumFloating(MemorySegment values, long at, int count, int width) {
    int lanes = DOUBLES.length();
    int bound = count & (-2 * lanes);
    DoubleVector even = DoubleVector.zero(DOUBLES);
    DoubleVector odd = even;
    for (int i = 0; i < bound; i += 2 * lanes) {
      even = even.add(widened(values, at, i, width));
      odd = odd.add(widened(values, at, i + lanes, width));
    }
    return even.add(odd).reduceLanes(VectorOperators.ADD)
        + super.sumFloating(values, at + (long) width * bound, count - bound, width);
  }

  @Override
  double dot(
      MemorySegment left, long leftAt, MemorySegment right, long rightAt, int count, int width) {
    int bound = DOUBLES.loopBound(count);
    DoubleVector sums = DoubleVector.zero(DOUBLES);
    for (int i = 0; i < bound; i += DOUBLES.length()) {
      sums = sums.add(widened(left, leftAt, i, width).mul(widened(right, rightAt, i, width)));
    }
    long done = (long) width * bound;
    return sums.reduceLanes(VectorOperators.ADD)
        + super.dot(left, leftAt + done, right, rightAt + done, count - bound, width);
  }

  /** Compares plainly, and leaves the rare runs with a NaN to the careful loop. */
  @Override
  double extreme(MemorySegment values, long at, int count, int width, boolean greatest) {
    int lanes = DOUBLES.length();
    if (count < 4 * lanes) {
      return super.extreme(values, at, count, width, greatest);
    }
    double sign = greatest ? -1 : 1;
    DoubleVector least = widened(values, at, count - lanes, width).mul(sign);
    DoubleVector sums = least;
    for (int i = 0, bound = DOUBLES.loopBound(count); i < bound; i += lanes) {
      DoubleVector next = widened(values, at, i, width).mul(sign);
      least = least.blend(next, next.lt(least));
      sums = sums.add(next);
    }
    if (Double.isNaN(sums.reduceLanes(VectorOperators.ADD))) {
      return super.extreme(values, at, count, width, greatest);
    }
    double best = sign * least.reduceLanes(VectorOperators.MIN);
    // Both zeros tie, and the earlier one wins.
    for (int i = 0; best == 0 && i < count; i++) {
      if (floating(values, at, i, width) == 0) {
        return floating(values, at, i, width);
      }
    }
    return best;
  }

  private static DoubleVector widened(MemorySegment values, long at, int index, int width) {
    return width == 8
        ? longs(values, at + 8L * index).reinterpretAsDoubles()
        : (DoubleVector)
            floats(values, at + 4L * index).convertShape(VectorOperators.F2D, DOUBLES, 0);
  }

  private static FloatVector floats(MemorySegment values, long at) {
    if (BYTE_ARRAY.isInstance(values)) {
      return bytes(NARROW_BYTES, values, at).reinterpretAsFloats();
    }
    return LONG_ARRAY.isInstance(values)
        ? LongVector.fromMemorySegment(NARROW_LONGS, values, at, LITTLE_ENDIAN)
            .reinterpretAsFloats()
        : FloatVector.fromMemorySegment(NARROW_FLOATS, values, at, LITTLE_ENDIAN);
  }
}

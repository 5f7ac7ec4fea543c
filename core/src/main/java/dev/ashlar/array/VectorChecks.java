package dev.ashlar.array;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static jdk.incubator.vector.VectorOperators.AND_NOT;
import static jdk.incubator.vector.VectorOperators.GE;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.OR;
import static jdk.incubator.vector.VectorOperators.XOR;

import dev.ashlar.array.ViewChecks.Marks;
import dev.ashlar.internal.Reads;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorSpecies;

/**
 * The loops of validation on the Vector API, for native segments. Each answers as its plain twin in
 * {@link Checks} does. The last vector of a run overlaps the one before it, so there are no tails.
 *
 * <p>Every test leaves its answer in the sign of a lane. The bytes before a vector come from loads
 * that overlap it, since shuffles across lanes are slow on AVX2 and on JDK 22. No loop calls a
 * helper, because one that the compiler did not inline would put its vectors on the heap.
 */
final class VectorChecks extends Checks {
  private static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Long> WORDS = LongVector.SPECIES_PREFERRED;
  private static final int LANES = BYTES.length();

  /** For each lane of {@link #markViews}, the bit of its view. */
  private static final long[] VIEW_BITS = new long[WORDS.length()];

  static {
    Arrays.setAll(VIEW_BITS, lane -> 1L << (lane / 2 + lane % 2 * VIEW_BITS.length / 2));
  }

  /** The bytes between two looks at the answer. */
  private static final int BLOCK = 4096;

  @Override
  long falls(MemorySegment given, int width, long size, long wrongSteps) {
    MemorySegment offsets = Reads.asNative(given);
    LongVector ends = LongVector.zero(WORDS);
    LongVector steps = LongVector.zero(WORDS);
    for (long next = 0; next < size; next += LANES) {
      long at = Math.min(next, size - LANES);
      LongVector end = LongVector.fromMemorySegment(WORDS, offsets, at + width, LITTLE_ENDIAN);
      ends = ends.or(end);
      steps = steps.or(end.sub(LongVector.fromMemorySegment(WORDS, offsets, at, LITTLE_ENDIAN)));
    }
    return ends.and(signs(width)).or(steps.and(wrongSteps)).reduceLanes(OR);
  }

  @Override
  long excess(MemorySegment given, long size, long limits) {
    MemorySegment values = Reads.asNative(given);
    LongVector most = LongVector.broadcast(WORDS, limits);
    LongVector faults = LongVector.zero(WORDS);
    for (long next = 0; next < size; next += LANES) {
      long at = Math.min(next, size - LANES);
      LongVector words = LongVector.fromMemorySegment(WORDS, values, at, LITTLE_ENDIAN);
      faults = faults.or(words.or(most.sub(words)));
    }
    return faults.reduceLanes(OR);
  }

  @Override
  long excess(MemorySegment givenStarts, MemorySegment givenSizes, long size, long limits) {
    MemorySegment starts = Reads.asNative(givenStarts);
    MemorySegment sizes = Reads.asNative(givenSizes);
    LongVector most = LongVector.broadcast(WORDS, limits);
    LongVector faults = LongVector.zero(WORDS);
    for (long next = 0; next < size; next += LANES) {
      long at = Math.min(next, size - LANES);
      LongVector start = LongVector.fromMemorySegment(WORDS, starts, at, LITTLE_ENDIAN);
      LongVector count = LongVector.fromMemorySegment(WORDS, sizes, at, LITTLE_ENDIAN);
      LongVector room = most.sub(start);
      faults = faults.or(start.or(count).or(room).or(room.sub(count)));
    }
    return faults.reduceLanes(OR);
  }

  /**
   * Overlapping loads bring the first words of some views into one vector and their second words
   * into another, though out of order: the first half of the views lie in the even lanes.
   */
  @Override
  void markViews(MemorySegment given, long first, int count, long highBits, Marks marks) {
    if (count < Long.SIZE) {
      super.markViews(given, first, count, highBits, marks);
      return;
    }
    MemorySegment views = Reads.asNative(given);
    LongVector zero = LongVector.zero(WORDS);
    LongVector bits = LongVector.fromArray(WORDS, VIEW_BITS, 0);
    VectorMask<Long> odd = bits.compare(GE, 1L << (WORDS.length() / 2));
    LongVector outside = zero;
    LongVector suspect = zero;
    for (int i = 0; i < Long.SIZE * ViewArray.VIEW_BYTES; i += 2 * LANES) {
      long at = first + i;
      LongVector head =
          LongVector.fromMemorySegment(WORDS, views, at, LITTLE_ENDIAN)
              .blend(
                  LongVector.fromMemorySegment(WORDS, views, at + LANES - 8, LITTLE_ENDIAN), odd);
      LongVector tail =
          LongVector.fromMemorySegment(WORDS, views, at + 8, LITTLE_ENDIAN)
              .blend(LongVector.fromMemorySegment(WORDS, views, at + LANES, LITTLE_ENDIAN), odd);
      LongVector size = head.and(0xFFFF_FFFFL);
      LongVector shift = size.lanewise(LSHL, 3);
      LongVector lower = head.lanewise(LSHR, 32).or(tail.lanewise(LSHL, 32));
      LongVector upper = tail.lanewise(LSHR, 32);
      LongVector padding =
          upper.lanewise(LSHR, shift).blend(lower.lanewise(LSHR, shift).or(upper), size.lt(8));
      outside = outside.or(bits.blend(zero, size.lt(ViewArray.MAX_INLINE + 1)));
      suspect = suspect.or(bits.blend(zero, padding.or(head.or(tail).and(highBits)).eq(0)));
      bits = bits.lanewise(LSHL, WORDS.length());
    }
    marks.outside = outside.reduceLanes(OR);
    marks.suspect = suspect.reduceLanes(OR);
  }

  @Override
  long asciiEnd(MemorySegment given, long from, long to) {
    MemorySegment text = Reads.asNative(given);
    for (long next = from; next < to; next += 4L * LANES) {
      long at = Math.min(next, to - 4L * LANES);
      ByteVector seen =
          ByteVector.fromMemorySegment(BYTES, text, at, LITTLE_ENDIAN)
              .or(ByteVector.fromMemorySegment(BYTES, text, at + LANES, LITTLE_ENDIAN))
              .or(ByteVector.fromMemorySegment(BYTES, text, at + 2L * LANES, LITTLE_ENDIAN))
              .or(ByteVector.fromMemorySegment(BYTES, text, at + 3L * LANES, LITTLE_ENDIAN));
      if (seen.lt((byte) 0).anyTrue()) {
        return next;
      }
    }
    return to;
  }

  /** Uses the cheaper test until the first character of more than two bytes, or the first fault. */
  @Override
  boolean hasRightSequences(MemorySegment text, long from, long to) {
    long at = from + 1;
    while (at < to && hasRightPairs(text, Math.min(at, to - LANES), blockSize(at, to))) {
      at += blockSize(at, to);
    }
    for (at = Math.max(at, from + 3); at < to; at += blockSize(at, to)) {
      if (!hasRightQuads(text, Math.min(at, to - LANES), blockSize(at, to))) {
        return false;
      }
    }
    return true;
  }

  /** Returns the size of the next whole vectors: at least one, which may have to start earlier. */
  private static int blockSize(long at, long to) {
    return (int) Math.max(Math.min(to - at, BLOCK) & -LANES, LANES);
  }

  /** Checks each byte against the one before it, and takes only C2 to DF for the lead of a pair. */
  private static boolean hasRightPairs(MemorySegment given, long from, int size) {
    MemorySegment text = Reads.asNative(given);
    ByteVector faults = ByteVector.zero(BYTES);
    for (int i = 0; i < size; i += LANES) {
      ByteVector back1 = ByteVector.fromMemorySegment(BYTES, text, from - 1 + i, LITTLE_ENDIAN);
      ByteVector bytes = ByteVector.fromMemorySegment(BYTES, text, from + i, LITTLE_ENDIAN);
      ByteVector afterLead = back1.and(back1.add(back1));
      ByteVector outsideC2ToDf = back1.add((byte) (0x100 - 0xC2)).or(back1.add((byte) 0xA0));
      faults = faults.or(afterLead.blend(outsideC2ToDf, bytes.lt((byte) 0xC0)));
    }
    return !faults.lt((byte) 0).anyTrue();
  }

  /** Checks each byte against the three before it. */
  private static boolean hasRightQuads(MemorySegment given, long from, int size) {
    MemorySegment text = Reads.asNative(given);
    ByteVector faults = ByteVector.zero(BYTES);
    for (int i = 0; i < size; i += LANES) {
      ByteVector back3 = ByteVector.fromMemorySegment(BYTES, text, from - 3 + i, LITTLE_ENDIAN);
      ByteVector back2 = ByteVector.fromMemorySegment(BYTES, text, from - 2 + i, LITTLE_ENDIAN);
      ByteVector back1 = ByteVector.fromMemorySegment(BYTES, text, from - 1 + i, LITTLE_ENDIAN);
      ByteVector bytes = ByteVector.fromMemorySegment(BYTES, text, from + i, LITTLE_ENDIAN);
      // A byte is N or more if it has its sign, and still has it once N - 0x80 is taken off.
      ByteVector afterLead = back1.and(back1.sub((byte) 0x40));
      ByteVector expected =
          afterLead.or(back2.and(back2.sub((byte) 0x60))).or(back3.and(back3.sub((byte) 0x70)));
      ByteVector continues = bytes.lanewise(AND_NOT, bytes.add(bytes));
      ByteVector fromC2ToF4 = back1.sub((byte) 0x42).and(back1.add((byte) (0x100 - 0xF5)));
      // Four leads narrow the range of the next byte: each forbids one side of A0 or of 90.
      ByteVector barred3 = ByteVector.broadcast(BYTES, (byte) 0xED);
      ByteVector barred4 = ByteVector.broadcast(BYTES, (byte) 0xF4);
      barred3 = barred3.blend((byte) 0xE0, bytes.lt((byte) 0xA0));
      barred4 = barred4.blend((byte) 0xF0, bytes.lt((byte) 0x90));
      faults =
          faults.or(
              expected
                  .lanewise(XOR, continues)
                  .or(afterLead.lanewise(AND_NOT, fromC2ToF4))
                  .blend((byte) -1, back1.eq(barred3).or(back1.eq(barred4))));
    }
    return !faults.lt((byte) 0).anyTrue();
  }
}

package dev.ashlar.array;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static jdk.incubator.vector.VectorOperators.AND_NOT;
import static jdk.incubator.vector.VectorOperators.XOR;

import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The loops of validation on the Vector API. Each gives exactly what its plain twin in {@link
 * Checks} does.
 *
 * <p>Every test leaves its answer in the sign of a lane. The bytes before a vector come from loads
 * that overlap it, since shuffles across lanes are slow on AVX2 and on JDK 22. No loop calls a
 * helper, because one that the compiler did not inline would put its vectors on the heap.
 */
final class VectorChecks extends Checks {
  private static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_PREFERRED;
  private static final int LANES = BYTES.length();

  /** The bytes between two looks at the answer. */
  private static final int BLOCK = 4096;

  @Override
  boolean isAscii(MemorySegment text) {
    for (long at = 0, size = text.byteSize(); at < size; at += BLOCK) {
      if (!isAsciiBlock(block(text, at, 0))) {
        return false;
      }
    }
    return true;
  }

  /** Uses the cheaper test until the first character of more than two bytes, or the first fault. */
  @Override
  boolean hasRightSequences(MemorySegment text) {
    long size = text.byteSize();
    long at = 1;
    while (at < size && hasRightPairs(block(text, at, 1))) {
      at += BLOCK;
    }
    for (at = Math.max(at, 3); at < size; at += BLOCK) {
      if (!hasRightQuads(block(text, at, 3))) {
        return false;
      }
    }
    return true;
  }

  /** Returns a block and {@code context} bytes before it, from earlier if it lacks a vector. */
  private static MemorySegment block(MemorySegment text, long at, int context) {
    long start = Math.min(at, text.byteSize() - LANES) - context;
    return text.asSlice(start, Math.min(at + BLOCK, text.byteSize()) - start);
  }

  private static boolean isAsciiBlock(MemorySegment block) {
    int last = (int) block.byteSize() - LANES;
    ByteVector seen = ByteVector.fromMemorySegment(BYTES, block, last, LITTLE_ENDIAN);
    for (int at = 0; at < last; at += LANES) {
      seen = seen.or(ByteVector.fromMemorySegment(BYTES, block, at, LITTLE_ENDIAN));
    }
    return !seen.lt((byte) 0).anyTrue();
  }

  /** Checks each byte against the one before it, and takes only C2 to DF for the lead of a pair. */
  private static boolean hasRightPairs(MemorySegment block) {
    int last = (int) block.byteSize() - LANES - 1;
    ByteVector faults = ByteVector.zero(BYTES);
    for (int next = 0; next < last + LANES; next += LANES) {
      long at = Math.min(next, last);
      ByteVector back1 = ByteVector.fromMemorySegment(BYTES, block, at, LITTLE_ENDIAN);
      ByteVector bytes = ByteVector.fromMemorySegment(BYTES, block, at + 1, LITTLE_ENDIAN);
      ByteVector afterLead = back1.and(back1.add(back1));
      ByteVector continues = bytes.lanewise(AND_NOT, bytes.add(bytes));
      ByteVector fromC2ToDf = back1.add((byte) (0x80 - 0xC2)).and(back1.add((byte) 0x20));
      faults =
          faults.or(afterLead.lanewise(XOR, continues).or(afterLead.lanewise(AND_NOT, fromC2ToDf)));
    }
    return !faults.lt((byte) 0).anyTrue();
  }

  /** Checks each byte against the three before it. */
  private static boolean hasRightQuads(MemorySegment block) {
    int last = (int) block.byteSize() - LANES - 3;
    ByteVector faults = ByteVector.zero(BYTES);
    for (int next = 0; next < last + LANES; next += LANES) {
      long at = Math.min(next, last);
      ByteVector back3 = ByteVector.fromMemorySegment(BYTES, block, at, LITTLE_ENDIAN);
      ByteVector back2 = ByteVector.fromMemorySegment(BYTES, block, at + 1, LITTLE_ENDIAN);
      ByteVector back1 = ByteVector.fromMemorySegment(BYTES, block, at + 2, LITTLE_ENDIAN);
      ByteVector bytes = ByteVector.fromMemorySegment(BYTES, block, at + 3, LITTLE_ENDIAN);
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

  @Override
  boolean ascend(MemorySegment offsets, int count) {
    int lanes = LANES / Integer.BYTES;
    int bound = count & -lanes;
    var signs = ByteVector.zero(BYTES).reinterpretAsInts();
    for (int row = 0; row < bound; row += lanes) {
      var starts = ByteVector.fromMemorySegment(BYTES, offsets, 4L * row, LITTLE_ENDIAN);
      var ends = ByteVector.fromMemorySegment(BYTES, offsets, 4L * row + 4, LITTLE_ENDIAN);
      signs =
          signs.or(
              ends.reinterpretAsInts()
                  .sub(starts.reinterpretAsInts())
                  .or(ends.reinterpretAsInts()));
    }
    return !signs.lt(0).anyTrue() && super.ascend(offsets.asSlice(4L * bound), count - bound);
  }
}

package dev.ashlar.kernel;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.LongVector;

/** {@link Loops} on the Vector API. Each method gives exactly what the one it overrides does. */
final class VectorLoops extends Loops {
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
}

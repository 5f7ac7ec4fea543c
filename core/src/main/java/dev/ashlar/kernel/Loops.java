package dev.ashlar.kernel;

import dev.ashlar.array.Gather;
import java.lang.foreign.MemorySegment;

/**
 * The inner loops that the Vector API makes faster, in plain Java. {@link VectorLoops} overrides
 * them and is the only class that touches that API, so the library runs without its module.
 */
sealed class Loops permits VectorLoops {
  /** What kernels call. {@code -Dashlar.vector=false} makes it the plain form. */
  static final Loops BEST = canUseVectors() ? new VectorLoops() : new Loops();

  private static boolean canUseVectors() {
    return !"false".equals(System.getProperty("ashlar.vector"))
        && ModuleLayer.boot()
            .findModule("jdk.incubator.vector")
            .filter(Loops.class.getModule()::canRead)
            .isPresent()
        && VectorLoops.hasHardware();
  }

  /** Writes the 16-byte values that {@code count} rows name to the start of {@code target}. */
  void gather16(MemorySegment source, int[] rows, int count, MemorySegment target) {
    Gather.values(source, 16, rows, 0, count, target);
  }
}

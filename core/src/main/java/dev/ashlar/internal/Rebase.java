package dev.ashlar.internal;

import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import java.lang.foreign.MemorySegment;

/** Moves offsets to where their values now start. */
public final class Rebase {
  private Rebase() {}

  /** Copies {@code count} offsets between any widths, adding {@code delta} to each. */
  public static void offsets(
      MemorySegment source,
      int sourceWidth,
      long delta,
      MemorySegment target,
      int targetWidth,
      int count) {
    if (sourceWidth == Long.BYTES && targetWidth == Long.BYTES) {
      for (int i = 0; i < count; i++) {
        target.set(LONG, 8L * i, source.get(LONG, 8L * i) + delta);
      }
    } else if (sourceWidth == Long.BYTES) {
      for (int i = 0; i < count; i++) {
        target.set(INT, 4L * i, (int) (source.get(LONG, 8L * i) + delta));
      }
    } else if (targetWidth == Long.BYTES) {
      for (int i = 0; i < count; i++) {
        target.set(LONG, 8L * i, source.get(INT, 4L * i) + delta);
      }
    } else {
      for (int i = 0; i < count; i++) {
        target.set(INT, 4L * i, source.get(INT, 4L * i) + (int) delta);
      }
    }
  }
}

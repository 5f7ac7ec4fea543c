package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.DOUBLE;
import static dev.ashlar.memory.Layouts.FLOAT;

import dev.ashlar.internal.Reads;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * Finds the first of {@code count} packed, little-endian values that equals a key. The values start
 * at byte {@code at} of any segment, at any alignment. Each method returns the value's index among
 * them, or -1.
 *
 * <p>Floats match as in {@link Double#equals}: NaN matches every NaN, and -0.0 is not 0.0.
 * Allocates nothing and keeps nothing; thread-safe.
 */
public final class Search {
  private Search() {}

  /** Searches values of 1, 2, 4 or 8 bytes for the low {@code width} bytes of {@code bits}. */
  public static int indexOf(MemorySegment values, long at, int count, int width, long bits) {
    return switch (width) {
      case 4 -> indexOfInt(values, at, count, (int) bits);
      case 8 -> indexOfLong(values, at, count, bits);
      case 2 -> indexOfShort(values, at, count, (short) bits);
      case 1 -> indexOfByte(values, at, count, (byte) bits);
      default -> throw new IllegalArgumentException("cannot search values of " + width + " bytes");
    };
  }

  private static int indexOfByte(MemorySegment values, long at, int count, byte key) {
    for (int i = 0; i < count; i++) {
      if (Reads.getByte(values, at + i) == key) {
        return i;
      }
    }
    return -1;
  }

  private static int indexOfShort(MemorySegment values, long at, int count, short key) {
    for (int i = 0; i < count; i++) {
      if (Reads.getShort(values, at + 2L * i) == key) {
        return i;
      }
    }
    return -1;
  }

  private static int indexOfInt(MemorySegment values, long at, int count, int key) {
    return Loops.BEST.indexOfInt(values, at, count, key);
  }

  /** Returns a bit for each of 1 to 64 ints, set if it equals the key. */
  public static long matchInts(MemorySegment values, long at, int count, int key) {
    Objects.checkIndex(count - 1, Long.SIZE);
    return Loops.BEST.equalInts(values, at, count, key);
  }

  private static int indexOfLong(MemorySegment values, long at, int count, long key) {
    return Loops.BEST.indexOfLong(values, at, count, key);
  }

  public static int indexOfFloat(MemorySegment values, long at, int count, float key) {
    if (!Float.isNaN(key)) {
      return indexOfInt(values, at, count, Float.floatToRawIntBits(key));
    }
    for (int i = 0; i < count; i++) {
      if (Float.isNaN(values.get(FLOAT, at + 4L * i))) {
        return i;
      }
    }
    return -1;
  }

  public static int indexOfDouble(MemorySegment values, long at, int count, double key) {
    if (!Double.isNaN(key)) {
      return indexOfLong(values, at, count, Double.doubleToRawLongBits(key));
    }
    for (int i = 0; i < count; i++) {
      if (Double.isNaN(values.get(DOUBLE, at + 8L * i))) {
        return i;
      }
    }
    return -1;
  }
}

package dev.ashlar.memory;

/** Slot sizes: 64, 128, 192 and 256 bytes, then four even steps to each next power of two. */
final class SizeClass {
  static final int COUNT = index(1L << 46) + 1;

  private SizeClass() {}

  /** Returns the size of the smallest class that fits {@code bytes}. */
  static long round(long bytes) {
    int step = stepShift(bytes);
    return (((bytes - 1) >>> step) + 1) << step;
  }

  /** Returns the position of that class. */
  static int index(long bytes) {
    int step = stepShift(bytes);
    return 4 * (step - 6) + (int) ((bytes - 1) >>> step);
  }

  static long ceilToPowerOfTwo(long bytes) {
    return bytes <= 1 ? 1 : Long.highestOneBit(bytes - 1) << 1;
  }

  private static int stepShift(long bytes) {
    return 61 - Long.numberOfLeadingZeros((bytes - 1) | 256);
  }
}

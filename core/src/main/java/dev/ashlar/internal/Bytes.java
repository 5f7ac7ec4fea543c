package dev.ashlar.internal;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.LONG;

import java.lang.foreign.MemorySegment;

/** Operations on short runs of bytes, where the JDK's bulk calls cost more than the work. */
public final class Bytes {
  /** The bytes that a copy of whole words may write past the end of its run. */
  public static final int SLACK = 16;

  private Bytes() {}

  /** Returns {@code length} bytes, zero to eight, as a little-endian number. */
  public static long word(MemorySegment bytes, long at, int length) {
    if (at > bytes.byteSize() - Long.BYTES) {
      return wordAtEnd(bytes, at, length);
    }
    return bytes.get(LONG, at) & mask(length);
  }

  /** Like {@link #word}, for callers that meet heap and mapped memory and would slow that down. */
  public static long wordOfAnyKind(MemorySegment bytes, long at, int length) {
    return at > bytes.byteSize() - Long.BYTES
        ? wordAtEnd(bytes, at, length)
        : Reads.getLong(bytes, at) & mask(length);
  }

  private static long mask(int length) {
    // Two shifts, because Java takes a shift by 64 for a shift by 0.
    return ~(-1L << (4 * length) << (4 * length));
  }

  /**
   * Like {@link #word}, for a segment of at least eight bytes. It has no slow path: one call in a
   * loop, however rare, makes the compiler reload each segment's bounds and scope at every access.
   */
  public static long wordWithin(MemorySegment bytes, long at, int length) {
    long start = Math.min(at, bytes.byteSize() - Long.BYTES);
    return (bytes.get(LONG, start) >>> (8 * (at - start))) & mask(length);
  }

  private static long wordAtEnd(MemorySegment bytes, long at, int length) {
    long word = 0;
    for (int i = 0; i < length; i++) {
      word |= (bytes.get(BYTE, at + i) & 0xFFL) << (8 * i);
    }
    return word;
  }

  /** Reads a {@link #word} of {@code length} bytes at each of {@code count} even steps. */
  public static void words(
      MemorySegment bytes, long at, int stride, int length, int count, long[] target) {
    long mask = mask(length);
    long room = bytes.byteSize() - Long.BYTES - at;
    int whole = room < 0 ? 0 : (int) Math.min(count, room / Math.max(stride, 1) + 1);
    for (int i = 0; i < whole; i++) {
      target[i] = bytes.get(LONG, at + (long) i * stride) & mask;
    }
    for (int i = whole; i < count; i++) {
      target[i] = wordAtEnd(bytes, at + (long) i * stride, length);
    }
  }

  /** Whether two runs of {@code length} bytes are the same. */
  public static boolean equal(
      MemorySegment left, long leftAt, MemorySegment right, long rightAt, int length) {
    if (length <= Long.BYTES) {
      return word(left, leftAt, length) == word(right, rightAt, length);
    }
    if (VectorApi.USABLE && length >= VectorBytes.STEP) {
      return VectorBytes.equal(left, leftAt, right, rightAt, length);
    }
    // Not MemorySegment.mismatch: on JDK 22 it calls any two ranges of one segment equal.
    int last = length - Long.BYTES;
    for (int i = 0; i < last; i += Long.BYTES) {
      if (left.get(LONG, leftAt + i) != right.get(LONG, rightAt + i)) {
        return false;
      }
    }
    return left.get(LONG, leftAt + last) == right.get(LONG, rightAt + last);
  }

  /** Orders two runs by unsigned bytes; a prefix comes first. */
  public static int compare(
      MemorySegment left,
      long leftAt,
      int leftLength,
      MemorySegment right,
      long rightAt,
      int rightLength) {
    int common = Math.min(leftLength, rightLength);
    for (long i = 0; i < common; i += Long.BYTES) {
      int step = (int) Math.min(Long.BYTES, common - i);
      long a = word(left, leftAt + i, step);
      long b = word(right, rightAt + i, step);
      if (a != b) {
        return Long.compareUnsigned(Long.reverseBytes(a), Long.reverseBytes(b));
      }
    }
    return Integer.compare(leftLength, rightLength);
  }
}

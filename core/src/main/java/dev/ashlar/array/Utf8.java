package dev.ashlar.array;

import static dev.ashlar.memory.Layouts.LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ashlar.memory.Bytes;
import java.lang.foreign.MemorySegment;

/** Checks bytes in place for well-formed UTF-8, as table 3-7 of the Unicode standard defines it. */
public final class Utf8 {
  private static final long HIGH_BITS = 0x8080_8080_8080_8080L;
  private static final int SHORT_RUN = 48;

  private Utf8() {}

  /** Whether the bytes from {@code from} up to {@code to} are all ASCII. */
  public static boolean isAscii(MemorySegment bytes, long from, long to) {
    long at = from;
    long seen = 0;
    while (to - at >= Long.BYTES && (seen & HIGH_BITS) == 0) {
      int words = (int) Math.min((to - at) / Long.BYTES, 512);
      for (int i = 0; i < words; i++) {
        seen |= bytes.get(LONG, at + (long) Long.BYTES * i);
      }
      at += (long) Long.BYTES * words;
    }
    return (seen & HIGH_BITS) == 0 && (Bytes.word(bytes, at, (int) (to - at)) & HIGH_BITS) == 0;
  }

  /** Whether the bytes from {@code from} up to {@code to} are well-formed. */
  public static boolean isValid(MemorySegment bytes, long from, long to) {
    if (to - from >= Long.BYTES
        && (to - from <= SHORT_RUN
            ? isShortAscii(bytes, from, (int) (to - from))
            : isAscii(bytes, from, to))) {
      return true;
    }
    long at = from;
    while (at < to) {
      long word = Bytes.word(bytes, at, (int) Math.min(Long.BYTES, to - at));
      int ascii = Long.numberOfTrailingZeros(word & HIGH_BITS) >>> 3;
      int step = ascii > 0 ? ascii : sequenceLength((int) word);
      if (step == 0) {
        return false;
      }
      at += step;
    }
    return true;
  }

  /**
   * Encodes a string. The JDK would write a question mark for half a surrogate pair; this throws
   * {@link ArithmeticException}.
   */
  public static byte[] encode(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i)) && text.codePointAt(i++) <= Character.MAX_VALUE) {
        throw new ArithmeticException("half a surrogate pair has no UTF-8 form");
      }
    }
    return text.getBytes(UTF_8);
  }

  /** Reads overlapping words, as many for any size, so that there is no length to guess. */
  private static boolean isShortAscii(MemorySegment bytes, long from, int size) {
    long seen = 0;
    for (int at = 0; at < SHORT_RUN; at += Long.BYTES) {
      seen |= bytes.get(LONG, from + Math.min(at, size - Long.BYTES));
    }
    return (seen & HIGH_BITS) == 0;
  }

  /** Whether a character can start at this byte. */
  static boolean isBoundary(byte value) {
    return (value & 0xC0) != 0x80;
  }

  /** Returns the length of the multi-byte sequence in the low bytes, or zero if it is malformed. */
  private static int sequenceLength(int bytes) {
    if ((bytes & 0xC0E0) == 0x80C0) {
      return (bytes & 0x1F) >= 2 ? 2 : 0;
    }
    if ((bytes & 0xC0C0F0) == 0x8080E0) {
      int codePoint = (bytes & 0x0F) << 12 | (bytes >>> 8 & 0x3F) << 6;
      return codePoint >= 0x800 && !Character.isSurrogate((char) codePoint) ? 3 : 0;
    }
    if ((bytes & 0xC0C0C0F8) == 0x808080F0) {
      int plane = (bytes & 0x07) << 2 | (bytes >>> 12 & 0x03);
      return plane >= 1 && plane <= 16 ? 4 : 0;
    }
    return 0;
  }
}

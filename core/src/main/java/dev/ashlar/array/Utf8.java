package dev.ashlar.array;

import static dev.ashlar.memory.Layouts.INT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ashlar.internal.Bytes;
import dev.ashlar.internal.Reads;
import java.lang.foreign.MemorySegment;

/**
 * Checks bytes in place for well-formed UTF-8, as table 3-7 of the Unicode standard defines it. It
 * borrows its arguments, and is thread-safe.
 */
public final class Utf8 {
  static final long HIGH_BITS = 0x8080_8080_8080_8080L;
  private static final int SHORT_RUN = 48;

  private static final long ONES = 0x0101_0101_0101_0101L;

  /** From here on {@link Checks} pays; it is more than four of the widest vectors. */
  static final int LONG_TEXT = 288;

  private Utf8() {}

  /** Whether the bytes from {@code from} up to {@code to} are all ASCII. */
  public static boolean isAscii(MemorySegment bytes, long from, long to) {
    return asciiEnd(bytes, from, to) == to;
  }

  /** Returns {@code to} for ASCII, and otherwise a place before which there is only ASCII. */
  static long asciiEnd(MemorySegment bytes, long from, long to) {
    if (to - from >= LONG_TEXT) {
      return Checks.of(bytes).asciiEnd(bytes, from, to);
    }
    long seen = 0;
    if (to - from < Long.BYTES) {
      seen = Bytes.wordOfAnyKind(bytes, from, (int) (to - from));
    } else {
      for (long at = from; at < to; at += Long.BYTES) {
        seen |= Reads.getLong(bytes, Math.min(at, to - Long.BYTES));
      }
    }
    return (seen & HIGH_BITS) == 0 ? to : from;
  }

  /** Whether the bytes from {@code from} up to {@code to} are well-formed. */
  public static boolean isValid(MemorySegment bytes, long from, long to) {
    if (to - from <= SHORT_RUN) {
      return (to - from >= Long.BYTES && isShortAscii(bytes, from, (int) (to - from)))
          || isValidShort(bytes, from, to);
    }
    long rest = asciiEnd(bytes, from, to);
    return rest == to || isValidPastAscii(bytes, rest, to);
  }

  /** As {@link #isValid}, for a caller that has already looked for ASCII. */
  static boolean isValidPastAscii(MemorySegment bytes, long from, long to) {
    return to - from >= LONG_TEXT ? isValidLong(bytes, from, to) : isValidShort(bytes, from, to);
  }

  /** Checks {@link #LONG_TEXT} bytes or more. The zeros show up a sequence that is cut short. */
  private static boolean isValidLong(MemorySegment text, long from, long to) {
    return faults(0, Reads.getLong(text, from)) == 0
        && faults(Reads.getLong(text, to - Long.BYTES), 0) == 0
        && Checks.of(text).hasRightSequences(text, from, to);
  }

  /** Whether four bytes or more do not end within a character. */
  static boolean endsWhole(MemorySegment bytes, long to) {
    int last = bytes.get(INT, to - Integer.BYTES);
    int leads = last & last << 1;
    return (leads | (leads & last << 2) << 8 | (leads & leads << 2) << 16) >= 0;
  }

  private static boolean isValidShort(MemorySegment bytes, long from, long to) {
    long before = 0;
    // The last word is padded with zeros, which show up a sequence that is cut short.
    for (long at = from; at <= to; at += Long.BYTES) {
      long word = Bytes.wordOfAnyKind(bytes, at, (int) Math.min(Long.BYTES, to - at));
      if (!isAscii(before, word) && faults(before, word) != 0) {
        return false;
      }
      before = word;
    }
    return true;
  }

  /** Whether a word is ASCII, and so are the three bytes that could start a sequence into it. */
  private static boolean isAscii(long before, long word) {
    return ((before >>> 40 | word) & HIGH_BITS) == 0;
  }

  /**
   * Checks eight bytes at once, each against the three before it, and returns zero if all are
   * right. Each test leaves its answer for a byte in that byte's high bit; shifting left by n
   * brings bit 7 - n there.
   */
  static long faults(long before, long word) {
    long back1 = word << 8 | before >>> 56;
    long back2 = word << 16 | before >>> 48;
    long back3 = word << 24 | before >>> 40;
    long afterLead = back1 & back1 << 1;
    long afterLead3 = afterLead & back1 << 2;
    long expected =
        afterLead
            | (back2 & back2 << 1 & back2 << 2)
            | (back3 & back3 << 1 & back3 << 2 & back3 << 3);
    long misplaced = expected ^ (word & ~(word << 1));

    // C0 and C1 could only start an overlong form.
    long overlong2 = afterLead & ~((back1 & 0x3E * ONES) + 0x7F * ONES);
    // E0 is overlong if bit 5 of the next byte is clear, and ED a surrogate if it is set.
    long fifth = word >>> 5 & ONES;
    long range3 = ~(((back1 & 0x1F * ONES) ^ (fifth * 0x0D)) + 0x7F * ONES);
    // A sequence of four names its plane, which must be from 1 to 16.
    long plane = (back1 & 0x0F * ONES) << 2 | (word >>> 4 & 0x03 * ONES);
    long range4 = back1 << 3 & (~(plane + 0x7F * ONES) | (plane + (0x7F - 16) * ONES));
    return (misplaced | overlong2 | (afterLead3 & (range3 | range4))) & HIGH_BITS;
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
      seen |= Reads.getLong(bytes, from + Math.min(at, size - Long.BYTES));
    }
    return (seen & HIGH_BITS) == 0;
  }
}

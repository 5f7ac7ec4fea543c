package dev.ashlar.array;

import static dev.ashlar.array.Utf8.HIGH_BITS;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.ViewChecks.Marks;
import dev.ashlar.internal.Bytes;
import dev.ashlar.internal.Reads;
import dev.ashlar.internal.VectorApi;
import java.lang.foreign.MemorySegment;

/**
 * The loops of validation that the Vector API makes faster, in plain Java. {@link VectorChecks}
 * overrides them for native memory; a vector loop that had also met the heap would be ten times
 * slower for good.
 *
 * <p>A text has at least {@link Utf8#LONG_TEXT} bytes. Integers of any width go through one loop,
 * as the lanes of 64-bit words: a lane borrows from its neighbour only when it is at fault itself.
 * A yes is certain, and after a no the caller looks row by row.
 */
sealed class Checks permits VectorChecks {
  private static final Checks PLAIN = new Checks();

  @SuppressWarnings("ClassInitializationDeadlock") // Nothing else names the subclass.
  private static final Checks BEST = VectorApi.USABLE ? new VectorChecks() : PLAIN;

  private static final int CHUNK_WORDS = 256;
  private static final int WIDEST_VECTOR = 64;

  static Checks of(MemorySegment bytes) {
    return Reads.isNative(bytes) ? BEST : PLAIN;
  }

  /** Whether no offset after the first is negative, falls, or rises by 2^31. */
  static boolean ascend(MemorySegment offsets, int width, int rows) {
    long size = (long) width * rows;
    long wrongSteps = width == Long.BYTES ? -1L << 31 : signs(width);
    return size >= WIDEST_VECTOR && of(offsets).falls(offsets, width, size, wrongSteps) == 0;
  }

  /** Whether each signed value is from zero to {@code most}. */
  static boolean areWithin(MemorySegment values, int width, int rows, long most) {
    long size = (long) width * rows;
    return size >= WIDEST_VECTOR
        && most >= 0
        && (of(values).excess(values, size, limits(most, width)) & signs(width)) == 0;
  }

  /** Whether each range lies from zero to {@code end}. */
  static boolean areWithin(
      MemorySegment starts, MemorySegment sizes, int width, int rows, int end) {
    long size = (long) width * rows;
    Checks checks = Reads.isNative(sizes) ? of(starts) : PLAIN;
    return size >= WIDEST_VECTOR
        && (checks.excess(starts, sizes, size, limits(end, width)) & signs(width)) == 0;
  }

  /** Returns a word with the sign bit of each lane. */
  static long signs(int width) {
    return ones(width) << (8 * width - 1);
  }

  private static long limits(long most, int width) {
    return ones(width) * Math.min(most, Long.MAX_VALUE >> (64 - 8 * width));
  }

  private static long ones(int width) {
    return switch (width) {
      case 1 -> 0x0101_0101_0101_0101L;
      case 2 -> 0x0001_0001_0001_0001L;
      case 4 -> 0x0000_0001_0000_0001L;
      default -> 1;
    };
  }

  /** Returns zero unless a later offset is negative, or a step has one of the wrong bits. */
  long falls(MemorySegment offsets, int width, long size, long wrongSteps) {
    long ends = 0;
    long steps = 0;
    for (long next = 0; next < size; next += Long.BYTES) {
      long at = Math.min(next, size - Long.BYTES);
      long end = Reads.getLong(offsets, at + width);
      ends |= end;
      steps |= end - Reads.getLong(offsets, at);
    }
    return (ends & signs(width)) | (steps & wrongSteps);
  }

  /** Returns a word in which a lane has its sign if a value was negative or past the limit. */
  long excess(MemorySegment values, long size, long limits) {
    long faults = 0;
    for (long next = 0; next < size; next += Long.BYTES) {
      long word = Reads.getLong(values, Math.min(next, size - Long.BYTES));
      faults |= word | (limits - word);
    }
    return faults;
  }

  /** Does the same for ranges, whose ends must not be past the limit. */
  long excess(MemorySegment starts, MemorySegment sizes, long size, long limits) {
    long faults = 0;
    for (long next = 0; next < size; next += Long.BYTES) {
      long at = Math.min(next, size - Long.BYTES);
      long start = Reads.getLong(starts, at);
      long count = Reads.getLong(sizes, at);
      faults |= start | count | (limits - start) | (limits - start - count);
    }
    return faults;
  }

  /** Marks {@code count} views, from byte {@code first} on. */
  void markViews(MemorySegment views, long first, int count, long highBits, Marks marks) {
    long outside = 0;
    long suspect = 0;
    for (int i = count - 1; i >= 0; i--) {
      long head = Reads.getLong(views, first + 16L * i);
      long tail = Reads.getLong(views, first + 16L * i + 8);
      long odd = ViewChecks.padding(head, tail) | ((head | tail) & highBits);
      outside = 2 * outside + ((ViewArray.MAX_INLINE - (head & 0xFFFF_FFFFL)) >>> 63);
      suspect = 2 * suspect + ((odd | -odd) >>> 63);
    }
    marks.outside = outside;
    marks.suspect = suspect;
  }

  /** Returns {@code to} for ASCII, and otherwise a place before which there is only ASCII. */
  long asciiEnd(MemorySegment text, long from, long to) {
    long at = from;
    while (to - at >= Long.BYTES) {
      int words = (int) Math.min((to - at) / Long.BYTES, CHUNK_WORDS);
      long seen = 0;
      for (int i = 0; i < words; i++) {
        seen |= Reads.getLong(text, at + 8L * i);
      }
      if ((seen & HIGH_BITS) != 0) {
        return at;
      }
      at += 8L * words;
    }
    return (Reads.getLong(text, to - Long.BYTES) & HIGH_BITS) == 0 ? to : at;
  }

  /**
   * Whether each byte past the first eight may follow the three before it in UTF-8, given that
   * those eight are right and that no sequence is cut short by the end.
   *
   * <p>Uses a cheap test until the first character of more than two bytes, or the first fault. From
   * there on it lists the words that are not ASCII, and checks those. No loop has a branch that
   * depends on the text, so a sprinkling of accents costs no mispredictions.
   */
  boolean hasRightSequences(MemorySegment text, long from, long to) {
    long start = from + 1;
    long words = (to - start) / Long.BYTES;
    int[] suspects = new int[(int) Math.min(words, CHUNK_WORDS)];
    // On the heap, these loops stay fast however deep the compiler has inlined them. Word zero
    // is the last of the chunk before.
    long[] chunk = new long[suspects.length + 1];
    long[] backs = new long[chunk.length];
    chunk[0] = Reads.getLong(text, from) << 56;
    long faults = 0;
    boolean pairs = true;
    for (long done = 0; done < words && faults == 0; done += suspects.length) {
      int count = (int) Math.min(suspects.length, words - done);
      MemorySegment.copy(text, LONG, start + done * Long.BYTES, chunk, 1, count);
      if (pairs) {
        MemorySegment.copy(text, LONG, from + done * Long.BYTES, backs, 1, count);
        pairs = hasRightPairs(chunk, backs, count);
      }
      int found = pairs ? 0 : findSuspects(chunk, count, suspects);
      for (int i = 0; i < found; i++) {
        faults |= Utf8.faults(chunk[suspects[i]], chunk[suspects[i] + 1]);
      }
      chunk[0] = chunk[count];
    }
    long rest =
        Bytes.wordOfAnyKind(text, start + words * Long.BYTES, (int) ((to - start) % Long.BYTES));
    return (faults | Utf8.faults(chunk[0], rest)) == 0;
  }

  /**
   * Takes only C2 to DF for a lead. The compiler vectorises this loop as long as the bytes before
   * come from an array of their own.
   */
  private static boolean hasRightPairs(long[] chunk, long[] backs, int count) {
    long faults = 0;
    for (int i = 1; i <= count; i++) {
      long word = chunk[i];
      long back = backs[i];
      long afterLead = back & back << 1;
      long outsideC2ToDf = back << 2 | (HIGH_BITS - (back & 0x1E1E_1E1E_1E1E_1E1EL));
      faults |= (afterLead ^ (word & ~(word << 1))) | (afterLead & outsideC2ToDf);
    }
    return (faults & HIGH_BITS) == 0;
  }

  private static int findSuspects(long[] chunk, int count, int[] suspects) {
    int found = 0;
    for (int i = 0; i < count; i++) {
      suspects[found] = i;
      found += Long.signum(((chunk[i] >>> 40 | chunk[i + 1]) & HIGH_BITS) >>> 1);
    }
    return found;
  }
}

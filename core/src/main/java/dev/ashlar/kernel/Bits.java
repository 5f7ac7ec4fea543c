package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Array;
import dev.ashlar.array.EncodedArray;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** Makes bitmaps a word at a time. */
final class Bits {
  /** The bits to {@link #read} at a time. */
  static final int CHUNK = 1 << 15;

  private Bits() {}

  /**
   * Returns a bitmap whose 64 bits from each multiple of 64 are what {@code wordAt} gives for it.
   * Words are asked for in order, and bits past the end are dropped.
   */
  static Bitmap of(int length, MemoryPool pool, IntToLongFunction wordAt) {
    try (Buffer buffer = pool.allocate(Bitmap.bytesFor(length))) {
      MemorySegment words = buffer.segment();
      for (int i = 0, count = (int) (words.byteSize() >>> 3); i < count; i++) {
        words.setAtIndex(LONG, i, wordAt.applyAsLong(64 * i) & first(length - 64 * i));
      }
      return Bitmap.of(buffer, 0, length);
    }
  }

  /** Decides which of 64 rows stay valid. */
  interface Narrowing {
    /** Returns those bits of {@code valid}, the validity from row {@code from} on, that stay. */
    long keep(int from, long valid);
  }

  /** Returns an array's validity with more rows made null, or null if all rows are valid. */
  static @Nullable Bitmap narrow(Array array, MemoryPool pool, Narrowing narrowing) {
    try (Bitmap bits = of(array.length(), pool, row -> narrowing.keep(row, array.validWord(row)))) {
      return bits.count() == bits.length() ? null : share(bits);
    }
  }

  /** Returns a heap copy of the bits, padded with zeros to whole words. */
  static long[] words(Bitmap bits) {
    long[] words = new long[Math.ceilDiv(bits.length(), 64)];
    read(bits, 0, bits.length(), words);
    return words;
  }

  /** Copies {@code count} bits, padded with zeros to a whole word. Absent bits are all set. */
  static void read(@Nullable Bitmap bits, int from, int count, long[] words) {
    int done = count / 64;
    if (bits == null) {
      Arrays.fill(words, 0, done, -1);
    } else {
      long start = bits.offset() + from;
      int shift = (int) start & 7;
      MemorySegment.copy(bits.buffer().segment(), LONG, start >>> 3, words, 0, done);
      if (shift > 0 && done > 0) {
        done--;
        for (int i = 0; i < done; i++) {
          words[i] = (words[i] >>> shift) | (words[i + 1] << -shift);
        }
      }
    }
    for (int i = done, end = Math.ceilDiv(count, 64); i < end; i++) {
      words[i] = word(bits, from + 64 * i) & first(count - 64 * i);
    }
  }

  /** Writes 64 bits from bit {@code at} on, where only zeros follow. It needs a word to spare. */
  static void append(long[] words, int at, long bits) {
    words[at >>> 6] |= bits << at;
    // Two shifts, because Java takes a shift by 64 for a shift by 0.
    words[(at >>> 6) + 1] = bits >>> 1 >>> ~at;
  }

  /** Joins a bitmap of each array, of {@code length} bits in all. */
  static Bitmap concat(
      List<? extends Array> arrays,
      Function<Array, @Nullable Bitmap> part,
      int length,
      MemoryPool pool) {
    long[] chunk = new long[Math.ceilDiv(Math.min(length, CHUNK), 64) + 1];
    try (Buffer joined = pool.allocate(Bitmap.bytesFor(length))) {
      MemorySegment words = joined.segment();
      int at = 0;
      for (Array array : arrays) {
        Bitmap bits = part.apply(array);
        int from = 0;
        if (bits != null && bits.offset() % 8 == 0 && at % 64 == 0) {
          from = array.length() & -64;
          MemorySegment.copy(bits.buffer().segment(), bits.offset() / 8, words, at / 8, from / 8);
          at += from;
        }
        for (int count; from < array.length(); from += count, at += count) {
          count = Math.min(CHUNK, array.length() - from);
          read(bits, from, count, chunk);
          int shift = at % 64;
          if (shift > 0) {
            shiftUp(chunk, Math.ceilDiv(count, 64), shift, words.getAtIndex(LONG, at / 64));
          }
          MemorySegment.copy(
              chunk, 0, words, LONG, 8L * (at / 64), Math.ceilDiv(shift + count, 64));
        }
      }
      return Bitmap.of(joined, 0, length);
    }
  }

  /** Moves {@code count} words up into one more, above the bits of {@code below}. */
  private static void shiftUp(long[] words, int count, int shift, long below) {
    words[count] = 0;
    for (int i = count; i > 0; i--) {
      words[i] = (words[i] << shift) | (words[i - 1] >>> -shift);
    }
    words[0] = (words[0] << shift) | below;
  }

  /** Returns a bitmap of the first {@code length} bits of {@code words}. */
  static Bitmap copyOf(long[] words, int length, MemoryPool pool) {
    try (Buffer buffer = pool.allocate(Bitmap.bytesFor(length))) {
      MemorySegment.copy(words, 0, buffer.segment(), LONG, 0, Math.ceilDiv(length, 64));
      return Bitmap.of(buffer, 0, length);
    }
  }

  /** Returns a word with its lowest {@code count} bits set: at least one, and all from 64 on. */
  static long first(int count) {
    return -1L >>> Math.max(64 - count, 0);
  }

  /** Returns the 64 bits from {@code row} on of a validity that may be absent. */
  static long word(@Nullable Bitmap validity, int row) {
    return validity == null ? -1 : validity.word(row);
  }

  /** Writes {@code value} into the slot of each null among {@code count} rows. */
  static void fillNulls(@Nullable Bitmap validity, int from, int count, int[] slots, int value) {
    for (int base = 0; validity != null && base < count; base += 64) {
      long nulls = ~validity.word(from + base) & first(count - base);
      for (; nulls != 0; nulls &= nulls - 1) {
        slots[base + Long.numberOfTrailingZeros(nulls)] = value;
      }
    }
  }

  /** Returns the same bits with a lifetime of their own. */
  static @Nullable Bitmap share(@Nullable Bitmap bits) {
    return bits == null ? null : bits.slice(0, bits.length());
  }

  /** Returns the rows that are not null, wherever the layout keeps that fact; null for all. */
  static @Nullable Bitmap validity(Array array, MemoryPool pool) {
    if (!array.mayHaveNulls()) {
      return null;
    }
    return array.validity() == null || array instanceof EncodedArray
        ? of(array.length(), pool, array::validWord)
        : share(array.validity());
  }
}

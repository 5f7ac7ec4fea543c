package dev.ashlar.format.ipc;

import dev.ashlar.memory.Bitmap;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A bit for each row that gets written, with zeros past the end. */
final class Mask {
  private final long[] words;
  private final int length;

  /** Creates a mask with no bit set. */
  Mask(int length) {
    this.words = new long[(int) (Bitmap.bytesFor(length) / Long.BYTES)];
    this.length = length;
  }

  /** Returns the bits of the given rows. */
  static Mask gather(Bitmap bits, Ranges rows) {
    Mask mask = new Mask((int) rows.total());
    if (rows.count() == 1 && (bits.offset() + rows.start(0)) % 8 == 0) {
      MemorySegment target = mask.bytes();
      long from = (bits.offset() + rows.start(0)) / 8;
      MemorySegment.copy(bits.buffer().segment(), from, target, 0, target.byteSize());
      mask.words[mask.words.length - 1] &= -1L >>> -mask.length;
      return mask;
    }
    for (int range = 0; range < rows.count(); range++) {
      long size = rows.size(range);
      for (long done = 0; done < size; done += 64) {
        long word = bits.word((int) (rows.start(range) + done));
        mask.or(rows.position(range) + done, word, size - done);
      }
    }
    return mask;
  }

  /** Whether a row is set in a mask, where null stands for all rows. */
  static boolean has(@Nullable Mask mask, int row) {
    return mask == null || (mask.words[row >>> 6] >>> row & 1) != 0;
  }

  /** Sets up to 64 bits from {@code at} on: those that are set among the low {@code count}. */
  private void or(long at, long word, long count) {
    long bits = count < 64 ? word & ~(-1L << count) : word;
    int index = (int) (at >>> 6);
    words[index] |= bits << at;
    long carry = bits >>> 1 >>> ~at;
    if (carry != 0) {
      words[index + 1] |= carry;
    }
  }

  void set(long from, long count) {
    for (long done = 0; done < count; done += 64) {
      or(from + done, -1L, count - done);
    }
  }

  /** Clears the bits that {@code other} lacks, and returns this mask. */
  Mask and(@Nullable Mask other) {
    for (int i = 0; other != null && i < words.length; i++) {
      words[i] &= other.words[i];
    }
    return this;
  }

  /** Returns a mask of the rows that are set here or not set in {@code other}. */
  Mask orNot(Mask other) {
    Mask result = new Mask(length);
    for (int i = 0; i < words.length; i++) {
      result.words[i] = words[i] | other.clearBits(i);
    }
    return result;
  }

  /** Returns a mask with each bit {@code factor} times. */
  Mask times(int factor) {
    Mask result = new Mask(length * factor);
    for (int row = 0; row < length; row++) {
      if (has(this, row)) {
        result.set((long) row * factor, factor);
      }
    }
    return result;
  }

  int wordCount() {
    return words.length;
  }

  /** Returns a bit for each row of a word that is not set. */
  long clearBits(int word) {
    return ~words[word] & (word + 1 < words.length ? -1L : -1L >>> -length);
  }

  int clearCount() {
    int set = 0;
    for (long word : words) {
      set += Long.bitCount(word);
    }
    return length - set;
  }

  MemorySegment bytes() {
    return MemorySegment.ofArray(words).asSlice(0, (length + 7L) >>> 3);
  }
}

package dev.ashlar.blocked;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.internal.Jit;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.GrowableBuffer;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * A blocked vector of booleans, one bit each. Not thread-safe; close it and each block taken from
 * it.
 */
public final class BitVector extends BlockedVector<Bitmap> {
  private final GrowableBuffer words;

  /** Bits at the start of the first word that were already taken. */
  private int head;

  /** Creates an empty vector that is handed over {@code blockSize} values at a time. */
  public BitVector(MemoryPool pool, int blockSize) {
    super(pool, blockSize);
    this.words = new GrowableBuffer(pool);
  }

  public boolean get(int index) {
    long bit = (long) head + Objects.checkIndex(index, size);
    return (words.segment().getAtIndex(LONG, bit >>> 6) >>> bit & 1) != 0;
  }

  public void set(int index, boolean value) {
    long bit = (long) head + Objects.checkIndex(index, size);
    MemorySegment bits = words.segment();
    long others = bits.getAtIndex(LONG, bit >>> 6) & ~(1L << bit);
    bits.setAtIndex(LONG, bit >>> 6, others | (value ? 1L : 0L) << bit);
  }

  /** Makes room for {@code count} more values, so that appending them cannot fail. */
  public void reserve(int count) {
    words.ensure(Bitmap.bytesFor((long) head + sizeAfter(count)), usedBytes());
  }

  public void append(boolean value) {
    long end = (long) head + size;
    if (end >>> 3 >= words.capacity() || size == Integer.MAX_VALUE) {
      // Inlined, growth would make an append too large to inline in its turn.
      Jit.apart(() -> reserve(1));
    }
    MemorySegment bits = words.segment();
    long at = end >>> 6 << 3;
    bits.set(LONG, at, (bits.get(LONG, at) & ~(-1L << end)) | (value ? 1L : 0L) << end);
    size++;
  }

  /** Appends {@code count} copies of {@code value}. */
  public void append(boolean value, int count) {
    reserve(count);
    for (int left = count; left > 0; left -= 64) {
      appendWord(value ? -1L : 0, Math.min(left, 64));
    }
  }

  /** Appends the bits of {@code source} from {@code from} up to {@code to}. */
  public void append(Bitmap source, int from, int to) {
    Objects.checkFromToIndex(from, to, source.length());
    reserve(to - from);
    for (int left = to - from; left > 0; left -= 64) {
      appendWord(source.word(to - left), Math.min(left, 64));
    }
  }

  /** Appends the lowest {@code count} bits of {@code word}, from one to 64. */
  public void appendWord(long word, int count) {
    Objects.checkIndex(count - 1, 64);
    long end = (long) head + size;
    if ((end + count) >>> 3 >= words.capacity() || size > Integer.MAX_VALUE - count) {
      Jit.apart(() -> reserve(count));
    }
    MemorySegment bits = words.segment();
    long fresh = word & -1L >>> -count;
    long kept = bits.getAtIndex(LONG, end >>> 6) & ~(-1L << end);
    bits.setAtIndex(LONG, end >>> 6, kept | fresh << end);
    if ((end & 63) + count > 64) {
      bits.setAtIndex(LONG, (end >>> 6) + 1, fresh >>> -end);
    }
    size += count;
  }

  @Override
  public long allocatedBytes() {
    return words.capacity();
  }

  /** A part is copied, because it would share its last word with the values that stay. */
  @Override
  Bitmap share(int count) {
    try (Buffer shared = words.share(usedBytes())) {
      if (count == size) {
        return Bitmap.of(shared, head, count);
      }
      try (Bitmap part = Bitmap.of(shared, head, count)) {
        return part.copy(pool);
      }
    }
  }

  @Override
  void forget(int count) {
    if (count == size) {
      words.dropAndFree(usedBytes());
      head = 0;
    } else {
      long end = (long) head + count;
      words.drop(end >>> 6 << 3);
      head = (int) end & 63;
    }
  }

  @Override
  void free() {
    words.close();
  }

  private long usedBytes() {
    return Bitmap.bytesFor((long) head + size);
  }
}

package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Array;
import dev.ashlar.array.BytesArray;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.array.ViewArray;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.Bytes;
import dev.ashlar.type.DataType.Addressing;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Matches strings and binary keys in two steps: their sizes or views rule most out in bulk, and the
 * rest are read. There are two subclasses, which the compiler can still inline in the loops here.
 */
abstract sealed class BytesKeys extends KeyMatcher {
  int size;

  /** Where the wanted bytes are. */
  MemorySegment source = MemorySegment.NULL;

  long start;

  /** The wanted key's last eight bytes, or all if it is shorter: keys often begin alike. */
  private long ending;

  @Override
  void load(Array wanted, int row) {
    BytesArray bytes = (BytesArray) wanted;
    size = bytes.size(row);
    source = bytes.segment(row);
    start = bytes.position(row);
    ending = ending(source, start);
  }

  /** Returns a mask that has at least the matches among {@code count} keys, and any bits after. */
  abstract long candidates(int from, int count);

  abstract boolean matches(int entry);

  /** Whether the wanted key is what starts at {@code at}, given that the sizes agree. */
  final boolean isAt(MemorySegment bytes, long at) {
    return ending(bytes, at) == ending
        && (size <= Long.BYTES || Bytes.equal(bytes, at, source, start, size - Long.BYTES));
  }

  private long ending(MemorySegment bytes, long at) {
    return size >= Long.BYTES
        ? bytes.get(LONG, at + size - Long.BYTES)
        : Bytes.word(bytes, at, size);
  }

  @Override
  final long confirm(int[] entries, int offset, long mask) {
    for (long rest = mask; rest != 0; rest &= rest - 1) {
      int i = Long.numberOfTrailingZeros(rest);
      if (!matches(entries[i] + offset)) {
        mask ^= 1L << i;
      }
    }
    return mask;
  }

  @Override
  long narrow(int from, int count, long mask) {
    return super.narrow(from, count, mask & candidates(from, count));
  }

  @Override
  final boolean comparesInBulk() {
    return true;
  }

  @Override
  final int indexOf(int from, int to) {
    for (int count; from < to; from += count) {
      count = Math.min(STRIDE, to - from);
      for (long rest = candidates(from, count) & Bits.first(count); rest != 0; rest &= rest - 1) {
        int entry = from + Long.numberOfTrailingZeros(rest);
        if (matches(entry)) {
          return entry;
        }
      }
    }
    return -1;
  }

  static final class Offsets extends BytesKeys {
    private final MemorySegment offsets;
    private final MemorySegment data;
    private final boolean large;

    Offsets(OffsetBytesArray keys) {
      offsets = keys.offsets().segment();
      data = keys.data().segment();
      large = keys.type().addressing() == Addressing.LARGE_OFFSETS;
    }

    @Override
    long candidates(int from, int count) {
      return large ? -1 : Loops.BEST.sizesWithin(offsets, from, count, size, size);
    }

    @Override
    boolean matches(int entry) {
      if (large) {
        long at = offsets.get(LONG, 8L * entry);
        return offsets.get(LONG, 8L * entry + 8) - at == size && isAt(data, at);
      }
      long both = offsets.get(LONG, 4L * entry);
      long at = both & 0xFFFF_FFFFL;
      return (both >>> 32) - at == size && isAt(data, at);
    }
  }

  static final class Views extends BytesKeys {
    private final MemorySegment views;
    private final List<Buffer> data;

    /** The two words of the wanted key's view. The second counts only if the key is inline. */
    private long head;

    private long tail;

    /** The data buffer that was read last. */
    private int bufferIndex = -1;

    private MemorySegment buffer = MemorySegment.NULL;

    Views(ViewArray keys) {
      views = keys.views().segment();
      data = keys.data();
    }

    @Override
    void load(Array wanted, int row) {
      super.load(wanted, row);
      head = size | Bytes.word(source, start, Math.min(size, 4)) << 32;
      tail = isInline() && size > 4 ? Bytes.word(source, start + 4, size - 4) : 0;
    }

    private boolean isInline() {
      return size <= ViewArray.MAX_INLINE;
    }

    @Override
    long candidates(int from, int count) {
      return Loops.BEST.equalPairs(views, 16L * from, count, head, tail, isInline());
    }

    @Override
    long narrow(int from, int count, long mask) {
      return isInline() ? mask & candidates(from, count) : super.narrow(from, count, mask);
    }

    @Override
    boolean matches(int entry) {
      if (views.get(LONG, 16L * entry) != head) {
        return false;
      }
      long second = views.get(LONG, 16L * entry + 8);
      if (isInline()) {
        return second == tail;
      }
      if ((int) second != bufferIndex) {
        bufferIndex = (int) second;
        buffer = data.get(bufferIndex).segment();
      }
      return isAt(buffer, second >>> 32);
    }
  }
}

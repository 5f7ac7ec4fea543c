package dev.ashlar.blocked;

import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.internal.Jit;
import dev.ashlar.internal.Rebase;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.GrowableBuffer;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * A blocked vector of adjoining ranges, appended by length. A block of n ranges is n + 1 offsets
 * that start at zero, as Arrow stores them. Not thread-safe; close it and each block taken from it.
 */
public final class OffsetVector extends BlockedVector<Buffer> {
  private final GrowableBuffer storage;
  private final int width;

  /**
   * The stored value of offset zero. Taking a block moves it instead of rewriting the rest; stored
   * values may wrap around, which leaves their differences right.
   */
  private long base;

  private long total;

  /** Creates an empty vector of 4-byte or 8-byte offsets. */
  public OffsetVector(MemoryPool pool, int width, int blockSize) {
    super(pool, blockSize);
    if (width != Integer.BYTES && width != Long.BYTES) {
      throw new IllegalArgumentException("offsets are 4 or 8 bytes wide, not " + width);
    }
    this.storage = new GrowableBuffer(pool);
    this.width = width;
  }

  /** Returns where range {@code index} starts; for {@link #size}, where the last one ends. */
  public long offset(int index) {
    if (index == size) {
      return total;
    }
    Objects.checkIndex(index, size);
    MemorySegment stored = storage.segment();
    return width == Long.BYTES
        ? stored.getAtIndex(LONG, index) - base
        : stored.getAtIndex(INT, index) - (int) base;
  }

  /** Returns the sum of all lengths. */
  public long total() {
    return total;
  }

  /** Makes room for {@code count} more ranges at once. */
  public void reserve(int count) {
    storage.ensureExact(bytesFor(sizeAfter(count)), bytesFor(size));
  }

  /** Appends a range of {@code length}. */
  public void append(long length) {
    long end = checkTotal(length);
    store(room(1), size + 1L, base + end);
    total = end;
    size++;
  }

  /** Appends a range for each of the first {@code count} lengths. */
  public void append(int[] lengths, int count) {
    MemorySegment stored = room(count).asSlice(bytesFor(size));
    long end = base + total;
    int signs = 0;
    // Written twice, so that each loop has a constant stride and no bounds check.
    if (width == Long.BYTES) {
      for (int i = 0; i < count; i++) {
        signs |= lengths[i];
        end += lengths[i];
        stored.set(LONG, 8L * i, end);
      }
    } else {
      for (int i = 0; i < count; i++) {
        signs |= lengths[i];
        end += lengths[i];
        stored.set(INT, 4L * i, (int) end);
      }
    }
    total = checkTotal(signs < 0 ? -1 : end - base - total);
    size += count;
  }

  /** Appends the {@code count} ranges between offsets that never fall, of either width. */
  public void append(MemorySegment offsets, int offsetWidth, int count) {
    long first = load(offsets, offsetWidth, 0);
    long end = checkTotal(load(offsets, offsetWidth, count) - first);
    MemorySegment stored = room(count).asSlice(bytesFor(size));
    MemorySegment ends = offsets.asSlice(offsetWidth);
    Jit.apart(() -> Rebase.offsets(ends, offsetWidth, base + total - first, stored, width, count));
    total = end;
    size += count;
  }

  @Override
  public long allocatedBytes() {
    return storage.capacity();
  }

  /** A part is copied, because its last offset is also the first of the ranges that stay. */
  @Override
  Buffer share(int count) {
    if (count > 0 && count == size) {
      if (base != 0) {
        copyFromZero(storage.segment(), count);
        base = 0;
      }
      return storage.share(bytesFor(count));
    }
    Buffer block = pool.allocate(bytesFor(count));
    copyFromZero(block.segment(), count);
    return block;
  }

  @Override
  void forget(int count) {
    long length = offset(count);
    total -= length;
    if (count == size) {
      storage.dropAndFree(count == 0 ? 0 : bytesFor(count));
      base = 0;
    } else {
      storage.drop((long) count * width);
      base += length;
    }
  }

  @Override
  void shorten(int count) {
    total = offset(count);
  }

  @Override
  void free() {
    storage.close();
    total = 0;
  }

  private MemorySegment room(int count) {
    MemorySegment stored = storage.ensure(bytesFor(sizeAfter(count)), bytesFor(size));
    if (size == 0) {
      store(stored, 0, base);
    }
    return stored;
  }

  private long checkTotal(long length) {
    if (length < 0) {
      throw new IllegalArgumentException("a length cannot be negative");
    }
    if (length > (width == Long.BYTES ? Long.MAX_VALUE : Integer.MAX_VALUE) - total) {
      throw new OffsetOverflowException();
    }
    return total + length;
  }

  private void copyFromZero(MemorySegment target, int count) {
    long end = offset(count);
    Jit.apart(() -> Rebase.offsets(storage.segment(), width, -base, target, width, count));
    store(target, count, end);
  }

  static long load(MemorySegment offsets, int width, int index) {
    return width == Long.BYTES ? offsets.getAtIndex(LONG, index) : offsets.getAtIndex(INT, index);
  }

  private void store(MemorySegment target, long index, long value) {
    if (width == Long.BYTES) {
      target.setAtIndex(LONG, index, value);
    } else {
      target.setAtIndex(INT, index, (int) value);
    }
  }

  private long bytesFor(int count) {
    return (count + 1L) * width;
  }
}

package dev.ashlar.blocked;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.internal.Jit;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.GrowableBuffer;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * A blocked vector of values of any one width. With a width of one, it holds plain bytes. Not
 * thread-safe; close it and each block taken from it.
 */
public sealed class FixedVector extends BlockedVector<Buffer> permits DoubleVector, LongVector {
  final GrowableBuffer storage;
  private final long width;

  /** The storage's segment and the values it has room for, or zero: kept for single appends. */
  private MemorySegment room = MemorySegment.NULL;

  private int capacity;

  /** Creates a vector of {@code width}-byte values. */
  public FixedVector(MemoryPool pool, int width, int blockSize) {
    super(pool, blockSize);
    if (width < 0) {
      throw new IllegalArgumentException("the width cannot be negative: " + width);
    }
    this.storage = new GrowableBuffer(pool);
    this.width = width;
  }

  /**
   * Returns exactly the values, to read or write in a loop of your own. Borrowed until the vector's
   * size next changes.
   */
  public final MemorySegment segment() {
    return storage.segment().asSlice(0, size * width);
  }

  /** Makes room for {@code count} more values at once. */
  public final void reserve(int count) {
    capacity = 0;
    storage.ensureExact(sizeAfter(count) * width, size * width);
  }

  /** Appends {@code count} values and returns their bytes, which the caller must fill. */
  public final MemorySegment extend(int count) {
    int grown = sizeAfter(count);
    capacity = 0;
    MemorySegment added =
        storage.ensure(grown * width, size * width).asSlice(size * width, count * width);
    size = grown;
    return added;
  }

  /** Appends zeros until there are {@code count} values. Never shrinks. */
  public final void growTo(int count) {
    if (count > size) {
      extend(count - size).fill((byte) 0);
    }
  }

  /** Appends all the values in {@code source} by one copy. */
  public final void append(MemorySegment source) {
    if (width == 0 || source.byteSize() % width != 0) {
      throw new IllegalArgumentException(
          "%d bytes are not a whole number of %d-byte values".formatted(source.byteSize(), width));
    }
    append(source, 0, Math.toIntExact(source.byteSize() / width));
  }

  /** Appends {@code count} of the values in {@code source}, from value {@code from} on. */
  public final void append(MemorySegment source, int from, int count) {
    Objects.checkFromIndexSize(from * width, count * width, source.byteSize());
    int grown = sizeAfter(count);
    capacity = 0;
    try (Buffer _ = storage.keepIfShortOf(grown * width)) {
      MemorySegment all = storage.ensure(grown * width, size * width);
      MemorySegment.copy(source, from * width, all, size * width, count * width);
    }
    size = grown;
  }

  /** Appends one integer, cut to the width or with its sign extended. */
  public final void appendBits(long bits) {
    MemorySegment values = roomForOne();
    long at = width * size;
    if (width == Long.BYTES) {
      values.set(LONG, at, bits);
    } else if (width == Integer.BYTES) {
      values.set(INT, at, (int) bits);
    } else {
      storeAnyWidth(values, at, bits);
    }
    size++;
  }

  private void storeAnyWidth(MemorySegment values, long at, long bits) {
    long end = at + width;
    for (; end - at >= Long.BYTES; at += Long.BYTES, bits >>= 63) {
      values.set(LONG, at, bits);
    }
    for (; at < end; at++, bits >>= Byte.SIZE) {
      values.set(BYTE, at, (byte) bits);
    }
  }

  final MemorySegment roomForOne() {
    if (size >= capacity) {
      // Inlined, growth would make an append too large to inline in its turn.
      Jit.apart(this::growByOne);
    }
    return room;
  }

  private void growByOne() {
    room = storage.ensure(sizeAfter(1) * width, size * width);
    capacity = (int) Math.min(room.byteSize() / Math.max(width, 1), Integer.MAX_VALUE);
  }

  @Override
  public final long allocatedBytes() {
    return storage.capacity();
  }

  @Override
  final Buffer share(int count) {
    return storage.share(count * width);
  }

  @Override
  final void forget(int count) {
    capacity = 0;
    if (count == size) {
      storage.dropAndFree(count * width);
    } else {
      storage.drop(count * width);
    }
  }

  @Override
  final void free() {
    capacity = 0;
    storage.close();
  }
}

package dev.ashlar.memory;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One flat segment that grows at its end and is handed over from its start: the storage of every
 * blocked vector. While small it is a pooled slot and doubles. Once large, the mmap back end grows
 * it in place and frees its pages as the parts that were handed over are closed.
 *
 * <p>Not thread-safe; the buffers that it shares are.
 */
public final class GrowableBuffer implements AutoCloseable {
  private static final long LARGEST_POOLED = 256 << 10;
  private static final MemorySegment NO_BYTES = Buffer.empty().segment();

  private final MemoryPool pool;
  private MemorySegment segment = NO_BYTES;
  private @Nullable Buffer storage;
  private @Nullable Extent extent;
  private boolean closed;

  /** Creates an empty buffer. Nothing is allocated until it grows. */
  public GrowableBuffer(MemoryPool pool) {
    this.pool = pool;
  }

  /** Returns all the room there is, borrowed until the next call that grows or drops. */
  public MemorySegment segment() {
    ensureOpen();
    return segment;
  }

  /** Returns the size of {@link #segment}. */
  public long capacity() {
    return segment.byteSize();
  }

  /**
   * Makes room for {@code bytes} in all, with slack for further growth. New room has unspecified
   * contents.
   *
   * @param live how many leading bytes must survive a move
   * @return the {@link #segment}
   */
  public MemorySegment ensure(long bytes, long live) {
    if (bytes > segment.byteSize()) {
      grow(bytes, live);
    }
    return segment;
  }

  /**
   * Keeps the present memory alive if making room for {@code bytes} might move it, or returns null.
   * For a copy whose source may be part of it.
   */
  public @Nullable Buffer keepIfShortOf(long bytes) {
    return bytes > capacity() ? share(capacity()) : null;
  }

  /** Like {@link #ensure}, for a caller that knows its final size: recycled memory, no slack. */
  public void ensureExact(long bytes, long live) {
    if (storage == null && bytes > 0) {
      ensureOpen();
      moveToSlot(bytes, 0);
    } else {
      ensure(bytes, live);
    }
  }

  /**
   * Returns a buffer that shares the first {@code bytes}. Follow with {@link #drop} to hand them
   * over for good; otherwise the result is valid only until this buffer next changes.
   */
  public Buffer share(long bytes) {
    long size = segment().asSlice(0, bytes).byteSize();
    return storage == null || size == 0 ? Buffer.empty() : storage.slice(0, size);
  }

  /** Forgets the first {@code bytes}, so that the rest starts at zero. Moves nothing. */
  public void drop(long bytes) {
    MemorySegment rest = segment().asSlice(bytes);
    if (storage != null && bytes > 0) {
      if (extent != null) {
        extent.split(bytes);
      }
      replace(extent != null ? extent.tail() : storage.slice(bytes, rest.byteSize()), rest);
    }
  }

  /** Hands over the first {@code bytes} as {@link #drop} does, and frees the rest. */
  public void dropAndFree(long bytes) {
    if (extent != null) {
      drop(bytes);
    }
    extent = null;
    replace(null, NO_BYTES);
  }

  @Override
  public void close() {
    dropAndFree(0);
    closed = true;
  }

  private void grow(long bytes, long live) {
    ensureOpen();
    if (extent != null && bytes <= extent.tail().size()) {
      extent.commit(bytes);
      segment = extent.committedTail();
      return;
    }
    Extent reserved = bytes > LARGEST_POOLED ? Extent.open(pool, bytes) : null;
    if (reserved != null) {
      moveTo(reserved.tail(), reserved.committedTail(), live);
      extent = reserved;
    } else {
      // Near the limit, doubling could fail where the request itself fits.
      moveToSlot(Math.max(bytes, Math.min(2 * live, pool.available() / 2)), live);
    }
  }

  private void moveToSlot(long bytes, long live) {
    Buffer slot = pool.allocate(SizeClass.round(bytes));
    moveTo(slot, slot.segment(), live);
    extent = null;
  }

  private void moveTo(Buffer target, MemorySegment room, long live) {
    MemorySegment.copy(segment, 0, room, 0, Math.min(live, segment.byteSize()));
    replace(target, room);
  }

  private void replace(@Nullable Buffer next, MemorySegment room) {
    Buffer old = storage;
    storage = next;
    segment = room;
    if (old != null) {
      old.close();
    }
  }

  private void ensureOpen() {
    if (closed) {
      throw new IllegalStateException("this vector is closed");
    }
  }
}

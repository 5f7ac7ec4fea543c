package dev.ashlar.blocked;

import static dev.ashlar.memory.Layouts.BYTE;

import dev.ashlar.internal.Bytes;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.GrowableBuffer;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;

/**
 * A blocked vector of byte strings of any length: text, binary values or encoded rows. Not
 * thread-safe; close it and each block taken from it.
 */
public final class BytesVector extends BlockedVector<BytesVector.Block> {
  /**
   * Some values in Arrow's layout: {@code count + 1} offsets into {@code data}. Thread-safe;
   * closing it closes both.
   */
  public record Block(int count, Buffer offsets, Buffer data) implements AutoCloseable {
    @Override
    public void close() {
      offsets.close();
      data.close();
    }
  }

  private final OffsetVector offsets;
  private final GrowableBuffer data;

  /** Creates an empty vector. With 4-byte offsets it holds less than 2 GiB at a time. */
  public BytesVector(MemoryPool pool, int offsetWidth, int blockSize) {
    super(pool, blockSize);
    this.offsets = new OffsetVector(pool, offsetWidth, UNBOUNDED);
    this.data = new GrowableBuffer(pool);
  }

  /** Returns one value, borrowed until the vector's size next changes. */
  public MemorySegment get(int index) {
    long start = offsets.offset(index);
    return data.segment().asSlice(start, offsets.offset(index + 1) - start);
  }

  /** Returns the total length of the values. */
  public long dataBytes() {
    return offsets.total();
  }

  /** Makes room for {@code count} more values of {@code bytes} in all. */
  public void reserve(int count, long bytes) {
    offsets.reserve(count);
    if (bytes > 0) {
      data.ensureExact(dataBytes() + bytes + Bytes.SLACK, dataBytes());
    }
  }

  /** Appends a copy of {@code value}. */
  public void append(MemorySegment value) {
    try (Buffer _ = data.keepIfShortOf(dataBytes() + value.byteSize() + Bytes.SLACK)) {
      extend(value.byteSize()).copyFrom(value);
    }
  }

  /** Appends a copy of {@code value}. */
  public void append(byte[] value) {
    long start = dataBytes();
    MemorySegment room = data.ensure(start + value.length + Bytes.SLACK, start);
    offsets.append(value.length);
    MemorySegment.copy(value, 0, room, BYTE, start, value.length);
    size++;
  }

  /** Appends a value of {@code length} and returns its bytes, to encode into in place. */
  public MemorySegment extend(long length) {
    offsets.append(length);
    return claim(1).asSlice(0, length);
  }

  /**
   * Appends {@code count} values of the given lengths and returns their bytes, one after another,
   * which the caller must fill. Some spare bytes follow them.
   */
  public MemorySegment extend(int[] lengths, int count) {
    offsets.append(lengths, count);
    return claim(count);
  }

  /** Appends the {@code count} values that offsets of either width mark in {@code bytes}. */
  public void append(MemorySegment starts, int offsetWidth, int count, MemorySegment bytes) {
    long before = dataBytes();
    offsets.append(starts, offsetWidth, count);
    long first = OffsetVector.load(starts, offsetWidth, 0);
    try (Buffer _ = data.keepIfShortOf(dataBytes() + Bytes.SLACK)) {
      MemorySegment.copy(bytes, first, claim(count), 0, dataBytes() - before);
    }
  }

  /** Finds room for the values whose offsets were just appended, or takes those offsets back. */
  private MemorySegment claim(int count) {
    long start = offsets.offset(size);
    long end = offsets.total() + Bytes.SLACK;
    try {
      MemorySegment room = data.ensure(end, start).asSlice(start, end - start);
      size += count;
      return room;
    } catch (RuntimeException refusal) {
      offsets.truncate(size);
      throw refusal;
    }
  }

  @Override
  public long allocatedBytes() {
    return offsets.allocatedBytes() + data.capacity();
  }

  @Override
  Block share(int count) {
    return new Block(count, offsets.peek(count), data.share(offsets.offset(count)));
  }

  @Override
  void forget(int count) {
    if (count == size) {
      data.dropAndFree(offsets.total());
    } else {
      data.drop(offsets.offset(count));
    }
    offsets.drop(count);
  }

  @Override
  void shorten(int count) {
    offsets.truncate(count);
  }

  @Override
  void free() {
    offsets.close();
    data.close();
  }
}

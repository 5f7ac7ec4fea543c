package dev.ashlar.format.ipc;

import static dev.ashlar.format.layout.ArrowLayout.invalid;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;

/**
 * Compresses single buffers. In a body, each starts with its uncompressed size as an int64, where
 * -1 says that the bytes follow as they are; an empty buffer may lack even that. Not thread-safe.
 */
abstract sealed class Codec implements AutoCloseable permits Lz4Codec, ZstdCodec {
  private static final int PREFIX = Long.BYTES;
  private static final long STORED = -1;

  /** Returns the most bytes that {@code size} bytes compress to. */
  abstract long bound(long size);

  /** Returns the most that one compressed byte can stand for. */
  abstract int maxRatio();

  /** Returns the compressed size. Both segments are native. */
  abstract long compress(MemorySegment source, MemorySegment target);

  /** Returns the decompressed size, and throws if it is more than the target's. */
  abstract long decompress(MemorySegment source, MemorySegment target);

  @Override
  public abstract void close();

  /** Returns a buffer as it goes into a body. */
  final Buffer pack(MemorySegment bytes, MemoryPool pool) {
    long size = bytes.byteSize();
    try (Buffer source = addressable(bytes, pool);
        Buffer room = pool.allocate(PREFIX + bound(size))) {
      MemorySegment payload = room.segment().asSlice(PREFIX);
      long packed = compress(source.segment(), payload);
      if (packed >= size) {
        payload.copyFrom(bytes);
      }
      room.segment().set(LONG, 0, packed < size ? size : STORED);
      return room.slice(0, PREFIX + Math.min(packed, size));
    }
  }

  /** Returns the size that a buffer from a body claims to expand to; zero if it is stored. */
  static long expandedSize(Buffer packed) {
    if (packed.size() > 0 && packed.size() < PREFIX) {
      throw invalid("a compressed buffer has only %d bytes", packed.size());
    }
    return packed.size() == 0 ? 0 : Math.max(packed.segment().get(LONG, 0), 0);
  }

  /** Returns the contents of a buffer from a body. */
  final Buffer unpack(Buffer packed, MemoryPool pool) {
    long size = packed.size() == 0 ? 0 : packed.segment().get(LONG, 0);
    long payload = packed.size() - PREFIX;
    if (size == STORED || size == 0) {
      return size == 0 ? Buffer.empty() : packed.slice(PREFIX, payload);
    }
    if (size < 0 || size / maxRatio() > payload) {
      throw invalid("%d compressed bytes cannot expand to %d", payload, size);
    }
    try (Buffer source = addressable(packed.segment().asSlice(PREFIX), pool);
        Buffer target = pool.allocate(size)) {
      long actual = decompress(source.segment(), target.segment());
      if (actual != size) {
        throw invalid("a buffer decompresses to %d bytes and declares %d", actual, size);
      }
      return target.slice(0, size);
    }
  }

  private static Buffer addressable(MemorySegment bytes, MemoryPool pool) {
    if (bytes.isNative()) {
      return Buffer.wrap(bytes);
    }
    Buffer copy = pool.allocate(bytes.byteSize());
    copy.segment().copyFrom(bytes);
    return copy;
  }
}

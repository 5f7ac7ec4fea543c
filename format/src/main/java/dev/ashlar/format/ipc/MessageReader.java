package dev.ashlar.format.ipc;

import static dev.ashlar.format.layout.ArrowLayout.invalid;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Reads the framing and the metadata of messages, and leaves their bodies in the source. */
final class MessageReader {
  private static final int PREFIX = 8;

  private final Source source;
  private final int limit;
  private final ByteBuffer prefix = allocate(PREFIX);
  private long prefixPosition = -1;
  private ByteBuffer metadata = allocate(512);

  MessageReader(Source source, int limit) {
    this.source = source;
    this.limit = limit;
  }

  /** Returns the eight bytes at a position, or fewer at the end. Asking again reads nothing. */
  ByteBuffer prefix(long position) {
    if (position != prefixPosition) {
      prefixPosition = -1;
      source.read(position, prefix.clear());
      prefix.flip();
      prefixPosition = position;
    }
    return prefix;
  }

  /** Returns the message at a position, or null for an end marker or the end of the input. */
  @Nullable Message read(long position) {
    int available = prefix(position).limit();
    int prefixSize = available >= 4 && prefix.getInt(0) != Message.MARKER ? 4 : PREFIX;
    if (available == 0) {
      return null;
    }
    if (available < prefixSize) {
      throw Source.cutShort(position + available);
    }
    int size = prefix.getInt(prefixSize - 4);
    if (size == 0) {
      return null;
    }
    long start = position + prefixSize;
    FlatTable root = table(start, size, available - prefixSize);
    return new Message(root, start + size, root.getLong(3));
  }

  /** Reads a root table, of which the first {@code known} bytes came with the prefix. */
  FlatTable table(long start, int size, int known) {
    if (size < PREFIX || size > limit) {
      throw invalid("metadata of %d bytes is outside the limits of 8 to %d", size, limit);
    }
    if (start + size > source.size()) {
      throw Source.cutShort(source.size());
    }
    if (size > metadata.capacity()) {
      metadata = allocate(size);
    }
    metadata.clear().limit(size);
    if (known > 0) {
      metadata.put(0, prefix, Integer.BYTES, known).position(known);
    }
    source.read(start + known, metadata);
    if (metadata.hasRemaining()) {
      throw Source.cutShort(start + metadata.position());
    }
    return FlatTable.root(metadata);
  }

  static ByteBuffer allocate(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }
}

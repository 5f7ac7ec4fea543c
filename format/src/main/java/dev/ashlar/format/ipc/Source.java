package dev.ashlar.format.ipc;

import static dev.ashlar.format.layout.ArrowLayout.invalid;

import dev.ashlar.array.InvalidDataException;
import dev.ashlar.memory.Buffer;
import java.nio.ByteBuffer;

/** Where a reader's bytes come from. Some sources can only go forward. */
interface Source extends AutoCloseable {
  /** Returns the size in bytes, or {@link Long#MAX_VALUE} if only reading will tell. */
  long size();

  /** Fills the rest of {@code target}, or as much of it as the input has. */
  void read(long position, ByteBuffer target);

  /** Returns exactly {@code size} bytes, which the caller closes. */
  Buffer read(long position, long size);

  /** Throws unless the input goes on up to {@code position}. */
  default void reach(long position) {
    if (position > size()) {
      throw cutShort(size());
    }
  }

  /** Returns a source of the same bytes that can go back, given the {@code head} read so far. */
  default Source seekable(ByteBuffer head) {
    return this;
  }

  @Override
  void close();

  static InvalidDataException cutShort(long end) {
    return invalid("the input is cut short at byte %d", end);
  }
}

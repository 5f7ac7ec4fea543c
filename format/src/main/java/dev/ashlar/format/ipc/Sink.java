package dev.ashlar.format.ipc;

import static dev.ashlar.memory.Layouts.BYTE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;

/** A writer's channel. Small pieces are gathered on the heap, and large ones go out directly. */
final class Sink {
  private static final int DIRECT_FROM = 16 << 10;
  private static final int MOST_STAGED = 64 << 10;

  private final WritableByteChannel channel;
  private ByteBuffer staged = MessageReader.allocate(1 << 10);
  private long flushed;

  Sink(WritableByteChannel channel) {
    this.channel = ByteChannels.requireBlocking(channel);
  }

  static long padded(long size) {
    return (size + 7) & -8;
  }

  long position() {
    return flushed + staged.position();
  }

  /** Writes the low {@code size} bytes of a number. */
  void writeNumber(long value, int size) {
    int at = room(Long.BYTES).position();
    staged.putLong(at, value).position(at + size);
  }

  void write(ByteBuffer bytes) {
    if (bytes.remaining() < DIRECT_FROM) {
      room(bytes.remaining()).put(bytes);
    } else {
      flush();
      drain(bytes);
    }
  }

  void writePadded(MemorySegment bytes) {
    long size = bytes.byteSize();
    if (size >= DIRECT_FROM && bytes.isNative()) {
      for (long done = 0; done < size; done += ByteChannels.STEP) {
        write(ByteChannels.step(bytes, done));
      }
    } else {
      for (long done = 0; done < size; done += MOST_STAGED) {
        int count = (int) Math.min(MOST_STAGED, size - done);
        int at = room(count).position();
        MemorySegment.copy(bytes, BYTE, done, staged.array(), staged.arrayOffset() + at, count);
        staged.position(at + count);
      }
    }
    writeNumber(0, (int) (padded(size) - size));
  }

  void flush() {
    drain(staged.flip());
    staged.clear();
  }

  private ByteBuffer room(int size) {
    if (size > staged.remaining()) {
      if (staged.position() + size > MOST_STAGED) {
        flush();
      }
      if (size > staged.remaining()) {
        int capacity = Math.min(MOST_STAGED, 2 * (staged.position() + size));
        staged = MessageReader.allocate(capacity).put(staged.flip());
      }
    }
    return staged;
  }

  private void drain(ByteBuffer bytes) {
    try {
      while (bytes.hasRemaining()) {
        flushed += channel.write(bytes);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

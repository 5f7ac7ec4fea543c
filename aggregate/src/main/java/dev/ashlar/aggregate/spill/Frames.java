package dev.ashlar.aggregate.spill;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.zip.CRC32C;

/**
 * Bytes in a range of a file as frames that each end in their CRC-32C, so that no damaged byte
 * reaches a reader. All frames but the last of a range are full.
 */
final class Frames {
  static final int FRAME_BYTES = 64 << 10;

  private Frames() {}

  /** Takes a whole frame. */
  interface Sink {
    void write(ByteBuffer frame) throws IOException;
  }

  /** On the heap, because JDK 22's checksums refuse the memory of a shared arena. */
  static ByteBuffer newBuffer() {
    return ByteBuffer.allocate(FRAME_BYTES);
  }

  private static int checksum(ByteBuffer frame, int length) {
    CRC32C crc = new CRC32C();
    crc.update(frame.slice(0, length));
    return (int) crc.getValue();
  }

  private static int move(ByteBuffer source, ByteBuffer target) {
    int count = Math.min(source.remaining(), target.remaining());
    target
        .put(target.position(), source, source.position(), count)
        .position(target.position() + count);
    source.position(source.position() + count);
    return count;
  }

  /** Frames what is written to it. Only {@link #flush} writes the last frame. */
  static final class Writer implements WritableByteChannel {
    private final ByteBuffer frame;
    private final Sink sink;

    Writer(ByteBuffer frame, Sink sink) {
      this.frame = frame.clear().limit(FRAME_BYTES - Integer.BYTES);
      this.sink = sink;
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
      if (!frame.hasRemaining()) {
        flush();
      }
      return move(source, frame);
    }

    void flush() throws IOException {
      sink.write(frame.limit(FRAME_BYTES).putInt(checksum(frame, frame.position())).flip());
      frame.clear().limit(FRAME_BYTES - Integer.BYTES);
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {}
  }

  /** Reads and checks the frames of a range. */
  static final class Reader implements ReadableByteChannel {
    private final FileChannel file;
    private final long end;
    private final ByteBuffer frame;
    private long position;

    Reader(FileChannel file, long start, long end) {
      this.file = file;
      this.position = start;
      this.end = end;
      this.frame = ByteBuffer.allocate((int) Math.min(FRAME_BYTES, end - start)).limit(0);
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
      if (!frame.hasRemaining()) {
        if (position == end) {
          return -1;
        }
        readFrame();
      }
      return move(frame, target);
    }

    private void readFrame() throws IOException {
      frame.clear().limit((int) Math.min(FRAME_BYTES, end - position));
      while (frame.hasRemaining()) {
        if (file.read(frame, position + frame.position()) < 0) {
          throw new EOFException("a spill file is cut short at byte " + position);
        }
      }
      int length = frame.limit() - Integer.BYTES;
      if (frame.getInt(length) != checksum(frame, length)) {
        throw new IOException("a spill file is damaged: its checksum fails at byte " + position);
      }
      position += frame.limit();
      frame.position(0).limit(length);
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {}
  }
}

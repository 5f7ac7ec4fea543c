package dev.ashlar.format.ipc;

import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file, read by position. Small reads come from a window, so that many cost one system call. */
final class FileSource implements Source {
  private static final int WINDOW = 16 << 10;

  private final FileChannel file;
  private final long size;
  private final MemoryPool pool;
  private final ByteBuffer window = ByteBuffer.allocate(WINDOW).limit(0);
  private long windowStart;

  FileSource(Path path, MemoryPool pool) throws IOException {
    this.size = Files.size(path);
    this.file = FileChannel.open(path);
    this.pool = pool;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public void read(long position, ByteBuffer target) {
    if (target.remaining() > WINDOW / 4) {
      fill(position, target);
    } else {
      int at = moveWindow(position, target.remaining());
      target.put(window.array(), at, Math.min(target.remaining(), window.limit() - at));
    }
  }

  @Override
  public Buffer read(long position, long size) {
    reach(position + size);
    Buffer buffer = pool.allocate(size);
    try {
      for (long done = 0; done < size; done += ByteChannels.STEP) {
        ByteBuffer part = ByteChannels.step(buffer.segment(), done);
        read(position + done, part);
        if (part.hasRemaining()) {
          throw Source.cutShort(position + done + part.position());
        }
      }
      return buffer;
    } catch (RuntimeException e) {
      buffer.close();
      throw e;
    }
  }

  @Override
  public void close() {
    ByteChannels.close(file);
  }

  /** Returns where {@code position} lies in a window that has the bytes, if the file does. */
  private int moveWindow(long position, int count) {
    if (position < windowStart || position + count > windowStart + window.limit()) {
      windowStart = position;
      try {
        fill(position, window.clear().limit(Math.clamp(size - position, 0, WINDOW)));
      } finally {
        window.flip();
      }
    }
    return (int) (position - windowStart);
  }

  private void fill(long position, ByteBuffer target) {
    try {
      long origin = position - target.position();
      while (target.hasRemaining() && file.read(target, origin + target.position()) >= 0) {}
      if (target.hasRemaining() && origin + target.position() < size) {
        throw Source.cutShort(file.size()); // It shrank after it was opened.
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

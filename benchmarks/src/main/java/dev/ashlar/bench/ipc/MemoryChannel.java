package dev.ashlar.bench.ipc;

import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;

/** A channel over a buffer, so that system calls do not hide the cost of a small batch. */
record MemoryChannel(ByteBuffer bytes) implements ByteChannel {
  @Override
  public int read(ByteBuffer target) {
    return bytes.hasRemaining()
        ? move(bytes, target, Math.min(bytes.remaining(), target.remaining()))
        : -1;
  }

  @Override
  public int write(ByteBuffer source) {
    return move(source, bytes, source.remaining());
  }

  private static int move(ByteBuffer from, ByteBuffer to, int count) {
    to.put(to.position(), from, from.position(), count).position(to.position() + count);
    from.position(from.position() + count);
    return count;
  }

  @Override
  public boolean isOpen() {
    return true;
  }

  @Override
  public void close() {}
}

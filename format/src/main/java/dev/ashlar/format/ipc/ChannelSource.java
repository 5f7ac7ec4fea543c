package dev.ashlar.format.ipc;

import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.GrowableBuffer;
import dev.ashlar.memory.MemoryPool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;

/** A channel, which only goes forward. It is never read ahead, so what follows a stream remains. */
final class ChannelSource implements Source {
  /** A larger size is not believed at once: the buffer grows as the bytes arrive. */
  private static final long TRUSTED_SIZE = 64 << 20;

  private static final int GROWTH = 1 << 20;
  private static final int SKIP = 16 << 10;

  private final ReadableByteChannel channel;
  private final boolean owned;
  private final MemoryPool pool;
  private long consumed;

  ChannelSource(ReadableByteChannel channel, boolean owned, MemoryPool pool) {
    this.channel = ByteChannels.requireBlocking(channel);
    this.owned = owned;
    this.pool = pool;
  }

  @Override
  public long size() {
    return Long.MAX_VALUE;
  }

  @Override
  public void read(long position, ByteBuffer target) {
    reach(position);
    fill(target);
  }

  @Override
  public Buffer read(long position, long size) {
    reach(position);
    if (size > TRUSTED_SIZE) {
      Buffer buffer = readUpTo(size, ByteBuffer.allocate(0));
      return consumed == position + size ? buffer : fail(buffer, Source.cutShort(consumed));
    }
    Buffer buffer = pool.allocate(size);
    try {
      fillExactly(buffer.segment().asByteBuffer());
      return buffer;
    } catch (RuntimeException e) {
      return fail(buffer, e);
    }
  }

  @Override
  public void reach(long position) {
    if (position < consumed) {
      throw new IllegalStateException("a channel cannot be read again after a failure");
    }
    if (position > consumed) {
      ByteBuffer skipped = ByteBuffer.allocate((int) Math.min(SKIP, position - consumed));
      while (position > consumed) {
        fillExactly(skipped.clear().limit((int) Math.min(SKIP, position - consumed)));
      }
    }
  }

  @Override
  public Source seekable(ByteBuffer head) {
    try (Source _ = this) {
      return new MemorySource(readUpTo(Long.MAX_VALUE, head));
    }
  }

  @Override
  public void close() {
    if (owned) {
      ByteChannels.close(channel);
    }
  }

  private Buffer readUpTo(long most, ByteBuffer head) {
    try (GrowableBuffer bytes = new GrowableBuffer(pool)) {
      long size = head.remaining();
      bytes.ensure(size, 0).copyFrom(MemorySegment.ofBuffer(head));
      for (boolean more = true; more && size < most; ) {
        long step = Math.min(Math.clamp(size, SKIP, GROWTH), most - size);
        ByteBuffer part = bytes.ensure(size + step, size).asSlice(size, step).asByteBuffer();
        fill(part);
        size += part.position();
        more = !part.hasRemaining();
      }
      Buffer result = bytes.share(size);
      bytes.dropAndFree(size);
      return result;
    }
  }

  private void fillExactly(ByteBuffer target) {
    fill(target);
    if (target.hasRemaining()) {
      throw Source.cutShort(consumed);
    }
  }

  private void fill(ByteBuffer target) {
    try {
      for (int count; target.hasRemaining() && (count = channel.read(target)) >= 0; ) {
        consumed += count;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Buffer fail(Buffer buffer, RuntimeException failure) {
    buffer.close();
    throw failure;
  }
}

package dev.ashlar.format.ipc;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.Channel;
import java.nio.channels.SelectableChannel;

/** Bridges from segments of any size to channels, which take 2 GiB at most. */
final class ByteChannels {
  /** The most bytes in one transfer. */
  static final int STEP = 1 << 30;

  private ByteChannels() {}

  /** Returns the bytes of the transfer that starts at {@code from}. */
  static ByteBuffer step(MemorySegment bytes, long from) {
    return bytes.asSlice(from, Math.min(STEP, bytes.byteSize() - from)).asByteBuffer();
  }

  static <C extends Channel> C requireBlocking(C channel) {
    if (channel instanceof SelectableChannel selectable && !selectable.isBlocking()) {
      throw new IllegalArgumentException("the channel must be in blocking mode");
    }
    return channel;
  }

  static void close(Channel channel) {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

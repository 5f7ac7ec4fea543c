package dev.ashlar.format.ipc;

import static dev.ashlar.memory.Layouts.BYTE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.GatheringByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.List;

/**
 * A writer's channel. Small pieces are copied together on the heap; large ones are only referred to
 * until the next {@link #flush}, which gives the channel all of them in one call if it can.
 */
final class Sink {
  private static final int DIRECT_FROM = 16 << 10;
  private static final int MOST_STAGED = 64 << 10;

  private final WritableByteChannel channel;
  private final List<ByteBuffer> queued = new ArrayList<>();
  private ByteBuffer staged = MessageReader.allocate(1 << 10);

  /** The staged bytes before this are in the queue. */
  private int stagedQueued;

  private long position;

  Sink(WritableByteChannel channel) {
    this.channel = ByteChannels.requireBlocking(channel);
  }

  static long padded(long size) {
    return (size + 7) & -8;
  }

  long position() {
    return position;
  }

  /** Writes the low {@code size} bytes of a number. */
  void writeNumber(long value, int size) {
    int at = room(Long.BYTES).position();
    staged.putLong(at, value).position(at + size);
    position += size;
  }

  void write(ByteBuffer bytes) {
    position += bytes.remaining();
    if (bytes.remaining() < DIRECT_FROM) {
      room(bytes.remaining()).put(bytes);
    } else {
      queueStaged();
      queued.add(bytes);
    }
  }

  void writePadded(MemorySegment bytes) {
    long size = bytes.byteSize();
    if (size < DIRECT_FROM) {
      int at = room((int) size + Long.BYTES).position();
      MemorySegment.copy(bytes, BYTE, 0, staged.array(), staged.arrayOffset() + at, (int) size);
      staged.putLong(at + (int) size, 0).position(at + (int) padded(size));
      position += padded(size);
    } else if (bytes.isNative()) {
      for (long done = 0; done < size; done += ByteChannels.STEP) {
        write(ByteChannels.step(bytes, done));
      }
      writeNumber(0, (int) (padded(size) - size));
    } else {
      int step = DIRECT_FROM / 2;
      for (long done = 0; done < size; done += step) {
        writePadded(bytes.asSlice(done, Math.min(step, size - done)));
      }
    }
  }

  void flush() {
    try {
      if (queued.isEmpty()) {
        drain(staged.flip());
      } else {
        queueStaged();
        drain(queued.toArray(ByteBuffer[]::new));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      queued.clear();
      staged.clear();
      stagedQueued = 0;
    }
  }

  private void queueStaged() {
    if (staged.position() > stagedQueued) {
      queued.add(staged.slice(stagedQueued, staged.position() - stagedQueued));
      stagedQueued = staged.position();
    }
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

  private void drain(ByteBuffer[] pieces) throws IOException {
    for (int i = 0; i < pieces.length; i++) {
      while (channel instanceof GatheringByteChannel gathering && pieces[i].hasRemaining()) {
        gathering.write(pieces, i, pieces.length - i);
      }
      drain(pieces[i]);
    }
  }

  private void drain(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      channel.write(bytes);
    }
  }
}

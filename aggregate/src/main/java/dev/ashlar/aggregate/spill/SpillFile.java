package dev.ashlar.aggregate.spill;

import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.format.ipc.ArrowIpc;
import dev.ashlar.format.ipc.IpcWriter;
import dev.ashlar.format.ipc.ReadOptions;
import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryPool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * All that one thread spills: runs of batches, each an Arrow stream, one after another in a single
 * file. The file is emptied whenever no run is left.
 *
 * <p>One thread at a time writes; any thread may read a run.
 */
public final class SpillFile implements AutoCloseable {
  /** The checksums stand in for validation. */
  private static final ReadOptions OWN_BYTES =
      ReadOptions.DEFAULTS.trustContentsWithoutValidation().requireEndMarker();

  private final SpillSpace space;
  private final MemoryPool writerPool;
  private final AtomicInteger liveRuns = new AtomicInteger();
  private @Nullable FileChannel channel;
  private @Nullable ByteBuffer frame;
  private long length;

  SpillFile(SpillSpace space, MemoryPool pool) {
    this.space = space;
    this.writerPool = pool;
  }

  /**
   * Writes batches of one schema, and returns the way to read them back, which the caller closes.
   */
  public Run write(List<Batch> batches) {
    try {
      FileChannel file = open();
      long start = length;
      frame = frame != null ? frame : Frames.newBuffer();
      Frames.Writer frames = new Frames.Writer(frame, bytes -> append(file, bytes));
      try (IpcWriter writer = IpcWriter.stream(frames, batches.getFirst().schema(), writerPool)) {
        batches.forEach(writer::write);
        writer.finish();
      }
      frames.flush();
      return new Run(file, start, length);
    } catch (IOException e) {
      throw cannotSpill(e);
    } catch (UncheckedIOException e) {
      throw cannotSpill(Objects.requireNonNull(e.getCause()));
    }
  }

  /** Counts one occasion on which runs were written. */
  public void countSpill() {
    space.spills.incrementAndGet();
  }

  @Override
  public void close() {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private FileChannel open() throws IOException {
    if (channel == null) {
      channel = space.create();
    } else if (liveRuns.get() == 0) {
      channel.truncate(0);
      space.free(length);
      length = 0;
    }
    return channel;
  }

  private void append(FileChannel file, ByteBuffer bytes) throws IOException {
    space.claim(bytes.remaining());
    while (bytes.hasRemaining()) {
      length += file.write(bytes, length);
    }
  }

  private UncheckedIOException cannotSpill(IOException cause) {
    String why =
        cause instanceof NoSuchFileException ? "there is no such directory" : cause.getMessage();
    return new UncheckedIOException("cannot spill to " + space.directory() + ": " + why, cause);
  }

  /** Some batches on disk, to be read once. Not thread-safe. */
  public final class Run implements AutoCloseable {
    private final FileChannel file;
    private final long start;
    private final long end;
    private @Nullable BatchReader reader;
    private int delivered;
    private boolean closed;

    private Run(FileChannel file, long start, long end) {
      this.file = file;
      this.start = start;
      this.end = end;
      liveRuns.incrementAndGet();
    }

    /** Returns the next batch, or null at the end. Can be repeated if memory is refused. */
    public @Nullable Batch next(MemoryPool pool) {
      try {
        if (reader == null) {
          reader = ArrowIpc.open(new Frames.Reader(file, start, end), pool, OWN_BYTES);
          for (int i = 0; i < delivered; i++) {
            Objects.requireNonNull(reader.next()).close();
          }
        }
        Batch batch = reader.next();
        delivered++;
        return batch;
      } catch (MemoryLimitException refusal) {
        // A stream cannot step back, so the next call starts over.
        closeReader();
        throw refusal;
      }
    }

    @Override
    public void close() {
      closeReader();
      if (!closed) {
        closed = true;
        liveRuns.decrementAndGet();
      }
    }

    private void closeReader() {
      if (reader != null) {
        reader.close();
        reader = null;
      }
    }
  }
}

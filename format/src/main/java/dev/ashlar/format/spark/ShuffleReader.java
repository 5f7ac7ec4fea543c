package dev.ashlar.format.spark;

import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.InvalidDataException;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Schema;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads the stream of Spark's {@code UnsafeRowSerializer} as batches, up to the end of the input or
 * a length of -1. Compression and encryption are layers around that stream, for the caller to
 * remove. Errors are those of {@link RowDecoder}. It owns the stream, and the caller owns each
 * batch. Not thread-safe.
 */
public final class ShuffleReader implements BatchReader {
  private static final int BATCH_ROWS = 8192;
  private static final int BATCH_BYTES = 16 << 20;

  /** Many shuffle blocks are tiny, so the buffer starts small. */
  private static final int FIRST_BUFFER_BYTES = 4 << 10;

  private static final int USUAL_BUFFER_BYTES = 64 << 10;
  private static final int END_MARKER = -1;

  private final InputStream in;
  private final RowDecoder decoder;
  private byte[] buffer = new byte[FIRST_BUFFER_BYTES];
  private int position;
  private int limit;
  private long rowsRead;

  /** Creates a reader of a stream, which it closes when it is closed. It needs no buffering. */
  public ShuffleReader(InputStream in, Schema schema, MemoryPool pool) {
    this.in = in;
    this.decoder = new RowDecoder(schema, pool);
  }

  @Override
  public Schema schema() {
    return decoder.schema();
  }

  @Override
  public @Nullable Batch next() {
    try {
      boolean more = true;
      while (more && decoder.rowCount() < BATCH_ROWS && decoder.byteCount() < BATCH_BYTES) {
        more = readRow();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return decoder.rowCount() == 0 ? null : decoder.build();
  }

  private boolean readRow() throws IOException {
    if (!fill(Integer.BYTES)) {
      if (position == limit) {
        return false;
      }
      return stopAt("the stream ends within its length");
    }
    int size = Integer.reverseBytes(Heap.getInt(buffer, position));
    if (size == END_MARKER) {
      return false;
    }
    if (size < 0 || size % Format.WORD != 0 || size > Format.MAX_SIZE) {
      return stopAt("its length of " + size + " is not that of an unsafe row");
    }
    if (!fill(Integer.BYTES + size)) {
      return stopAt(
          "the stream ends after %d of its %d bytes"
              .formatted(limit - position - Integer.BYTES, size));
    }
    decoder.append(buffer, position + Integer.BYTES, size);
    position += Integer.BYTES + size;
    rowsRead++;
    return true;
  }

  /** The buffer grows only once it is full, so a false length cannot cause a large allocation. */
  private boolean fill(int wanted) throws IOException {
    while (limit - position < wanted) {
      if (limit == buffer.length) {
        limit -= position;
        int size = position > 0 ? buffer.length : (int) Math.min(2L * limit, wanted);
        size = Math.max(size, USUAL_BUFFER_BYTES);
        byte[] next = size == buffer.length ? buffer : new byte[size];
        System.arraycopy(buffer, position, next, 0, limit);
        buffer = next;
        position = 0;
      }
      int read = in.read(buffer, limit, buffer.length - limit);
      if (read < 0) {
        return false;
      }
      limit += read;
    }
    return true;
  }

  /** Ends the batch, so that the rows before a break are given out before it is reported. */
  private boolean stopAt(String cause) {
    if (decoder.rowCount() > 0) {
      return false;
    }
    throw new InvalidDataException("row " + rowsRead + ": " + cause);
  }

  @Override
  public void close() {
    try (decoder) {
      in.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

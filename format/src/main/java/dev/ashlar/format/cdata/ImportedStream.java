package dev.ashlar.format.cdata;

import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.InvalidDataException;
import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Schema;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** The batches of a producer's {@code ArrowArrayStream}. */
final class ImportedStream implements BatchReader {
  private final CStruct stream;
  private final MemoryPool pool;
  private final Schema schema;
  private boolean ended;
  private boolean failed;

  ImportedStream(Struct source, MemoryPool pool) {
    this.stream = CStruct.take(source, pool);
    this.pool = pool;
    try (CStruct out = CStruct.schema(pool)) {
      fetch(Struct.GET_SCHEMA, out);
      this.schema = Schemas.asSchema(Schemas.consume(out.struct()));
    } catch (RuntimeException e) {
      stream.close();
      throw e;
    }
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public @Nullable Batch next() {
    if (failed) {
      throw new IllegalStateException("this stream has failed, and may have lost a batch");
    }
    if (ended) {
      return null;
    }
    try (CStruct out = CStruct.array(pool)) {
      fetch(Struct.GET_NEXT, out);
      ended = out.isReleased();
      return ended ? null : ArrayImporter.consume(out.struct(), schema, pool);
    } catch (RuntimeException e) {
      failed = true;
      throw e;
    }
  }

  private void fetch(int callback, CStruct out) {
    Struct self = stream.struct();
    int code = Abi.callFetch(self.get(callback), self.address(), out.address());
    if (code != 0) {
      String cause = Abi.string(Abi.callLastError(self.get(Struct.GET_LAST_ERROR), self.address()));
      String message = "the stream's producer failed with error %d: %s".formatted(code, cause);
      throw switch (code) {
        case Abi.EINVAL -> new InvalidDataException(message);
        case Abi.ENOMEM -> new MemoryLimitException(message);
        default -> new UncheckedIOException(new IOException(message));
      };
    }
  }

  @Override
  public void close() {
    stream.close();
  }
}

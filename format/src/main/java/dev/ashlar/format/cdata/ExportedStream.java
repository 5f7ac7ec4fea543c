package dev.ashlar.format.cdata;

import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.InvalidDataException;
import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * A reader behind an {@code ArrowArrayStream}. A consumer may call from any thread, one at a time.
 */
final class ExportedStream implements AutoCloseable {
  private static final long GET_SCHEMA =
      Abi.callback(MethodHandles.lookup(), "getSchema", Abi.FETCH);
  private static final long GET_NEXT = Abi.callback(MethodHandles.lookup(), "getNext", Abi.FETCH);
  private static final long GET_LAST_ERROR =
      Abi.callback(MethodHandles.lookup(), "getLastError", Abi.LAST_ERROR);

  private final BatchReader reader;
  private final MemoryPool pool;

  /** Not from the pool, whose refusal may be the error. */
  private MemorySegment lastError = MemorySegment.NULL;

  private int failure;

  private ExportedStream(BatchReader reader, MemoryPool pool) {
    this.reader = reader;
    this.pool = pool;
  }

  static void export(BatchReader reader, Struct target, MemoryPool pool) {
    Export.fill(
        target,
        pool,
        export -> {
          export.keep(new ExportedStream(reader, pool));
          target.set(Struct.GET_SCHEMA, GET_SCHEMA);
          target.set(Struct.GET_NEXT, GET_NEXT);
          target.set(Struct.GET_LAST_ERROR, GET_LAST_ERROR);
        });
  }

  static int getSchema(long stream, long out) {
    return call(
        stream,
        self ->
            Schemas.export(
                Schemas.asField(self.reader.schema()),
                Struct.at(Struct.Kind.SCHEMA, out),
                self.pool));
  }

  static int getNext(long stream, long out) {
    return call(
        stream,
        self -> {
          Struct target = Struct.at(Struct.Kind.ARRAY, out);
          target.set(Struct.RELEASE, 0); // A released array marks the end.
          try (Batch batch = self.reader.next()) {
            if (batch != null) {
              ArrayExporter.export(batch, target, self.pool);
            }
          }
        });
  }

  static long getLastError(long stream) {
    try {
      return of(stream).lastError();
    } catch (Throwable e) {
      return 0;
    }
  }

  /** An exception that left a callback would end the JVM. */
  private static int call(long stream, Consumer<ExportedStream> action) {
    try {
      return of(stream).attempt(action);
    } catch (Throwable e) {
      return Abi.EINVAL;
    }
  }

  private static ExportedStream of(long stream) {
    return (ExportedStream) Export.firstKept(Struct.at(Struct.Kind.STREAM, stream));
  }

  /** A failure is final, since it may have lost a batch. */
  private synchronized int attempt(Consumer<ExportedStream> action) {
    try {
      if (failure == 0) {
        action.accept(this);
      }
    } catch (Throwable e) {
      failure =
          switch (e) {
            case MemoryLimitException _, OutOfMemoryError _ -> Abi.ENOMEM;
            case InvalidDataException _, IllegalArgumentException _ -> Abi.EINVAL;
            default -> Abi.EIO;
          };
      lastError =
          Arena.ofAuto().allocateFrom(Objects.requireNonNullElse(e.getMessage(), e.toString()));
    }
    return failure;
  }

  private synchronized long lastError() {
    return lastError.address();
  }

  @Override
  public synchronized void close() {
    reader.close();
  }
}

package dev.ashlar.cli;

import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.type.Schema;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Adds up the time spent making a result, and leaves out what its reader does with it. */
final class Stopwatch {
  private long nanos;

  <T extends @Nullable Object> T time(Supplier<T> work) {
    long start = System.nanoTime();
    try {
      return work.get();
    } finally {
      nanos += System.nanoTime() - start;
    }
  }

  /** Returns a reader that times each batch of a borrowed one. */
  BatchReader timing(BatchReader source) {
    return new BatchReader() {
      @Override
      public Schema schema() {
        return source.schema();
      }

      @Override
      public @Nullable Batch next() {
        return Stopwatch.this.<@Nullable Batch>time(source::next);
      }

      @Override
      public void close() {}
    };
  }

  double seconds() {
    return nanos / 1e9;
  }
}

package dev.ashlar.format.ipc;

import dev.ashlar.array.Array;
import dev.ashlar.array.ArrayBuilder;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One dictionary of a reader, which messages replace or extend. */
final class GrowingDictionary implements AutoCloseable {
  private final DataType type;
  private final MemoryPool pool;
  private @Nullable Array current;

  /** Holds all the values once there has been a delta. */
  private @Nullable ArrayBuilder grown;

  GrowingDictionary(DataType type, MemoryPool pool) {
    this.type = type;
    this.pool = pool;
  }

  DataType type() {
    return type;
  }

  /** Returns the values so far, borrowed. */
  Array values() {
    if (current == null) {
      current = grown == null ? Array.from(type, List.of(), pool) : grown.peek(grown.length());
    }
    return current;
  }

  void replace(Array values) {
    close();
    current = values.share();
  }

  void extend(Array delta) {
    if (grown == null) {
      ArrayBuilder builder = ArrayBuilder.of(type, pool);
      try {
        grown = builder.appendAll(values());
      } catch (RuntimeException e) {
        builder.close();
        throw e;
      }
    }
    grown.appendAll(delta);
    forgetCurrent();
  }

  private void forgetCurrent() {
    if (current != null) {
      current.close();
      current = null;
    }
  }

  @Override
  public void close() {
    forgetCurrent();
    if (grown != null) {
      grown.close();
      grown = null;
    }
  }
}

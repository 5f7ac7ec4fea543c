package dev.ashlar.format.ipc;

import dev.ashlar.array.Array;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One dictionary of a reader, which messages replace or extend. Deltas are appended in place, and
 * each batch shares the values that had come before it, so many deltas cost linear time.
 */
final class GrowingDictionary implements AutoCloseable {
  private final DataType type;
  private final MemoryPool pool;
  private @Nullable Array current;

  /** Holds all the values once there has been a delta. */
  private @Nullable GrowingArray grown;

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
      current = grown == null ? Array.from(type, List.of(), pool) : grown.share();
    }
    return current;
  }

  void replace(Array values) {
    close();
    current = values.share();
  }

  void extend(Array delta) {
    if (grown == null) {
      GrowingArray started = new GrowingArray(type, pool);
      try {
        started.append(values());
      } catch (RuntimeException e) {
        started.close();
        throw e;
      }
      grown = started;
    }
    grown.append(delta);
    forgetCurrent();
  }

  private void forgetCurrent() {
    if (current != null) {
      current.close();
      current = null;
    }
  }

  /** Frees the values, and leaves the dictionary empty. */
  @Override
  public void close() {
    forgetCurrent();
    if (grown != null) {
      grown.close();
      grown = null;
    }
  }
}

package dev.ashlar.format.ipc;

import dev.ashlar.array.Array;
import dev.ashlar.array.ArrayBuilder;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.array.RowIndex;
import dev.ashlar.array.ViewArray;
import dev.ashlar.format.layout.ArrowLayout;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.GrowableBuffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.BytesType;
import java.lang.foreign.MemorySegment;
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
  private @Nullable ArrayBuilder grown;

  /** For a view type, the views of the first {@code viewed} values in {@link #grown}. */
  private GrowableBuffer views;

  private int viewed;

  GrowingDictionary(DataType type, MemoryPool pool) {
    this.type = type;
    this.pool = pool;
    this.views = new GrowableBuffer(pool);
  }

  DataType type() {
    return type;
  }

  /** Returns the values so far, borrowed. */
  Array values() {
    if (current == null) {
      if (grown == null) {
        current = Array.from(type, List.of(), pool);
      } else {
        Array all = grown.peek(grown.length());
        current = ArrowLayout.isVariadic(type) ? asViews((OffsetBytesArray) all) : all;
      }
    }
    return current;
  }

  /** Takes over {@code all}. A builder of views would make every view again for each batch. */
  private Array asViews(OffsetBytesArray all) {
    try (all) {
      if (all.data().size() > Integer.MAX_VALUE) {
        return ViewArray.over(all, pool);
      }
      long size = (long) ViewArray.VIEW_BYTES * all.length();
      MemorySegment target = views.ensure(size, (long) ViewArray.VIEW_BYTES * viewed);
      for (; viewed < all.length(); viewed++) {
        int start = (int) all.position(viewed);
        ViewArray.writeView(target, viewed, all.segment(viewed), start, all.size(viewed), 0, start);
      }
      try (Buffer shared = views.share(size)) {
        return ViewArray.ofUnchecked(
            (BytesType) type, all.length(), all.validity(), shared, List.of(all.data()));
      }
    }
  }

  void replace(Array values) {
    close();
    current = values.share();
  }

  void extend(Array delta) {
    if (grown == null) {
      ArrayBuilder builder =
          ArrayBuilder.of(ArrowLayout.isVariadic(type) ? RowIndex.storedType(type) : type, pool);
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

  /** Frees the values, and leaves the dictionary empty. */
  @Override
  public void close() {
    forgetCurrent();
    if (grown != null) {
      grown.close();
      grown = null;
      views.close();
      views = new GrowableBuffer(pool);
      viewed = 0;
    }
  }
}

package dev.ashlar.array.internal;

import static dev.ashlar.memory.Layouts.INT;

import dev.ashlar.array.Array;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.internal.Jit;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType.BytesType;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Makes arrays of strings that all have one size, as codes and ids do. Their offsets are alike, so
 * each array shares those of the last if it can.
 */
public final class EvenStrings implements AutoCloseable {
  private final MemoryPool pool;
  private Buffer offsets = Buffer.empty();
  private int step;

  public EvenStrings(MemoryPool pool) {
    this.pool = pool;
  }

  /** Returns {@code length} values of {@code size} bytes, which are under 2 GiB together. */
  public Array of(BytesType type, int length, int size, @Nullable Bitmap validity, Buffer data) {
    long bytes = (length + 1L) * Integer.BYTES;
    if (size != step || bytes > offsets.size()) {
      Buffer longer = pool.allocate(bytes);
      Jit.apart(() -> count(longer.segment(), length, size));
      offsets.close();
      offsets = longer;
      step = size;
    }
    try (Buffer first = offsets.slice(0, bytes)) {
      return OffsetBytesArray.ofUnchecked(type, length, validity, first, data);
    }
  }

  public long allocatedBytes() {
    return offsets.size();
  }

  private static void count(MemorySegment starts, int length, int size) {
    for (int row = 0; row <= length; row++) {
      starts.set(INT, 4L * row, row * size);
    }
  }

  @Override
  public void close() {
    offsets.close();
  }
}

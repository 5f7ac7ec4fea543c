package dev.ashlar.format.spark;

import dev.ashlar.array.Array;
import dev.ashlar.array.BytesArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.array.ViewArray;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Strings and binary values, from offsets, views or a fixed width. */
final class BytesSource extends Source {
  private long[] starts = Heap.NO_LONGS;
  private MemorySegment data = MemorySegment.NULL;

  /** The column, if its values lie in more segments than {@link #data}. */
  private @Nullable ViewArray views;

  BytesSource(SparkType type) {
    super(type);
  }

  @Override
  long read(Array array, long limit) {
    starts = Heap.atLeast(starts, items.count);
    views = array instanceof ViewArray scattered ? scattered : null;
    if (array instanceof OffsetBytesArray adjoining) {
      data = adjoining.data().segment();
      if (items.isRange()) {
        readRange(adjoining);
        return totalSize();
      }
    }
    int[] rows = items.rows();
    if (array instanceof BytesArray bytes) {
      for (int i = 0; i < items.count; i++) {
        starts[i] = rows[i] < 0 ? 0 : bytes.position(rows[i]);
        sizes[i] = rows[i] < 0 ? 0 : bytes.size(rows[i]);
      }
    } else {
      FixedWidthArray fixed = (FixedWidthArray) array;
      data = fixed.segment();
      Arrays.fill(sizes, 0, items.count, fixed.type().byteWidth());
      for (int i = 0; i < items.count; i++) {
        starts[i] = (long) Math.max(rows[i], 0) * sizes[i];
      }
    }
    return totalSize();
  }

  private void readRange(OffsetBytesArray array) {
    array.readSizes(items.from, items.count, sizes);
    long start = array.offset(items.from);
    for (int i = 0; i < items.count; i++) {
      starts[i] = start;
      start += sizes[i];
    }
  }

  MemorySegment segment(int item) {
    return views == null || items.isNull(item) ? data : views.segment(items.rows()[item]);
  }

  long start(int item) {
    return starts[item];
  }

  @Override
  void write(byte[] out, int[] positions) {
    for (int i = 0; i < items.count; i++) {
      Heap.copyIn(segment(i), starts[i], out, positions[i], sizes[i]);
    }
  }

  @Override
  int hash(int item, int seed) {
    return Murmur3.ofBytes(segment(item), starts[item], sizes[item], seed);
  }

  @Override
  void hashEach(int[] hashes) {
    for (int i = 0; i < items.count; i++) {
      if (!items.isNull(i)) {
        hashes[i] = hash(i, hashes[i]);
      }
    }
  }
}

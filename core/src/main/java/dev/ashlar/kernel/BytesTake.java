package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType.BytesType;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * {@link Take} for values under offsets. The first pass locates the values and writes the offsets,
 * so that the second copies into memory of the right size and knows every address in advance.
 */
final class BytesTake {
  private final OffsetBytesArray source;
  private final int length;
  private final int offsetWidth;
  private final MemorySegment offsets;
  private final MemorySegment allStarts;
  private final long[] starts;
  private final int[] sizes;

  private BytesTake(OffsetBytesArray source, Indices indices, Buffer offsets, Buffer allStarts) {
    this.source = source;
    this.length = indices.length();
    this.offsetWidth = source.type().addressing().offsetWidth();
    this.offsets = offsets.segment();
    this.allStarts = allStarts.segment();
    this.starts = new long[indices.rows.length];
    this.sizes = new int[indices.rows.length];
  }

  static OffsetBytesArray take(OffsetBytesArray source, Indices indices, MemoryPool pool) {
    BytesType type = source.type();
    int length = indices.length();
    try (Bitmap validity = indices.validity(source.validity(), pool);
        Buffer offsets = pool.allocate((length + 1L) * type.addressing().offsetWidth());
        Buffer allStarts = pool.allocate(8L * length)) {
      BytesTake take = new BytesTake(source, indices, offsets, allStarts);
      long total = take.measure(indices, validity);
      try (Buffer roomy = pool.allocate(total + Loops.SLACK);
          Buffer data = roomy.slice(0, total)) {
        take.copy(roomy.segment());
        return OffsetBytesArray.ofUnchecked(type, length, validity, offsets, data);
      }
    }
  }

  private long measure(Indices indices, @Nullable Bitmap validity) {
    offsets.asSlice(0, offsetWidth).fill((byte) 0);
    long total = 0;
    for (int from = 0, count; from < length; from += count) {
      count = indices.read(from);
      source.locate(indices.rows, 0, count, starts, sizes);
      Bits.fillNulls(validity, from, count, sizes, 0);
      MemorySegment.copy(starts, 0, allStarts, LONG, 8L * from, count);
      total = writeEnds(offsets.asSlice((from + 1L) * offsetWidth), count, total);
    }
    if (offsetWidth == Integer.BYTES && total > Integer.MAX_VALUE) {
      throw new ArithmeticException(
          total + " bytes are too many for the offsets of " + source.type());
    }
    return total;
  }

  private long writeEnds(MemorySegment ends, int count, long start) {
    long end = start;
    for (int i = 0; i < count; i++) {
      end += sizes[i];
      if (offsetWidth == Integer.BYTES) {
        ends.setAtIndex(INT, i, (int) end);
      } else {
        ends.setAtIndex(LONG, i, end);
      }
    }
    return end;
  }

  private void copy(MemorySegment target) {
    MemorySegment data = source.data().segment();
    long[] bounds = new long[starts.length + 1];
    for (int from = 0, count; from < length; from += count) {
      count = Math.min(starts.length, length - from);
      MemorySegment.copy(allStarts, LONG, 8L * from, starts, 0, count);
      readBounds(offsets.asSlice((long) from * offsetWidth), count + 1, bounds);
      for (int i = 0;
          (i = Loops.BEST.copyShortRuns(data, starts, target, bounds, i, count)) < count;
          i++) {
        MemorySegment.copy(data, starts[i], target, bounds[i], bounds[i + 1] - bounds[i]);
      }
    }
  }

  private void readBounds(MemorySegment stored, int count, long[] bounds) {
    for (int i = 0; i < count; i++) {
      bounds[i] =
          offsetWidth == Integer.BYTES ? stored.getAtIndex(INT, i) : stored.getAtIndex(LONG, i);
    }
  }
}

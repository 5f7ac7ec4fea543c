package dev.ashlar.array.internal;

import static dev.ashlar.array.ViewArray.MAX_INLINE;
import static dev.ashlar.array.ViewArray.VIEW_BYTES;
import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.array.ViewArray;
import dev.ashlar.internal.Jit;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType.BytesType;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes views of values that lie under offsets, without copying their bytes. A view's offset is a
 * signed 32-bit number, so each 2 GiB of the source is a data buffer of its own. The caller holds
 * the source, and closes the writer once the array is assembled. Not thread-safe.
 */
public final class ViewWriter implements AutoCloseable {
  private static final int WINDOW_BITS = 31;

  /** Rows are located this many at a time, which keeps the scratch cheap for a small array. */
  private static final int STEP = 256;

  /** By size, up to the first that is not inline: the bytes of a value that its view keeps. */
  private static final long[] FIRST_FOUR = masks(size -> Math.min(size, 4));

  private static final long[] NEXT_EIGHT = masks(size -> size > MAX_INLINE ? 0 : size - 4);

  private final OffsetBytesArray source;
  private final long base;
  private final Owned<Buffer> windows = new Owned<>();
  private long[] starts = {};
  private int[] sizes = {};
  private boolean outOfLine;
  private boolean allLong = true;

  public ViewWriter(OffsetBytesArray source) {
    this.source = source;
    this.base = source.offset(0);
    long end = source.offset(source.length());
    for (long start = base; start < end; start += 1L << WINDOW_BITS) {
      // A window reaches to the end of the last value that starts in it.
      long next = start + (1L << WINDOW_BITS);
      windows.add(source.data().slice(start, (next < end ? firstOffsetFrom(next) : end) - start));
    }
  }

  /** Writes a view for each of {@code count} rows to the start of {@code target}. */
  public void write(int[] rows, int count, MemorySegment target) {
    if (source.isForeign()) {
      writeEach(rows, count, target);
      return;
    }
    // Most columns have only long values or only short ones, and each kind has a leaner loop.
    int from = 0;
    if (source.type().addressing().offsetWidth() == Integer.BYTES) {
      allLong =
          allLong
              && count > 0
              && source.size(rows[0]) > MAX_INLINE
              && writeAsLong(rows, count, target);
      outOfLine |= allLong;
      from = allLong ? count : writeWhileInline(rows, count, target);
    }
    if (starts.length < Math.min(count - from, STEP)) {
      starts = new long[Math.min(count, STEP)];
      sizes = new int[starts.length];
    }
    for (int size; from < count; from += size) {
      size = Math.min(starts.length, count - from);
      source.locate(rows, from, size, starts, sizes);
      MemorySegment rest = target.asSlice((long) from * VIEW_BYTES);
      int located = size;
      Jit.apart(() -> writeLocated(located, rest));
    }
  }

  /** Writes a view for every row of the source. */
  public void writeAll(MemorySegment target) {
    int[] rows = new int[Math.min(source.length(), STEP)];
    for (int from = 0, count; from < source.length(); from += count) {
      count = Math.min(rows.length, source.length() - from);
      for (int i = 0; i < count; i++) {
        rows[i] = from + i;
      }
      MemorySegment rest = target.asSlice((long) from * VIEW_BYTES);
      int step = count;
      Jit.apart(() -> write(rows, step, rest));
    }
  }

  /** Returns an array of the written views. If all are inline, it keeps none of the source. */
  public ViewArray assemble(int length, @Nullable Bitmap validity, Buffer views) {
    BytesType type = source.type().utf8() ? Types.STRING_VIEW : Types.BINARY_VIEW;
    List<Buffer> data = outOfLine ? windows : List.of();
    return ViewArray.ofUnchecked(type, length, validity, views, data);
  }

  @Override
  public void close() {
    windows.close();
  }

  /**
   * Keeps heap and mapped memory out of the other loops, which would stay slow for every caller.
   */
  private void writeEach(int[] rows, int count, MemorySegment target) {
    for (int i = 0; i < count; i++) {
      int size = source.size(rows[i]);
      outOfLine |= size > MAX_INLINE;
      writeOne(source.position(rows[i]), size, i, target);
    }
  }

  private void writeOne(long start, int size, int index, MemorySegment target) {
    long place = place(start);
    MemorySegment data = source.data().segment();
    ViewArray.writeView(target, index, data, start, size, (int) place, (int) (place >>> 32));
  }

  /**
   * Returns whether all the values were long, as the first is. It does not stop at a short one:
   * after columns that always stopped early, HotSpot deoptimised this loop at its end on every
   * call.
   */
  private boolean writeAsLong(int[] rows, int count, MemorySegment target) {
    MemorySegment offsets = source.offsets().segment();
    MemorySegment data = source.data().segment();
    int last = (int) Math.min(data.byteSize() - Integer.BYTES, Integer.MAX_VALUE);
    int signs = 0;
    for (int i = 0; i < count; i++) {
      long startAndEnd = offsets.get(LONG, 4L * rows[i]);
      int start = (int) startAndEnd;
      int size = (int) (startAndEnd >>> 32) - start;
      signs |= size - (MAX_INLINE + 1);
      target.set(INT, 16L * i, size);
      target.set(INT, 16L * i + 4, data.get(INT, Math.min(start, last)));
      target.set(LONG, 16L * i + 8, (start - base) << 32);
    }
    return signs >= 0;
  }

  /** Returns the index of the first value that is long, or too near the end of the data. */
  private int writeWhileInline(int[] rows, int count, MemorySegment target) {
    MemorySegment offsets = source.offsets().segment();
    MemorySegment data = source.data().segment();
    long last = data.byteSize() - MAX_INLINE;
    for (int i = 0; i < count; i++) {
      long startAndEnd = offsets.get(LONG, 4L * rows[i]);
      int start = (int) startAndEnd;
      int size = (int) (startAndEnd >>> 32) - start;
      if (size > MAX_INLINE || start > last) {
        return i;
      }
      target.set(LONG, 16L * i, size | ((data.get(INT, start) & FIRST_FOUR[size & 15]) << 32));
      target.set(LONG, 16L * i + 8, data.get(LONG, start + 4L) & NEXT_EIGHT[size & 15]);
    }
    return count;
  }

  private void writeLocated(int count, MemorySegment target) {
    for (int i = 0; i < count && !outOfLine; i++) {
      outOfLine = sizes[i] > MAX_INLINE;
    }
    for (int i = 0; (i = writeWhileRoomy(i, count, target)) < count; i++) {
      writeOne(starts[i], sizes[i], i, target);
    }
  }

  /**
   * Reads 12 bytes whatever the size, and so needs no branch and no call. Returns the index of the
   * first value that is too near the end of the data for that.
   */
  private int writeWhileRoomy(int from, int count, MemorySegment target) {
    MemorySegment data = source.data().segment();
    long last = data.byteSize() - MAX_INLINE;
    for (int i = from; i < count; i++) {
      long start = starts[i];
      if (start > last) {
        return i;
      }
      int size = sizes[i];
      int kind = Math.min(size, MAX_INLINE + 1) & 15;
      long prefix = data.get(INT, start) & FIRST_FOUR[kind];
      long rest = data.get(LONG, start + 4) & NEXT_EIGHT[kind];
      target.set(LONG, 16L * i, size | (prefix << 32));
      target.set(LONG, 16L * i + 8, rest | (place(start) & ((MAX_INLINE - size) >> 31)));
    }
    return count;
  }

  /** Returns the second half of a long value's view: its window, and its offset there. */
  private long place(long start) {
    long distance = start - base;
    return (distance >>> WINDOW_BITS) | ((distance & Integer.MAX_VALUE) << 32);
  }

  private static long[] masks(IntUnaryOperator bytesKept) {
    return IntStream.range(0, 16)
        .map(bytesKept)
        .mapToLong(bytes -> bytes <= 0 ? 0 : -1L >>> (64 - 8 * bytes))
        .toArray();
  }

  private long firstOffsetFrom(long position) {
    int low = 0;
    int high = source.length();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (source.offset(middle) >= position) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return source.offset(low);
  }
}

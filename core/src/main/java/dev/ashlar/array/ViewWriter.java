package dev.ashlar.array;

import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType.BytesType;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes views of values that lie under offsets, without copying their bytes. A view's offset is a
 * signed 32-bit number, so each 2 GiB of the source is a data buffer of its own. The caller holds
 * the source, and closes the writer once the array is assembled. Not thread-safe.
 */
public final class ViewWriter implements AutoCloseable {
  private static final int WINDOW_BITS = 31;

  private final OffsetBytesArray source;
  private final long base;
  private final Owned<Buffer> windows = new Owned<>();
  private int longest;

  public ViewWriter(OffsetBytesArray source) {
    this.source = source;
    this.base = source.offset(0);
    long end = source.offset(source.length);
    for (long start = base; start < end; start += 1L << WINDOW_BITS) {
      // A window reaches to the end of the last value that starts in it.
      long next = start + (1L << WINDOW_BITS);
      windows.add(source.data().slice(start, (next < end ? firstOffsetFrom(next) : end) - start));
    }
  }

  /** Writes a view for each of {@code count} rows to the start of {@code target}. */
  public void write(int[] rows, int count, MemorySegment target) {
    int most = longest;
    for (int i = 0; i < count; i++) {
      most = Math.max(most, write(rows[i], target, i));
    }
    longest = most;
  }

  /** Writes a view for every row of the source. */
  void writeAll(MemorySegment target) {
    int most = longest;
    for (int row = 0; row < source.length; row++) {
      most = Math.max(most, write(row, target, row));
    }
    longest = most;
  }

  /** Returns an array of the written views. If all are inline, it keeps none of the source. */
  public ViewArray assemble(int length, @Nullable Bitmap validity, Buffer views) {
    BytesType type = source.type().utf8() ? Types.STRING_VIEW : Types.BINARY_VIEW;
    List<Buffer> data = longest > ViewArray.MAX_INLINE ? windows : List.of();
    return ViewArray.ofUnchecked(type, length, validity, views, data);
  }

  @Override
  public void close() {
    windows.close();
  }

  /** Returns the size of the value. */
  private int write(int row, MemorySegment target, int index) {
    long start = Offsets.get(source.offsets, source.offsetWidth, row);
    int size = (int) (Offsets.get(source.offsets, source.offsetWidth, row + 1L) - start);
    int window = (int) ((start - base) >>> WINDOW_BITS);
    int offset = (int) (start - base) & Integer.MAX_VALUE;
    ViewArray.writeView(target, index, source.data, start, size, window, offset);
    return size;
  }

  private long firstOffsetFrom(long position) {
    int low = 0;
    int high = source.length;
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

package dev.ashlar.array;

import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.internal.ViewWriter;
import dev.ashlar.internal.Bytes;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Resource;
import dev.ashlar.type.DataType.BytesType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Strings or binary values as 16-byte views. A view under a null may hold anything.
 *
 * <pre>
 * up to 12 bytes: | size | the bytes, then zeros            |
 * longer:         | size | first 4 | buffer index | offset |
 * </pre>
 *
 * <p>Thread-safe; its owner closes it.
 */
public final class ViewArray extends BytesArray {
  public static final int VIEW_BYTES = 16;
  public static final int MAX_INLINE = 12;

  private final Buffer viewBuffer;
  private final List<Buffer> dataBuffers;
  final MemorySegment views;
  private final MemorySegment[] data;

  private ViewArray(
      BytesType type, int length, @Nullable Bitmap validity, Buffer views, List<Buffer> data) {
    super(type, length, validity, all(views, data).toArray(Resource[]::new));
    this.viewBuffer = views;
    this.dataBuffers = List.copyOf(data);
    this.views = views.segment();
    this.data = new MemorySegment[data.size()];
    Arrays.setAll(this.data, i -> dataBuffers.get(i).segment());
  }

  /** Assembles an array, checking each view that is not null and, for strings, its UTF-8. */
  public static ViewArray of(
      BytesType type, int length, @Nullable Bitmap validity, Buffer views, List<Buffer> data) {
    return checked(ofUnchecked(type, length, validity, views, data));
  }

  public static ViewArray ofUnchecked(
      BytesType type, int length, @Nullable Bitmap validity, Buffer views, List<Buffer> data) {
    if (!type.addressing().isView()) {
      throw new IllegalArgumentException(type + " has offsets, not views");
    }
    requireSize("views", views, (long) length * VIEW_BYTES);
    return new ViewArray(type, length, validity, views, data);
  }

  /** Returns views of the same values that share the source's bytes. */
  public static ViewArray over(OffsetBytesArray source, MemoryPool pool) {
    try (Hold _ = source.hold();
        ViewWriter writer = new ViewWriter(source);
        Buffer views = pool.allocate((long) source.length * VIEW_BYTES)) {
      writer.writeAll(views.segment());
      return writer.assemble(source.length, source.validity, views);
    }
  }

  /**
   * Writes view {@code row} for the {@code size} bytes at {@code start} of {@code bytes}. A long
   * value is recorded as lying at {@code offset} of data buffer {@code buffer}.
   */
  public static void writeView(
      MemorySegment views,
      int row,
      MemorySegment bytes,
      long start,
      int size,
      int buffer,
      int offset) {
    long at = (long) row * VIEW_BYTES;
    views.set(LONG, at, size | Bytes.wordOfAnyKind(bytes, start, Math.min(size, 4)) << 32);
    views.set(
        LONG,
        at + 8,
        size > MAX_INLINE
            ? buffer | (long) offset << 32
            : Bytes.wordOfAnyKind(bytes, start + 4, Math.max(size - 4, 0)));
  }

  /** Returns the views, borrowed. */
  public Buffer views() {
    ensureOpen();
    return viewBuffer;
  }

  /** Returns the buffers that long values lie in, borrowed. */
  public List<Buffer> data() {
    ensureOpen();
    return dataBuffers;
  }

  @Override
  public MemorySegment segment(int row) {
    return size(row) <= MAX_INLINE ? views : data[field(row, 2)];
  }

  @Override
  public long position(int row) {
    return size(row) <= MAX_INLINE ? (long) row * VIEW_BYTES + 4 : field(row, 3);
  }

  @Override
  public int size(int row) {
    return field(checkRow(row), 0);
  }

  @Override
  public List<Buffer> buffers() {
    return all(views(), dataBuffers);
  }

  @Override
  void checkContents() {
    int fault = ViewChecks.firstFault(this, data);
    if (fault >= 0) {
      checkView(fault);
      throw notUtf8(fault);
    }
  }

  /** Names the cause of a fault, unless it is in the text. */
  private void checkView(int row) {
    int size = field(row, 0);
    if (size < 0) {
      throw invalid("the view of row %d has a length of %d", row, size);
    }
    if (size <= MAX_INLINE) {
      long end = (long) row * VIEW_BYTES + 4 + size;
      int padding = MAX_INLINE - size;
      if (Bytes.wordOfAnyKind(views, end, Math.min(padding, 8)) != 0
          || (padding > 8 && field(row, 3) != 0)) {
        throw invalid("the view of row %d is not padded with zeros", row);
      }
      return;
    }
    int buffer = field(row, 2);
    int offset = field(row, 3);
    if (buffer < 0 || buffer >= data.length) {
      throw invalid("the view of row %d names data buffer %d of %d", row, buffer, data.length);
    }
    if (offset < 0 || offset > data[buffer].byteSize() - size) {
      throw invalid("the view of row %d points outside its data buffer", row);
    }
    if (field(row, 1) != data[buffer].get(INT, offset)) {
      throw invalid("the view of row %d has a prefix that its value does not", row);
    }
  }

  @Override
  Array slice(int from, int count, @Nullable Bitmap bits) {
    try (Buffer part = viewBuffer.slice((long) from * VIEW_BYTES, (long) count * VIEW_BYTES)) {
      return new ViewArray(type(), count, bits, part, dataBuffers);
    }
  }

  private int field(int row, int index) {
    return views.getAtIndex(INT, 4L * row + index);
  }

  private static List<Buffer> all(Buffer views, List<Buffer> data) {
    List<Buffer> all = new ArrayList<>(data.size() + 1);
    all.add(views);
    all.addAll(data);
    return all;
  }
}

package dev.ashlar.array;

import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.internal.Reads;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.type.DataType.BytesType;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Strings or binary values, one after another in a data buffer, with an offset to each.
 * Thread-safe; its owner closes it.
 */
public final class OffsetBytesArray extends BytesArray {
  private final Buffer offsetBuffer;
  private final Buffer dataBuffer;
  final MemorySegment offsets;
  final MemorySegment data;
  final int offsetWidth;

  private OffsetBytesArray(
      BytesType type, int length, @Nullable Bitmap validity, Buffer offsets, Buffer data) {
    super(type, length, validity, offsets, data);
    this.offsetBuffer = offsets;
    this.dataBuffer = data;
    this.offsets = offsets.segment();
    this.data = data.segment();
    this.offsetWidth = type.addressing().offsetWidth();
  }

  /** Assembles an array, checking the offsets and, for strings, each value's UTF-8. */
  public static OffsetBytesArray of(
      BytesType type, int length, @Nullable Bitmap validity, Buffer offsets, Buffer data) {
    return checked(ofUnchecked(type, length, validity, offsets, data));
  }

  public static OffsetBytesArray ofUnchecked(
      BytesType type, int length, @Nullable Bitmap validity, Buffer offsets, Buffer data) {
    if (type.addressing().isView()) {
      throw new IllegalArgumentException(type + " has views, not offsets");
    }
    Buffer sized = Offsets.sized(offsets, type.addressing().offsetWidth(), length);
    return new OffsetBytesArray(type, length, validity, sized, data);
  }

  /** Returns the {@code length + 1} offsets, borrowed. The first need not be zero. */
  public Buffer offsets() {
    ensureOpen();
    return offsetBuffer;
  }

  /** Returns the bytes that the offsets count from, borrowed. */
  public Buffer data() {
    ensureOpen();
    return dataBuffer;
  }

  /** Returns one offset, from zero to {@link #length} inclusive. */
  public long offset(int index) {
    ensureOpen();
    return Offsets.get(offsets, offsetWidth, Objects.checkIndex(index, length + 1L));
  }

  /**
   * Writes the {@link #position} and {@link #size} of {@code count} entries of {@code rows}, null
   * or not. In a loop of their own, the cache misses overlap.
   */
  public void locate(int[] rows, int from, int count, long[] positions, int[] sizes) {
    MemorySegment stored = offsets().segment();
    if (offsetWidth == Integer.BYTES) {
      for (int i = 0; i < count; i++) {
        long startAndEnd = stored.get(LONG, 4L * rows[from + i]);
        positions[i] = (int) startAndEnd;
        sizes[i] = (int) (startAndEnd >>> 32) - (int) startAndEnd;
      }
    } else {
      for (int i = 0; i < count; i++) {
        positions[i] = stored.get(LONG, 8L * rows[from + i]);
        sizes[i] = (int) (stored.get(LONG, 8L * rows[from + i] + 8) - positions[i]);
      }
    }
  }

  /** Returns the size that {@code count} rows all have, as codes and ids do, or else -1. */
  public int commonSize(int from, int count) {
    int size = count == 0 ? -1 : size(from);
    if (size < 0 || offset(from + count) - offset(from) != (long) size * count) {
      return -1;
    }
    MemorySegment starts = offsets.asSlice((long) from * offsetWidth);
    int differences = 0;
    if (offsetWidth == Integer.BYTES) {
      for (int i = 0; i < count; i++) {
        differences |= (starts.get(INT, 4L * i + 4) - starts.get(INT, 4L * i)) ^ size;
      }
    } else {
      for (int i = 0; i < count; i++) {
        differences |= (int) (starts.get(LONG, 8L * i + 8) - starts.get(LONG, 8L * i)) ^ size;
      }
    }
    return differences == 0 ? size : -1;
  }

  @Override
  public MemorySegment segment(int row) {
    ensureOpen();
    return data;
  }

  @Override
  public long position(int row) {
    return Offsets.get(offsets, offsetWidth, checkRow(row));
  }

  @Override
  public int size(int row) {
    long start = position(row);
    return (int) (Offsets.get(offsets, offsetWidth, row + 1L) - start);
  }

  @Override
  public List<Buffer> buffers() {
    return List.of(offsets(), dataBuffer);
  }

  @Override
  void checkContents() {
    Offsets.check(offsets, offsetWidth, length, data.byteSize());
    // By chunks, so that the text is still in the cache when the values' first bytes are read.
    for (int from = 0, to; type().utf8() && from < length; from = to) {
      to = from + Math.min(Chunks.SIZE, length - from);
      if (!isUtf8Throughout(from, to)) {
        // The fault may be hidden under a null, where any bytes are allowed.
        for (int row = from; row < to; row++) {
          if (!isNull(row) && !Utf8.isValid(data, offset(row), offset(row + 1))) {
            throw notUtf8(row);
          }
        }
      }
    }
  }

  private boolean isUtf8Throughout(int from, int to) {
    long start = offset(from);
    long end = offset(to);
    long rest = Utf8.asciiEnd(data, start, end);
    if (rest == end) {
      return true;
    }
    int last = to - 1;
    while (offset(last) == end) {
      last--;
    }
    return Utf8.isValidPastAscii(data, rest, end) && startOnCharacters(from, last + 1);
  }

  /** Whether no value starts with a continuation byte, 10xxxxxx: the lowest of signed bytes. */
  private boolean startOnCharacters(int from, int to) {
    MemorySegment starts = offsets;
    MemorySegment text = data;
    int signs = 0;
    if (offsetWidth == Integer.BYTES) {
      for (int row = from; row < to; row++) {
        signs |= Reads.getByte(text, Reads.getInt(starts, 4L * row)) + 0x40;
      }
    } else {
      for (int row = from; row < to; row++) {
        signs |= Reads.getByte(text, Reads.getLong(starts, 8L * row)) + 0x40;
      }
    }
    return signs >= 0;
  }

  @Override
  Array slice(int from, int count, @Nullable Bitmap bits) {
    try (Buffer part = Offsets.slice(offsetBuffer, offsetWidth, from, count)) {
      return new OffsetBytesArray(type(), count, bits, part, dataBuffer);
    }
  }
}

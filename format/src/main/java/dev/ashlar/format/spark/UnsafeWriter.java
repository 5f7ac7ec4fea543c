package dev.ashlar.format.spark;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.SHORT;

import dev.ashlar.array.Utf8;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes unsafe rows, arrays and maps, nested to any depth, value by value in order.
 *
 * <pre>{@code
 * writer.beginRow(3)
 *     .writeString("ash")
 *     .beginArray(SlotType.INT, 2).writeInt(1).writeNull().end()
 *     .beginMap().writeArray(keys).writeArray(values).end()
 *     .end();
 * MemorySegment row = writer.bytes();
 * }</pre>
 *
 * <p>Every slot must be written, and null slots and padding are zeroed, so equal values have equal
 * bytes and nothing of an earlier value shows. A container that is written outside any other starts
 * a new value, in place of the last. After a failure, {@link #reset}. A value past 2 GiB, or a
 * decimal that its type cannot hold, is an {@link ArithmeticException}.
 *
 * <p>Arguments are copied. Not thread-safe.
 */
public final class UnsafeWriter implements AutoCloseable {
  /**
   * A container that is being written. At depth zero it holds the value itself, and has no slots.
   */
  private static final class Frame {
    /** What an array holds; null for a row or a map. */
    @Nullable SlotType type;

    boolean isMap;

    /** Whether this is a map's array of keys. */
    boolean isKeys;

    long base;
    long nullBits;
    long slots;
    int count;
    int next;

    /** For a map, the length of its array of keys. */
    int keys;

    void copyFrom(Frame other) {
      setType(other.type);
      isMap = other.isMap;
      isKeys = other.isKeys;
      base = other.base;
      nullBits = other.nullBits;
      slots = other.slots;
      count = other.count;
      next = other.next;
      keys = other.keys;
    }

    /** Comparing is cheaper than the collector's write barrier. */
    void setType(@Nullable SlotType wanted) {
      if (type != wanted) {
        type = wanted;
      }
    }
  }

  private final Output out;

  /** The innermost container: always this object, so that no reference is stored for each one. */
  private final Frame frame = new Frame();

  /** The containers around it, outermost first, and frames that wait for reuse. */
  private final List<Frame> outer = new ArrayList<>();

  private int depth;

  private UnsafeWriter(Output out) {
    this.out = out;
  }

  /**
   * Creates a writer into memory of a pool, which grows as needed and is freed by {@link #close}.
   */
  public static UnsafeWriter of(MemoryPool pool) {
    return new UnsafeWriter(new Output(pool));
  }

  /**
   * Creates a writer that puts each value at the start of the caller's memory. If one does not fit,
   * the call that completes it throws {@link NoRoomException}.
   */
  public static UnsafeWriter into(MemorySegment target) {
    return new UnsafeWriter(new Output(target, null));
  }

  /** Like {@link #into(MemorySegment)}, at a buffer's position, which moves past each value. */
  public static UnsafeWriter into(ByteBuffer target) {
    return new UnsafeWriter(new Output(MemorySegment.ofBuffer(target.duplicate().clear()), target));
  }

  /** Returns the size of the completed value in bytes. */
  public int size() {
    if (depth > 0) {
      throw new IllegalStateException("a container has not been ended");
    }
    return out.size();
  }

  /** Returns the completed value, borrowed until the next write. */
  public MemorySegment bytes() {
    return out.segment.asSlice(out.start, size());
  }

  /** Points a view at the completed value, which is valid until the next write, and returns it. */
  public <C extends UnsafeContainer> C view(C view) {
    view.pointTo(out.segment, out.start, size());
    return view;
  }

  /** Abandons the value that is being written. */
  public UnsafeWriter reset() {
    leaveAll();
    out.beginValue();
    return this;
  }

  /** Begins a row or a struct. Its fields follow, then {@link #end}. */
  public UnsafeWriter beginRow(int fields) {
    requireCount(fields);
    checkContainer(-1);
    long base = out.claim(Format.rowSize(fields));
    out.zero(base, Bitmap.bytesFor(fields));
    return push(null, base, base, fields);
  }

  /** Begins an array. Its elements follow, then {@link #end}. */
  public UnsafeWriter beginArray(SlotType type, int count) {
    long base = arrayHeader(type, count);
    return push(type, base, base + Format.WORD, count);
  }

  /** Begins a map. An array of keys and an array of values follow, then {@link #end}. */
  public UnsafeWriter beginMap() {
    checkContainer(-1);
    long base = out.claim(Format.WORD);
    push(null, base, base, 0);
    frame.isMap = true;
    return this;
  }

  /** Ends the innermost container. */
  public UnsafeWriter end() {
    Frame ended = frame;
    if (depth == 0) {
      throw new IllegalStateException("there is no container to end");
    }
    int expected = ended.isMap ? 2 : ended.count;
    if (ended.next != expected) {
      throw new IllegalStateException(
          "%d of %d values were written".formatted(ended.next, expected));
    }
    long base = ended.base;
    if (depth == 1) {
      leaveAll();
    } else {
      frame.copyFrom(outer.get(--depth - 1));
    }
    return attach(base, out.end - base);
  }

  /**
   * Writes a null. In a row, three types keep room for a value and have their own call: {@link
   * #writeDecimal}, {@link #writeNullInterval} and {@link #writeNanoTimestamp}.
   */
  public UnsafeWriter writeNull() {
    if (frame.isKeys) {
      throw new IllegalArgumentException("a map's key cannot be null");
    }
    SlotType type = frame.type == null ? SlotType.LONG : frame.type;
    put(type, type.width, 0);
    out.setBit(frame.nullBits, frame.next - 1);
    return this;
  }

  public UnsafeWriter writeBoolean(boolean value) {
    return put(SlotType.BOOLEAN, 1, value ? 1 : 0);
  }

  public UnsafeWriter writeByte(byte value) {
    return put(SlotType.BYTE, 1, value & 0xFFL);
  }

  public UnsafeWriter writeShort(short value) {
    return put(SlotType.SHORT, 2, value & 0xFFFFL);
  }

  public UnsafeWriter writeInt(int value) {
    return put(SlotType.INT, 4, Integer.toUnsignedLong(value));
  }

  public UnsafeWriter writeLong(long value) {
    return put(SlotType.LONG, 8, value);
  }

  public UnsafeWriter writeFloat(float value) {
    return put(SlotType.FLOAT, 4, Integer.toUnsignedLong(Float.floatToRawIntBits(value)));
  }

  public UnsafeWriter writeDouble(double value) {
    return put(SlotType.DOUBLE, 8, Double.doubleToRawLongBits(value));
  }

  /** Writes a string. One with an unpaired surrogate has no UTF-8, and is refused. */
  public UnsafeWriter writeString(@Nullable String value) {
    return value == null ? writeNull() : writeBytes(Utf8.encode(value));
  }

  public UnsafeWriter writeBytes(byte @Nullable [] value) {
    return value == null ? writeNull() : writeBytes(MemorySegment.ofArray(value), 0, value.length);
  }

  /** Writes a binary value, or a string's bytes as they are. */
  public UnsafeWriter writeBytes(MemorySegment source, long offset, int size) {
    Objects.checkFromIndexSize(offset, size, source.byteSize());
    checkSlot(SlotType.REFERENCE);
    return attach(payload(source, offset, size), size);
  }

  /** Writes a decimal or a null. The declared precision decides how it is stored. */
  public UnsafeWriter writeDecimal(@Nullable BigDecimal value, int precision, int scale) {
    boolean compact = precision <= Format.MAX_COMPACT_DIGITS;
    if (value == null) {
      return compact ? writeNull() : writeNullPair(0);
    }
    BigInteger unscaled = WideDecimal.unscaled(value, precision, scale);
    long low = unscaled.longValue();
    if (compact) {
      return writeLong(low);
    }
    long high = unscaled.shiftRight(64).longValue();
    int size = WideDecimal.size(high, low);
    return writePair(
        WideDecimal.firstWord(high, low, size), WideDecimal.secondWord(low, size), size);
  }

  /** Writes a calendar interval. */
  public UnsafeWriter writeInterval(int months, int days, long micros) {
    return writePair(((long) days << 32) | Integer.toUnsignedLong(months), micros, Format.PAIR);
  }

  /** Writes a null calendar interval. */
  public UnsafeWriter writeNullInterval() {
    return writeNullPair(Format.PAIR);
  }

  /** Writes a timestamp of 7 to 9 digits, or a null. Give one without a zone as if in UTC. */
  public UnsafeWriter writeNanoTimestamp(@Nullable Instant value) {
    if (value == null) {
      return writeNullPair(Format.PAIR);
    }
    // Counted from the nearer second towards zero, so that only the true result can overflow.
    int borrow = value.getEpochSecond() < 0 ? 1 : 0;
    long whole = Math.multiplyExact(value.getEpochSecond() + borrow, 1_000_000);
    long micros = Math.addExact(whole, value.getNano() / 1000 - 1_000_000L * borrow);
    return writePair(micros, value.getNano() % 1000, Format.PAIR);
  }

  /** Writes a variant from its two parts, which are not looked into. */
  public UnsafeWriter writeVariant(byte[] value, byte[] metadata) {
    checkSlot(SlotType.REFERENCE);
    long size = (long) Integer.BYTES + value.length + metadata.length;
    long at = out.claim(Format.pad(size));
    out.zeroPadding(at, size);
    out.putLong(at, value.length);
    out.copy(MemorySegment.ofArray(value), 0, at + Integer.BYTES, value.length);
    out.copy(
        MemorySegment.ofArray(metadata), 0, at + Integer.BYTES + value.length, metadata.length);
    return attach(at, size);
  }

  /** Writes a whole array by one copy. So do the other overloads. */
  public UnsafeWriter writeArray(int[] values) {
    return writeArray(SlotType.INT, MemorySegment.ofArray(values));
  }

  public UnsafeWriter writeArray(long[] values) {
    return writeArray(SlotType.LONG, MemorySegment.ofArray(values));
  }

  public UnsafeWriter writeArray(float[] values) {
    return writeArray(SlotType.FLOAT, MemorySegment.ofArray(values));
  }

  public UnsafeWriter writeArray(double[] values) {
    return writeArray(SlotType.DOUBLE, MemorySegment.ofArray(values));
  }

  public UnsafeWriter writeArray(short[] values) {
    return writeArray(SlotType.SHORT, MemorySegment.ofArray(values));
  }

  public UnsafeWriter writeArray(byte[] values) {
    return writeArray(SlotType.BYTE, MemorySegment.ofArray(values));
  }

  public UnsafeWriter writeArray(boolean[] values) {
    long base = arrayHeader(SlotType.BOOLEAN, values.length);
    long slots = base + Format.arrayHeader(values.length);
    for (int i = 0; out.fits && i < values.length; i++) {
      out.segment.set(BYTE, slots + i, (byte) (values[i] ? 1 : 0));
    }
    return attach(base, out.end - base);
  }

  /** Writes an array of the little-endian values that fill a segment, such as part of an array. */
  public UnsafeWriter writeArray(SlotType type, MemorySegment values) {
    int shift = Integer.numberOfTrailingZeros(type.width);
    int count = Format.checkSize(values.byteSize()) >> shift;
    if (type == SlotType.REFERENCE || (long) count << shift != values.byteSize()) {
      throw new IllegalArgumentException(values.byteSize() + " bytes are not " + type + " values");
    }
    long base = arrayHeader(type, count);
    out.copy(values, 0, base + Format.arrayHeader(count), values.byteSize());
    return attach(base, out.end - base);
  }

  /** Writes a copy of a container's bytes, which must not lie in this writer's memory. */
  public UnsafeWriter write(@Nullable UnsafeContainer value) {
    if (value == null) {
      return writeNull();
    }
    if (frame.isMap && frame.next == 0 && value instanceof UnsafeArray keys && keys.hasNulls()) {
      throw new IllegalArgumentException("a map's key cannot be null");
    }
    checkContainer(value instanceof UnsafeArray array ? array.count : -1);
    long at = payload(value.segment, value.offset, value.size);
    return attach(at, out.end - at);
  }

  /** Frees the writer's memory, if it is a pool's. */
  @Override
  public void close() {
    leaveAll();
    out.close();
  }

  private UnsafeWriter put(SlotType type, int width, long bits) {
    Frame into = frame;
    checkSlot(type);
    int index = into.next++;
    if (!out.fits) {
      return this;
    }
    if (into.type == null || width == 8) {
      Access.setLong(out.segment, into.slots + 8L * index, bits);
    } else if (width == 4) {
      Access.setInt(out.segment, into.slots + 4L * index, (int) bits);
    } else if (width == 2) {
      out.segment.set(SHORT, into.slots + 2L * index, (short) bits);
    } else {
      out.segment.set(BYTE, into.slots + index, (byte) bits);
    }
    return this;
  }

  private UnsafeWriter writePair(long first, long second, int size) {
    checkSlot(SlotType.REFERENCE);
    boolean both = size > Format.WORD || frame.type == null;
    long at = out.claim(both ? Format.PAIR : Format.WORD);
    out.putLong(at, first);
    if (both) {
      out.putLong(at + Format.WORD, second);
    }
    return attach(at, size);
  }

  private UnsafeWriter writeNullPair(int size) {
    if (frame.type != null) {
      return writeNull();
    }
    writePair(0, 0, size);
    out.setBit(frame.nullBits, frame.next - 1);
    return this;
  }

  private long payload(MemorySegment source, long offset, int size) {
    long at = out.claim(Format.pad(size));
    out.zeroPadding(at, size);
    out.copy(source, offset, at, size);
    return at;
  }

  /** Claims an array without its payloads, and writes all of it but the slots. */
  private long arrayHeader(SlotType type, int count) {
    requireCount(count);
    checkContainer(count);
    long base = out.claim(Format.arraySize(count, type.width));
    out.putLong(base, count);
    out.zero(base + Format.WORD, Bitmap.bytesFor(count));
    out.zeroPadding(base + Format.arrayHeader(count), (long) count * type.width);
    return base;
  }

  private UnsafeWriter push(@Nullable SlotType type, long base, long nullBits, int count) {
    if (depth > outer.size()) {
      outer.add(new Frame());
    }
    if (depth > 0) {
      outer.get(depth - 1).copyFrom(frame);
    }
    depth++;
    frame.setType(type);
    frame.isKeys = frame.isMap && frame.next == 0;
    frame.isMap = false;
    frame.base = base;
    frame.nullBits = nullBits;
    frame.slots = nullBits + Bitmap.bytesFor(count);
    frame.count = count;
    frame.next = 0;
    return this;
  }

  private void leaveAll() {
    depth = frame.count = frame.next = 0;
    frame.isMap = frame.isKeys = false;
  }

  /** Makes a payload that has been written the current container's next value. */
  private UnsafeWriter attach(long at, long size) {
    if (depth == 0) {
      out.endValue();
    } else if (!frame.isMap) {
      put(SlotType.REFERENCE, 8, Format.reference((int) (at - frame.base), (int) size));
    } else if (frame.next++ == 0) {
      out.putLong(frame.base, size);
    }
    return this;
  }

  /** Checks that a container may come next. {@code length} is an array's, and otherwise -1. */
  private void checkContainer(int length) {
    if (depth == 0) {
      out.beginValue();
    } else if (!frame.isMap) {
      checkSlot(SlotType.REFERENCE);
    } else if (length < 0 || frame.next == 2) {
      throw noSlot();
    } else if (frame.next == 0) {
      frame.keys = length;
    } else if (length != frame.keys) {
      throw new IllegalArgumentException(Format.describeUneven(frame.keys, length));
    }
  }

  private void checkSlot(SlotType type) {
    Frame into = frame;
    if (into.next >= into.count) {
      throw noSlot();
    }
    if (into.type != type && into.type != null) {
      throw into.type.mismatch(type);
    }
  }

  private IllegalStateException noSlot() {
    return new IllegalStateException(
        depth == 0
            ? "begin a row, an array or a map first"
            : frame.isMap
                ? "a map takes an array of keys and an array of values"
                : "all " + frame.count + " values have been written");
  }

  private static void requireCount(int count) {
    if (count < 0) {
      throw new IllegalArgumentException("a count cannot be negative: " + count);
    }
  }
}

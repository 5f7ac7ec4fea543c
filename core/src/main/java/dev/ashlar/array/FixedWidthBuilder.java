package dev.ashlar.array;

import dev.ashlar.blocked.BlockedVector;
import dev.ashlar.blocked.FixedVector;
import dev.ashlar.internal.Gather;
import dev.ashlar.internal.Narrow;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType.FixedWidth;
import dev.ashlar.type.DataType.FloatType;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Builds a {@link FixedWidthArray}. Not thread-safe; close it and each array that it builds. */
public final class FixedWidthBuilder extends FlatBuilder<FixedVector> {
  private final FixedWidth type;
  private final int width;
  private final FixedValues.Range range;

  public FixedWidthBuilder(FixedWidth type, MemoryPool pool) {
    super(type, new FixedVector(pool, type.byteWidth(), BlockedVector.UNBOUNDED), pool);
    this.type = type;
    this.width = type.byteWidth();
    this.range = FixedValues.longRange(type);
  }

  /** Appends an integer, a count of the type's time unit, or an unscaled decimal. */
  public FixedWidthBuilder appendLong(long value) {
    if (value < range.least() || value > range.most()) {
      throw new IllegalArgumentException(type + " cannot hold the integer " + value);
    }
    return appendBits(value);
  }

  /** Appends a float of any width, rounding to it. A finite value must stay finite. */
  public FixedWidthBuilder appendDouble(double value) {
    if (!(type instanceof FloatType) || FixedValues.overflows(value, width)) {
      throw new IllegalArgumentException(type + " cannot hold the double " + value);
    }
    return appendBits(FixedValues.floatBits(value, width));
  }

  /** Appends values in their stored form by one copy, such as from a segment over an array. */
  public FixedWidthBuilder appendAll(MemorySegment stored) {
    try (Array lent = FixedWidthArray.wrap(type, stored)) {
      appendAll(lent);
    }
    return this;
  }

  /**
   * Appends {@code count} values from the bits that {@link FixedWidthArray#getLong} would return
   * for them, trusting that they fit the type. A wider value gets its sign extended.
   *
   * @param isNull for each value, whether to append a null in its place
   */
  public FixedWidthBuilder appendUnchecked(long[] bits, boolean[] isNull, int count) {
    int before = length();
    try {
      Narrow.writeLongs(bits, count, width, values.extend(count));
      boolean anyNull = false;
      for (int i = 0; i < count; i++) {
        anyNull |= isNull[i];
      }
      validity.append(true, count);
      for (int i = 0; anyNull && i < count; i++) {
        if (isNull[i]) {
          validity.set(before + i, false);
        }
      }
      return this;
    } catch (RuntimeException e) {
      throw undo(before, e);
    }
  }

  @Override
  public void reserve(int count) {
    values.reserve(count);
  }

  private FixedWidthBuilder appendBits(long bits) {
    int before = length();
    try {
      validity.append(true);
      values.appendBits(bits);
      return this;
    } catch (RuntimeException e) {
      throw undo(before, e);
    }
  }

  @Override
  void addValue(Object value) {
    FixedValues.write(type, value, values.extend(1));
  }

  @Override
  void addNulls(int count) {
    if (count == 1) {
      values.appendBits(0);
    } else {
      values.extend(count).fill((byte) 0);
    }
  }

  @Override
  boolean addRange(Array source, int from, int to) {
    values.append(((FixedWidthArray) source).segment(), from, to - from);
    return true;
  }

  @Override
  void addRows(Array source, int[] rows, int from, int count) {
    Gather.values(
        ((FixedWidthArray) source).segment(), width, rows, from, count, values.extend(count));
  }

  @Override
  Array share(int count, @Nullable Bitmap bits) {
    try (Buffer shared = values.peek(count)) {
      return FixedWidthArray.ofUnchecked(type, count, bits, shared);
    }
  }
}

package dev.ashlar.format.spark;

import dev.ashlar.array.InvalidDataException;
import java.lang.foreign.MemorySegment;

/**
 * A view of a map in Spark's unsafe format: an array of keys and an array of values. A lookup finds
 * the first matching entry in place, and allocates nothing.
 *
 * <pre>{@code
 * int entry = map.pointTo(bytes, offset, size).indexOf(7);
 * float score = entry < 0 || map.values().isNull(entry) ? 0 : map.values().getFloat(entry);
 * }</pre>
 *
 * <p>Ownership and threads are as {@link UnsafeContainer} describes.
 */
public final class UnsafeMap extends UnsafeContainer {
  private final UnsafeArray keys;
  private final UnsafeArray values;

  /** Creates a view of maps with these types of slot, which points nowhere yet. */
  public UnsafeMap(SlotType keys, SlotType values) {
    this.keys = new UnsafeArray(keys);
    this.values = new UnsafeArray(values);
  }

  /** Points at a map that fills {@code bytes}. */
  public UnsafeMap pointTo(MemorySegment bytes) {
    return pointTo(bytes, 0, wholeSize(bytes));
  }

  @Override
  public UnsafeMap pointTo(MemorySegment bytes, long offset, int size) {
    long keySize = firstWord(bytes, offset, size);
    if (keySize < 0 || keySize > size - Format.WORD) {
      throw new InvalidDataException(Format.describeKeySize(keySize, size));
    }
    int split = Format.WORD + (int) keySize;
    keys.pointTo(bytes, offset + Format.WORD, (int) keySize);
    values.pointTo(bytes, offset + split, size - split);
    if (keys.count != values.count) {
      throw new InvalidDataException(Format.describeUneven(keys.count, values.count));
    }
    locate(bytes, offset, size);
    return this;
  }

  @Override
  public UnsafeMap copy() {
    return new UnsafeMap(keys.slotType(), values.slotType())
        .pointTo(MemorySegment.ofArray(toByteArray()));
  }

  /** Returns the number of entries. */
  public int length() {
    return keys.count;
  }

  /** Returns the keys: a view that moves with this one. */
  public UnsafeArray keys() {
    return keys;
  }

  /** Returns the values: a view that moves with this one. */
  public UnsafeArray values() {
    return values;
  }

  /** Returns the first entry with this key, or -1: see {@link UnsafeArray#indexOf(long)}. */
  public int indexOf(long key) {
    return keys.indexOf(key);
  }

  /** Returns the first entry with this key, or -1: see {@link UnsafeArray#indexOf(double)}. */
  public int indexOf(double key) {
    return keys.indexOf(key);
  }

  /**
   * Returns the first entry with this key, or -1: see {@link UnsafeArray#indexOf(MemorySegment)}.
   */
  public int indexOf(MemorySegment key) {
    return keys.indexOf(key);
  }
}

package dev.ashlar.format.ipc;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A growing list of primitive longs. */
final class Longs {
  private long[] values;
  private int size;

  Longs(int capacity) {
    values = new long[capacity];
  }

  Longs add(long value) {
    if (size == values.length) {
      values = Arrays.copyOf(values, Math.max(4, Math.multiplyExact(size, 2)));
    }
    values[size++] = value;
    return this;
  }

  long get(int index) {
    return values[index];
  }

  void set(int index, long value) {
    values[index] = value;
  }

  int size() {
    return size;
  }

  void clear() {
    size = 0;
  }

  void copyTo(ByteBuffer target, int at) {
    for (int i = 0; i < size; i++) {
      target.putLong(at + Long.BYTES * i, values[i]);
    }
  }

  void sort() {
    Arrays.sort(values, 0, size);
  }

  long[] toArray() {
    return Arrays.copyOf(values, size);
  }
}

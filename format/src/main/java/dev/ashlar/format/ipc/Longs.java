package dev.ashlar.format.ipc;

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

  void sort() {
    Arrays.sort(values, 0, size);
  }

  /** In a sorted list, returns the position of the last value that is at most {@code key}. */
  int floor(long key) {
    int found = Arrays.binarySearch(values, 0, size, key);
    return found >= 0 ? found : -found - 2;
  }
}

package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.LONG;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Sorts longs that are not negative by their high bits, most significant digit first. Those that
 * tie must already ascend, and stay so. Not thread-safe.
 */
final class RadixSort {
  /** More buckets than this and their write positions no longer fit the first-level cache. */
  private static final int DIGIT_BITS = 11;

  private static final int FEW = 24;

  private final MemorySegment values;
  private final MemorySegment spare;
  private final int ignoredBits;
  private final int limit;
  private final List<int[]> endsByDepth = new ArrayList<>();

  /**
   * Prepares to sort ranges of {@code values}, through the same ranges of {@code spare}.
   *
   * @param ignoredBits how many low bits do not count
   * @param limit the position from which the order does not matter
   */
  RadixSort(MemorySegment values, MemorySegment spare, int ignoredBits, int limit) {
    this.values = values;
    this.spare = spare;
    this.ignoredBits = ignoredBits;
    this.limit = limit;
  }

  void sort(int from, int to) {
    if (to - from <= FEW) {
      insertionSort(from, to);
    } else if (!ascend(from, to)) {
      sort(from, to, 0);
    }
  }

  private boolean ascend(int from, int to) {
    long previous = 0;
    for (int i = from; i < to; i++) {
      long value = values.getAtIndex(LONG, i);
      if (value < previous) {
        return false;
      }
      previous = value;
    }
    return true;
  }

  private void sort(int from, int to, int depth) {
    int top = 64 - Long.numberOfLeadingZeros(differingBits(from, to));
    if (top <= ignoredBits) {
      return;
    }
    int digitBits = Math.min(DIGIT_BITS, 32 - Integer.numberOfLeadingZeros(to - from));
    int shift = Math.max(top - digitBits, ignoredBits);
    int mask = (1 << (top - shift)) - 1;
    if (depth == endsByDepth.size()) {
      endsByDepth.add(new int[1 << DIGIT_BITS]);
    }
    int[] ends = endsByDepth.get(depth);
    findStarts(from, to, shift, mask, ends);
    scatter(from, to, shift, mask, ends);
    MemorySegment.copy(spare, 8L * from, values, 8L * from, 8L * (to - from));
    if (shift == ignoredBits) {
      return;
    }
    // Neighbouring small buckets are finished together: few of their values have to move.
    int unsorted = from;
    int start = from;
    for (int digit = 0; digit <= mask && start < limit; start = ends[digit++]) {
      if (ends[digit] - start > FEW) {
        insertionSort(unsorted, start);
        sort(start, ends[digit], depth + 1);
        unsorted = ends[digit];
      }
    }
    insertionSort(unsorted, start);
  }

  private long differingBits(int from, int to) {
    long first = values.getAtIndex(LONG, from);
    long differing = 0;
    for (int i = from; i < to; i++) {
      differing |= values.getAtIndex(LONG, i) ^ first;
    }
    return differing;
  }

  private void findStarts(int from, int to, int shift, int mask, int[] starts) {
    Arrays.fill(starts, 0, mask + 1, 0);
    for (int i = from; i < to; i++) {
      starts[(int) (values.getAtIndex(LONG, i) >>> shift) & mask]++;
    }
    for (int digit = 0, start = from; digit <= mask; digit++) {
      int count = starts[digit];
      starts[digit] = start;
      start += count;
    }
  }

  /** Moves each bucket's position from its start to its end. */
  private void scatter(int from, int to, int shift, int mask, int[] positions) {
    for (int i = from; i < to; i++) {
      long value = values.getAtIndex(LONG, i);
      spare.setAtIndex(LONG, positions[(int) (value >>> shift) & mask]++, value);
    }
  }

  private void insertionSort(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long value = values.getAtIndex(LONG, i);
      int hole = i;
      for (long before;
          hole > from && (before = values.getAtIndex(LONG, hole - 1L)) > value;
          hole--) {
        values.setAtIndex(LONG, hole, before);
      }
      values.setAtIndex(LONG, hole, value);
    }
  }
}

package dev.ashlar.format.ipc;

import java.util.Arrays;

/** The rows or bytes of an array that get written: ascending ranges that do not touch. */
final class Ranges {
  /**
   * For each range, its start and where that is in the output; then an unused start and the total.
   */
  private final long[] table;

  private Ranges(long[] table) {
    this.table = table;
  }

  static Ranges of(long start, long end) {
    return new Ranges(end > start ? new long[] {start, 0, 0, end - start} : new long[2]);
  }

  int count() {
    return table.length / 2 - 1;
  }

  long start(int index) {
    return table[2 * index];
  }

  long size(int index) {
    return position(index + 1) - position(index);
  }

  /** Returns where a range starts in the output. */
  long position(int index) {
    return table[2 * index + 1];
  }

  long total() {
    return table[table.length - 1];
  }

  /** Returns where a point of the input, which must be in a range, lies in the output. */
  long translate(long point) {
    int low = 0;
    for (int left = count(); left > 1; left -= left / 2) {
      low += start(low + left / 2) <= point ? left / 2 : 0;
    }
    return position(low) + point - start(low);
  }

  /** Returns the row of the input that each row of the output comes from. */
  int[] toRows() {
    int[] rows = new int[(int) total()];
    for (int range = 0, row = 0; range < count(); range++) {
      for (long i = 0; i < size(range); i++) {
        rows[row++] = (int) (start(range) + i);
      }
    }
    return rows;
  }

  Ranges times(long factor) {
    return factor == 0 ? of(0, 0) : new Ranges(Arrays.stream(table).map(n -> n * factor).toArray());
  }

  /** Forms the union of ranges that come in any order and may overlap. */
  static final class Union {
    private final Longs starts = new Longs(4);
    private final Longs ends = new Longs(4);

    void add(long start, long end) {
      int last = ends.size() - 1;
      if (last >= 0 && start >= starts.get(last) && start <= ends.get(last)) {
        ends.set(last, Math.max(end, ends.get(last)));
      } else if (end > start) {
        starts.add(start);
        ends.add(end);
      }
    }

    /** Sorted apart, the starts and ends still show each gap: an end before the next start. */
    Ranges build() {
      starts.sort();
      ends.sort();
      Longs table = new Longs(4);
      long total = 0;
      for (int i = 0, first = 0; i < starts.size(); i++) {
        if (i + 1 == starts.size() || ends.get(i) < starts.get(i + 1)) {
          table.add(starts.get(first)).add(total);
          total += ends.get(i) - starts.get(first);
          first = i + 1;
        }
      }
      return new Ranges(table.add(0).add(total).toArray());
    }
  }
}

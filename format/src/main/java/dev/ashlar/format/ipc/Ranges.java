package dev.ashlar.format.ipc;

/** The rows or bytes of an array that get written: ascending ranges that do not touch. */
final class Ranges {
  private final Longs starts;

  /** Where each range starts in the output, and then the output's length. */
  private final Longs positions;

  private Ranges(int capacity) {
    starts = new Longs(capacity);
    positions = new Longs(capacity + 1).add(0);
  }

  static Ranges of(long start, long end) {
    return new Ranges(1).append(start, end);
  }

  private Ranges append(long start, long end) {
    if (end > start) {
      positions.add(total() + end - start);
      starts.add(start);
    }
    return this;
  }

  int count() {
    return starts.size();
  }

  long start(int index) {
    return starts.get(index);
  }

  long size(int index) {
    return positions.get(index + 1) - positions.get(index);
  }

  /** Returns where a range starts in the output. */
  long position(int index) {
    return positions.get(index);
  }

  long total() {
    return positions.get(count());
  }

  /** Returns where a point of the input, which must be in a range, lies in the output. */
  long translate(long point) {
    int index = starts.floor(point);
    return position(index) + point - start(index);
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
    Ranges scaled = new Ranges(count());
    for (int i = 0; i < count(); i++) {
      scaled.append(start(i) * factor, (start(i) + size(i)) * factor);
    }
    return scaled;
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
      Ranges union = new Ranges(1);
      for (int i = 0, first = 0; i < starts.size(); i++) {
        if (i + 1 == starts.size() || ends.get(i) < starts.get(i + 1)) {
          union.append(starts.get(first), ends.get(i));
          first = i + 1;
        }
      }
      return union;
    }
  }
}

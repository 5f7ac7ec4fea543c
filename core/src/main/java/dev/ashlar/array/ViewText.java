package dev.ashlar.array;

import static dev.ashlar.array.ViewArray.MAX_INLINE;
import static dev.ashlar.array.ViewArray.VIEW_BYTES;
import static dev.ashlar.memory.Layouts.LONG;

import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;

/**
 * Checks the UTF-8 of views that are known to point inside their buffers. Values that touch or
 * overlap are checked as one run: if each is made of whole characters, the run is well-formed
 * exactly when they all are. So many views of one long text cost little more than one.
 */
final class ViewText {
  /** A run up to this long is checked at once, even if it has been checked before. */
  private static final int SHORT_RUN = 1024;

  private final MemorySegment[] data;

  /** The longer runs. A place has the buffer in its high half and the offset in its low half. */
  private final LongStream.Builder starts = LongStream.builder();

  private final LongStream.Builder ends = LongStream.builder();

  private ViewText(MemorySegment[] data) {
    this.data = data;
  }

  /** Returns the first row that is neither null nor well-formed, or -1. */
  static int firstFault(ViewArray array, MemorySegment[] data) {
    if (new ViewText(data).areValid(array, 0, array.length)) {
      return -1;
    }
    int from = 0;
    for (int to = array.length; to - from > 1; ) {
      int middle = (from + to) >>> 1;
      if (new ViewText(data).areValid(array, from, middle)) {
        from = middle;
      } else {
        to = middle;
      }
    }
    return from;
  }

  private boolean areValid(ViewArray array, int from, int to) {
    long start = 0;
    long end = 0;
    for (int row = from; row < to; row++) {
      if (array.isNull(row)) {
        continue;
      }
      long at = (long) row * VIEW_BYTES;
      long head = array.views.get(LONG, at);
      long tail = array.views.get(LONG, at + 8);
      int size = (int) head;
      if (size <= MAX_INLINE) {
        if (((head | tail) & Utf8.HIGH_BITS) != 0
            && !Utf8.isValid(array.views, at + 4, at + 4 + size)) {
          return false;
        }
        continue;
      }
      long place = Long.rotateLeft(tail, 32);
      if (!Utf8.hasWholeEnds(buffer(place), offset(place), offset(place) + size)) {
        return false;
      }
      if (place != end) {
        if (!accept(start, end)) {
          return false;
        }
        start = place;
      }
      end = place + size;
    }
    return accept(start, end) && areLongRunsValid();
  }

  private boolean accept(long start, long end) {
    if (end - start <= SHORT_RUN) {
      return start == end || isValid(start, end);
    }
    starts.add(start);
    ends.add(end);
    return true;
  }

  /** Sorted apart, the starts and ends still show each gap: an end before the next start. */
  private boolean areLongRunsValid() {
    long[] from = starts.build().sorted().toArray();
    long[] to = ends.build().sorted().toArray();
    for (int i = 0, first = 0; i < from.length; i++) {
      if (i + 1 == from.length || to[i] < from[i + 1]) {
        if (!isValid(from[first], to[i])) {
          return false;
        }
        first = i + 1;
      }
    }
    return true;
  }

  private boolean isValid(long start, long end) {
    return Utf8.isValid(buffer(start), offset(start), offset(end));
  }

  private MemorySegment buffer(long place) {
    return data[(int) (place >>> 32)];
  }

  private static long offset(long place) {
    return place & 0xFFFF_FFFFL;
  }
}

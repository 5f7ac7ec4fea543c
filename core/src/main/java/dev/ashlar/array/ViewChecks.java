package dev.ashlar.array;

import static dev.ashlar.array.ViewArray.VIEW_BYTES;

import dev.ashlar.internal.Reads;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Checks views, 64 at a time. A pass without branches clears the inline ones that are ASCII, and
 * marks the long ones for a second pass.
 *
 * <p>As a rule the data buffers are UTF-8 throughout, and then a long value need only start and end
 * between characters. If they are not, or are far larger than the rows, values that touch or
 * overlap are checked as one run: if each is made of whole characters, the run is well-formed
 * exactly when they all are. So many views of one long text cost little more than one. A place has
 * the buffer in its high half and the offset in its low half.
 */
final class ViewChecks {
  /** A run up to this long is checked at once, even if it has been checked before. */
  private static final int SHORT_RUN = 1024;

  /** The most data bytes for each row at which the buffers are checked whole. */
  private static final long DENSE = 256;

  private final ViewArray array;
  private final MemorySegment views;
  private final MemorySegment[] data;
  private final boolean utf8;
  private final long[] dataSizes;
  private final boolean dataIsAscii;
  private final boolean dataIsText;

  /** The places where the current run starts and ends. */
  private long start;

  private long end;

  /** Longer runs are put off once they add up to more than the data, and so must overlap. */
  private long budget;

  private final List<Run> putOff = new ArrayList<>();

  private final Marks marks = new Marks();

  private record Run(long start, long end) {}

  /** A bit for each of up to 64 views. */
  static final class Marks {
    /** Those whose size is negative or too large to be inline. */
    long outside;

    /** Of the others, those that have wrong padding or may not be ASCII. */
    long suspect;
  }

  private ViewChecks(ViewArray array, MemorySegment[] data, int rows) {
    this.array = array;
    this.views = array.views;
    this.data = data;
    this.utf8 = array.type().utf8();
    this.dataSizes = new long[data.length];
    for (int i = 0; i < data.length; i++) {
      dataSizes[i] = data[i].byteSize();
      budget += dataSizes[i];
    }
    boolean isText = utf8 && budget <= DENSE * rows;
    boolean isAscii = isText;
    for (int i = 0; isText && i < data.length; i++) {
      long rest = Utf8.asciiEnd(data[i], 0, dataSizes[i]);
      isAscii &= rest == dataSizes[i];
      isText = Utf8.isValidPastAscii(data[i], rest, dataSizes[i]);
    }
    this.dataIsAscii = isAscii;
    this.dataIsText = isText;
  }

  /** Returns the first row that is neither null nor right, or -1. */
  static int firstFault(ViewArray array, MemorySegment[] data) {
    if (new ViewChecks(array, data, array.length).areRight(0, array.length)) {
      return -1;
    }
    int from = 0;
    for (int to = array.length; to - from > 1; ) {
      int middle = (from + to) >>> 1;
      if (new ViewChecks(array, data, middle - from).areRight(from, middle)) {
        from = middle;
      } else {
        to = middle;
      }
    }
    return from;
  }

  private boolean areRight(int from, int to) {
    for (int row = from, count; row < to; row += count) {
      count = Math.min(Long.SIZE, to - row);
      if (!areRight((long) VIEW_BYTES * row, count, array.validWord(row))) {
        return false;
      }
    }
    return endRun() && areRunsPutOffValid();
  }

  private boolean areRight(long first, int count, long valid) {
    Checks.of(views).markViews(views, first, count, utf8 ? Utf8.HIGH_BITS : 0, marks);
    return areInlineRight(first, marks.suspect & ~marks.outside & valid)
        && areLongRight(first, marks.outside & valid);
  }

  /** Returns zero if only zeros follow the bytes of an inline view. */
  static long padding(long head, long tail) {
    long second = tail >>> 32;
    long bits = 8L * (int) head;
    // A shift goes by its count modulo 64, and the sign picks the word without a branch.
    long inFirst = (bits - Long.SIZE) >> 63;
    return (((head >>> 32 | tail << 32) >>> bits | second) & inFirst)
        | (second >>> bits & ~inFirst);
  }

  private boolean areInlineRight(long first, long rows) {
    long faults = 0;
    for (; rows != 0; rows &= rows - 1) {
      long at = first + 16L * Long.numberOfTrailingZeros(rows);
      long head = Reads.getLong(views, at);
      long tail = Reads.getLong(views, at + 8);
      long text = head >>> 32 | tail << 32;
      faults |= padding(head, tail);
      faults |= utf8 ? Utf8.faults(0, text) | Utf8.faults(text, tail >>> 32) : 0;
    }
    return faults == 0;
  }

  private boolean areLongRight(long first, long rows) {
    boolean anyBytesDo = !utf8 || dataIsAscii;
    for (; rows != 0; rows &= rows - 1) {
      long at = first + 16L * Long.numberOfTrailingZeros(rows);
      long head = Reads.getLong(views, at);
      long tail = Reads.getLong(views, at + 8);
      int size = (int) head;
      int prefix = (int) (head >>> 32);
      int buffer = (int) tail;
      int offset = (int) (tail >>> 32);
      if ((size | buffer | offset) < 0
          || buffer >= data.length
          || offset > dataSizes[buffer] - size
          || prefix != Reads.getInt(data[buffer], offset)) {
        return false;
      }
      if (!anyBytesDo
          && !(startsCharacter((byte) prefix) && isText(Long.rotateLeft(tail, 32), size))) {
        return false;
      }
    }
    return true;
  }

  private static boolean startsCharacter(byte first) {
    return first >= (byte) 0xC0;
  }

  /** Checks a value that starts with a character, at once or with the rest of its run. */
  private boolean isText(long place, int size) {
    if (dataIsText) {
      long after = offset(place) + size;
      return after == dataSizes[(int) (place >>> 32)]
          || startsCharacter(Reads.getByte(buffer(place), after));
    }
    if (place != end) {
      if (!endRun()) {
        return false;
      }
      start = place;
    }
    end = place + size;
    return true;
  }

  private boolean endRun() {
    if (end - start <= SHORT_RUN) {
      return start == end || isValid(start, end);
    }
    if (end - start <= budget) {
      budget -= end - start;
      return isValid(start, end);
    }
    putOff.add(new Run(start, end));
    return Utf8.endsWhole(buffer(start), offset(end));
  }

  private boolean areRunsPutOffValid() {
    putOff.sort(Comparator.comparingLong(Run::start));
    long checked = 0;
    for (Run run : putOff) {
      if (run.end > checked && !isValid(Math.max(run.start, checked), run.end)) {
        return false;
      }
      checked = Math.max(checked, run.end);
    }
    return true;
  }

  private boolean isValid(long from, long to) {
    return Utf8.isValid(buffer(from), offset(from), offset(to));
  }

  private MemorySegment buffer(long place) {
    return data[(int) (place >>> 32)];
  }

  private static long offset(long place) {
    return place & 0xFFFF_FFFFL;
  }
}

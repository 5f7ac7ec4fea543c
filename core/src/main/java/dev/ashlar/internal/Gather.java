package dev.ashlar.internal;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;
import static dev.ashlar.memory.Layouts.SHORT;

import java.lang.foreign.MemorySegment;

/** Moves chosen fixed-width values, by width and whatever their type. */
public final class Gather {
  private Gather() {}

  /**
   * Writes the values of {@code source} that {@code count} entries of {@code rows} name to the
   * start of {@code target}. A negative row gives zeros.
   */
  public static void values(
      MemorySegment source, int width, int[] rows, int from, int count, MemorySegment target) {
    switch (width) {
      case 4 -> ints(source, rows, from, count, target);
      case 8 -> longs(source, rows, from, count, target);
      case 16 -> pairs(source, rows, from, count, target);
      case 1 -> bytes(source, rows, from, count, target);
      case 2 -> shorts(source, rows, from, count, target);
      default -> anyWidth(source, width, rows, from, count, target);
    }
  }

  private static void anyWidth(
      MemorySegment source, int width, int[] rows, int from, int count, MemorySegment target) {
    for (int i = 0; i < count; i++) {
      int first = i;
      if (width <= 2 * Long.BYTES) {
        i = Jit.intApart(() -> byWords(source, width, rows, from, first, count, target));
      }
      if (i < count) {
        copyExactly(source, (long) rows[from + i] * width, target, (long) i * width, width);
      }
    }
  }

  /**
   * Moves short values as whole words, of which the next value overwrites the excess. Returns the
   * first index from {@code first} on where a side lacks the room, so that the loop makes no call.
   */
  private static int byWords(
      MemorySegment source,
      int width,
      int[] rows,
      int from,
      int first,
      int count,
      MemorySegment target) {
    long lastSource = source.byteSize() - Math.max(width, Long.BYTES);
    int end = width == 0 || lastSource < 0 ? 0 : count - (Long.BYTES - 1) / width;
    int i = first;
    for (; i < end; i++) {
      long at = (long) rows[from + i] * width;
      if (Long.compareUnsigned(at, lastSource) > 0) {
        break;
      }
      long to = (long) i * width;
      target.set(LONG, to, source.get(LONG, at));
      if (width > Long.BYTES) {
        target.set(LONG, to + width - 8, source.get(LONG, at + width - 8));
      }
    }
    return i;
  }

  private static void copyExactly(
      MemorySegment source, long at, MemorySegment target, long to, int width) {
    if (at < 0) {
      target.asSlice(to, width).fill((byte) 0);
    } else {
      MemorySegment.copy(source, at, target, to, width);
    }
  }

  private static void bytes(
      MemorySegment source, int[] rows, int from, int count, MemorySegment target) {
    for (int i = 0; i < count; i++) {
      int row = rows[from + i];
      target.set(BYTE, i, row < 0 ? 0 : source.get(BYTE, row));
    }
  }

  private static void shorts(
      MemorySegment source, int[] rows, int from, int count, MemorySegment target) {
    for (int i = 0; i < count; i++) {
      int row = rows[from + i];
      target.set(SHORT, 2L * i, row < 0 ? 0 : source.get(SHORT, 2L * row));
    }
  }

  private static void ints(
      MemorySegment source, int[] rows, int from, int count, MemorySegment target) {
    for (int i = 0; i < count; i++) {
      int row = rows[from + i];
      target.set(INT, 4L * i, row < 0 ? 0 : source.get(INT, 4L * row));
    }
  }

  private static void longs(
      MemorySegment source, int[] rows, int from, int count, MemorySegment target) {
    for (int i = 0; i < count; i++) {
      int row = rows[from + i];
      target.set(LONG, 8L * i, row < 0 ? 0 : source.get(LONG, 8L * row));
    }
  }

  private static void pairs(
      MemorySegment source, int[] rows, int from, int count, MemorySegment target) {
    for (int i = 0; i < count; i++) {
      int row = rows[from + i];
      target.set(LONG, 16L * i, row < 0 ? 0 : source.get(LONG, 16L * row));
      target.set(LONG, 16L * i + 8, row < 0 ? 0 : source.get(LONG, 16L * row + 8));
    }
  }
}

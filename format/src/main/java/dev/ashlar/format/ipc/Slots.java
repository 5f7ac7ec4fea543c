package dev.ashlar.format.ipc;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;
import static dev.ashlar.memory.Layouts.SHORT;

import dev.ashlar.internal.Bytes;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Buffers of fixed-width slots, some of which lie under nulls. */
final class Slots {
  private Slots() {}

  /** Reads an offset or a size, of 32 or 64 bits. */
  static long get(MemorySegment slots, int width, long index) {
    return width == Integer.BYTES ? slots.getAtIndex(INT, index) : slots.getAtIndex(LONG, index);
  }

  /** Writes the low bytes of an integer. */
  static void set(MemorySegment slots, int width, long index, long value) {
    switch (width) {
      case 4 -> slots.setAtIndex(INT, index, (int) value);
      case 8 -> slots.setAtIndex(LONG, index, value);
      case 2 -> slots.setAtIndex(SHORT, index, (short) value);
      default -> slots.set(BYTE, index, (byte) value);
    }
  }

  /** Returns the chosen slots with zeros under the nulls, copied only if they must be. */
  static MemorySegment cleaned(
      MemorySegment slots, int width, Ranges rows, @Nullable Mask valid, Body body) {
    if (valid == null || rows.count() == 1) {
      MemorySegment chosen = body.gather(slots, width, rows);
      if (valid == null || zeroUnderNulls(chosen, width, valid)) {
        return chosen;
      }
    }
    MemorySegment copy = body.copy(slots, width, rows);
    for (int word = 0; word < valid.wordCount(); word++) {
      for (long nulls = valid.clearBits(word); nulls != 0; nulls &= nulls - 1) {
        clear(copy, width, 64L * word + Long.numberOfTrailingZeros(nulls));
      }
    }
    return copy;
  }

  /** Whether each null row ends where it starts. */
  static boolean emptyUnderNulls(MemorySegment offsets, int width, Mask valid) {
    long seen = 0;
    for (int word = 0; word < valid.wordCount() && seen == 0; word++) {
      for (long nulls = valid.clearBits(word); nulls != 0; nulls &= nulls - 1) {
        long row = 64L * word + Long.numberOfTrailingZeros(nulls);
        seen |= get(offsets, width, row) ^ get(offsets, width, row + 1);
      }
    }
    return seen == 0;
  }

  private static boolean zeroUnderNulls(MemorySegment slots, int width, Mask valid) {
    long seen = 0;
    for (int word = 0; word < valid.wordCount() && seen == 0; word++) {
      for (long nulls = valid.clearBits(word); nulls != 0; nulls &= nulls - 1) {
        seen |= anyBits(slots, width, 64L * word + Long.numberOfTrailingZeros(nulls));
      }
    }
    return seen == 0;
  }

  private static long anyBits(MemorySegment slots, int width, long row) {
    if (width == Long.BYTES || width == Integer.BYTES) {
      return get(slots, width, row);
    }
    long bits = 0;
    for (int at = 0; at < width; at += Long.BYTES) {
      bits |= Bytes.wordOfAnyKind(slots, row * width + at, Math.min(Long.BYTES, width - at));
    }
    return bits;
  }

  private static void clear(MemorySegment slots, int width, long row) {
    switch (width) {
      case 1, 2, 4, 8 -> set(slots, width, row, 0);
      default -> slots.asSlice(row * width, width).fill((byte) 0);
    }
  }
}

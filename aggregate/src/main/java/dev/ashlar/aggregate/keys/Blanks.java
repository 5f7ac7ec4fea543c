package dev.ashlar.aggregate.keys;

import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Array;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.array.internal.RowIndex;
import dev.ashlar.internal.Gather;
import dev.ashlar.internal.Jit;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType.Addressing;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Spares a string key that is mostly empty or null, as optional text is, from being hashed and
 * compared row by row: one empty and one null row stand for all of their kind.
 */
final class Blanks {
  private final RowIndex index;
  private final MemoryPool pool;
  private int[] sizes = {};
  private int[] rows = {};
  private int[] found = {};

  Blanks(RowIndex index, MemoryPool pool) {
    this.index = index;
    this.pool = pool;
  }

  /** Does what {@link RowIndex#intern} does, or returns false if too few rows are blank. */
  boolean internAround(List<Array> keys, int from, int count, int[] ids) {
    if (keys.size() != 1
        || !(keys.getFirst() instanceof OffsetBytesArray strings)
        || strings.type().addressing() != Addressing.OFFSETS) {
      return false;
    }
    if (sizes.length < count) {
      sizes = new int[count];
      rows = new int[count];
      found = new int[count];
    }
    MemorySegment offsets = strings.offsets().segment().asSlice(4L * from);
    Jit.apart(() -> readSizes(offsets, count));
    int filled = listFilled(from, count);
    if (filled >= count / 2) {
      return false;
    }
    int empty = firstBlank(strings, from, count, false);
    int absent = strings.mayHaveNulls() ? firstBlank(strings, from, count, true) : -1;
    rows[filled] = empty < 0 ? absent : empty;
    rows[filled + 1] = absent < 0 ? empty : absent;
    intern(strings, filled + 2, from + count);
    Arrays.fill(ids, 0, count, found[filled]);
    for (int i = 0; absent >= 0 && i < count; i++) {
      ids[i] = found[filled + (strings.isNull(from + i) ? 1 : 0)];
    }
    for (int k = 0; k < filled; k++) {
      ids[rows[k] - from] = found[k];
    }
    return true;
  }

  private void readSizes(MemorySegment offsets, int count) {
    for (int i = 0; i < count; i++) {
      sizes[i] = offsets.get(INT, 4L * i + 4) - offsets.get(INT, 4L * i);
    }
  }

  private int listFilled(int from, int count) {
    int filled = 0;
    for (int i = 0; i < count; i++) {
      rows[filled] = from + i;
      filled += -sizes[i] >>> 31;
    }
    return filled;
  }

  private int firstBlank(Array strings, int from, int count, boolean isNull) {
    for (int i = 0; i < count; i++) {
      if (sizes[i] == 0 && strings.isNull(from + i) == isNull) {
        return from + i;
      }
    }
    return -1;
  }

  /** The rows left out have no bytes, so the others need new offsets only. Two blanks end them. */
  private void intern(OffsetBytesArray strings, int count, int end) {
    try (Buffer offsets = pool.allocate(4L * count + 4);
        Bitmap validity = validity(strings.validity(), count)) {
      MemorySegment given = strings.offsets().segment();
      Jit.apart(() -> Gather.values(given, Integer.BYTES, rows, 0, count - 2, offsets.segment()));
      for (int i = count - 2; i <= count; i++) {
        offsets.segment().setAtIndex(INT, i, (int) strings.offset(end));
      }
      try (Array chosen =
          OffsetBytesArray.ofUnchecked(strings.type(), count, validity, offsets, strings.data())) {
        index.intern(List.of(chosen), 0, count, found);
      }
    }
  }

  private @Nullable Bitmap validity(@Nullable Bitmap given, int count) {
    if (given == null) {
      return null;
    }
    try (Buffer words = pool.allocate(Bitmap.bytesFor(count))) {
      for (int base = 0; base < count; base += 64) {
        words.segment().set(LONG, base / 8, given.gather(rows, base, Math.min(64, count - base)));
      }
      return Bitmap.of(words, 0, count);
    }
  }
}

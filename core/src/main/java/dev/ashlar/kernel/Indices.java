package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Chunks;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.InvalidDataException;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType.IntType;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads an array of row numbers a chunk at a time, checking each. A null one reads as some row in
 * range, so that a gather needs no branch. The caller holds the array. Not thread-safe.
 */
final class Indices {
  /** The chunk that {@link #read} was last asked for. */
  final int[] rows;

  private final FixedWidthArray array;
  private final int limit;
  private int loadedFrom = -1;

  /** Reads {@code array} as rows of something that has {@code limit} of them. */
  Indices(FixedWidthArray array, int limit) {
    if (!(array.type() instanceof IntType)) {
      throw new IllegalArgumentException("indices are integers, not " + array.type());
    }
    this.array = array;
    this.limit = limit;
    this.rows = new int[(Math.min(array.length(), Chunks.SIZE) + 7) & ~7];
  }

  /** Copies row numbers into an int32 array, in which the negative ones are null. */
  static FixedWidthArray copyOf(int[] rows, int from, int to, MemoryPool pool) {
    Objects.checkFromToIndex(from, to, rows.length);
    int count = to - from;
    int signs = 0;
    for (int i = from; i < to; i++) {
      signs |= rows[i];
    }
    try (Buffer copy = pool.allocate(4L * count);
        Bitmap validity =
            signs >= 0
                ? null
                : Bits.of(
                    count, pool, at -> notNegative(rows, from + at, Math.min(64, count - at)))) {
      MemorySegment target = copy.segment();
      for (int i = 0; i < count; i++) {
        target.setAtIndex(INT, i, Math.max(rows[from + i], 0));
      }
      return FixedWidthArray.ofUnchecked(Types.INT32, count, validity, copy);
    }
  }

  private static long notNegative(int[] rows, int from, int count) {
    long word = 0;
    for (int i = count - 1; i >= 0; i--) {
      word = word << 1 | ~rows[from + i] >>> 31;
    }
    return word;
  }

  int length() {
    return array.length();
  }

  /** Puts the chunk that starts at {@code from} in {@link #rows}, and returns its size. */
  int read(int from) {
    int count = Math.min(rows.length, array.length() - from);
    if (from != loadedFrom) {
      load(from, count);
      if (anyOutside(count)) {
        clearNulls(from, count);
      }
      loadedFrom = from;
    }
    return count;
  }

  /** Like {@link #read}, but a null index reads as -1, which is how builders take it. */
  int readWithNulls(int from) {
    int count = read(from);
    if (array.mayHaveNulls()) {
      Bits.fillNulls(array.validity(), from, count, rows, -1);
      loadedFrom = -1;
    }
    return count;
  }

  /** Returns the validity of the rows taken from an array that has the given one. */
  @Nullable Bitmap validity(@Nullable Bitmap source, MemoryPool pool) {
    return source == null ? Bits.share(array.validity()) : gather(source, pool);
  }

  /** Returns the bits that the indices name, and zero for a null index. */
  Bitmap gather(Bitmap source, MemoryPool pool) {
    // Picking from a heap copy is three times as fast, if there are rows enough to repay the copy.
    long[] words = source.length() / 256 <= length() ? Bits.words(source) : null;
    try (Buffer picked = pool.allocate(Bitmap.bytesFor(length()))) {
      MemorySegment target = picked.segment();
      for (int from = 0, count; from < length(); from += count) {
        count = read(from);
        MemorySegment chunk = target.asSlice(from / 8);
        if (words != null) {
          pick(words, count, chunk);
        } else {
          pick(source, count, chunk);
        }
        for (int i = 0; i < count; i += 64) {
          chunk.set(LONG, i / 8, chunk.get(LONG, i / 8) & array.validWord(from + i));
        }
      }
      return Bitmap.of(picked, 0, length());
    }
  }

  // Both go by whole bytes. The rows past the count are left over, and in range too.

  private void pick(long[] words, int count, MemorySegment target) {
    for (int i = 0, bytes = Math.ceilDiv(count, 8); i < bytes; i++) {
      long bits = 0;
      for (int k = 0; k < 8; k++) {
        int row = rows[8 * i + k];
        bits |= ((words[row >>> 6] >>> row) & 1) << k;
      }
      target.set(BYTE, i, (byte) bits);
    }
  }

  private void pick(Bitmap source, int count, MemorySegment target) {
    for (int i = 0, bytes = Math.ceilDiv(count, 8); i < bytes; i++) {
      int bits = 0;
      for (int k = 0; k < 8; k++) {
        bits |= (source.get(rows[8 * i + k]) ? 1 : 0) << k;
      }
      target.set(BYTE, i, (byte) bits);
    }
  }

  private void load(int from, int count) {
    if (array.type().byteWidth() < Long.BYTES) {
      array.readInts(from, count, rows);
      return;
    }
    MemorySegment wide = array.segment().asSlice(8L * from);
    for (int i = 0; i < count; i++) {
      long index = wide.getAtIndex(LONG, i);
      rows[i] = index >>> 31 == 0 ? (int) index : -1;
    }
  }

  private boolean anyOutside(int count) {
    int last = limit - 1;
    int signs = 0;
    for (int i = 0; i < count; i++) {
      signs |= rows[i] | (last - rows[i]);
    }
    return signs < 0;
  }

  /** A null may hide any number; every other index out of range is an error. */
  private void clearNulls(int from, int count) {
    Bits.fillNulls(array.validity(), from, count, rows, 0);
    if (!anyOutside(count)) {
      return;
    }
    for (int i = 0; i < count; i++) {
      if ((rows[i] < 0 || rows[i] >= limit) && !array.isNull(from + i)) {
        throw outOfRange(from + i, array.get(from + i), limit);
      }
    }
  }

  static InvalidDataException outOfRange(int row, @Nullable Object index, int limit) {
    return new InvalidDataException(
        "row %d has index %s, but there are %d values".formatted(row, index, limit));
  }
}

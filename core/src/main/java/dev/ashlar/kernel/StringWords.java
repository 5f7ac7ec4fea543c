package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Array;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.type.DataType.Addressing;
import dev.ashlar.type.DataType.BytesType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Compares 64 strings or binary values under 32-bit offsets at a time. It reads whole words and
 * works out afterwards whether the first difference lies within both values. Not thread-safe.
 */
final class StringWords {
  private final boolean equality;
  private final Operand left;
  private final Operand right;

  StringWords(
      Comparison.Side left,
      Comparison.Side right,
      boolean equality,
      LongFunction<MemorySegment> scratch) {
    this.equality = equality;
    this.left = new Operand(left, scratch);
    this.right = new Operand(right, scratch);
  }

  static boolean handles(Array array) {
    return array.type() instanceof BytesType type && type.addressing() == Addressing.OFFSETS;
  }

  /** Loads the 64 rows from {@code row} on, and tells whether there is room to read past them. */
  boolean load(int row) {
    return left.load(row) && right.load(row);
  }

  /** Compares the loaded rows. */
  long compare() {
    long word = 0;
    for (int i = 0; i < 64; i++) {
      int a = left.starts[i];
      int b = right.starts[i];
      int sizeOrder = left.sizes[i] - right.sizes[i];
      int common = Math.min(left.sizes[i], right.sizes[i]);
      int done = 0;
      long x = left.data.get(LONG, a);
      long y = right.data.get(LONG, b);
      while (x == y && common - done > Long.BYTES) {
        done += Long.BYTES;
        x = left.data.get(LONG, a + done);
        y = right.data.get(LONG, b + done);
      }
      int shift = Long.numberOfTrailingZeros(x ^ y) & ~7;
      int within = (done + (shift >>> 3) - common) >> 31;
      int byteOrder = (int) ((x >>> shift) & 0xFF) - (int) ((y >>> shift) & 0xFF);
      int order = (byteOrder & within) | (sizeOrder & ~within);
      word |= (long) ((equality ? ~order & (order - 1) : order) >>> 31) << i;
    }
    return word;
  }

  private static final class Operand {
    final int[] starts = new int[65];
    final int[] sizes = new int[64];
    final MemorySegment data;

    /** Null for a constant. */
    private final @Nullable MemorySegment offsets;

    Operand(Comparison.Side side, LongFunction<MemorySegment> scratch) {
      OffsetBytesArray array = (OffsetBytesArray) side.array();
      if (side.step() != 0) {
        this.data = array.data().segment();
        this.offsets = array.offsets().segment();
        return;
      }
      this.data = scratch.apply((long) array.size(0) + Long.BYTES);
      this.offsets = null;
      MemorySegment.copy(array.segment(0), array.position(0), data, 0, array.size(0));
      Arrays.fill(sizes, array.size(0));
    }

    boolean load(int row) {
      if (offsets == null) {
        return true;
      }
      MemorySegment.copy(offsets, INT, 4L * row, starts, 0, starts.length);
      for (int i = 0; i < 64; i++) {
        sizes[i] = starts[i + 1] - starts[i];
      }
      return starts[64] <= data.byteSize() - Long.BYTES;
    }
  }
}

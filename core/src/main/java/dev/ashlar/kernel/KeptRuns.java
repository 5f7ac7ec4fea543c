package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.INT;

import dev.ashlar.array.Array;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The runs of rows that a filter keeps, for copying each in bulk. Immutable. */
final class KeptRuns {
  /** Where each run starts and ends, in turn. */
  private final int[] bounds;

  private KeptRuns(int[] bounds) {
    this.bounds = bounds;
  }

  /** Returns the runs of set bits, or null if there are more than {@code most}. */
  static @Nullable KeptRuns find(long[] words, int length, int most) {
    long edges = 0;
    for (int i = 0; i < words.length && edges <= 2L * most; i++) {
      edges += Long.bitCount(edges(words, i));
    }
    if (edges > 2L * most) {
      return null;
    }
    // A run that reaches the end of the last word has no edge there.
    int[] bounds = new int[(int) (edges + edges % 2)];
    Arrays.fill(bounds, length);
    for (int i = 0, found = 0; i < words.length; i++) {
      for (long rest = edges(words, i); rest != 0; rest &= rest - 1) {
        bounds[found++] = 64 * i + Long.numberOfTrailingZeros(rest);
      }
    }
    return new KeptRuns(bounds);
  }

  private static long edges(long[] words, int index) {
    return words[index] ^ ((words[index] << 1) | (index == 0 ? 0 : words[index - 1] >>> 63));
  }

  /** Copies values of any one width to the start of {@code target}. */
  void copy(MemorySegment source, long width, MemorySegment target) {
    long at = 0;
    for (int i = 0; i < bounds.length; i += 2) {
      long bytes = (bounds[i + 1] - bounds[i]) * width;
      MemorySegment.copy(source, bounds[i] * width, target, at, bytes);
      at += bytes;
    }
  }

  /** Copies values under 32-bit offsets, of which there are {@code count}. */
  Array copy(OffsetBytesArray values, int count, @Nullable Bitmap validity, MemoryPool pool) {
    MemorySegment ends = values.offsets().segment();
    long total = 0;
    for (int i = 0; i < bounds.length; i += 2) {
      total += ends.getAtIndex(INT, bounds[i + 1]) - (long) ends.getAtIndex(INT, bounds[i]);
    }
    try (Buffer offsets = pool.allocate(4 * (count + 1L));
        Buffer data = pool.allocate(total)) {
      copy(ends.asSlice(4), 4, offsets.segment().asSlice(4));
      offsets.segment().set(INT, 0, 0);
      for (int i = 0, row = 1, at = 0; i < bounds.length; i += 2) {
        int start = ends.getAtIndex(INT, bounds[i]);
        int bytes = ends.getAtIndex(INT, bounds[i + 1]) - start;
        int rows = bounds[i + 1] - bounds[i];
        MemorySegment.copy(values.data().segment(), start, data.segment(), at, bytes);
        subtract(offsets.segment().asSlice(4L * row), rows, start - at);
        row += rows;
        at += bytes;
      }
      return OffsetBytesArray.ofUnchecked(values.type(), count, validity, offsets, data);
    }
  }

  private static void subtract(MemorySegment ints, int count, int amount) {
    for (int i = 0; i < count; i++) {
      ints.set(INT, 4L * i, ints.get(INT, 4L * i) - amount);
    }
  }
}

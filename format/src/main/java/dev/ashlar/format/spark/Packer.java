package dev.ashlar.format.spark;

import static dev.ashlar.memory.Layouts.BYTE;

import java.lang.foreign.MemorySegment;

/**
 * Copies runs of staged bytes to a column, one after another. Short runs are all moved at the size
 * of the longest, each over the excess of the one before, so nothing branches on a size; they
 * gather on the heap, so that the column's checks are paid once for many.
 */
final class Packer {
  /** How many bytes may be read from the start of any run. */
  static final int REACH = 128;

  private static final int GATHERED_RUNS = 32;

  private byte[] gathered = Heap.NO_BYTES;

  /** Copies {@code count} runs, of {@code lengths[i] * width} bytes each. */
  void pack(byte[] in, int[] starts, int[] lengths, int width, int count, MemorySegment out) {
    int longest = 0;
    for (int i = 0; i < count; i++) {
      longest = Math.max(longest, lengths[i]);
    }
    long to = 0;
    if (longest * width > REACH) {
      for (int i = 0; i < count; i++) {
        Heap.copyOut(in, starts[i], out, to, lengths[i] * width);
        to += (long) lengths[i] * width;
      }
      return;
    }
    if (gathered.length == 0) {
      gathered = new byte[GATHERED_RUNS * REACH];
    }
    int reach = Math.max((longest * width + 15) & -16, 16);
    for (int from = 0, runs = gathered.length / reach; from < count; from += runs) {
      int size = gather(in, starts, lengths, width, from, Math.min(from + runs, count), reach);
      MemorySegment.copy(gathered, 0, out, BYTE, to, size);
      to += size;
    }
  }

  private int gather(
      byte[] in, int[] starts, int[] lengths, int width, int from, int to, int reach) {
    byte[] gathered = this.gathered;
    int at = 0;
    for (int i = from; i < to; i++) {
      int start = starts[i];
      if (reach > 32) {
        System.arraycopy(in, start, gathered, at, reach);
      } else {
        Heap.putLong(gathered, at, Heap.getLong(in, start));
        Heap.putLong(gathered, at + 8, Heap.getLong(in, start + 8));
        if (reach > 16) {
          Heap.putLong(gathered, at + 16, Heap.getLong(in, start + 16));
          Heap.putLong(gathered, at + 24, Heap.getLong(in, start + 24));
        }
      }
      at += lengths[i] * width;
    }
    return at;
  }
}

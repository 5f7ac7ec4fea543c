package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Chunks;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.RunEndArray;
import dev.ashlar.blocked.BlockedVector;
import dev.ashlar.blocked.ValidityVector;
import dev.ashlar.internal.Jit;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.FixedWidth;
import java.lang.foreign.MemorySegment;

/** Decodes runs of 4-byte or 8-byte values by filling each at once. The caller holds the array. */
final class RunDecoder {
  private final RunEndArray runs;
  private final FixedWidthArray values;
  private final MemorySegment target;

  /** Some runs: the row at which each ends, and its value repeated over a word. */
  private final long[] ends;

  private final long[] words;

  /** The rows that are filled. */
  private long done;

  private RunDecoder(RunEndArray runs, MemorySegment target) {
    this.runs = runs;
    this.values = (FixedWidthArray) runs.values();
    this.target = target;
    this.ends = new long[Math.min(runs.length(), Chunks.SIZE / 4)];
    this.words = new long[ends.length];
  }

  static boolean decodes(RunEndArray runs, DataType type) {
    return runs.length() > 0
        && !runs.isForeign()
        && runs.values().type().equals(type)
        && type instanceof FixedWidth fixed
        && (fixed.byteWidth() == Integer.BYTES || fixed.byteWidth() == Long.BYTES);
  }

  static FixedWidthArray decode(RunEndArray runs, MemoryPool pool) {
    FixedWidth type = (FixedWidth) runs.values().type();
    int length = runs.length();
    try (Buffer filled = pool.allocate((long) length * type.byteWidth() + Loops.SLACK);
        ValidityVector validity = new ValidityVector(pool, BlockedVector.UNBOUNDED)) {
      new RunDecoder(runs, filled.segment()).run(validity);
      try (Bitmap bits = validity.size() == 0 ? null : validity.takeFirst(length)) {
        return FixedWidthArray.ofUnchecked(type, length, bits, filled);
      }
    }
  }

  private void run(ValidityVector validity) {
    int last = runs.valueIndex(runs.length() - 1);
    for (int first = runs.valueIndex(0); first <= last; ) {
      int count = Math.min(ends.length, last + 1 - first);
      read(first, count);
      for (int i = 0; values.mayHaveNulls() && i < count; i++) {
        validity.append(!values.isNull(first + i), (int) ends[i] - validity.size());
      }
      Jit.apart(() -> fill(count));
      first += count;
    }
  }

  private void read(int first, int count) {
    runs.runEnds().readLongs(first, count, ends);
    values.readLongs(first, count, words);
    boolean narrow = values.type().byteWidth() == Integer.BYTES;
    for (int i = 0; i < count; i++) {
      ends[i] = Math.min(ends[i] - runs.offset(), runs.length());
      words[i] = narrow ? (words[i] & 0xFFFF_FFFFL) * 0x1_0000_0001L : words[i];
    }
  }

  /**
   * Writes {@link Loops#SLACK} bytes a step, of which the next run overwrites the excess. It is one
   * loop over all steps, because an inner loop would have its bounds reloaded for each run.
   */
  private void fill(int count) {
    MemorySegment rows = target;
    long width = values.type().byteWidth();
    long at = done * width;
    int steps = 0;
    for (int i = 0; i < count; i++) {
      steps += (int) Math.ceilDiv((ends[i] - (i == 0 ? done : ends[i - 1])) * width, Loops.SLACK);
    }
    for (int step = 0, run = 0; step < steps; step++) {
      MemorySegment part = rows.asSlice(at, Loops.SLACK);
      for (int i = 0; i < Loops.SLACK; i += Long.BYTES) {
        part.set(LONG, i, words[run]);
      }
      at += Loops.SLACK;
      if (at >= ends[run] * width) {
        at = ends[run++] * width;
      }
    }
    done = ends[count - 1];
  }
}

package dev.ashlar.format.spark;

import dev.ashlar.array.Array;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.blocked.BitVector;
import dev.ashlar.blocked.BlockedVector;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.MemoryPool;
import org.jspecify.annotations.Nullable;

/** Booleans, from a byte each to a bit each. */
final class BooleanSink extends Sink {
  private final BitVector values;

  BooleanSink(SparkType type, MemoryPool pool) {
    super(type, pool);
    this.values = own(new BitVector(pool, BlockedVector.UNBOUNDED));
  }

  @Override
  void appendValues(byte[] in, Slots slots) {
    long[] words = slots.words;
    for (int base = 0; base < slots.count; base += 64) {
      int count = Math.min(64, slots.count - base);
      long bits = 0;
      for (int i = 0; i < count; i++) {
        bits |= (-(words[base + i] & 0xFF) >>> 63) << i;
      }
      values.appendWord(bits, count);
    }
  }

  @Override
  Array assemble(@Nullable Bitmap bits) {
    try (Bitmap stored = values.peek(length())) {
      return BooleanArray.of(bits, stored);
    }
  }
}

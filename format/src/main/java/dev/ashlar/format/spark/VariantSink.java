package dev.ashlar.format.spark;

import dev.ashlar.array.Array;
import dev.ashlar.array.StructArray;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType.StructType;
import org.jspecify.annotations.Nullable;

/** Variants, to a struct of their value and metadata. Neither is looked into. */
final class VariantSink extends Sink {
  private final Sink[] parts;
  private final Slots part = new Slots();

  VariantSink(SparkType type, MemoryPool pool) {
    super(type, pool);
    this.parts = ofChildren(SparkType.ofColumn(type.field().type()), pool);
  }

  @Override
  Sink[] children() {
    return parts;
  }

  @Override
  void appendValues(byte[] in, Slots slots) {
    part.reset(slots.count);
    long[] words = part.wordsToFill();
    for (int i = 0; i < slots.count; i++) {
      words[i] = slots.words[i] == 0 ? 0 : value(in, slots.words[i]);
    }
    parts[0].append(in, part);
    for (int i = 0; i < slots.count; i++) {
      int start = Format.offsetOf(words[i]) + Format.sizeOf(words[i]);
      int end = Format.offsetOf(slots.words[i]) + Format.sizeOf(slots.words[i]);
      words[i] = Format.reference(start, end - start);
    }
    parts[1].append(in, part);
  }

  private long value(byte[] in, long variant) {
    int size = Heap.getInt(in, Format.offsetOf(variant));
    if (size < 0 || size > Format.sizeOf(variant) - Integer.BYTES) {
      throw type.invalid(Format.describeVariant(size, Format.sizeOf(variant)));
    }
    return Format.reference(Format.offsetOf(variant) + Integer.BYTES, size);
  }

  @Override
  Array assemble(@Nullable Bitmap bits) {
    try (Owned<Array> children = peekChildren()) {
      return StructArray.of((StructType) type.field().type(), length(), bits, children);
    }
  }
}

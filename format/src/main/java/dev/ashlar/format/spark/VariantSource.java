package dev.ashlar.format.spark;

import static dev.ashlar.memory.Layouts.BYTE;

import dev.ashlar.array.Array;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Variants, from a struct of their value and metadata: {@code | value's size | value | metadata |}.
 */
final class VariantSource extends Source {
  private final BytesSource value;
  private final BytesSource metadata;

  VariantSource(SparkType type, Purpose purpose) {
    super(type);
    if (purpose == Purpose.HASH) {
      throw new IllegalArgumentException(
          "field '" + type.path() + "': Spark cannot hash a variant");
    }
    SparkType binary = SparkType.ofColumn(Types.BINARY);
    this.value = new BytesSource(binary);
    this.metadata = new BytesSource(binary);
  }

  @Override
  long read(Array array, long limit) {
    List<Array> parts = array.children();
    long least = value.load(parts.get(0), items, limit) + metadata.load(parts.get(1), items, limit);
    if (value.items.nullCount + metadata.items.nullCount > 2 * items.nullCount) {
      throw type.invalid("a variant has a null value or null metadata");
    }
    if (least > limit) {
      return least;
    }
    for (int i = 0; i < items.count; i++) {
      sizes[i] = Integer.BYTES + value.sizes[i] + metadata.sizes[i];
    }
    return totalSize();
  }

  @Override
  void write(byte[] out, int[] positions) {
    for (int i = 0; i < items.count; i++) {
      if (!items.isNull(i)) {
        int at = positions[i] + Integer.BYTES;
        Heap.putInt(out, positions[i], value.sizes[i]);
        copy(value, i, out, at);
        copy(metadata, i, out, at + value.sizes[i]);
      }
    }
  }

  private static void copy(BytesSource part, int item, byte[] out, int at) {
    MemorySegment.copy(part.segment(item), BYTE, part.start(item), out, at, part.sizes[item]);
  }

  @Override
  int hash(int item, int seed) {
    throw new AssertionError("refused by the constructor");
  }
}

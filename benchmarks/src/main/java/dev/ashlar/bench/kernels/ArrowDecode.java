package dev.ashlar.bench.kernels;

import dev.ashlar.array.Array;
import dev.ashlar.array.ArrayBuilder;
import dev.ashlar.array.BytesArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.bench.Race;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryEncoder;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;

/** Arrow Java's dictionary decode, which gives plain strings: it has no cast to views. */
final class ArrowDecode implements AutoCloseable {
  private final Owned<AutoCloseable> open = new Owned<>();
  private final BufferAllocator allocator = open.keep(new RootAllocator());
  private final List<IntVector> batches = new ArrayList<>();
  private final Dictionary dictionary;
  private final Dictionaries data;
  private final MemoryPool pool;

  ArrowDecode(Dictionaries data, MemoryPool pool) {
    this.data = data;
    this.pool = pool;
    BytesArray source = (BytesArray) data.all.values();
    VarCharVector values = open.keep(new VarCharVector("values", allocator));
    for (int i = 0; i < source.length(); i++) {
      if (!source.isNull(i)) {
        values.setSafe(i, source.getBytes(i));
      }
    }
    values.setValueCount(source.length());
    this.dictionary = new Dictionary(values, new DictionaryEncoding(0, false, null));
    for (int batch = 0; batch < data.batchCount(); batch++) {
      FixedWidthArray keys = data.batch(batch).keys();
      IntVector copy = open.keep(new IntVector("keys", allocator));
      copy.allocateNew(keys.length());
      for (int i = 0; i < keys.length(); i++) {
        copy.set(i, keys.isNull(i) ? 0 : 1, keys.getInt(i));
      }
      copy.setValueCount(keys.length());
      batches.add(copy);
    }
  }

  void enter(Race race, String name) {
    race.add(
        name,
        this::answer,
        () -> {
          try (ValueVector decoded = decode(data.next())) {
            return decoded.getValueCount();
          }
        });
  }

  private ValueVector decode(int batch) {
    return DictionaryEncoder.decode(batches.get(batch), dictionary, allocator);
  }

  private long answer() {
    try (VarCharVector decoded = (VarCharVector) decode(0);
        ArrayBuilder builder = ArrayBuilder.of(Types.STRING, pool)) {
      IntStream.range(0, decoded.getValueCount()).forEach(i -> builder.append(decoded.get(i)));
      try (Array result = builder.build()) {
        return Exchange.digest(result, pool);
      }
    }
  }

  @Override
  public void close() {
    open.close();
  }
}

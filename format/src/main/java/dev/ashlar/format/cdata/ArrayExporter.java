package dev.ashlar.format.cdata;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.FixedWidthBuilder;
import dev.ashlar.array.NullArray;
import dev.ashlar.array.RunEndArray;
import dev.ashlar.array.StructArray;
import dev.ashlar.array.UnionArray;
import dev.ashlar.array.ViewArray;
import dev.ashlar.format.layout.ArrowLayout;
import dev.ashlar.kernel.Take;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Resource.Hold;
import dev.ashlar.type.DataType.StructType;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Fills {@code ArrowArray} structs. Their offset is always zero, since Arrow Java ignores it. */
final class ArrayExporter {
  private ArrayExporter() {}

  static void export(Batch batch, Struct target, MemoryPool pool) {
    StructType type = new StructType(batch.schema().fields());
    try (Array rows = StructArray.of(type, batch.rowCount(), null, batch.columns())) {
      export(rows, target, pool);
    }
  }

  static void export(Array source, Struct target, MemoryPool pool) {
    try (Hold _ = source.hold();
        Array rebased = rebased(source, pool)) {
      Array array = rebased == null ? source : rebased;
      Export.fill(
          target,
          pool,
          export -> {
            long[] buffers = buffers(array, export);
            List<Array> children = array.children();
            target.set(Struct.LENGTH, array.length());
            target.set(Struct.NULL_COUNT, ownNulls(array));

            target.set(Struct.N_BUFFERS, buffers.length);
            target.set(Struct.BUFFERS, export.copy(MemorySegment.ofArray(buffers)));
            export.addChildren(
                target, children.size(), (child, i) -> export(children.get(i), child, pool));
            if (array instanceof DictionaryArray encoded) {
              Struct values = export.newStruct(Struct.Kind.ARRAY);
              export(encoded.values(), values, pool);
              target.set(Struct.DICTIONARY, values.address());
            }
          });
    }
  }

  /** Returns an equal array for the two kinds of slice that Arrow Java would misread, else null. */
  private static @Nullable Array rebased(Array array, MemoryPool pool) {
    if (array instanceof RunEndArray runs && runs.offset() > 0) {
      return withoutOffset(runs, pool);
    }
    boolean unusedValues =
        array instanceof UnionArray union
            && union.type().dense()
            && union.children().stream().mapToLong(Array::length).sum() > union.length();
    return unusedValues
        ? Take.take(array, IntStream.range(0, array.length()).toArray(), pool)
        : null;
  }

  private static Array withoutOffset(RunEndArray runs, MemoryPool pool) {
    int length = runs.length();
    int first = length == 0 ? 0 : runs.valueIndex(0);
    int count = length == 0 ? 0 : runs.valueIndex(length - 1) + 1 - first;
    try (FixedWidthBuilder builder = new FixedWidthBuilder(runs.type().runEnds(), pool)) {
      for (int run = first; run < first + count; run++) {
        builder.appendLong(Math.min(length, runs.runEnds().getLong(run) - runs.offset()));
      }
      try (Array ends = builder.build();
          Array values = runs.values().slice(first, count)) {
        return RunEndArray.ofUnchecked(runs.type(), 0, length, (FixedWidthArray) ends, values);
      }
    }
  }

  private static int ownNulls(Array array) {
    Bitmap validity = array.validity();
    if (validity == null) {
      return array instanceof NullArray ? array.length() : 0;
    }
    return array.length() - validity.count();
  }

  private static long[] buffers(Array array, Export export) {
    LongStream.Builder pointers = LongStream.builder();
    if (ArrowLayout.hasValidity(array.type())) {
      Bitmap validity = array.validity();
      pointers.add(validity == null ? 0 : export.share(validity));
    }
    if (array instanceof BooleanArray booleans) {
      pointers.add(export.share(booleans.values()));
    } else {
      array.buffers().forEach(buffer -> pointers.add(export.share(buffer)));
    }
    if (array instanceof ViewArray views) {
      long[] sizes = views.data().stream().mapToLong(Buffer::size).toArray();
      pointers.add(export.copy(MemorySegment.ofArray(sizes)));
    }
    return pointers.build().toArray();
  }
}

package dev.ashlar.kernel;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.FixedListArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.ListArray;
import dev.ashlar.array.MapArray;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.array.RunEndArray;
import dev.ashlar.array.StructArray;
import dev.ashlar.array.ViewArray;
import dev.ashlar.internal.Rebase;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.memory.Resource;
import dev.ashlar.type.DataType.ListType;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A kernel's hold on its input, which stands a copy in for {@linkplain Resource#isForeign foreign}
 * memory. A loop that has met a second kind of segment is several times slower from then on, for
 * every caller in the JVM. A bulk copy keeps those kinds away from the loops, and costs less than
 * reading them there.
 *
 * <p>A copy is in proportion to the rows: a dictionary or a view's data that is far larger than
 * they need stays where it is, and so do list views and unions. Not thread-safe.
 */
final class Local<T extends Resource> implements AutoCloseable {
  /** The data buffers of views are copied up to this many bytes a row. */
  private static final int VIEW_DATA_BYTES = 256;

  /** The same rows as the input, borrowed. */
  final T rows;

  private final Resource owned;

  private Local(T rows, Resource owned) {
    this.rows = rows;
    this.owned = owned;
  }

  /** For a kernel that reads values. */
  static <A extends Array> Local<A> of(A array, MemoryPool pool) {
    return of(array, Depth.ALL, pool);
  }

  /** For a kernel that moves rows: the dictionaries and views' bytes that it shares stay. */
  static <A extends Array> Local<A> toMove(A array, MemoryPool pool) {
    return of(array, Depth.ROWS, pool);
  }

  /** For a kernel that reads the keys of maps, and moves their values. */
  static Local<Array> toSearch(Array maps, MemoryPool pool) {
    return of(maps, Depth.KEYS, pool);
  }

  @SuppressWarnings("unchecked") // A copy has the layout of its source.
  private static <A extends Array> Local<A> of(A array, Depth depth, MemoryPool pool) {
    if (!array.isForeign()) {
      return new Local<>(array, array.hold());
    }
    try (Resource.Hold _ = array.hold()) {
      A copy = (A) new Copier(depth, pool).copy(array);
      return new Local<>(copy, copy);
    }
  }

  /** For a kernel that reads the values of the columns that {@code read} accepts. */
  static Local<Batch> of(Batch batch, IntPredicate read, MemoryPool pool) {
    if (!batch.isForeign()) {
      return new Local<>(batch, batch.hold());
    }
    try (Resource.Hold _ = batch.hold()) {
      Copier copier = new Copier(Depth.ALL, pool);
      Batch copy =
          Batches.of(
              batch.schema(),
              batch.rowCount(),
              i -> read.test(i) ? copier.copy(batch.column(i)) : batch.column(i).share());
      return new Local<>(copy, copy);
    }
  }

  /** Returns a copy of the first {@code bytes} of a buffer. */
  static Buffer copy(Buffer buffer, long bytes, MemoryPool pool) {
    return new Copier(Depth.ROWS, pool).copy(buffer, 0, bytes);
  }

  @Override
  public void close() {
    owned.close();
  }

  /** Whose dictionaries and views' bytes are copied too: no one's, the keys' of maps, or all. */
  private enum Depth {
    ROWS,
    KEYS,
    ALL
  }

  private record Copier(Depth depth, MemoryPool pool) {
    Array copy(Array array) {
      if (!array.isForeign()) {
        return array.share();
      }
      if (array instanceof DictionaryArray encoded) {
        try (Array keys = copy(encoded.keys());
            Local<Array> values = shared(encoded.values(), array.length())) {
          return DictionaryArray.ofUnchecked(encoded.type(), (FixedWidthArray) keys, values.rows);
        }
      }
      try (Bitmap validity = array.validity() == null ? null : copy(array.validity())) {
        return copy(array, validity);
      }
    }

    private Array copy(Array array, @Nullable Bitmap validity) {
      int length = array.length();
      try (Owned<Resource> parts = new Owned<>()) {
        return switch (array) {
          case FixedWidthArray fixed -> {
            Buffer values = copy(fixed.buffers().getFirst(), 0, fixed.segment().byteSize());
            yield FixedWidthArray.ofUnchecked(fixed.type(), length, validity, parts.keep(values));
          }
          case BooleanArray booleans ->
              BooleanArray.of(validity, parts.keep(copy(booleans.values())));
          case OffsetBytesArray bytes -> {
            long first = bytes.offset(0);
            int width = bytes.type().addressing().offsetWidth();
            Buffer offsets = parts.keep(fromZero(bytes.offsets(), width, length, first));
            Buffer data = parts.keep(copy(bytes.data(), first, bytes.offset(length) - first));
            yield OffsetBytesArray.ofUnchecked(bytes.type(), length, validity, offsets, data);
          }
          case ViewArray views -> {
            List<Buffer> data = views.data();
            if (depth == Depth.ALL
                && data.stream().mapToLong(Buffer::size).sum() <= (long) VIEW_DATA_BYTES * length) {
              data = data.stream().map(bytes -> parts.keep(copy(bytes, 0, bytes.size()))).toList();
            }
            Buffer own = parts.keep(copy(views.views(), 0, (long) length * ViewArray.VIEW_BYTES));
            yield ViewArray.ofUnchecked(views.type(), length, validity, own, data);
          }
          case StructArray struct ->
              StructArray.of(
                  struct.type(),
                  length,
                  validity,
                  struct.children().stream().map(child -> parts.keep(copy(child))).toList());
          case ListArray lists -> {
            int first = lists.offset(0);
            int width = lists.type() instanceof ListType list ? list.addressing().offsetWidth() : 4;
            Buffer offsets = parts.keep(fromZero(lists.offsets(), width, length, first));
            Array used = parts.keep(lists.elements().slice(first, lists.offset(length) - first));
            Array elements =
                parts.keep(
                    depth == Depth.KEYS && lists instanceof MapArray
                        ? copyEntries((StructArray) used)
                        : copy(used));
            yield lists instanceof MapArray maps
                ? MapArray.ofUnchecked(
                    maps.type(), length, validity, offsets, (StructArray) elements)
                : ListArray.ofUnchecked(
                    (ListType) lists.type(), length, validity, offsets, elements);
          }
          case FixedListArray lists ->
              FixedListArray.of(lists.type(), length, validity, parts.keep(copy(lists.elements())));
          case RunEndArray runs when runs.values().length() <= length -> {
            FixedWidthArray ends = (FixedWidthArray) parts.keep(copy(runs.runEnds()));
            Array values = parts.keep(copy(runs.values()));
            yield RunEndArray.ofUnchecked(runs.type(), runs.offset(), length, ends, values);
          }
          default -> array.share();
        };
      }
    }

    private Array copyEntries(StructArray entries) {
      try (Array keys = new Copier(Depth.ALL, pool).copy(entries.child(0));
          Array values = new Copier(Depth.ROWS, pool).copy(entries.child(1))) {
        return StructArray.of(
            entries.type(), entries.length(), entries.validity(), List.of(keys, values));
      }
    }

    /** Values that stay keep their identity, by which kernels know a shared dictionary. */
    private Local<Array> shared(Array values, int rows) {
      return depth == Depth.ALL && values.length() <= rows
          ? of(values, pool)
          : new Local<>(values, values.hold());
    }

    private Buffer fromZero(Buffer offsets, int width, int length, long first) {
      Buffer copy = copy(offsets, 0, (length + 1L) * width);
      if (first != 0) {
        MemorySegment ends = copy.segment().asSlice(width);
        Rebase.offsets(ends, width, -first, ends, width, length);
        copy.segment().asSlice(0, width).fill((byte) 0);
      }
      return copy;
    }

    private Bitmap copy(Bitmap bits) {
      long skipped = bits.offset() % 8;
      try (Buffer bytes =
          copy(bits.buffer(), bits.offset() / 8, Math.ceilDiv(skipped + bits.length(), 8))) {
        return Bitmap.of(bytes, skipped, bits.length());
      }
    }

    private Buffer copy(Buffer buffer, long from, long bytes) {
      try (Buffer copy = pool.allocate(bytes)) {
        MemorySegment.copy(buffer.segment(), from, copy.segment(), 0, bytes);
        return copy.slice(0, bytes);
      }
    }
  }
}

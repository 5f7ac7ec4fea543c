package dev.ashlar.format.ipc;

import dev.ashlar.array.Array;
import dev.ashlar.array.ArrayBuilder;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.ListArray;
import dev.ashlar.array.ListViewArray;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.array.RunEndArray;
import dev.ashlar.array.UnionArray;
import dev.ashlar.array.ViewArray;
import dev.ashlar.array.internal.RowIndex;
import dev.ashlar.blocked.BlockedVector;
import dev.ashlar.blocked.ValidityVector;
import dev.ashlar.format.layout.ArrowLayout;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.GrowableBuffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.memory.Resource;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.BytesType;
import dev.ashlar.type.DataType.DictionaryType;
import dev.ashlar.type.DataType.IntType;
import dev.ashlar.type.DataType.ListType;
import dev.ashlar.type.DataType.Nested;
import dev.ashlar.type.DataType.RunEndType;
import dev.ashlar.type.Field;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Arrays joined end to end in their own layout, so that sharing all the rows so far does not visit
 * them. A builder would make its views, list sizes, union offsets and run ends anew each time.
 */
final class GrowingArray implements AutoCloseable {
  private final DataType type;
  private final MemoryPool pool;

  /** The rows of a type that has no children. */
  private final @Nullable ArrayBuilder leaf;

  private final ValidityVector validity;
  private final Owned<GrowableBuffer> buffers;
  private final Owned<GrowingArray> children;
  private int length;
  private int committed;

  /** For a view type, how many values of the leaf have their view. */
  private int viewed;

  /** For a dictionary type, the values that its rows last came with. */
  private @Nullable Origin origin;

  /** Takes the place of {@link #origin} if the append in progress succeeds. */
  private @Nullable Origin nextOrigin;

  /** A dictionary, kept alive, of which the child has a copy from {@code start} on. */
  private record Origin(Array values, int start, Resource claim) {}

  GrowingArray(DataType type, MemoryPool pool) {
    List<DataType> below =
        type instanceof DictionaryType dictionary
            ? List.of(dictionary.values())
            : ArrowLayout.children(type).stream().map(Field::type).toList();
    DataType stored = ArrowLayout.isVariadic(type) ? RowIndex.storedType(type) : type;
    this.type = type;
    this.pool = pool;
    this.leaf =
        type instanceof Nested || type instanceof DictionaryType
            ? null
            : ArrayBuilder.of(stored, pool);
    this.validity = new ValidityVector(pool, BlockedVector.UNBOUNDED);
    this.buffers = Owned.create(ArrowLayout.bufferCount(type), _ -> new GrowableBuffer(pool));
    this.children = Owned.create(below.size(), i -> new GrowingArray(below.get(i), pool));
  }

  /** Appends all of an array or, if that fails, none of it. */
  void append(Array array) {
    try {
      add(array, 0, array.length());
      settle(true);
    } catch (RuntimeException e) {
      settle(false);
      throw e;
    }
  }

  /** Returns the rows so far, which the caller closes. */
  Array share() {
    if (leaf != null) {
      Array all = leaf.peek(length);
      return ArrowLayout.isVariadic(type) ? asViews((OffsetBytesArray) all) : all;
    }
    try (Bitmap bits = validity.peek(length);
        Owned<Buffer> own =
            Owned.create(buffers.size(), i -> buffers.get(i).share(bufferSize(i, length)));
        Owned<Array> below = Owned.create(children.size(), i -> children.get(i).share())) {
      return ArrowLayout.assemble(type, length, bits, own, below);
    }
  }

  private void add(Array array, int from, int to) {
    if (from == to) {
      return;
    }
    int grown = ArrowLayout.length((long) length + to - from);
    if (leaf != null) {
      leaf.appendRange(array, from, to);
    } else {
      try (Array rows = array.slice(from, to - from)) {
        validity.append(rows.validity(), 0, rows.length());
        addNested(rows);
      }
    }
    length = grown;
  }

  private void addNested(Array rows) {
    int count = rows.length();
    switch (rows) {
      case ListArray lists -> {
        long shift = (long) children.getFirst().length - lists.offset(0);
        children.getFirst().add(lists.elements(), lists.offset(0), lists.offset(count));
        write(0, count + 1, count, i -> shift + lists.offset(i));
      }
      case RunEndArray runs -> addRuns(runs);
      case DictionaryArray encoded -> addKeys(encoded);
      case ListViewArray lists -> {
        long shift = children.getFirst().length;
        write(0, count, count, i -> shift + lists.start(i));
        write(1, count, count, i -> lists.end(i) - lists.start(i));
        addChildren(rows);
      }
      case UnionArray union -> {
        write(0, count, count, i -> union.type().typeIds().get(union.childIndex(i)));
        if (union.type().dense()) {
          write(
              1,
              count,
              count,
              i -> (long) children.get(union.childIndex(i)).length + union.childRow(i));
        }
        addChildren(rows);
      }
      default -> addChildren(rows);
    }
  }

  private void addChildren(Array rows) {
    for (int i = 0; i < children.size(); i++) {
      Array child = rows.children().get(i);
      children.get(i).add(child, 0, child.length());
    }
  }

  /** Of a dictionary that grew, copies the new values; one that was replaced follows the old. */
  private void addKeys(DictionaryArray rows) {
    Array values = rows.values();
    GrowingArray copy = children.getFirst();
    int start =
        origin != null
                && values.length() >= origin.values.length()
                && Prefixes.agree(origin.values, values)
            ? origin.start
            : copy.length;
    copy.add(values, copy.length - start, values.length());
    nextOrigin = new Origin(values, start, values.hold());
    IntType keys = rows.type().keys();
    write(
        0,
        rows.length(),
        rows.length(),
        i -> {
          long key = rows.valueIndex(i) < 0 ? 0 : (long) start + rows.valueIndex(i);
          if (key > keys.max()) {
            throw ArrowLayout.invalid("a dictionary within it has outgrown its %s keys", keys);
          }
          return key;
        });
  }

  private void addRuns(RunEndArray runs) {
    RunEndType encoding = runs.type();
    if ((long) length + runs.length() > encoding.runEnds().max()) {
      throw ArrowLayout.invalid("it has more values than %s run ends reach", encoding.runEnds());
    }
    int first = runs.valueIndex(0);
    int count = runs.valueIndex(runs.length() - 1) + 1 - first;
    int width = encoding.runEnds().byteWidth();
    try (Buffer ends = pool.allocate((long) count * width)) {
      for (int i = 0; i < count; i++) {
        long end = Math.min(runs.length(), runs.runEnds().getLong(first + i) - runs.offset());
        Slots.set(ends.segment(), width, i, length + end);
      }
      try (Array shifted =
          ArrowLayout.assemble(encoding.runEnds(), count, null, List.of(ends), List.of())) {
        children.get(0).add(shifted, 0, count);
      }
    }
    children.get(1).add(runs.values(), first, first + count);
  }

  /** Writes the slots of some more rows, from the slot of the first of them on. */
  private void write(int buffer, int slots, int rows, IntToLongFunction value) {
    MemorySegment target =
        buffers.get(buffer).ensure(bufferSize(buffer, length + rows), bufferSize(buffer, length));
    for (int i = 0; i < slots; i++) {
      Slots.set(target, slotWidth(buffer), (long) length + i, value.applyAsLong(i));
    }
  }

  private int slotWidth(int buffer) {
    return switch (type) {
      case DataType.UnionType _ when buffer == 0 -> Byte.BYTES;
      case DictionaryType dictionary -> dictionary.keys().byteWidth();
      case ListType list -> list.addressing().offsetWidth();
      default -> Integer.BYTES;
    };
  }

  private long bufferSize(int buffer, int rows) {
    boolean hasEnd =
        type instanceof DataType.MapType
            || (type instanceof ListType list && !list.addressing().isView());
    return rows == 0 ? 0 : (rows + (hasEnd ? 1L : 0)) * slotWidth(buffer);
  }

  private void settle(boolean keep) {
    committed = keep ? length : committed;
    length = committed;
    if (leaf != null) {
      leaf.truncate(length);
    } else {
      validity.truncate(length);
    }
    if (nextOrigin != null) {
      release(keep ? origin : nextOrigin);
      origin = keep ? nextOrigin : origin;
      nextOrigin = null;
    }
    children.forEach(child -> child.settle(keep));
  }

  private static void release(@Nullable Origin origin) {
    if (origin != null) {
      origin.claim.close();
    }
  }

  /** Takes over {@code all}. */
  private Array asViews(OffsetBytesArray all) {
    try (all) {
      if (all.data().size() > Integer.MAX_VALUE) {
        return ViewArray.over(all, pool);
      }
      GrowableBuffer views = buffers.getFirst();
      long size = (long) ViewArray.VIEW_BYTES * length;
      MemorySegment target = views.ensure(size, (long) ViewArray.VIEW_BYTES * viewed);
      for (; viewed < length; viewed++) {
        int start = (int) all.position(viewed);
        ViewArray.writeView(target, viewed, all.segment(viewed), start, all.size(viewed), 0, start);
      }
      try (Buffer shared = views.share(size)) {
        return ViewArray.ofUnchecked(
            (BytesType) type, length, all.validity(), shared, List.of(all.data()));
      }
    }
  }

  @Override
  public void close() {
    if (leaf != null) {
      leaf.close();
    }
    release(origin);
    validity.close();
    buffers.close();
    children.close();
  }
}

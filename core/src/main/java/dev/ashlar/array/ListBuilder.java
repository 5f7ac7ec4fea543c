package dev.ashlar.array;

import dev.ashlar.blocked.BlockedVector;
import dev.ashlar.blocked.OffsetVector;
import dev.ashlar.internal.Jit;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType.FixedListType;
import dev.ashlar.type.DataType.ListType;
import dev.ashlar.type.DataType.MapType;
import dev.ashlar.type.DataType.Repeated;
import java.lang.foreign.MemorySegment;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Builds lists of any layout, and maps. Without boxing: append a row's values to {@link #elements},
 * then call {@link #endList}. A map's elements are a {@link StructBuilder} of key and value.
 *
 * <p>Built maps are {@linkplain MapArray#keysKnownUnique known to have unique keys} if each came
 * from such an array, has at most one entry, or was given as a Java value and has no repeat. Not
 * thread-safe; close it and each array that it builds.
 */
public final class ListBuilder extends ArrayBuilder {
  /** A run of elements this long is copied as a range; shorter ones are gathered together. */
  private static final int LONG_RUN = 32;

  /** A run up to this long is listed as if it were this long, so that its end needs no guess. */
  private static final int SHORT_RUN = 8;

  private final Repeated type;
  private final int offsetWidth;
  private final OffsetVector offsets;
  private final ArrayBuilder elements;
  private int[] starts = NO_INTS;
  private int[] lengths = NO_INTS;
  private int[] gathered = NO_INTS;

  /** Whether a map came from where its keys may repeat, and checking would cost a large share. */
  private boolean keysMayRepeat;

  /** Whether a map was boxed, beside which the check of its keys is cheap. */
  private boolean keysNeedCheck;

  public ListBuilder(Repeated type, MemoryPool pool) {
    super(type, pool);
    this.type = type;
    this.offsetWidth = type instanceof ListType list ? list.addressing().offsetWidth() : 4;
    this.offsets = new OffsetVector(pool, offsetWidth, BlockedVector.UNBOUNDED);
    this.elements = ArrayBuilder.of(type.element().type(), pool);
  }

  /** Returns the builder of the elements, borrowed. Only append to it. */
  public ArrayBuilder elements() {
    return elements;
  }

  /** Appends a list of the elements added since the last one. */
  public ListBuilder endList() {
    return endList(openElements());
  }

  /** Appends a list of the first {@code size} such elements, so that many can be added at once. */
  public ListBuilder endList(int size) {
    Objects.checkFromToIndex(0, size, openElements());
    validity.append(true);
    try {
      keysMayRepeat |= closeRow(size) > 1;
      return this;
    } catch (RuntimeException e) {
      validity.truncate(offsets.size());
      throw e;
    }
  }

  @Override
  public void reserve(int count) {
    offsets.reserve(count);
  }

  private int openElements() {
    return elements.length() - (int) offsets.total();
  }

  /** Returns {@code count}, the number of elements in the row. */
  private int closeRow(int count) {
    int start = (int) offsets.total();
    if (type instanceof FixedListType fixed && count != fixed.size()) {
      throw new IllegalArgumentException(type + " cannot hold " + count + " elements");
    }
    if (type instanceof MapType) {
      ArrayBuilder keys = ((StructBuilder) elements).child(0);
      for (int entry = start; entry < start + count; entry++) {
        if (keys.isNull(entry)) {
          throw new IllegalArgumentException("a map's key cannot be null");
        }
      }
    }
    offsets.append(count);
    return count;
  }

  private void requireNoOpenList() {
    if (openElements() != 0) {
      throw new IllegalStateException("elements were appended without endList()");
    }
  }

  @Override
  void addValue(Object value) {
    requireNoOpenList();
    boolean entries = type instanceof MapType && value instanceof Map;
    for (Object element : entries ? ((Map<?, ?>) value).entrySet() : (Collection<?>) value) {
      elements.append(element);
    }
    keysNeedCheck |= closeRow(openElements()) > 1;
  }

  @Override
  void addNulls(int count) {
    requireNoOpenList();
    elements.appendNulls(Math.multiplyExact(count, nullSize()));
    for (int i = 0; i < count; i++) {
      offsets.append(nullSize());
    }
  }

  private int nullSize() {
    return type instanceof FixedListType fixed ? fixed.size() : 0;
  }

  @Override
  boolean addRange(Array source, int from, int to) {
    if (type instanceof FixedListType
        || !(source instanceof ListArray lists)
        || !nullsAreEmpty(lists, from, to)) {
      return false;
    }
    requireNoOpenList();
    keysMayRepeat |= source instanceof MapArray maps && !maps.keysKnownUnique();
    int width = lists.offsetWidth;
    offsets.append(lists.offsets().segment().asSlice((long) from * width), width, to - from);
    elements.appendRange(lists.elements, lists.offset(from), lists.offset(to));
    return true;
  }

  private static boolean nullsAreEmpty(ListArray lists, int from, int to) {
    for (long base = from; lists.mayHaveNulls() && base < to; base += 64) {
      long nulls = ~lists.validWord((int) base) & (-1L >>> Math.max(64 - (to - base), 0));
      for (; nulls != 0; nulls &= nulls - 1) {
        int row = (int) base + Long.numberOfTrailingZeros(nulls);
        if (lists.start(row) != lists.end(row)) {
          return false;
        }
      }
    }
    return true;
  }

  @Override
  void addRows(Array source, int[] rows, int from, int count) {
    requireNoOpenList();
    RepeatedArray lists = (RepeatedArray) source;
    keysMayRepeat |= source instanceof MapArray maps && !maps.keysKnownUnique();
    locate(lists, rows, from, count);
    long before = offsets.total();
    offsets.append(lengths, count);
    gathered = atLeast(gathered, (int) Math.min(offsets.total() - before, Chunks.SIZE) + SHORT_RUN);
    int pending = 0;
    for (int i = 0; i < count; ) {
      // Rows that follow one another in the source make one run.
      int start = rows[from + i] < 0 ? -1 : starts[i];
      int size = lengths[i++];
      while (start >= 0 && i < count && rows[from + i] >= 0 && starts[i] == start + size) {
        size += lengths[i++];
      }
      if (size >= LONG_RUN || pending + size > gathered.length - SHORT_RUN) {
        elements.appendRows(lists.elements, gathered, 0, pending);
        pending = 0;
      }
      if (size <= SHORT_RUN && start >= 0) {
        for (int k = 0; k < SHORT_RUN; k++) {
          gathered[pending + k] = start + k;
        }
        pending += size;
      } else if (size < LONG_RUN) {
        for (int k = 0; k < size; k++) {
          gathered[pending++] = start < 0 ? -1 : start + k;
        }
      } else if (start < 0) {
        elements.appendNulls(size);
      } else {
        elements.appendRange(lists.elements, start, start + size);
      }
    }
    elements.appendRows(lists.elements, gathered, 0, pending);
  }

  /**
   * Fills {@link #starts} and {@link #lengths} in a loop of their own, where cache misses overlap.
   */
  private void locate(RepeatedArray lists, int[] rows, int from, int count) {
    starts = atLeast(starts, count);
    lengths = atLeast(lengths, count);
    if (lists instanceof ListArray plain
        && plain.offsetWidth == Integer.BYTES
        && nullSize() == 0
        && !plain.offsets().isForeign()) {
      MemorySegment given = plain.offsets().segment();
      Jit.apart(() -> Offsets.locate(given, plain.length, rows, from, count, starts, lengths));
      return;
    }
    for (int i = 0; i < count; i++) {
      int row = rows[from + i];
      starts[i] = row < 0 ? 0 : lists.start(row);
      lengths[i] = row < 0 ? nullSize() : lists.end(row) - starts[i];
    }
  }

  @Override
  Array share(int count, @Nullable Bitmap bits) {
    try (Buffer bounds = offsets.peek(count);
        Array child = elements.peek((int) offsets.offset(count))) {
      return switch (type) {
        case FixedListType fixed -> FixedListArray.of(fixed, count, bits, child);
        case MapType map -> {
          MapArray maps = MapArray.ofUnchecked(map, count, bits, bounds, (StructArray) child);
          yield maps.withUniqueKeys(!keysMayRepeat && (!keysNeedCheck || UniqueKeys.in(maps)));
        }
        case ListType list when !list.addressing().isView() ->
            ListArray.ofUnchecked(list, count, bits, bounds, child);
        case ListType list -> {
          try (Buffer sizes = pool.allocate((long) count * offsetWidth)) {
            for (int row = 0; row < count; row++) {
              long size = offsets.offset(row + 1) - offsets.offset(row);
              FixedValues.store(sizes.segment(), offsetWidth, row, size);
            }
            yield ListViewArray.ofUnchecked(list, count, bits, bounds, sizes, child);
          }
        }
      };
    }
  }

  @Override
  void forget(int count) {
    elements.drop((int) offsets.offset(count));
    offsets.drop(count);
    if (offsets.size() == 0) {
      keysMayRepeat = false;
      keysNeedCheck = false;
    }
  }

  @Override
  void shorten(int count) {
    offsets.truncate(count);
    elements.truncate((int) offsets.total());
  }

  @Override
  void free() {
    offsets.close();
    elements.close();
  }

  @Override
  long valueBytes() {
    return offsets.allocatedBytes() + elements.allocatedBytes();
  }
}

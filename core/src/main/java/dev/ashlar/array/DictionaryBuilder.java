package dev.ashlar.array;

import static dev.ashlar.memory.Layouts.INT;

import dev.ashlar.array.internal.RowIndex;
import dev.ashlar.blocked.BlockedVector;
import dev.ashlar.blocked.FixedVector;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.DictionaryType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds a {@link DictionaryArray} with each distinct value once, and nulls as null keys. */
final class DictionaryBuilder extends ArrayBuilder {
  private final DictionaryType type;
  private final FixedVector keys;
  private final Columns distinct;
  private final RowIndex index;

  /** The values of the call in progress, decoded and without nulls. */
  private final ArrayBuilder staged;

  /**
   * If keys are few, the rows that came before each value: one that only rows since removed used
   * must give its key back.
   */
  private long[] firstUses = {};

  private long droppedRows;

  private int[] positions = NO_INTS;
  private int[] slots = NO_INTS;
  private int[] ids = NO_INTS;

  /** For each row of the call, its place among the {@link #positions}, or -1 for a null. */
  private int[] places = NO_INTS;

  DictionaryBuilder(DictionaryType type, MemoryPool pool) {
    super(type, pool);
    DataType plain = RowIndex.storedType(type.values());
    this.type = type;
    this.keys = new FixedVector(pool, type.keys().byteWidth(), BlockedVector.UNBOUNDED);
    this.distinct = new Columns(List.of(plain), pool);
    this.index = new RowIndex(distinct, RowEquality.EXACT, RowHasher.RANDOM, pool);
    this.staged = ArrayBuilder.of(plain, pool);
  }

  @Override
  public void reserve(int count) {
    keys.reserve(count);
  }

  @Override
  void addValue(Object value) {
    staged.append(value);
    internStaged();
    FixedValues.store(keys.extend(1), type.keys().byteWidth(), 0, ids[0]);
  }

  @Override
  void addNulls(int count) {
    keys.extend(count).fill((byte) 0);
  }

  @Override
  boolean addRange(Array source, int from, int to) {
    if (source.mayHaveNulls() || type.keys().byteWidth() != Integer.BYTES) {
      return false;
    }
    for (int start = from, count; start < to; start += count) {
      count = Math.min(Chunks.SIZE, to - start);
      intern(source, start, count);
      MemorySegment.copy(ids, 0, keys.extend(count), INT, 0, count);
    }
    return true;
  }

  @Override
  void addRows(Array source, int[] rows, int from, int count) {
    int different = listDifferent(rows, from, count);
    staged.appendRows(source, positions, 0, different);
    internStaged();
    MemorySegment target = keys.extend(count);
    for (int i = 0; i < count; i++) {
      FixedValues.store(target, type.keys().byteWidth(), i, places[i] < 0 ? 0 : ids[places[i]]);
    }
  }

  /**
   * Lists each row number once in {@link #positions}, so that a large value that many rows name is
   * copied once. Returns how many there are.
   */
  private int listDifferent(int[] rows, int from, int count) {
    positions = atLeast(positions, count);
    places = atLeast(places, count);
    int shift = Integer.numberOfLeadingZeros(count) - 1;
    int mask = -1 >>> shift;
    slots = atLeast(slots, mask + 1);
    Arrays.fill(slots, 0, mask + 1, -1);
    int different = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[from + i];
      int at = (row * 0x9E37_79B9) >>> shift;
      while (slots[at] >= 0 && positions[slots[at]] != row) {
        at = (at + 1) & mask;
      }
      if (slots[at] < 0 && row >= 0) {
        positions[different] = row;
        slots[at] = different++;
      }
      places[i] = slots[at];
    }
    return different;
  }

  private void internStaged() {
    try (Array values = staged.peek(staged.length())) {
      intern(values, 0, values.length);
    } finally {
      staged.truncate(0);
    }
  }

  private void intern(Array values, int from, int count) {
    int known = distinct.length();
    ids = atLeast(ids, count);
    index.intern(List.of(values), from, count, ids);
    if (distinct.length() - 1 > type.keys().max()) {
      keepValues(known);
      throw new ArithmeticException(
          "more distinct values than " + type.keys() + " keys can number");
    }
    if (keysAreFew()) {
      if (firstUses.length < distinct.length()) {
        firstUses = Arrays.copyOf(firstUses, 2 * distinct.length());
      }
      Arrays.fill(firstUses, known, distinct.length(), droppedRows + keys.size());
    }
  }

  /** The dictionary is a copy, since later rows may go on using its values. */
  @Override
  Array share(int count, @Nullable Bitmap bits) {
    try (Buffer shared = keys.peek(count);
        FixedWidthArray keyArray = FixedWidthArray.ofUnchecked(type.keys(), count, bits, shared);
        Owned<Array> stored = distinct.peek(distinct.length());
        ArrayBuilder copy = ArrayBuilder.of(type.values(), pool);
        Array values = copy.appendAll(stored.getFirst()).build()) {
      return DictionaryArray.ofUnchecked(type, keyArray, values);
    }
  }

  @Override
  void forget(int count) {
    keys.drop(count);
    droppedRows += count;
    if (keys.size() == 0) {
      distinct.drop(distinct.length());
      staged.drop(0);
      index.invalidate();
    }
  }

  @Override
  void shorten(int count) {
    int kept = distinct.length();
    while (keysAreFew() && kept > 0 && firstUses[kept - 1] >= droppedRows + count) {
      kept--;
    }
    if (kept < distinct.length()) {
      keepValues(kept);
    }
    keys.truncate(count);
  }

  private boolean keysAreFew() {
    return type.keys().byteWidth() < Integer.BYTES;
  }

  private void keepValues(int count) {
    distinct.truncate(count);
    index.invalidate();
  }

  @Override
  void free() {
    keys.close();
    index.close();
    distinct.close();
    staged.close();
  }

  @Override
  long valueBytes() {
    return keys.allocatedBytes()
        + distinct.allocatedBytes()
        + index.allocatedBytes()
        + staged.allocatedBytes();
  }
}

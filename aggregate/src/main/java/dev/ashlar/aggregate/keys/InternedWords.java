package dev.ashlar.aggregate.keys;

import static dev.ashlar.memory.Layouts.INT;

import dev.ashlar.array.Array;
import dev.ashlar.array.Columns;
import dev.ashlar.array.EncodedArray;
import dev.ashlar.array.RowEquality;
import dev.ashlar.array.RowHasher;
import dev.ashlar.array.internal.RowIndex;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a dictionary or run-end column as one small number a value. Each dictionary entry is looked
 * up once, when a row first uses it, and is remembered while batches share that dictionary.
 */
final class InternedWords extends KeyWords {
  private final List<DataType> valueType;
  private final MemoryPool pool;
  private @Nullable Values values;

  /** The dictionary that {@link #codes} is for. Only its identity is used. */
  private @Nullable Array dictionary;

  /** For a null key and then each entry, its value's number plus one, or zero if not yet known. */
  private Buffer codes = Buffer.empty();

  private int[] entries = {};
  private int[] unknown = {};
  private int[] numbers = {};

  private record Values(Columns distinct, RowIndex index) {}

  InternedWords(DataType valueType, MemoryPool pool) {
    this.valueType = List.of(RowIndex.largeStoredType(valueType));
    this.pool = pool;
  }

  @Override
  boolean isNumeric() {
    return true;
  }

  @Override
  boolean codesNulls() {
    return true;
  }

  @Override
  int read(Array column, int from, int count, int index, long[] target) {
    if (entries.length < count) {
      entries = new int[count];
      unknown = new int[count];
      numbers = new int[count];
    }
    if (column instanceof EncodedArray encoded && useCodesFor(encoded, from, count)) {
      encoded.readValueIndexes(from, count, entries);
      if (!translate(count, target)) {
        learnEntries(encoded.values(), count, target);
        translate(count, target);
      }
    } else {
      index().intern(List.of(column), from, count, numbers);
      for (int i = 0; i < count; i++) {
        target[i] = numbers[i];
      }
    }
    return 1;
  }

  /** Prepares {@link #codes}, unless the dictionary is too large for the rows or the memory. */
  @SuppressWarnings("ReferenceEquality")
  private boolean useCodesFor(EncodedArray column, int from, int count) {
    Array next = column.values();
    // A caller may have refilled a wrapped dictionary between calls, so that one is never trusted.
    boolean wrapped = next.isWrapped();
    if (next == dictionary && !wrapped) {
      return true;
    }
    int rows = wrapped ? count : column.length() - from;
    long bytes = (next.length() + 1L) * Integer.BYTES;
    if (next.length() > 256L * rows || bytes > pool.limit() / 16) {
      return false;
    }
    forgetDictionary();
    try {
      codes = pool.allocateZeroed(bytes);
    } catch (MemoryLimitException _) {
      return false;
    }
    dictionary = next;
    return true;
  }

  private boolean translate(int count, long[] target) {
    MemorySegment known = codes.segment();
    int signs = 0;
    for (int i = 0; i < count; i++) {
      int number = known.get(INT, 4L * entries[i] + 4) - 1;
      signs |= number;
      target[i] = number;
    }
    return signs >= 0;
  }

  private void learnEntries(Array source, int count, long[] translated) {
    int missing = 0;
    for (int i = 0; i < count; i++) {
      unknown[missing] = entries[i];
      missing += (int) (translated[i] >>> 63);
    }
    try (Columns staged = new Columns(valueType, pool)) {
      staged.appendRows(List.of(source), unknown, 0, missing);
      try (Owned<Array> gathered = staged.peek(missing)) {
        index().intern(gathered, 0, missing, numbers);
      }
    }
    for (int i = 0; i < missing; i++) {
      codes.segment().set(INT, 4L * unknown[i] + 4, numbers[i] + 1);
    }
  }

  private RowIndex index() {
    if (values == null) {
      Columns distinct = new Columns(valueType, pool);
      values =
          new Values(
              distinct, new RowIndex(distinct, RowEquality.GROUPING, RowHasher.RANDOM, pool));
    }
    return values.index();
  }

  private void forgetDictionary() {
    dictionary = null;
    codes.close();
  }

  @Override
  long allocatedBytes() {
    return (dictionary == null ? 0 : codes.size())
        + (values == null
            ? 0
            : values.distinct().allocatedBytes() + values.index().allocatedBytes());
  }

  @Override
  public void close() {
    forgetDictionary();
    if (values != null) {
      values.index().close();
      values.distinct().close();
      values = null;
    }
  }
}

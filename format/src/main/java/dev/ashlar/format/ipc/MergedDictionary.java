package dev.ashlar.format.ipc;

import dev.ashlar.array.Array;
import dev.ashlar.array.ArrayBuilder;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.Columns;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.RowEquality;
import dev.ashlar.array.RowHasher;
import dev.ashlar.array.internal.RowIndex;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.DictionaryType;
import dev.ashlar.type.DataType.IntType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A file's dictionary once its batches disagree: the first dictionary, followed by each new value
 * that a later row uses. The work is linear in the rows, whatever the sizes of their dictionaries.
 */
final class MergedDictionary implements AutoCloseable {
  private final IntType keyType;
  private final Columns stored;
  private final RowIndex index;
  private final ArrayBuilder staged;

  MergedDictionary(DictionaryType type, Array first, MemoryPool pool) {
    DataType plain = RowIndex.storedType(type.values());
    this.keyType = type.keys();
    this.stored = new Columns(List.of(plain), pool);
    this.index = new RowIndex(stored, RowEquality.EXACT, RowHasher.RANDOM, pool);
    this.staged = ArrayBuilder.of(plain, pool);
    try {
      stored.appendRange(List.of(first), 0, first.length());
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Returns the given rows' keys into the merged values. */
  MemorySegment keys(DictionaryArray array, Ranges rows, @Nullable Mask valid, Body body) {
    int[] sources = rows.toRows();
    int width = keyType.byteWidth();
    MemorySegment keys = body.allocate((long) width * sources.length);
    int[] ids = new int[Math.min(sources.length, Chunks.SIZE)];
    for (int from = 0, count; from < sources.length; from += count) {
      count = Math.min(ids.length, sources.length - from);
      int present = 0;
      for (int row = from; row < from + count; row++) {
        if (Mask.has(valid, row)) {
          ids[present++] = array.valueIndex(sources[row]);
        }
      }
      intern(array.values(), ids, present);
      for (int row = from, next = 0; row < from + count; row++) {
        Slots.set(keys, width, row, Mask.has(valid, row) ? ids[next++] : 0);
      }
    }
    return keys;
  }

  /** Replaces positions in {@code values} by positions in the merged values. */
  private void intern(Array values, int[] positions, int count) {
    int known = stored.length();
    try (Array chosen = staged.appendRows(values, positions, 0, count).peek(count)) {
      index.intern(List.of(chosen), 0, count, positions);
    } finally {
      staged.truncate(0);
    }
    if (Arrays.stream(positions, 0, count).anyMatch(position -> position > keyType.max())) {
      stored.truncate(known);
      index.invalidate();
      throw new ArithmeticException(
          "the batches have more dictionary values than %s keys can number; write a stream instead"
              .formatted(keyType));
    }
  }

  /** Returns the values, to be closed before more keys are asked for. */
  Array values() {
    return stored.builders().getFirst().peek(stored.length());
  }

  @Override
  public void close() {
    index.close();
    stored.close();
    staged.close();
  }
}

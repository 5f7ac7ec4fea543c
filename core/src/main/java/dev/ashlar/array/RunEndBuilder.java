package dev.ashlar.array;

import dev.ashlar.array.internal.RowIndex;
import dev.ashlar.array.internal.RowMatcher;
import dev.ashlar.blocked.BlockedVector;
import dev.ashlar.blocked.OffsetVector;
import dev.ashlar.internal.Jit;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType.IntType;
import dev.ashlar.type.DataType.RunEndType;
import org.jspecify.annotations.Nullable;

/**
 * Builds a {@link RunEndArray}. It keeps one value for each stretch of rows that a call shows to be
 * equal, so its memory follows the runs and not the rows. Equal neighbours are joined at the end.
 */
final class RunEndBuilder extends ArrayBuilder {
  private final RunEndType type;
  private final ArrayBuilder values;
  private final OffsetVector stretches;
  private final RowMatcher matcher = new RowMatcher(RowEquality.EXACT);

  /** The rows of the first stretch that were dropped. */
  private long skipped;

  private int[] lastRows = NO_INTS;
  private int[] numbers = NO_INTS;
  private long[] integers = {};

  RunEndBuilder(RunEndType type, MemoryPool pool) {
    super(type, pool);
    this.type = type;
    this.values = ArrayBuilder.of(RowIndex.largeStoredType(type.values()), pool);
    this.stretches = new OffsetVector(pool, Long.BYTES, BlockedVector.UNBOUNDED);
  }

  @Override
  void addValue(Object value) {
    values.append(value);
    stretches.append(1);
  }

  @Override
  void addNulls(int count) {
    if (count > 0) {
      values.appendNull();
      stretches.append(count);
    }
  }

  @Override
  boolean addRange(Array source, int from, int to) {
    if (source.mayHaveNulls()) {
      return false;
    }
    for (int start = from, count; start < to; start += count) {
      count = Math.min(Chunks.SIZE, to - start);
      int runs = findLastRows(source, start, count, start + count);
      values.appendRows(source, lastRows, 0, runs);
      addStretches(start, runs);
    }
    return true;
  }

  @Override
  void addRows(Array source, int[] rows, int from, int count) {
    makeRoom(count);
    int runs = 0;
    for (int i = from; i < from + count; i++) {
      lastRows[runs] = i;
      numbers[runs] = rows[i];
      runs += i + 1 == from + count || rows[i + 1] != rows[i] ? 1 : 0;
    }
    values.appendRows(source, numbers, 0, runs);
    addStretches(from, runs);
  }

  /** Adds the stretches from row {@code first} on that {@link #lastRows} end. */
  private void addStretches(int first, int count) {
    for (int i = 0; i < count; i++) {
      numbers[i] = lastRows[i] - (i == 0 ? first - 1 : lastRows[i - 1]);
    }
    stretches.append(numbers, count);
  }

  @Override
  boolean isNull(int row) {
    return values.isNull(stretchOf(row));
  }

  @Override
  Array share(int count, @Nullable Bitmap bits) {
    if (count > type.runEnds().max()) {
      throw new ArithmeticException(type.runEnds() + " run ends cannot reach row " + count);
    }
    int used = count == 0 ? 0 : stretchOf(count - 1) + 1;
    try (Array stored = values.peek(used);
        FixedWidthBuilder ends = new FixedWidthBuilder(type.runEnds(), pool);
        ArrayBuilder joined = ArrayBuilder.of(type.values(), pool)) {
      long[] chunk = new long[Math.min(used, Chunks.SIZE)];
      boolean[] noNulls = new boolean[chunk.length];
      for (int from = 0, size; from < used; from += size) {
        size = Math.min(chunk.length, used - from);
        int runs = findLastRows(stored, from, size, used);
        joined.appendRows(stored, lastRows, 0, runs);
        for (int run = 0; run < runs; run++) {
          chunk[run] = Math.min(start(lastRows[run] + 1), count);
        }
        ends.appendUnchecked(chunk, noNulls, runs);
      }
      try (Array endArray = ends.build();
          Array valueArray = joined.build()) {
        return RunEndArray.ofUnchecked(type, 0, count, (FixedWidthArray) endArray, valueArray);
      }
    }
  }

  /**
   * Lists in {@link #lastRows} which of {@code count} rows end a run, and returns how many do. The
   * row before {@code end} is one of them.
   */
  private int findLastRows(Array rows, int from, int count, int end) {
    makeRoom(count);
    int pairs = Math.min(count, end - 1 - from);
    if (rows instanceof FixedWidthArray fixed
        && fixed.type() instanceof IntType
        && !rows.mayHaveNulls()) {
      return findLastIntegers(fixed, from, pairs, count);
    }
    for (int i = 0; i < count; i++) {
      lastRows[i] = from + i;
      numbers[i] = from + i + 1;
    }
    boolean[] ends = new boolean[count];
    ends[count - 1] = pairs < count;
    matcher.markDifferences(rows, lastRows, rows, numbers, pairs, ends);
    int runs = 0;
    for (int i = 0; i < count; i++) {
      lastRows[runs] = from + i;
      runs += ends[i] ? 1 : 0;
    }
    return runs;
  }

  private int findLastIntegers(FixedWidthArray rows, int from, int pairs, int count) {
    long[] read = integers.length > pairs ? integers : new long[pairs + 1];
    integers = read;
    Jit.apart(() -> rows.readLongs(from, pairs + 1, read));
    int runs = 0;
    for (int i = 0; i < pairs; i++) {
      long difference = read[i] ^ read[i + 1];
      lastRows[runs] = from + i;
      runs += (int) ((difference | -difference) >>> 63);
    }
    if (pairs < count) {
      lastRows[runs++] = from + pairs;
    }
    return runs;
  }

  private void makeRoom(int count) {
    lastRows = atLeast(lastRows, count);
    numbers = atLeast(numbers, count);
  }

  private long start(int stretch) {
    return stretches.offset(stretch) - skipped;
  }

  /** Returns the number of stretches for the row after the last. */
  private int stretchOf(int row) {
    int low = 0;
    for (int high = stretches.size(); low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (start(middle) <= row) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  @Override
  void forget(int count) {
    int whole = stretchOf(count);
    skipped = count - start(whole);
    values.drop(whole);
    stretches.drop(whole);
  }

  @Override
  void shorten(int count) {
    // Or a stretch of dropped rows alone would stay.
    skipped = count == 0 ? 0 : skipped;
    int whole = stretchOf(count);
    long rest = count - start(whole);
    stretches.truncate(whole);
    if (rest > 0) {
      stretches.append(rest);
    }
    values.truncate(stretches.size());
  }

  @Override
  void free() {
    values.close();
    stretches.close();
  }

  @Override
  long valueBytes() {
    return values.allocatedBytes() + stretches.allocatedBytes();
  }
}

package dev.ashlar.aggregate.function;

import static dev.ashlar.memory.Layouts.DOUBLE;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.blocked.FixedVector;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Averages integers or floats through a sum of doubles, as Spark does. */
final class FloatMean extends GroupState {
  /** Each group's sum and then its count, together because a row touches both. */
  private final FixedVector totals = fixed(16);

  private double[] chunkSums = {};
  private long[] chunkCounts = {};
  private int[] allGroups = {};

  private FloatMean(MemoryPool pool) {
    super(pool);
  }

  static Signature signature() {
    List<Field> state = List.of(Field.of("sum", Types.FLOAT64), Field.of("count", Types.INT64));
    return new Signature(Types.FLOAT64, state, FloatMean::new);
  }

  @Override
  boolean isFlat() {
    return true;
  }

  @Override
  protected void update(GroupedRows rows) {
    if (totals.size() <= rows.count() / 8) {
      addBySubtotals(rows.groups(), rows.doubles(0), rows.count());
    } else {
      add(totals.segment(), rows.groups(), rows.doubles(0), Count.ONES, rows.count());
    }
  }

  @Override
  protected void merge(GroupedRows states) {
    add(totals.segment(), states.groups(), states.doubles(0), states.longs(1), states.count());
  }

  @Override
  protected void writeState(GroupOutput out) {
    out.copy(0, totals, 2, 0);
    out.copy(1, totals, 2, 1);
  }

  @Override
  protected void writeResult(GroupOutput out) {
    out.quotients(0, totals);
  }

  /** With few groups, a chunk is cheaper to add up on the heap. */
  private void addBySubtotals(int[] groups, double[] values, int rows) {
    if (chunkSums.length != totals.size()) {
      chunkSums = new double[totals.size()];
      chunkCounts = new long[totals.size()];
      allGroups = IntStream.range(0, totals.size()).toArray();
    }
    double[] sums = chunkSums;
    long[] counts = chunkCounts;
    Arrays.fill(sums, 0);
    Arrays.fill(counts, 0);
    for (int i = 0; i < rows; i++) {
      sums[groups[i]] += values[i];
      counts[groups[i]]++;
    }
    add(totals.segment(), allGroups, sums, counts, allGroups.length);
  }

  private static void add(
      MemorySegment state, int[] groups, double[] sums, long[] counts, int rows) {
    for (int i = 0; i < rows; i++) {
      long at = 16 * Integer.toUnsignedLong(groups[i]);
      state.set(LONG, at + 8, state.get(LONG, at + 8) + counts[i]);
      state.set(DOUBLE, at, state.get(DOUBLE, at) + sums[i]);
    }
  }
}

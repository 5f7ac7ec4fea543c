package dev.ashlar.aggregate.function;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Chunks;
import dev.ashlar.array.FixedWidthBuilder;
import dev.ashlar.array.ListBuilder;
import dev.ashlar.kernel.RowOrder;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;

/** The exact percentile: keeps every value, and interpolates between the two nearest ranks. */
final class Percentile extends GroupState {
  private final double fraction;
  private final Functions.Interpolation interpolation;
  private final GroupLists sortKeys;
  private long[] scratch = {};
  private boolean[] noNulls = {};

  private Percentile(double fraction, Functions.Interpolation interpolation, MemoryPool pool) {
    super(pool);
    this.fraction = fraction;
    this.interpolation = interpolation;
    this.sortKeys = new GroupLists(pool);
  }

  static Signature signature(double fraction, Functions.Interpolation interpolation) {
    return new Signature(
        Types.FLOAT64,
        Elements.stateOf(Types.FLOAT64, false),
        pool -> new Percentile(fraction, interpolation, pool));
  }

  @Override
  protected void update(GroupedRows rows) {
    sortKeys.reserve(rows.count());
    double[] values = rows.doubles(0);
    long[] keys = scratch(rows.count());
    for (int i = 0; i < rows.count(); i++) {
      keys[i] = RowOrder.key(values[i]);
    }
    sortKeys.add(rows.groups(), keys, rows.count());
  }

  @Override
  protected void merge(GroupedRows states) {
    sortKeys.reserve(Elements.countIn(states));
    Elements.forEachIn(
        states,
        false,
        elements -> {
          long[] keys = scratch(elements.count());
          for (int i = 0; i < elements.count(); i++) {
            keys[i] = SortKeys.of(elements.values(), elements.rows()[i]);
          }
          sortKeys.add(elements.groups(), keys, elements.count());
        });
  }

  @Override
  protected void writeState(GroupOutput out) {
    ListBuilder lists = (ListBuilder) out.column(0);
    for (int i = 0; i < out.count(); i++) {
      MemorySegment keys = sortKeys.read(out.group(i));
      for (int from = 0, count; from < Longs.length(keys); from += count) {
        count = Math.min(Chunks.SIZE, Longs.length(keys) - from);
        long[] bits = scratch(count);
        for (int k = 0; k < count; k++) {
          bits[k] = SortKeys.bits(keys.getAtIndex(LONG, (long) from + k), Types.FLOAT64);
        }
        ((FixedWidthBuilder) lists.elements()).appendUnchecked(bits, noNulls, count);
      }
      lists.endList();
    }
  }

  @Override
  protected void writeResult(GroupOutput out) {
    out.doubles(0, this::percentile, group -> sortKeys.length(group) > 0);
  }

  private double percentile(int group) {
    MemorySegment keys = sortKeys.read(group);
    double rank = fraction * (Longs.length(keys) - 1);
    int below = (int) rank;
    long low = Longs.select(keys, below);
    long high = rank == below ? low : Long.MAX_VALUE;
    for (int i = below + 1; rank > below && i < Longs.length(keys); i++) {
      high = Math.min(high, keys.getAtIndex(LONG, i));
    }
    return low == high
        ? SortKeys.toDouble(low)
        : interpolation.between(SortKeys.toDouble(low), SortKeys.toDouble(high), rank - below);
  }

  @Override
  protected void growTo(int groups) {
    sortKeys.growTo(groups);
  }

  @Override
  protected void drop(int count) {
    sortKeys.drop(count);
  }

  @Override
  protected long allocatedBytes() {
    return sortKeys.allocatedBytes();
  }

  @Override
  public void close() {
    sortKeys.close();
  }

  private long[] scratch(int count) {
    if (scratch.length < count) {
      scratch = new long[Math.max(count, 2 * scratch.length)];
      noNulls = new boolean[scratch.length];
    }
    return scratch;
  }
}

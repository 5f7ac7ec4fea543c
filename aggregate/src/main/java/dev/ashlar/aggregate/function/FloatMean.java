package dev.ashlar.aggregate.function;

import dev.ashlar.blocked.DoubleVector;
import dev.ashlar.blocked.LongVector;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.util.List;

/** Averages integers or floats through a sum of doubles, as Spark does. */
final class FloatMean extends GroupState {
  private final DoubleVector sums = doubles();
  private final LongVector counts = longs();

  private FloatMean(MemoryPool pool) {
    super(pool);
  }

  static Signature signature() {
    List<Field> state = List.of(Field.of("sum", Types.FLOAT64), Field.of("count", Types.INT64));
    return new Signature(Types.FLOAT64, state, FloatMean::new);
  }

  @Override
  protected void update(GroupedRows rows) {
    sums.add(rows.groups(), rows.doubles(0), rows.count());
    Count.tally(counts, rows);
  }

  @Override
  protected void merge(GroupedRows states) {
    sums.add(states.groups(), states.doubles(0), states.count());
    counts.add(states.groups(), states.longs(1), states.count());
  }

  @Override
  protected void writeState(GroupOutput out) {
    out.copy(0, sums, GroupOutput.ALL);
    out.copy(1, counts, GroupOutput.ALL);
  }

  @Override
  protected void writeResult(GroupOutput out) {
    out.doubles(0, group -> sums.get(group) / counts.get(group), group -> counts.get(group) > 0);
  }
}

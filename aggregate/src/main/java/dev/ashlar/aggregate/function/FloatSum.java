package dev.ashlar.aggregate.function;

import dev.ashlar.blocked.DoubleVector;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.util.List;

/** Sums floats as doubles. */
final class FloatSum extends NullUntilSeen {
  private final DoubleVector sums = doubles();

  private FloatSum(MemoryPool pool) {
    super(pool);
  }

  static Signature signature() {
    return new Signature(Types.FLOAT64, List.of(Field.of("sum", Types.FLOAT64)), FloatSum::new);
  }

  @Override
  protected void update(GroupedRows rows) {
    sums.add(rows.groups(), rows.doubles(0), rows.count());
    markSeen(rows);
  }

  @Override
  protected void merge(GroupedRows states) {
    update(states);
  }

  @Override
  protected void writeState(GroupOutput out) {
    out.copy(0, sums, isSeen());
  }

  @Override
  protected void writeResult(GroupOutput out) {
    writeState(out);
  }
}

package dev.ashlar.aggregate.function;

import dev.ashlar.blocked.LongVector;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType.FloatType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.util.List;

/** The min or max of floats. The two zeros tie, and the earlier one wins. */
final class FloatExtreme extends Fold {
  /** Flipped, so that zero means none: the ordinal of a group's first zero, then its sign bit. */
  private final LongVector firstZeros = longs();

  private FloatExtreme(Operator operator, MemoryPool pool) {
    super(operator, pool);
  }

  static Signature signature(Operator operator, FloatType type) {
    List<Field> state = List.of(Field.of("value", type), Field.of("ordinal", Types.INT64));
    return new Signature(type, state, pool -> new FloatExtreme(operator, pool), false, true);
  }

  @Override
  protected void update(GroupedRows rows) {
    super.update(rows);
    noteZeros(rows, rows.ordinals());
  }

  @Override
  protected void merge(GroupedRows states) {
    super.update(states);
    noteZeros(states, states.ordinals(1));
  }

  @Override
  protected void writeState(GroupOutput out) {
    writeResult(out);
    out.longs(1, group -> value(group) == 0 ? ~firstZeros.get(group) >>> 1 : 0, GroupOutput.ALL);
  }

  @Override
  protected void writeResult(GroupOutput out) {
    out.doubles(0, this::extreme, isSeen());
  }

  private double extreme(int group) {
    boolean negativeZero = value(group) == 0 && (~firstZeros.get(group) & 1) != 0;
    return negativeZero ? -0.0 : SortKeys.toDouble(value(group));
  }

  private void noteZeros(GroupedRows rows, long[] ordinals) {
    double[] values = rows.doubles(0);
    for (int i = 0; i < rows.count(); i++) {
      if (values[i] == 0) {
        long zero = ~((ordinals[i] << 1) | (Double.doubleToRawLongBits(values[i]) >>> 63));
        if (Long.compareUnsigned(zero, firstZeros.get(rows.groups()[i])) > 0) {
          firstZeros.set(rows.groups()[i], zero);
        }
      }
    }
  }
}

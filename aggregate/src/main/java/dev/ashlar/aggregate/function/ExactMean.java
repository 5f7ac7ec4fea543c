package dev.ashlar.aggregate.function;

import dev.ashlar.array.FixedWidthBuilder;
import dev.ashlar.blocked.LongVector;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType.DecimalType;
import dev.ashlar.type.DataType.FixedWidth;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;

/** Averages decimals and lengths of time from their exact sum. Halves round away from zero. */
final class ExactMean extends ExactSum {
  private final LongVector counts = longs();
  private final int addedScale;

  private ExactMean(FixedWidth argument, int addedScale, MemoryPool pool) {
    super(argument, Overflow.FAIL, pool);
    this.addedScale = addedScale;
  }

  static Signature signature(FixedWidth argument) {
    List<Field> state = new ArrayList<>(STATE);
    state.add(Field.of("count", Types.INT64));
    if (!(argument instanceof DecimalType decimal)) {
      return new Signature(argument, state, pool -> new ExactMean(argument, 0, pool));
    }
    DecimalType result = widen(decimal, 4, 4);
    return new Signature(
        result, state, pool -> new ExactMean(decimal, result.scale() - decimal.scale(), pool));
  }

  @Override
  protected void update(GroupedRows rows) {
    super.update(rows);
    Count.tally(counts, rows);
  }

  @Override
  protected void merge(GroupedRows states) {
    super.merge(states);
    counts.add(states.groups(), states.longs(2), states.count());
  }

  @Override
  protected void writeState(GroupOutput out) {
    super.writeState(out);
    out.copy(2, counts, GroupOutput.ALL);
  }

  @Override
  protected void writeResult(GroupOutput out) {
    FixedWidthBuilder column = (FixedWidthBuilder) out.column(0);
    for (int i = 0; i < out.count(); i++) {
      long count = counts.get(out.group(i));
      if (count == 0) {
        column.appendNull();
      } else {
        BigDecimal mean =
            new BigDecimal(total(out.group(i)))
                .divide(BigDecimal.valueOf(count), addedScale, RoundingMode.HALF_UP);
        appendUnscaled(column, mean.unscaledValue(), "average");
      }
    }
  }
}

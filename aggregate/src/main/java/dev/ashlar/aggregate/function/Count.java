package dev.ashlar.aggregate.function;

import dev.ashlar.array.Chunks;
import dev.ashlar.blocked.LongVector;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.util.List;
import java.util.stream.LongStream;

/** Counts the rows in which no argument is null. */
final class Count extends GroupState {
  static final long[] ONES = LongStream.generate(() -> 1).limit(Chunks.SIZE).toArray();

  private final LongVector counts = longs();

  private Count(MemoryPool pool) {
    super(pool);
  }

  static Signature signature() {
    return new Signature(Types.INT64, List.of(Field.of("count", Types.INT64)), Count::new);
  }

  /** Adds one to each row's group. */
  static void tally(LongVector counts, GroupedRows rows) {
    counts.add(rows.groups(), ONES, rows.count());
  }

  @Override
  boolean isFlat() {
    return true;
  }

  @Override
  protected void update(GroupedRows rows) {
    tally(counts, rows);
  }

  @Override
  protected void merge(GroupedRows states) {
    counts.add(states.groups(), states.longs(0), states.count());
  }

  @Override
  protected void writeState(GroupOutput out) {
    out.copy(0, counts, GroupOutput.ALL);
  }

  @Override
  protected void writeResult(GroupOutput out) {
    writeState(out);
  }
}

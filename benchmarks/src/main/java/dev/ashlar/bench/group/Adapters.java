package dev.ashlar.bench.group;

import dev.ashlar.aggregate.function.AggregateFunction;
import dev.ashlar.aggregate.function.FlatState;
import dev.ashlar.aggregate.function.Functions;
import dev.ashlar.aggregate.function.GroupedRows;
import dev.ashlar.aggregate.function.ObjectAggregate;
import dev.ashlar.aggregate.function.Signature;
import dev.ashlar.array.Array;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.bench.Report;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/** The built-in sum of integers, and the same through each adapter. */
final class Adapters {
  static final Map<String, AggregateFunction> SUMS =
      new TreeMap<>(
          Map.of(
              Report.OURS,
              Functions.SUM,
              "flat arrays",
              _ -> new Signature(Types.INT64, List.of(Field.of("sum", Types.INT64)), Flat::new),
              "an object a group",
              _ -> new Boxed().signature(Types.INT64, Types.INT64)));

  private Adapters() {}

  private static final class Boxed implements ObjectAggregate<AtomicLong> {
    @Override
    public AtomicLong create() {
      return new AtomicLong();
    }

    @Override
    public void add(AtomicLong sum, List<Object> arguments) {
      merge(sum, arguments.getFirst());
    }

    @Override
    public Object save(AtomicLong sum) {
      return sum.getPlain();
    }

    @Override
    public void merge(AtomicLong sum, Object saved) {
      sum.setPlain(sum.getPlain() + ((Number) saved).longValue());
    }

    @Override
    public Object result(AtomicLong sum) {
      return save(sum);
    }

    @Override
    public long sizeOf(AtomicLong sum) {
      return 24;
    }
  }

  private static final class Flat extends FlatState {
    private long[] totals = {};

    Flat(MemoryPool pool) {
      super(Long.BYTES, pool);
    }

    @Override
    protected void resize(int length) {
      totals = Arrays.copyOf(totals, length);
    }

    @Override
    protected void updateEntries(GroupedRows rows, int[] entries) {
      long[] added = rows.longs(0);
      for (int i = 0; i < rows.count(); i++) {
        totals[entries[i]] += added[i];
      }
    }

    @Override
    protected void mergeEntries(GroupedRows states, int[] entries) {
      updateEntries(states, entries);
    }

    @Override
    protected void buildStates(int count, List<Array> columns) {
      columns.add(buildResults(count));
    }

    @Override
    protected Array buildResults(int count) {
      return FixedWidthArray.copyOf(Arrays.copyOf(totals, count), pool);
    }
  }
}

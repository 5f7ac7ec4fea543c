package dev.ashlar.aggregate;

import dev.ashlar.aggregate.function.AggregateFunction;
import dev.ashlar.aggregate.function.FlatState;
import dev.ashlar.aggregate.function.GroupedRows;
import dev.ashlar.aggregate.function.ObjectAggregate;
import dev.ashlar.aggregate.function.Signature;
import dev.ashlar.array.Array;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.util.Arrays;
import java.util.List;

/** A sum of integers that starts from zero, written through each adapter. */
final class Examples {
  static final AggregateFunction OBJECT_SUM =
      _ ->
          new ObjectAggregate<long[]>() {
            @Override
            public long[] create() {
              return new long[1];
            }

            @Override
            public void add(long[] sum, List<Object> arguments) {
              merge(sum, arguments.getFirst());
            }

            @Override
            public Object save(long[] sum) {
              return sum[0];
            }

            @Override
            public void merge(long[] sum, Object saved) {
              sum[0] = Math.addExact(sum[0], ((Number) saved).longValue());
            }

            @Override
            public Object result(long[] sum) {
              return sum[0];
            }

            @Override
            public long sizeOf(long[] sum) {
              return 24;
            }
          }.signature(Types.INT64, Types.INT64);

  static final AggregateFunction FLAT_SUM =
      _ -> new Signature(Types.INT64, List.of(Field.of("sum", Types.INT64)), FlatSum::new);

  private Examples() {}

  private static final class FlatSum extends FlatState {
    private long[] sums = {};

    FlatSum(MemoryPool pool) {
      super(Long.BYTES, pool);
    }

    @Override
    protected void resize(int length) {
      sums = Arrays.copyOf(sums, length);
    }

    @Override
    protected void updateEntries(GroupedRows rows, int[] entries) {
      long[] values = rows.longs(0);
      for (int i = 0; i < rows.count(); i++) {
        sums[entries[i]] += values[i];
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
      return FixedWidthArray.copyOf(Arrays.copyOf(sums, count), pool);
    }
  }
}

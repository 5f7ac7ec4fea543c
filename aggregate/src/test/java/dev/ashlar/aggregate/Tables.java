package dev.ashlar.aggregate;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import dev.ashlar.type.Types;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/** Small ways to make input. */
final class Tables {
  private Tables() {}

  /** Returns rows of a key column {@code k} and a value column {@code v}, made as they are read. */
  static BatchReader of(
      long rows,
      int batchRows,
      DataType keyType,
      LongFunction<Object> key,
      DataType valueType,
      LongFunction<Object> value) {
    MemoryPool pool = MemoryPool.unlimited();
    return new BatchReader() {
      private long done;

      @Override
      public Schema schema() {
        return Schema.of(Field.of("k", keyType), Field.of("v", valueType));
      }

      @Override
      public Batch next() {
        long from = done;
        done = Math.min(rows, from + batchRows);
        try (Array keys = column(keyType, key, from);
            Array values = column(valueType, value, from)) {
          return from == done ? null : Batch.of(List.of("k", "v"), keys, values);
        }
      }

      private Array column(DataType type, LongFunction<Object> recipe, long from) {
        return type.equals(Types.INT64) && from < done && recipe.apply(from) instanceof Long
            ? FixedWidthArray.copyOf(
                LongStream.range(from, done).map(row -> (Long) recipe.apply(row)).toArray(), pool)
            : Array.from(type, LongStream.range(from, done).mapToObj(recipe).toList(), pool);
      }

      @Override
      public void close() {
        pool.close();
      }
    };
  }

  /** Returns rows whose value is their number. */
  static BatchReader numbered(long rows, LongFunction<Object> key) {
    return of(rows, 8192, Types.INT64, key, Types.INT64, row -> row);
  }

  /** Returns rows in batches of one. */
  static BatchReader of(DataType keyType, List<?> keys, DataType valueType, List<?> values) {
    return of(
        values.size(),
        1,
        keyType,
        row -> keys.get((int) row),
        valueType,
        row -> values.get((int) row));
  }

  /** Returns the number of groups, and the sum of one column of longs. */
  static List<Long> countAndTotal(BatchReader result, int column) {
    long[] figures = new long[2];
    result.forEach(batch -> {
      figures[0] += batch.rowCount();
      figures[1] += Arrays.stream(((FixedWidthArray) batch.column(column)).toLongArray()).sum();
    });
    return List.of(figures[0], figures[1]);
  }
}

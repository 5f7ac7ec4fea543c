package dev.ashlar.aggregate;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.ashlar.aggregate.keys.GroupKeys;
import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.RowHasher;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Types;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Keys that stop fitting what the operator has learnt, and then meet their earlier selves. */
class ChangingKeysTest {
  private static final int ROWS = 30_000;
  private static final Tuning EAGER =
      new Tuning(GroupKeys.Mode.RISING, RowHasher.RANDOM, 1 << 16, 1 << 9, 1 << 10, 1 << 20);

  static Stream<Arguments> keys() {
    DataType dictionary = Types.dictionary(Types.INT32, Types.STRING);
    return Stream.of(
        keys("rising throughout", Types.INT64, row -> row / 3 - 100),
        keys("rising, then again", Types.INT64, row -> row % 20_000 / 2),
        keys("rising, then null", Types.INT32, row -> row > 25_000 ? null : (int) row),
        keys("all one, then rising", Types.INT64, row -> Math.max(row, 15_000)),
        keys("outgrowing 16 bits", Types.INT64, row -> isOdd(row) ? row << 33 : -(row % 9000)),
        keys("of 5 bytes", Types.STRING, row -> code(row, 5)),
        keys("of 8 bytes", Types.LARGE_STRING, row -> code(row, 8)),
        keys("of 12 bytes, in views", Types.STRING_VIEW, row -> code(row, 12)),
        keys("of 20 bytes", Types.STRING, row -> code(row, 20)),
        keys("of 12 bytes, in a dictionary", dictionary, row -> code(row, 12)),
        keys("of 6 bytes or null", Types.STRING, row -> row % 11 == 0 ? null : code(row, 6)),
        keys("in a dictionary or null", dictionary, row -> row % 11 == 0 ? null : code(row, 6)),
        keys(
            "of 6 bytes on average, or null",
            Types.STRING,
            row -> row % 3000 == 0 || row % 3000 == 1 ? null : code(row, 5 + (int) row % 2 * 2)));
  }

  private static Arguments keys(String name, DataType type, LongFunction<Object> key) {
    return argumentSet(name, type, key);
  }

  /** A few rows of the last third. */
  private static boolean isOdd(long row) {
    return row > 20_000 && row % 1000 == 7;
  }

  private static String code(long row, int size) {
    return isOdd(row) ? "odd" : ("%0" + size + "d").formatted(row * 7 % 9000);
  }

  @ParameterizedTest
  @MethodSource("keys")
  void eachKeyIsOneGroup(DataType type, LongFunction<Object> key) {
    Map<?, ?> expected =
        LongStream.range(0, ROWS)
            .boxed()
            .collect(
                groupingBy(row -> Optional.ofNullable(key.apply(row)), summingLong(row -> row)));
    for (Tuning tuning : new Tuning[] {EAGER, Tuning.DEFAULT}) {
      for (int threads = 1; threads <= 2; threads++) {
        GroupBy query = GroupBy.keys("k").aggregate(Aggregate.sum("v"));
        assertThat(sums(query.tuned(tuning).threads(threads), type, key)).isEqualTo(expected);
      }
    }
  }

  /** Fails if a key comes out twice. */
  private static Map<Object, Object> sums(GroupBy query, DataType type, LongFunction<Object> key) {
    try (MemoryPool pool = MemoryPool.unlimited();
        BatchReader input = Tables.of(ROWS, 3000, type, key, Types.INT64, row -> row);
        BatchReader result = query.run(input, pool);
        Owned<Batch> batches = result.readAll()) {
      batches.forEach(batch -> batch.columns().forEach(Array::validate));
      return batches.stream()
          .flatMap(batch -> IntStream.range(0, batch.rowCount()).mapToObj(batch::row))
          .collect(toMap(row -> Optional.ofNullable(row.getFirst()), row -> row.getLast()));
    }
  }
}

package dev.ashlar.aggregate.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.ashlar.aggregate.Oracle;
import dev.ashlar.aggregate.function.Accumulator;
import dev.ashlar.aggregate.function.Functions;
import dev.ashlar.aggregate.keys.GroupKeys.Mode;
import dev.ashlar.array.Array;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.RowHasher;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.testing.Disguise;
import dev.ashlar.testing.Faults;
import dev.ashlar.testing.RandomData;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The seams under the operator, used as an engine would: keys and an accumulator in step. */
class GroupKeysTest {
  @Property(seed = "1")
  void groupsCanBeReadAndTakenAtAnyTimeWhileMoreArrive(@ForAll long seed) {
    RandomData data = new RandomData(seed);
    Random random = data.random();
    boolean rising = seed % 4 == 0;
    DataType type = rising ? Types.INT64 : data.type(1);
    RowHasher hasher = RowHasher.withSeed(seed).weakened(data.pick(List.of(1, 63)));
    Map<Object, Long> counts = new HashMap<>();
    try (MemoryPool pool = MemoryPool.unlimited();
        GroupKeys keys =
            new GroupKeys(List.of(type), data.pick(List.of(Mode.values())), hasher, pool);
        Accumulator count = new Accumulator(Functions.COUNT, List.of(), pool)) {
      for (int round = 0; round < 6; round++) {
        int size = random.nextInt(80);
        // A round may start below the end of the last.
        List<Object> values =
            rising
                ? random
                    .longs(size, 20L * round, 20L * round + 22)
                    .sorted()
                    .<Object>mapToObj(key -> key)
                    .toList()
                : data.values(type, size);
        values.forEach(value -> counts.merge(Oracle.key(value), 1L, Long::sum));
        int[] ids = new int[values.size()];
        keys.map(List.of(new Disguise(data, pool).array(type, values)), 0, ids.length, ids);
        count.growTo(keys.size());
        count.update(Accumulator.Input.of(), 0, ids.length, ids);
        try (Owned<Array> read = keys.read(ids);
            Owned<Array> soFar = count.results().read(ids)) {
          assertThat(Oracle.key(read.getFirst().toList())).isEqualTo(Oracle.key(values));
          assertThat(soFar.getFirst().toList())
              .isEqualTo(values.stream().map(value -> counts.get(Oracle.key(value))).toList());
        }
        int first = random.nextInt(keys.size() + 1);
        try (Owned<Array> taken = keys.takeFirst(first);
            Owned<Array> states = count.states().takeFirst(first)) {
          for (int i = 0; i < first; i++) {
            assertThat(states.getFirst().get(i))
                .isEqualTo(counts.remove(Oracle.key(taken.getFirst().get(i))));
          }
        }
        assertThat(keys.size()).isEqualTo(counts.size());
      }
    }
  }

  static Stream<Arguments> modes() {
    DataType pair = Types.struct(Field.of("a", Types.INT64), Field.of("b", Types.INT64));
    DataType named = Types.struct(Field.of("name", Types.STRING), Field.of("pair", pair));
    return Stream.of(
        keys(Types.INT64, row -> 1_000_000 - row % 500, Mode.ARRAY),
        keys(Types.STRING, row -> "customer-" + row % 100, Mode.ARRAY),
        keys(
            Types.dictionary(Types.INT32, Types.STRING),
            row -> "x".repeat((int) row % 99),
            Mode.ARRAY),
        keys(
            named,
            row ->
                row % 7 == 0
                    ? null
                    : Arrays.asList("n" + row % 3, row % 5 == 0 ? null : List.of(row % 2, 0L)),
            Mode.ARRAY),
        keys(Types.INT64, _ -> Long.MIN_VALUE, Mode.RISING),
        keys(Types.INT64, row -> row / 3, Mode.ARRAY),
        // Keys of one word and of two.
        keys(Types.INT64, row -> RowHasher.mix(row) >>> 36, Mode.PACKED),
        keys(Types.INT64, row -> row < 4000 ? row : RowHasher.mix(row), Mode.PACKED),
        keys(pair, row -> List.of(RowHasher.mix(row % 100), row / 100), Mode.PACKED),
        keys(pair, row -> List.of(RowHasher.mix(row % 100), RowHasher.mix(row / 100)), Mode.PACKED),
        keys(Types.STRING, row -> "x".repeat((int) row / 400), Mode.GENERAL),
        keys(Types.STRING, row -> row % 9 == 0 ? "long ".repeat(9) + row : "", Mode.GENERAL),
        keys(Types.STRING, row -> row % 9 == 0 ? "long ".repeat(9) + row : null, Mode.GENERAL),
        keys(
            Types.STRING,
            row -> row % 9 == 0 ? "long ".repeat(9) + row : row % 2 == 0 ? null : "",
            Mode.GENERAL));
  }

  private static Arguments keys(DataType type, LongFunction<Object> key, Mode mode) {
    return arguments(type, key, mode);
  }

  @ParameterizedTest
  @MethodSource("modes")
  void theModeFollowsTheKeysAndFindsThemAgain(DataType type, LongFunction<Object> key, Mode mode) {
    List<Object> values =
        LongStream.range(0, 30_000).map(row -> row % 20_000).mapToObj(key).toList();
    int[] ids = new int[values.size()];
    try (MemoryPool pool = MemoryPool.unlimited();
        Array column = Array.from(type, values, pool);
        GroupKeys keys = new GroupKeys(List.of(type), pool)) {
      keys.map(List.of(column), 0, ids.length, ids);
      assertThat(keys.mode()).isEqualTo(mode);
      assertThat(keys.size()).isEqualTo(new HashSet<>(values).size());
      try (Owned<Array> read = keys.read(ids)) {
        assertThat(read.getFirst().toList()).isEqualTo(column.toList());
      }
    }
  }

  /** The number outgrows its bits in each batch, and then its sibling may be refused memory. */
  @Test
  void aStructKeyThatWasRefusedMemoryCanBeMappedAgain() {
    DataType type =
        Types.struct(
            Field.of("number", Types.INT64),
            Field.of("name", Types.dictionary(Types.INT8, Types.STRING)));
    Faults.refuseEachAllocation(pool -> {
      try (MemoryPool inputs = MemoryPool.unlimited();
          GroupKeys keys = new GroupKeys(List.of(type), pool)) {
        for (int rows = 8; rows <= 128; rows *= 4) {
          List<?> values =
              LongStream.range(0, rows).mapToObj(row -> List.of(row / 4, "n" + row % 4)).toList();
          try (Array column = Array.from(type, values, inputs)) {
            int[] ids = new int[rows];
            Faults.retry(() -> {
              keys.map(List.of(column), 0, ids.length, ids);
              return ids;
            });
            assertThat(ids).doesNotHaveDuplicates();
            assertThat(keys.size()).isEqualTo(rows);
          }
        }
      }
    });
  }

  @Test
  void probesGrowWithTheKeysAndDrainingCopiesNone() {
    long[] probes = new long[2];
    for (int i = 0; i < 2; i++) {
      int size = 200_000 << i;
      try (MemoryPool pool = MemoryPool.unlimited();
          Array column =
              FixedWidthArray.copyOf(
                  LongStream.range(0, size).map(key -> key << 20).toArray(), pool);
          GroupKeys keys =
              new GroupKeys(List.of(Types.INT64), Mode.GENERAL, RowHasher.FIXED, pool)) {
        keys.map(List.of(column), 0, size, new int[size]);
        probes[i] = keys.probes();
        long peak = pool.peak();
        while (keys.size() > 0) {
          keys.takeFirst(100).close();
        }
        assertThat(pool.peak()).isEqualTo(peak);
        assertThat(keys.allocatedBytes()).isZero();
      }
    }
    assertThat(probes[0]).isBetween(200_000L, 500_000L);
    assertThat(probes[1]).isLessThan(probes[0] * 5 / 2);
  }
}

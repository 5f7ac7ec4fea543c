package dev.ashlar.aggregate;

import static dev.ashlar.aggregate.Aggregate.sum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ashlar.aggregate.keys.GroupKeys;
import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.RowHasher;
import dev.ashlar.kernel.Concat;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.testing.Faults;
import dev.ashlar.testing.Values;
import dev.ashlar.testing.Work;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Types;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Orders of keys, numbers of spills and moments of failure that broke other systems' tables. */
class StrainTest {
  @TempDir Path directory;

  @AfterEach
  void nothingIsLeft() {
    assertThat(directory).isEmptyDirectory();
    assertThat(Work.openFiles(directory)).isZero();
  }

  private GroupBy sums() {
    return GroupBy.keys("k").aggregate(sum("v")).spillDirectory(directory);
  }

  /** Fewer keys are those of a few partitions; all are what a later stage would be given. */
  @ParameterizedTest
  @ValueSource(ints = {5000, 200_000})
  void keysInTheOrderOfTheOutputProbeANewTableLikeAnyOthers(int count) {
    Tuning partitioned =
        new Tuning(GroupKeys.Mode.GENERAL, RowHasher.FIXED, 1 << 15, 1 << 10, 1 << 11, 1 << 10);
    try (MemoryPool pool = MemoryPool.unlimited();
        BatchReader input = Tables.numbered(200_000, row -> row);
        BatchReader result = GroupBy.keys("k").tuned(partitioned).run(input, pool);
        Owned<Batch> batches = result.readAll();
        Batch output = Concat.concat(result.schema(), batches, pool);
        GroupKeys table =
            new GroupKeys(List.of(Types.INT64), GroupKeys.Mode.GENERAL, RowHasher.FIXED, pool)) {
      table.map(output.columns(), 0, count, new int[count]);
      assertThat(table.size()).isEqualTo(count);
      assertThat(table.probes()).isLessThan(5L * count / 2);
    }
  }

  /** Whoever knows the seed can choose such keys, which is why each JVM draws its own. */
  @ParameterizedTest
  @EnumSource(names = {"PACKED", "GENERAL"})
  void keysChosenToCollideUnderOneSeedAreOrdinaryUnderAnother(GroupKeys.Mode mode) {
    long[] candidates = new Random(1).longs(2_000_000).toArray();
    // With both extremes in the first chunk, a key packs to its distance from the least.
    long[] packed = LongStream.of(candidates).map(key -> key - Long.MIN_VALUE).toArray();
    long[] hashes = new long[candidates.length];
    if (mode == GroupKeys.Mode.PACKED) {
      RowHasher.FIXED.hashPacked(packed, null, hashes.length, hashes);
    } else {
      try (Array column = FixedWidthArray.wrap(Types.INT64, MemorySegment.ofArray(candidates))) {
        RowHasher.FIXED.hash(List.of(column), 0, hashes.length, hashes);
      }
    }
    long[] keys =
        LongStream.concat(
                LongStream.of(Long.MIN_VALUE, Long.MAX_VALUE),
                IntStream.range(0, hashes.length)
                    .filter(i -> hashes[i] >>> 55 == 0)
                    .mapToLong(i -> candidates[i]))
            .toArray();
    assertThat(probesPerKey(keys, mode, RowHasher.FIXED))
        .isGreaterThan(mode == GroupKeys.Mode.PACKED ? 300 : 1000);
    assertThat(probesPerKey(keys, mode, RowHasher.RANDOM)).isLessThan(4);
  }

  @ParameterizedTest
  @EnumSource(names = {"PACKED", "GENERAL"})
  void evenlySpacedKeysDoNotCluster(GroupKeys.Mode mode) {
    for (long step : new long[] {1, 1000, 1 << 16, 0x1_0000_0001L, 1L << 32, 1L << 49}) {
      // The extremes keep the packing from dropping the bits that are alike.
      long[] keys =
          LongStream.concat(
                  LongStream.of(Long.MIN_VALUE, Long.MAX_VALUE),
                  LongStream.range(0, 16_000).map(i -> i * step))
              .toArray();
      for (int seed = 0; seed < 20; seed++) {
        assertThat(probesPerKey(keys, mode, RowHasher.withSeed(seed)))
            .as("step %d, seed %d", step, seed)
            .isLessThan(4);
      }
    }
  }

  private static double probesPerKey(long[] keys, GroupKeys.Mode mode, RowHasher hasher) {
    try (MemoryPool pool = MemoryPool.unlimited();
        Array column = FixedWidthArray.copyOf(keys, pool);
        GroupKeys table = new GroupKeys(List.of(Types.INT64), mode, hasher, pool)) {
      table.map(List.of(column), 0, keys.length, new int[keys.length]);
      assertThat(table.size()).isEqualTo(keys.length);
      return (double) table.probes() / keys.length;
    }
  }

  /** If a set's state came in the order of its hashes, merging it would take minutes. */
  @ParameterizedTest
  @ValueSource(ints = {1, 1000})
  void largeSetsOfDistinctValuesSurviveSpills(int groups) {
    GroupBy query =
        GroupBy.keys("k").aggregate(Aggregate.count("v").distinct()).spillDirectory(directory);
    try (MemoryPool pool = MemoryPool.unlimited();
        BatchReader input =
            Tables.of(
                600_000,
                200_000,
                Types.INT64,
                row -> row % groups,
                Types.INT64,
                row -> row % 400_000 - 1000);
        Aggregation operator = spillAfterEachBatch(query, input, pool)) {
      assertThat(Tables.countAndTotal(operator, 1)).containsExactly((long) groups, 400_000L);
    }
  }

  /** Among so many, some twenty pairs share a hash tag, and get their ids out of row order. */
  @Test
  void distinctValuesWhoseTagsCollideStayInTheirGroups() {
    GroupBy query = GroupBy.keys("k").aggregate(Aggregate.count("v").distinct());
    String prefix = "too long to be packed into two words ";
    try (MemoryPool pool = MemoryPool.unlimited();
        BatchReader input =
            Tables.of(
                400_000, 8192, Types.INT64, row -> row % 100, Types.STRING, row -> prefix + row);
        BatchReader result = query.run(input, pool)) {
      assertThat(Values.rows(result)).hasSize(100).allMatch(row -> row.get(1).equals(4000L));
    }
  }

  static Stream<DataType> wideTypes() {
    return Stream.of(Types.fixedBinary(4096), Types.fixedList(Types.FLOAT64, 512));
  }

  /** A page that counted these as free could not be read back within the limit. */
  @ParameterizedTest
  @MethodSource("wideTypes")
  void nullsThatTakeRoomStayWithinTheLimit(DataType type) {
    GroupBy query = GroupBy.keys("k").aggregate(Aggregate.count("v")).spillDirectory(directory);
    Tuning bypassing =
        new Tuning(GroupKeys.Mode.ARRAY, RowHasher.FIXED, 1 << 15, 1 << 10, 1 << 11, 1 << 20);
    try (MemoryPool pool = MemoryPool.withLimit(2 << 20);
        BatchReader input = Tables.of(50_000, 50, Types.INT64, row -> row, type, _ -> null);
        BatchReader result = query.tuned(bypassing).run(input, pool)) {
      assertThat(Tables.countAndTotal(result, 1)).containsExactly(50_000L, 0L);
    }
  }

  @Test
  void aKeyTooDeepToSpillIsRefusedAtTheStart() {
    DataType type = Types.INT64;
    for (int depth = 0; depth < 64; depth++) {
      type = Types.list(type);
    }
    try (MemoryPool pool = MemoryPool.unlimited();
        BatchReader deepest =
            Tables.of(4, 2, type, row -> row < 1 ? null : List.of(), Types.INT64, row -> row);
        BatchReader deeper = Tables.of(4, 2, Types.list(type), _ -> null, Types.INT64, row -> row);
        Aggregation operator = spillAfterEachBatch(sums(), deepest, pool)) {
      assertThat(Tables.countAndTotal(operator, 1)).containsExactly(2L, 6L);
      assertThatThrownBy(() -> sums().open(deeper.schema(), Stage.SINGLE, pool))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("'k' nests more than 64 deep");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoHundredSpillsShareOneFileWhetherTheResultIsReadOrAbandoned(boolean abandon) {
    try (MemoryPool pool = MemoryPool.withLimit(4 << 20);
        BatchReader input =
            Tables.of(2000, 10, Types.INT64, row -> row % 50, Types.INT64, _ -> 1L);
        Aggregation operator = spillAfterEachBatch(sums().batchSize(1), input, pool)) {
      assertThat(operator.metrics().spills()).isGreaterThanOrEqualTo(200);
      for (int group = 0; group < (abandon ? 1 : 50); group++) {
        try (Batch batch = operator.next()) {
          assertThat(batch.row(0).get(1)).isEqualTo(40L);
          assertThat(Work.openFiles(directory)).isLessThanOrEqualTo(1);
        }
      }
    }
  }

  @Test
  void eachAllocationOfSpillingAndReadingBackMayBeRefused() {
    assertThat(Faults.refuseEachAllocation(pool -> assertSpillsAndSums(sums(), pool))).isPositive();
  }

  @Test
  void eachAllocationForRisingKeysMayBeRefused() {
    Tuning small = new Tuning(GroupKeys.Mode.RISING, RowHasher.FIXED, 1 << 10, 64, 256, 1 << 20);
    int refusals =
        Faults.refuseEachAllocation(pool -> {
          try (BatchReader input = Tables.numbered(6000, row -> row / 2);
              BatchReader result = sums().tuned(small).run(input, pool)) {
            assertThat(Tables.countAndTotal(result, 1)).containsExactly(3000L, 5999L * 3000);
          }
        });
    assertThat(refusals).isPositive();
  }

  /** Each write here is a whole Arrow stream, longer than the step, so each fails in its turn. */
  @Test
  void eachWriteOfASpillMayFail() {
    try (MemoryPool pool = MemoryPool.unlimited()) {
      long needed = assertSpillsAndSums(sums(), pool);
      for (long quota = 1; quota < needed; quota += 64) {
        GroupBy query = sums().diskQuota(quota);
        assertThatThrownBy(() -> assertSpillsAndSums(query, pool))
            .isInstanceOf(UncheckedIOException.class)
            .hasMessageContaining("quota");
        assertThat(pool.used()).isZero();
        assertThat(Work.openFiles(directory)).isZero();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  @Tag("large")
  void keysAreFoundAgainInATableOfMoreThanTwoToTheTwentyFifth(GroupKeys.Mode mode) {
    try (MemoryPool pool = MemoryPool.unlimited();
        GroupKeys table = new GroupKeys(List.of(Types.INT64), mode, RowHasher.RANDOM, pool)) {
      int[] ids = new int[8192];
      for (int pass = 0; pass < 2; pass++) {
        try (BatchReader input = Tables.numbered(34_000_000, row -> row)) {
          input.forEach(batch -> table.map(List.of(batch.column(0)), 0, batch.rowCount(), ids));
        }
        assertThat(table.size()).isEqualTo(34_000_000);
      }
    }
  }

  /** Returns the bytes spilled. */
  private static long assertSpillsAndSums(GroupBy query, MemoryPool pool) {
    try (BatchReader input =
            Tables.of(9, 3, Types.STRING, row -> "k" + row % 4, Types.INT64, row -> row);
        Aggregation operator = spillAfterEachBatch(query, input, pool)) {
      assertThat(Tables.countAndTotal(operator, 1)).containsExactly(4L, 36L);
      return operator.metrics().spilledBytes();
    }
  }

  private static Aggregation spillAfterEachBatch(
      GroupBy query, BatchReader input, MemoryPool pool) {
    Aggregation operator = query.open(input.schema(), Stage.SINGLE, pool);
    try {
      input.forEach(batch -> {
        operator.push(batch);
        operator.spill();
      });
      operator.finish();
      return operator;
    } catch (RuntimeException e) {
      operator.close();
      throw e;
    }
  }
}

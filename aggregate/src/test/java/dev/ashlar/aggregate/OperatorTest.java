package dev.ashlar.aggregate;

import static dev.ashlar.aggregate.Aggregate.count;
import static dev.ashlar.aggregate.Aggregate.sum;
import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ashlar.aggregate.keys.GroupKeys;
import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.NullArray;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.array.RowHasher;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryListener;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.testing.Values;
import dev.ashlar.type.Types;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an engine that embeds the operator relies on, beyond the answer. */
class OperatorTest {
  private static final GroupBy COUNTS = GroupBy.keys("k").aggregate(count());

  private final MemoryPool pool = MemoryPool.unlimited();

  @AfterEach
  void nothingLeaks() {
    pool.close();
  }

  @Test
  void aSmallQueryTakesLittleMemory() {
    try (BatchReader input =
            Tables.of(100, 100, Types.STRING, row -> "group " + row % 3, Types.INT64, row -> row);
        BatchReader result = COUNTS.aggregate(sum("v"), Aggregate.avg("v")).run(input, pool)) {
      assertThat(Tables.countAndTotal(result, 2)).containsExactly(3L, 4950L);
    }
    assertThat(pool.peak()).isLessThan(128 << 10);
  }

  @Test
  void theCallerMayRefillItsBuffersAndItsDictionaryAfterEachPush() {
    MemorySegment keys = Arena.ofAuto().allocateFrom(INT, 0, 1, 1);
    MemorySegment entries = Arena.ofAuto().allocate(LONG, 2);
    try (Array dictionary = FixedWidthArray.wrap(Types.INT64, entries);
        Array column = DictionaryArray.of(FixedWidthArray.wrap(Types.INT32, keys), dictionary);
        Batch batch = Batch.of(List.of("k"), column);
        Aggregation operator = COUNTS.open(batch.schema(), Stage.SINGLE, pool)) {
      for (long first : new long[] {10, 11}) {
        entries.copyFrom(MemorySegment.ofArray(new long[] {first, first + 1}));
        operator.push(batch);
      }
      entries.fill((byte) 0);
      operator.finish();
      assertThat(Values.rows(operator))
          .containsExactlyInAnyOrder(List.of(10L, 1L), List.of(11L, 3L), List.of(12L, 2L));
    }
  }

  @ParameterizedTest
  @CsvSource({"1000000,true", "1000,false"})
  void aPartialStagePassesRowsThroughOnlyIfGroupingDoesNotReduceThem(long groups, boolean passes) {
    try (BatchReader input = Tables.numbered(500_000, row -> row % groups);
        Aggregation partial = COUNTS.open(input.schema(), Stage.PARTIAL, pool)) {
      partial.finishWith(input);
      assertThat(partial.schema().names()).containsExactly("k", "count(*).count");
      assertThat(Tables.countAndTotal(partial, 1))
          .containsExactly(Math.min(groups, 500_000), 500_000L);
      assertThat(partial.metrics().rowsPassedThrough() > 300_000).isEqualTo(passes);
    }
  }

  @Test
  void sortedInputTakesConstantMemory() {
    assertSortedStreamOf(1_000_000);
  }

  @Test
  @Tag("large")
  void sortedInputGoesPastTwoBillionGroups() {
    assertSortedStreamOf((1L << 31) + 1000);
  }

  private void assertSortedStreamOf(long groups) {
    try (BatchReader input = Tables.numbered(groups, row -> groups - row);
        BatchReader result = COUNTS.sortedInput().run(input, pool)) {
      assertThat(Tables.countAndTotal(result, 1)).containsExactly(groups, groups);
    }
    assertThat(pool.peak()).isLessThan(2 << 20);
  }

  @Test
  @Tag("large")
  void keysAndStateMayPassTwoGibibytes() {
    try (BatchReader input =
            Tables.of(
                2200, 100, Types.STRING, row -> row + "x".repeat(1 << 20), Types.INT64, _ -> 0L);
        BatchReader result = COUNTS.aggregate(Aggregate.call("first", "k")).run(input, pool)) {
      assertThat(Tables.countAndTotal(result, 1)).containsExactly(2200L, 2200L);
    }
  }

  @Test
  void memoryFollowsTheGroupsAndNotTheRowsAndFallsWhileDraining() {
    GroupBy query =
        COUNTS.tuned(
            new Tuning(GroupKeys.Mode.ARRAY, RowHasher.FIXED, 1 << 15, 1 << 10, 1 << 11, 1 << 10));
    long rows = 8_000_000;
    try (BatchReader input = Tables.numbered(rows, row -> row % 20_000);
        BatchReader result = query.run(input, pool)) {
      assertThat(pool.peak()).isLessThan(8 * rows / 2);
      long full = pool.used();
      for (long drained = 0; drained < 15_000; ) {
        try (Batch batch = result.next()) {
          drained += batch.rowCount();
        }
      }
      assertThat(pool.used()).isLessThan(full / 2);
    }
  }

  /** Only a table that was never partitioned gives its groups in the order of their rows. */
  @ParameterizedTest
  @CsvSource({"sum, true", "median, false"})
  void risingKeysStayInOneTableOnlyIfItsStateIsFlat(String function, boolean stays) {
    assumeTrue(pool.backend() == MemoryPool.Backend.MMAP);
    Tuning small = new Tuning(GroupKeys.Mode.RISING, RowHasher.FIXED, 1 << 12, 64, 256, 1 << 20);
    GroupBy query = GroupBy.keys("k").aggregate(Aggregate.call(function, "v")).tuned(small);
    try (BatchReader input = Tables.numbered(30_000, row -> row / 2);
        BatchReader result = query.run(input, pool)) {
      List<Long> keys = Values.rows(result).stream().map(row -> (Long) row.getFirst()).toList();
      assertThat(keys).hasSize(15_000).doesNotHaveDuplicates();
      assertThat(keys.equals(keys.stream().sorted().toList())).isEqualTo(stays);
    }
  }

  @Test
  void anExecutorThatRunsNothingStallsNothing() {
    AtomicInteger offered = new AtomicInteger();
    try (BatchReader input = Tables.numbered(100_000, row -> row % 10);
        BatchReader result =
            COUNTS.threads(4).executor(_ -> offered.incrementAndGet()).run(input, pool)) {
      assertThat(Tables.countAndTotal(result, 1)).containsExactly(10L, 100_000L);
    }
    assertThat(offered).hasPositiveValue();
  }

  @Test
  void inputOnTheHeapIsGroupedLikeAnyOther() {
    try (Buffer offsets = Buffer.wrap(MemorySegment.ofArray(new int[] {1, 2, 4, 5}));
        Buffer bytes = Buffer.wrap(MemorySegment.ofArray("-abba".getBytes(UTF_8)));
        Array keys = OffsetBytesArray.of(Types.STRING, 3, null, offsets, bytes);
        Array values =
            FixedWidthArray.wrap(Types.INT32, MemorySegment.ofArray(new int[] {1, 2, 4}));
        Batch batch = Batch.of(List.of("k", "v"), keys, values);
        BatchReader input = BatchReader.of(batch);
        BatchReader result =
            GroupBy.keys("k").aggregate(sum("v"), Aggregate.call("last", "v")).run(input, pool)) {
      assertThat(Values.rows(result))
          .containsExactlyInAnyOrder(List.of("a", 5L, 4), List.of("bb", 2L, 2));
    }
  }

  @Test
  void aLargeRowOnTheHeapIsNotCopiedAtTheCostOfItsGroup() {
    int size = 9 << 20;
    try (MemoryPool small = MemoryPool.withLimit(16 << 20);
        Buffer offsets = Buffer.wrap(MemorySegment.ofArray(new int[] {0, size}));
        Buffer bytes = Buffer.wrap(MemorySegment.ofArray(new byte[size]));
        Array large = OffsetBytesArray.of(Types.BINARY, 1, null, offsets, bytes);
        Batch batch = Batch.of(List.of("k"), large);
        BatchReader input = BatchReader.of(batch);
        BatchReader result = GroupBy.keys("k").aggregate(Aggregate.count()).run(input, small)) {
      assertThat(Tables.countAndTotal(result, 1)).containsExactly(1L, 1L);
    }
  }

  @Test
  void aFunctionsOwnFailureIsNeverRetried() {
    try (BatchReader input =
        Tables.of(
            3,
            3,
            Types.INT64,
            _ -> 0L,
            Types.INT64,
            row -> List.of(Long.MAX_VALUE, -9L, 10L).get((int) row))) {
      GroupBy query = GroupBy.keys("k").aggregate(Aggregate.of("exact", Examples.OBJECT_SUM, "v"));
      assertThatThrownBy(() -> query.run(input, pool)).isInstanceOf(ArithmeticException.class);
    }
  }

  @Test
  void rowsThatPassThroughHaveTheSameKeysAsGroupedOnes() {
    GroupBy query = COUNTS.tuned(new Tuning(GroupKeys.Mode.ARRAY, RowHasher.FIXED, 4, 4, 100, 1));
    try (BatchReader input =
            Tables.of(
                5,
                5,
                Types.FLOAT64,
                row -> row - 4.0 == 0 ? -0.0 : row + 1.0,
                Types.INT64,
                _ -> 0L);
        Aggregation partial = query.open(input.schema(), Stage.PARTIAL, pool)) {
      partial.finishWith(input);
      assertThat(Values.rows(partial)).last().isEqualTo(List.of(0.0, 1L));
      assertThat(partial.metrics().rowsPassedThrough()).isOne();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aListenerMayCloseTheOperatorAtAnyRequest(int threads) {
    for (int nth = 0; nth < 12; nth++) {
      AtomicInteger left = new AtomicInteger(nth);
      AtomicReference<Aggregation> operator = new AtomicReference<>();
      MemoryListener host =
          new MemoryListener() {
            @Override
            public boolean acquire(long bytes) {
              if (left.getAndDecrement() == 0) {
                operator.get().close();
              }
              return true;
            }

            @Override
            public void release(long bytes) {}
          };
      try (MemoryPool task = pool.child("task", Long.MAX_VALUE, host);
          BatchReader input = Tables.numbered(100_000, RowHasher::mix)) {
        operator.set(COUNTS.threads(threads).open(input.schema(), Stage.SINGLE, task));
        assertThatThrownBy(() -> operator.get().finishWith(input)).hasMessageContaining("closed");
      }
    }
  }

  @Test
  void aWrongCallIsNamedAndChangesNothing() {
    try (BatchReader input = Tables.numbered(10, _ -> 1L);
        Batch other = Batch.of(List.of("k"), NullArray.of(1));
        Aggregation operator = COUNTS.open(input.schema(), Stage.SINGLE, pool)) {
      assertThatThrownBy(() -> operator.push(other))
          .hasMessageContaining("expected batches of (k: int64, v: int64)");
      assertThatThrownBy(operator::next).hasMessageContaining("call finish() first");
      operator.finishWith(input);
      assertThatThrownBy(operator::finish).hasMessageContaining("already ended");
      assertThat(Values.rows(operator)).containsExactly(List.of(1L, 10L));
    }
  }
}

package dev.ashlar.aggregate;

import static dev.ashlar.aggregate.Aggregate.sum;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.RowHasher;
import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryListener;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.MemoryPool.Backend;
import dev.ashlar.memory.Reservation;
import dev.ashlar.testing.Values;
import dev.ashlar.testing.Work;
import dev.ashlar.type.Types;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real limits, and what is left on disk. Closing a pool checks that nothing is left in memory. */
class SpillTest {
  private static final long MIB = 1 << 20;
  private static final long ROWS = 1_000_000;

  @TempDir Path directory;

  @AfterEach
  void nothingIsLeft() {
    assertThat(directory).isEmptyDirectory();
    assertThat(Work.openFiles(directory)).isZero();
  }

  private GroupBy sums() {
    return GroupBy.keys("k").aggregate(sum("v")).spillDirectory(directory);
  }

  private static BatchReader eachKeyTwice() {
    return Tables.numbered(ROWS, row -> RowHasher.mix(row % (ROWS / 2)));
  }

  @ParameterizedTest
  @CsvSource({"2,1,false", "2,1,true", "16,1,false", "16,4,false", "16,2,true"})
  void manyGroupsStayWithinTheLimit(long mebibytes, int threads, boolean portable) {
    Backend backend = portable ? Backend.PORTABLE : Backend.best();
    try (MemoryPool pool = MemoryPool.builder().limit(mebibytes * MIB).backend(backend).build();
        BatchReader input = eachKeyTwice();
        Aggregation result = sums().threads(threads).run(input, pool)) {
      assertThat(Work.openFiles(directory)).isBetween(1L, (long) threads);
      assertThat(Tables.countAndTotal(result, 1)).containsExactly(ROWS / 2, ROWS * (ROWS - 1) / 2);
      assertThat(result.metrics().spilledBytes()).isBetween(1L, 40 * ROWS);
    }
  }

  @Test
  void aHostThatOnlyRefusesGetsTheSameAnswer() {
    AtomicLong granted = new AtomicLong();
    MemoryListener host =
        new MemoryListener() {
          @Override
          public boolean acquire(long bytes) {
            return granted.getAndUpdate(held -> held + bytes <= 4 * MIB ? held + bytes : held)
                    + bytes
                <= 4 * MIB;
          }

          @Override
          public void release(long bytes) {
            granted.addAndGet(-bytes);
          }
        };
    try (MemoryPool pool = MemoryPool.builder().listener(host).build();
        BatchReader input = eachKeyTwice();
        Aggregation result = sums().run(input, pool)) {
      assertThat(Tables.countAndTotal(result, 1)).containsExactly(ROWS / 2, ROWS * (ROWS - 1) / 2);
    }
    assertThat(granted).hasValue(0);
  }

  @Test
  void aHostLearnsWhatASpillFreed() {
    try (MemoryPool pool = MemoryPool.unlimited();
        BatchReader input = eachKeyTwice();
        Aggregation operator = sums().open(input.schema(), Stage.SINGLE, pool)) {
      input.forEach(operator::push);
      long before = pool.used();
      assertThat(CompletableFuture.supplyAsync(operator::spill).join()).isEqualTo(before);
      assertThat(pool.used()).isZero();
      operator.finish();
      assertThat(Tables.countAndTotal(operator, 1)).startsWith(ROWS / 2);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1000, 30_000})
  void aSpillSucceedsOrIsHarmlessWhenTheHostHasNothingLeft(int groups) {
    try (MemoryPool pool = MemoryPool.withLimit(16 * MIB);
        BatchReader input = Tables.numbered(groups, RowHasher::mix);
        Aggregation operator = sums().open(input.schema(), Stage.SINGLE, pool)) {
      input.forEach(operator::push);
      try (Reservation _ = pool.reserve(pool.available())) {
        assertThat(operator.spill()).isPositive();
      }
      operator.finish();
      assertThat(Tables.countAndTotal(operator, 1)).startsWith((long) groups);
    }
  }

  @Test
  void aPartialStageSurvivesOneBatchLargerThanItsLimit() {
    try (MemoryPool pool = MemoryPool.withLimit(16 * MIB);
        BatchReader input =
            Tables.of(ROWS, (int) ROWS, Types.INT64, RowHasher::mix, Types.INT64, _ -> 1L);
        Aggregation partial = sums().open(input.schema(), Stage.PARTIAL, pool)) {
      partial.finishWith(input);
      assertThat(Tables.countAndTotal(partial, 1)).containsExactly(ROWS, ROWS);
    }
  }

  @Test
  void aDictionaryMayBeFarLargerThanTheLimit() {
    try (MemoryPool inputs = MemoryPool.unlimited();
        MemoryPool pool = MemoryPool.withLimit(2 * MIB);
        Array entries = FixedWidthArray.copyOf(new long[1_000_000], inputs);
        FixedWidthArray keys =
            FixedWidthArray.copyOf(IntStream.range(0, 65_536).toArray(), inputs);
        Array column = DictionaryArray.of(keys, entries);
        Batch batch = Batch.of(List.of("k", "v"), column, keys);
        BatchReader input = BatchReader.of(batch);
        BatchReader result = sums().run(input, pool)) {
      assertThat(Values.rows(result)).containsExactly(List.of(0L, 65_535L * 32_768));
    }
  }

  @Test
  void aRunOfVeryLargeKeysIsCutByBytes() {
    try (MemoryPool pool = MemoryPool.withLimit(16 * MIB);
        BatchReader input =
            Tables.of(
                4080,
                4080,
                Types.STRING,
                row -> row % 2040 + (row % 2040 >= 2000 ? "x".repeat(800_000) : ""),
                Types.INT64,
                _ -> 1L);
        BatchReader result = sums().run(input, pool)) {
      assertThat(Tables.countAndTotal(result, 1)).containsExactly(2040L, 4080L);
    }
  }

  @ParameterizedTest
  @CsvSource({"100000,true", "2500000,false"})
  void oneGrowingListCompletesInOrderOrIsRefusedByName(int length, boolean fits) {
    GroupBy lists =
        GroupBy.keys("k").aggregate(Aggregate.call("collect_list", "v")).spillDirectory(directory);
    long rows = Math.max(length, 800_000);
    try (MemoryPool pool = MemoryPool.withLimit(16 * MIB);
        BatchReader input =
            Tables.numbered(rows, row -> row % (rows / length) == 0 ? -1L : row % 50_000)) {
      Supplier<Object> longest =
          () -> {
            try (BatchReader result = lists.run(input, pool)) {
              return Values.rows(result).stream()
                  .filter(row -> row.getFirst().equals(-1L))
                  .findFirst()
                  .orElseThrow()
                  .getLast();
            }
          };
      if (fits) {
        assertThat(longest.get())
            .isEqualTo(LongStream.range(0, length).map(i -> 8 * i).boxed().toList());
      } else {
        assertThatThrownBy(longest::get)
            .isInstanceOf(MemoryLimitException.class)
            .hasMessageContaining("a single group");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 3_000_000})
  void aFullDiskIsAClearError(long quota) {
    try (MemoryPool pool = MemoryPool.withLimit(2 * MIB);
        BatchReader input = eachKeyTwice()) {
      assertThatThrownBy(() -> sums().diskQuota(quota).run(input, pool))
          .isInstanceOf(UncheckedIOException.class)
          .hasMessage(
              "cannot spill to %s: the disk quota of %d bytes is used up", directory, quota);
    }
  }

  @Test
  void cancellingFreesEverythingAtOnce() {
    try (MemoryPool pool = MemoryPool.withLimit(16 * MIB);
        BatchReader endless = Tables.numbered(Long.MAX_VALUE, row -> row);
        Aggregation operator = sums().threads(2).open(endless.schema(), Stage.SINGLE, pool)) {
      CompletableFuture<Void> canceller =
          CompletableFuture.runAsync(() -> {
            while (operator.metrics().spills() == 0) {
              Thread.onSpinWait();
            }
            operator.cancel();
          });
      assertThatThrownBy(() -> operator.finishWith(endless))
          .isInstanceOf(CancellationException.class);
      canceller.join();
      assertThat(pool.used()).isZero();
      assertThat(Work.openFiles(directory)).isZero();
    }
  }

  /** A file with no name is also one that a killed process cannot leave behind. */
  @Test
  void aSpillFileIsPrivateHasNoNameAndShowsDamage() throws IOException {
    assumeTrue(Files.exists(Path.of("/proc/self/fd")));
    try (MemoryPool pool = MemoryPool.withLimit(2 * MIB);
        BatchReader input = eachKeyTwice();
        BatchReader result = sums().run(input, pool)) {
      assertThat(directory).isEmptyDirectory();
      Path handle = Work.descriptors(directory).getFirst();
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(handle)))
          .isEqualTo("rw-------");
      try (FileChannel file = FileChannel.open(handle, StandardOpenOption.WRITE)) {
        file.write(ByteBuffer.wrap("damage".getBytes(UTF_8)), file.size() / 2);
      }
      assertThatThrownBy(() -> result.forEach(_ -> {})).hasMessageContaining("checksum fails");
    }
  }
}

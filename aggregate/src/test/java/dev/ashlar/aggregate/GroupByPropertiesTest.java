package dev.ashlar.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.testing.Disguise;
import dev.ashlar.testing.Faults;
import dev.ashlar.testing.RandomData;
import dev.ashlar.testing.Values;
import dev.ashlar.testing.Work;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class GroupByPropertiesTest {
  @Property(seed = "1", tries = 200)
  void anyQueryOnAnyBytesAndAnyScheduleGivesTheOraclesAnswer(@ForAll long seed) {
    RandomData data = new RandomData(seed);
    RandomQuery query =
        new RandomQuery(data, data.pick(List.of(60, 400, 400, 400, 400, 400, 400, 5000)));
    boolean sorted = data.random().nextInt(6) == 0 && query.sortRows();
    try (MemoryPool pool = MemoryPool.unlimited()) {
      List<Batch> batches = query.batches(new Disguise(data, pool), data.random().nextBoolean());
      if (sorted) {
        try (Aggregation operator =
            query.groupBy().sortedInput().batchSize(4).open(query.schema(), Stage.SINGLE, pool)) {
          batches.forEach(operator::push);
          operator.spill();
          operator.finish();
          query.check(Values.rows(operator));
        }
      } else {
        query.check(new Schedule(data).run(query.groupBy(), query.schema(), batches, pool));
      }
    }
  }

  @Property(seed = "2", tries = 25)
  void aRefusalAtAnyPointIsSurvivedAndLeavesNothingBehind(@ForAll long seed) throws IOException {
    RandomData data = new RandomData(seed);
    RandomQuery query = new RandomQuery(data, 150);
    Path directory = Files.createTempDirectory("spills");
    try (MemoryPool inputs = MemoryPool.unlimited()) {
      List<Batch> batches = query.batches(new Disguise(data, inputs), false);
      AtomicInteger finished = new AtomicInteger();
      int refusals =
          Faults.refuseEachAllocation(pool -> {
            try (BatchReader input = BatchReader.of(query.schema(), batches);
                BatchReader result = query.groupBy().spillDirectory(directory).run(input, pool)) {
              query.check(Values.rows(result));
              finished.incrementAndGet();
            }
            assertThat(Work.openFiles(directory)).isZero();
          });
      assertThat(finished).hasValue(refusals + 1);
    } finally {
      Files.delete(directory);
    }
  }
}

package dev.ashlar.aggregate;

import dev.ashlar.aggregate.keys.GroupKeys;
import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.RowHasher;
import dev.ashlar.format.ipc.ArrowIpc;
import dev.ashlar.format.ipc.IpcWriter;
import dev.ashlar.memory.MemoryListener;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.testing.RandomData;
import dev.ashlar.testing.Values;
import dev.ashlar.type.Schema;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.channels.Channels;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * The harness "same answer, any schedule": runs a query with random batch sizes, thresholds, modes,
 * hashes, threads and stages, under a host that asks for spills at random.
 */
final class Schedule {
  private final RandomData data;
  private final Random random;

  Schedule(RandomData data) {
    this.data = data;
    this.random = data.random();
  }

  List<List<?>> run(GroupBy query, Schema schema, List<Batch> batches, MemoryPool pool) {
    if (random.nextInt(3) > 0) {
      return stage(query, schema, Stage.SINGLE, batches, pool, Values::rows);
    }
    int cut = random.nextInt(batches.size() + 1);
    try (MemoryPool transport = MemoryPool.unlimited();
        Owned<Batch> states = new Owned<>()) {
      for (List<Batch> part :
          List.of(batches.subList(0, cut), batches.subList(cut, batches.size()))) {
        states.addAll(
            stage(
                query,
                schema,
                Stage.PARTIAL,
                part,
                pool,
                partial -> throughIpc(partial, transport)));
      }
      return stage(query, schema, Stage.FINAL, states, pool, Values::rows);
    }
  }

  private <T> T stage(
      GroupBy query,
      Schema schema,
      Stage stage,
      List<Batch> batches,
      MemoryPool parent,
      Function<BatchReader, T> read) {
    Host host = new Host(data.pick(List.of(Integer.MAX_VALUE, Integer.MAX_VALUE, 40, 9)));
    try (MemoryPool pool = parent.child("host", Long.MAX_VALUE, host);
        Aggregation operator = vary(query).open(schema, stage, pool);
        Owned<Batch> output = new Owned<>()) {
      host.operator = operator;
      if (random.nextBoolean() && batches.stream().map(Batch::schema).distinct().count() == 1) {
        try (BatchReader input = BatchReader.of(batches.getFirst().schema(), batches)) {
          operator.finishWith(input);
          output.addAll(operator.readAll());
        }
      } else {
        for (Batch batch : batches) {
          operator.push(batch);
          for (Batch early; random.nextBoolean() && (early = operator.poll()) != null; ) {
            output.add(early);
          }
          host.maybeSpill();
        }
        operator.finish();
        output.addAll(operator.readAll());
      }
      output.forEach(batch -> batch.columns().forEach(Array::validate));
      try (BatchReader result = BatchReader.of(operator.schema(), output)) {
        return read.apply(result);
      }
    }
  }

  private GroupBy vary(GroupBy query) {
    return query
        .batchSize(data.pick(List.of(3, 64, 8192)))
        .threads(data.pick(List.of(1, 1, 2, 3)))
        .tuned(
            new Tuning(
                data.pick(List.of(GroupKeys.Mode.values())),
                RowHasher.withSeed(random.nextLong()).weakened(data.pick(List.of(1, 4, 63, 63))),
                data.pick(List.of(7, 50, 1 << 15)),
                data.pick(List.of(2, 16, 1 << 17)),
                data.pick(List.of(5, 40, 1 << 21)),
                data.pick(List.of(16L, 256L << 10))));
  }

  private static Owned<Batch> throughIpc(BatchReader states, MemoryPool transport) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (IpcWriter writer =
        IpcWriter.stream(Channels.newChannel(bytes), states.schema(), transport)) {
      states.forEach(writer::write);
      writer.finish();
    }
    try (BatchReader reader =
        ArrowIpc.open(new ByteArrayInputStream(bytes.toByteArray()), transport)) {
      return reader.readAll();
    }
  }

  /** Grants everything, but now and then asks for a spill, also from inside a request. */
  private static final class Host implements MemoryListener {
    private final int period;
    private final AtomicInteger calls = new AtomicInteger();
    volatile Aggregation operator;

    Host(int period) {
      this.period = period;
    }

    void maybeSpill() {
      int call = calls.incrementAndGet();
      if (call % period == 0 && call / period <= 6 && operator != null) {
        operator.spill();
      }
    }

    @Override
    public boolean acquire(long bytes) {
      maybeSpill();
      return true;
    }

    @Override
    public void release(long bytes) {}
  }
}

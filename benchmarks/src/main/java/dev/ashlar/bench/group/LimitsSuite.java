package dev.ashlar.bench.group;

import dev.ashlar.aggregate.Aggregate;
import dev.ashlar.aggregate.Aggregation;
import dev.ashlar.aggregate.Stage;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.RowHasher;
import dev.ashlar.bench.Race;
import dev.ashlar.bench.Report;
import dev.ashlar.bench.Settings;
import dev.ashlar.bench.Suite;
import dev.ashlar.format.ipc.ArrowIpc;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.Types;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Supplier;

/**
 * Grouping under a memory limit, what it takes without one, and what the adapters cost. Ashlar's
 * spilling runs are each in a JVM of their own with a 128 MiB heap.
 */
public final class LimitsSuite implements Suite {
  private static final long LIMIT = 256 << 20;
  private static final Query SUMS = Query.of("sums", "k", Query.call("sum", "v"), Query.count());

  @Override
  public void run(Settings settings, Report report) throws Exception {
    if (settings.selects("spill")) {
      spill(settings.number("rows", 100_000_000), report);
    }
    if (settings.selects("unlimited")) {
      unlimited(report);
    }
    if (settings.selects("adapters")) {
      adapters(report);
    }
  }

  /** Each sparse 64-bit key comes twice, half the input apart. */
  private static void spill(int rows, Report report) throws Exception {
    Supplier<Table> recipe =
        () ->
            new Table(
                rows,
                List.of(
                    Table.longs("k", Types.INT64, row -> RowHasher.mix(row % (rows / 2)) >> 1),
                    Table.longs("v", Types.INT32, row -> Table.uniform(row, 1, 100))));
    Path file = Table.file("spill-" + rows, recipe, List.of());
    LimitedRun limited = LimitedRun.fork(file, LIMIT);
    LimitedRun unlimited = LimitedRun.fork(file, Long.MAX_VALUE);
    Map<String, Double> seconds = new LinkedHashMap<>();
    seconds.put(Report.OURS, limited.seconds());
    seconds.put(Report.OURS + ", unlimited", unlimited.seconds());
    Path database = Path.of(file + ".duckdb");
    boolean loaded = Files.exists(database);
    try (DuckDbEngine duckDb = new DuckDbEngine(database.toString())) {
      if (!loaded) {
        duckDb.load(file);
      }
      duckDb.useThreads(1);
      for (long limit = LIMIT; seconds.size() < 3; limit += limit / 2) {
        duckDb.execute("set memory_limit = '%dMiB'".formatted(limit >> 20));
        try {
          long start = System.nanoTime();
          Digest theirs = duckDb.digest(SUMS, "(" + SUMS.sql(Query.Call::duckDb) + ")");
          seconds.put("DuckDB in %d MiB".formatted(limit >> 20), (System.nanoTime() - start) / 1e9);
          if (!theirs.equals(limited.digest()) || !theirs.equals(unlimited.digest())) {
            throw new IllegalStateException(
                "the answers differ: " + List.of(theirs, limited, unlimited));
          }
        } catch (SQLException e) {
          if (!String.valueOf(e.getMessage()).contains("Out of Memory")) {
            throw e;
          }
        }
      }
    }
    report
        .table("%,d rows and half as many groups in 256 MiB, one thread".formatted(rows), "s")
        .put("sum and count", seconds);
    report.note(
        "The pool's peak is %.2fx the limit, and resident memory beyond the JVM's own peaks at %.2fx."
            .formatted((double) limited.peak() / LIMIT, (double) limited.resident() / LIMIT));
  }

  private static void unlimited(Report report) throws Exception {
    Query q10 = H2o.QUERIES.getLast();
    Path file = H2o.file(10_000_000);
    Map<String, Double> peaks = new LinkedHashMap<>();
    try (MemoryPool inputs = MemoryPool.unlimited();
        BatchReader reader = ArrowIpc.open(file, inputs);
        Owned<Batch> table = reader.readAll()) {
      String figures = "";
      for (int run = 0; run < 3; run++) {
        try (MemoryPool pool = MemoryPool.unlimited()) {
          figures = pushAndDrain(q10, table, pool);
          peaks.put(Report.OURS, pool.peak() / 0x1p20);
        }
      }
      report.note(figures);
    }
    try (DuckDbEngine duckDb = new DuckDbEngine("")) {
      duckDb.load(file);
      duckDb.useThreads(1);
      peaks.put(duckDb.name(), duckDb.peakBytes(q10) / 0x1p20);
    }
    report
        .table("Peak memory beyond the input, with the result streamed", "MiB")
        .put("h2o q10, 10M groups", peaks);
  }

  private static String pushAndDrain(Query query, List<Batch> table, MemoryPool pool) {
    long longest = 0;
    StringJoiner held = new StringJoiner(", ");
    try (Aggregation operator = query.ours().open(table.getFirst().schema(), Stage.SINGLE, pool)) {
      for (Batch whole : table) {
        for (int from = 0; from < whole.rowCount(); from += 8192) {
          try (Batch batch = whole.slice(from, Math.min(8192, whole.rowCount() - from))) {
            long start = System.nanoTime();
            operator.push(batch);
            longest = Math.max(longest, System.nanoTime() - start);
          }
        }
      }
      operator.finish();
      long[] nextMark = {0};
      operator.forEach(_ -> {
        if (operator.metrics().rowsOut() > nextMark[0]) {
          held.add(Long.toString(pool.used() >> 20));
          nextMark[0] += 2_000_000;
        }
      });
    }
    return "On h2o q10, the slowest push of 8,192 rows takes %.1f ms. After each 2M groups drained, the pool holds %s MiB."
        .formatted(longest / 1e6, held);
  }

  private static void adapters(Report report) throws Exception {
    Report.Table table =
        report.table("A sum through each way of writing a function, 10M rows", "ms");
    try (AshlarEngine engine = new AshlarEngine()) {
      engine.load(H2o.file(10_000_000));
      for (String key : List.of("id4", "id6")) {
        Race race = new Race();
        Adapters.SUMS.forEach((name, sum) ->
            race.add(
                name,
                engine.contender(
                    Query.of(
                        name,
                        key,
                        new Query.Call(
                            Aggregate.of("sum", sum, "v1"), List.of("v1"), "", "", "")))));
        table.put(
            key.equals("id4") ? "100 groups" : "100,000 groups",
            race.run(Duration.ofMillis(200), 3, 1e6));
      }
    }
  }
}

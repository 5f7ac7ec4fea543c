package dev.ashlar.bench.kernels;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.bench.PythonPeer;
import dev.ashlar.bench.Race;
import dev.ashlar.bench.Report;
import dev.ashlar.bench.Settings;
import dev.ashlar.kernel.Cast;
import dev.ashlar.kernel.DictionaryViews;
import dev.ashlar.kernel.DictionaryViews.Strategy;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.Types;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Dictionary to view, in nanoseconds a row. Each call casts the next of many batches with other
 * keys. Only the contender that says so keeps a dictionary's views from call to call.
 */
public final class ViewsSuite extends KernelSuite {
  private static final String SHARED = Report.OURS + ", shared dictionary";
  private static final String GATHER = "Unsafe gather";
  private static final String DATAFUSION =
      """
      import datafusion
      def query(batches, sql):
          context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(1))
          context.register_record_batches("t", [batches])
          return context, context.sql(sql)
      """;

  @Override
  protected Map<String, Map<String, Double>> measure(Settings settings, boolean peers)
      throws Exception {
    Map<String, Map<String, Double>> costs = new LinkedHashMap<>();
    try (MemoryPool pool = MemoryPool.unlimited();
        Exchange fusion = peers ? new Exchange(PythonPeer.dataFusion(1), pool) : null) {
      if (fusion != null) {
        fusion.python.exec(DATAFUSION);
      }
      warmUp(pool);
      for (Dictionaries.Shape shape : Dictionaries.shapes()) {
        if (settings.selects(shape.toString())) {
          try (Owned<AutoCloseable> open = new Owned<>()) {
            Dictionaries data = open.keep(new Dictionaries(shape, pool));
            Race race = inProcess(data, open, pool);
            if (fusion != null) {
              addPeers(race, data, fusion, open, pool);
            }
            costs.put(shape.toString(), time(shape.toString(), race, settings, shape.rows()));
          }
        }
      }
    }
    return costs;
  }

  @Override
  protected void report(Map<String, Map<String, Double>> costs, Report report) {
    String scalar = ", scalar";
    table(
        costs,
        report.table("Dictionary to view", "ns a row"),
        Report.OURS,
        Report.OURS + scalar,
        SHARED,
        "DataFusion 44",
        "Arrow Java");
    report.note(
        "DataFusion 44 is left out where it gives an empty string for a null value, and both peers where they have no cast from binary to string views.");
    table(
        costs,
        report.table("The gate beside each strategy", "ns a row"),
        "automatic",
        "dense",
        "sparse");
    table(
        costs,
        report.table(
            "Dense, with the dictionary's views at hand, beside a bare gather", "ns a row"),
        SHARED,
        SHARED + scalar,
        GATHER);
  }

  /** The first contender is the one that the table's leads are for. */
  private static void table(
      Map<String, Map<String, Double>> costs, Report.Table table, String... contenders) {
    costs.forEach((cell, cost) ->
        Stream.of(contenders)
            .filter(cost::containsKey)
            .forEach(name ->
                table.put(
                    cell,
                    name.replace(contenders[0], Report.OURS),
                    Objects.requireNonNull(cost.get(name)))));
  }

  /** Every kind of cell runs first, so that the compiler cannot specialise for the one timed. */
  private static void warmUp(MemoryPool pool) throws Exception {
    for (Dictionaries.Shape shape : Dictionaries.shapes()) {
      if (shape.rows() <= 8192 && shape.values() <= 32_768) {
        try (Owned<AutoCloseable> open = new Owned<>()) {
          inProcess(open.keep(new Dictionaries(shape, pool)), open, pool)
              .run(Duration.ofMillis(10), 1, 1);
        }
      }
    }
  }

  private static Race inProcess(Dictionaries data, Owned<AutoCloseable> open, MemoryPool pool) {
    Race race = new Race().rehearsed();
    add(race, Report.OURS, data, pool, batch -> Cast.cast(batch, Types.STRING_VIEW, pool));
    Supplier<DictionaryViews> fresh =
        () -> new DictionaryViews(Types.STRING_VIEW, Cast.OnMisfit.FAIL, pool);
    for (Strategy strategy : Strategy.values()) {
      String name = strategy.name().toLowerCase(Locale.ROOT);
      add(
          race,
          name,
          data,
          pool,
          batch -> {
            try (DictionaryViews views = fresh.get()) {
              return views.cast(batch, strategy);
            }
          });
    }
    DictionaryViews kept = open.keep(fresh.get());
    add(race, SHARED, data, pool, batch -> kept.cast(batch, Strategy.DENSE));
    open.keep(new UnsafeGather(data, pool)).enter(race, GATHER);
    return race;
  }

  private static void add(
      Race race,
      String name,
      Dictionaries data,
      MemoryPool pool,
      Function<DictionaryArray, Array> cast) {
    race.add(
        name,
        () -> {
          try (Array views = cast.apply(data.batch(0))) {
            return Exchange.digest(views, pool);
          }
        },
        () -> {
          try (Array views = cast.apply(data.batch(data.next()))) {
            return views.length();
          }
        });
  }

  private static void addPeers(
      Race race, Dictionaries data, Exchange fusion, Owned<AutoCloseable> open, MemoryPool pool)
      throws IOException {
    if (data.shape.variant() == Dictionaries.Variant.BINARY) {
      return;
    }
    open.keep(new ArrowDecode(data, pool)).enter(race, "Arrow Java");
    if (data.shape.variant() == Dictionaries.Variant.NULL_VALUES) {
      return;
    }
    try (Batch batch = Batch.of(List.of("d"), data.all)) {
      fusion.send("whole", batch);
    }
    // The plan is made beforehand, and one call goes through every batch in native code.
    fusion.python.exec(
        """
        batches = [whole.slice(at, %1$d) for at in range(0, len(whole), %1$d)]
        context, counted = query(batches, "SELECT count(arrow_cast(d, 'Utf8View')) FROM t")
        plan = counted.execution_plan()
        """
            .formatted(data.shape.rows()));
    String first =
        "query(batches[:1], \"SELECT arrow_cast(d, 'Utf8View') FROM t\")[1].to_arrow_table()";
    race.add(
        "DataFusion 44",
        fusion
            .python
            .contender("list(context.execute(plan, 0))", () -> fusion.answer(first))
            .scaled(data.batchCount()));
  }
}

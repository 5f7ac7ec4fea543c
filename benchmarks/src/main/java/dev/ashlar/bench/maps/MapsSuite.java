package dev.ashlar.bench.maps;

import dev.ashlar.bench.Race;
import dev.ashlar.bench.Report;
import dev.ashlar.bench.Settings;
import dev.ashlar.bench.kernels.KernelSuite;
import dev.ashlar.memory.Owned;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Both forms of map lookup, with the keys' uniqueness unknown and known. */
public final class MapsSuite extends KernelSuite {
  @Override
  protected Map<String, Map<String, Double>> measure(Settings settings, boolean peers)
      throws Exception {
    try (Owned<AutoCloseable> open = new Owned<>()) {
      List<Engine> engines = new ArrayList<>(List.of(open.keep(new AshlarEngine())));
      // Every cell runs first, so that the compiler cannot specialise for the ones timed.
      race(Cell.all(), engines, Duration.ofMillis(2), 1, (_, _) -> {});
      if (peers) {
        engines.add(new SparkEngine());
        engines.add(open.keep(new DuckDbEngine()));
        engines.add(open.keep(new PythonEngine.PyArrow()));
        engines.add(open.keep(new PythonEngine.DataFusion()));
      }
      Map<String, Map<String, Double>> costs = new LinkedHashMap<>();
      Report.Table progress = new Report().table("progress", "ns a row");
      race(
          Cell.all().stream().filter(cell -> settings.selects(cell.toString())).toList(),
          engines,
          Duration.ofMillis(10),
          settings.quick() || !peers ? 3 : 5,
          (cell, cost) -> {
            costs.put(cell, cost);
            progress.put(cell, cost);
          });
      return costs;
    }
  }

  @Override
  protected void report(Map<String, Map<String, Double>> costs, Report report) {
    Map<Cell, Map<String, Double>> byCell = new LinkedHashMap<>();
    Cell.all().forEach(cell -> byCell.compute(cell, (_, _) -> costs.get(cell.toString())));
    report.note(Leads.summary(byCell));
    Map<Integer, Report.Table> tables = new HashMap<>();
    byCell.forEach((cell, cost) -> {
      Report.Table table =
          tables.computeIfAbsent(
              cell.rows(), rows -> report.table("Map lookup, rows a call: " + rows, "ns a row"));
      cost.forEach((contender, nanos) -> table.put(cell.toString(), contender, nanos));
    });
  }

  private static void race(
      List<Cell> cells,
      List<Engine> engines,
      Duration warmUp,
      int rounds,
      BiConsumer<String, Map<String, Double>> results)
      throws Exception {
    MapData loaded = null;
    for (Cell cell : cells) {
      MapData data = MapData.of(cell);
      Race race = new Race();
      for (Engine engine : engines) {
        if (!data.equals(loaded)) {
          engine.load(data);
        }
        engine.enter(race, cell);
      }
      loaded = data;
      results.accept(cell.toString(), race.run(warmUp, rounds, cell.totalRows()));
    }
  }
}

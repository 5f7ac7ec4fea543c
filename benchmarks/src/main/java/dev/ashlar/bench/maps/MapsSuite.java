package dev.ashlar.bench.maps;

import dev.ashlar.bench.Race;
import dev.ashlar.bench.Report;
import dev.ashlar.bench.Settings;
import dev.ashlar.bench.Suite;
import dev.ashlar.memory.Owned;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Both forms of map lookup, in nanoseconds a row. {@code --peers REGEX} picks among {@code spark},
 * {@code duckdb}, {@code pyarrow}, {@code datafusion} and {@code scalar}, which is Ashlar in a
 * second JVM without the Vector API.
 */
public final class MapsSuite implements Suite {
  private static final String SCALAR = ", scalar";

  @Override
  public void run(Settings settings, Report report) throws Exception {
    Predicate<String> peers =
        Pattern.compile(settings.named().getOrDefault("peers", "")).asPredicate();
    List<Cell> cells = Cell.all().stream().filter(c -> settings.selects(c.toString())).toList();
    Map<Cell, Map<String, Double>> costs = measure(cells, peers, settings.quick() ? 3 : 5);
    if (peers.test("scalar")) {
      addScalarTwin(settings.named().getOrDefault("only", ""), cells, costs);
    }
    report.note(
        Leads.summary(
            costs,
            List.of(
                Report.OURS,
                AshlarEngine.UNIQUE,
                Report.OURS + SCALAR,
                AshlarEngine.UNIQUE + SCALAR)));
    Map<Integer, Report.Table> tables = new HashMap<>();
    costs.forEach((cell, cost) -> {
      Report.Table table =
          tables.computeIfAbsent(
              cell.rows(),
              rows -> report.table("Map lookup, " + rows + " rows a call", "ns a row"));
      cost.forEach((contender, nanos) -> table.put(cell.toString(), contender, nanos));
    });
  }

  /** The second JVM: prints Ashlar's two costs in each cell that {@code args[0]} selects. */
  public static void main(String[] args) throws Exception {
    Predicate<String> only = Pattern.compile(args[0]).asPredicate();
    List<Cell> cells = Cell.all().stream().filter(cell -> only.test(cell.toString())).toList();
    measure(cells, _ -> false, 3)
        .values()
        .forEach(cost -> cost.values().forEach(System.out::println));
  }

  private static void addScalarTwin(
      String only, List<Cell> cells, Map<Cell, Map<String, Double>> costs) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-Dashlar.vector=false", MapsSuite.class.getName(), only));
    Process twin =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try (BufferedReader lines = twin.inputReader()) {
      for (Cell cell : cells) {
        for (String name : List.of(Report.OURS, AshlarEngine.UNIQUE)) {
          String nanos = Objects.requireNonNull(lines.readLine(), "the scalar twin failed");
          Objects.requireNonNull(costs.get(cell)).put(name + SCALAR, Double.parseDouble(nanos));
        }
      }
    }
  }

  private static Map<Cell, Map<String, Double>> measure(
      List<Cell> cells, Predicate<String> peers, int rounds) throws Exception {
    try (Owned<AutoCloseable> open = new Owned<>()) {
      List<Engine> engines = new ArrayList<>(List.of(open.keep(new AshlarEngine())));
      // Every kind of cell runs first, so that the compiler cannot specialise for the one timed.
      List<Cell> all = Cell.all();
      race(
          IntStream.range(0, all.size() / 3).mapToObj(i -> all.get(3 * i)).toList(),
          engines,
          1,
          null);
      if (peers.test("spark")) {
        engines.add(new SparkEngine());
      }
      if (peers.test("duckdb")) {
        engines.add(open.keep(new DuckDbEngine()));
      }
      if (peers.test("pyarrow")) {
        engines.add(open.keep(new PythonEngine.PyArrow()));
      }
      if (peers.test("datafusion")) {
        engines.add(open.keep(new PythonEngine.DataFusion()));
      }
      return race(cells, engines, rounds, new Report().table("progress", "ns a row"));
    }
  }

  private static Map<Cell, Map<String, Double>> race(
      List<Cell> cells, List<Engine> engines, int rounds, Report.@Nullable Table progress)
      throws Exception {
    Map<Cell, Map<String, Double>> costs = new LinkedHashMap<>();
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
      Map<String, Double> cost = race.run(Duration.ofMillis(10), rounds, cell.totalRows());
      costs.put(cell, cost);
      if (progress != null) {
        progress.put(cell.toString(), cost);
      }
    }
    return costs;
  }
}

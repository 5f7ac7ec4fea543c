package dev.ashlar.bench.kernels;

import dev.ashlar.bench.Race;
import dev.ashlar.bench.Report;
import dev.ashlar.bench.Settings;
import dev.ashlar.bench.Suite;
import java.io.BufferedReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A suite of cells that is measured twice: beside its peers, and alone in a second JVM that does
 * without the Vector API. {@code --scalar no} skips the second. Both start with a {@link
 * Rehearsal}.
 */
public abstract class KernelSuite implements Suite {
  /** Returns each selected cell's costs by contender. */
  protected abstract Map<String, Map<String, Double>> measure(Settings settings, boolean peers)
      throws Exception;

  protected abstract void report(Map<String, Map<String, Double>> costs, Report report);

  @Override
  public final void run(Settings settings, Report report) throws Exception {
    Rehearsal.run();
    Map<String, Map<String, Double>> costs = measure(settings, true);
    if (!"no".equals(settings.named().get("scalar"))) {
      addScalarTwin(settings, costs);
    }
    report(costs, report);
  }

  /** The second JVM: takes a suite's class and {@code --only}, and prints each cost. */
  public static void main(String[] args) throws Exception {
    KernelSuite suite =
        Class.forName(args[0]).asSubclass(KernelSuite.class).getConstructor().newInstance();
    Rehearsal.run();
    suite
        .measure(new Settings(false, Map.of("only", args[1]), List.of()), false)
        .forEach((cell, costs) ->
            costs.forEach((name, cost) -> System.out.println(cell + "\t" + name + "\t" + cost)));
  }

  static Map<String, Double> time(String cell, Race race, Settings settings, int rows)
      throws Exception {
    Map<String, Double> costs =
        race.run(Duration.ofMillis(settings.quick() ? 40 : 80), settings.quick() ? 3 : 7, rows);
    new Report().table("progress", "ns a row").put(cell, costs);
    return costs;
  }

  private void addScalarTwin(Settings settings, Map<String, Map<String, Double>> costs)
      throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of("-Dashlar.vector=false", KernelSuite.class.getName(), getClass().getName()));
    command.add(settings.named().getOrDefault("only", ""));
    Process twin =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try (BufferedReader lines = twin.inputReader()) {
      lines
          .lines()
          .map(line -> line.split("\t", 3))
          .forEach(fields ->
              Objects.requireNonNull(costs.get(fields[0]))
                  .put(fields[1] + ", scalar", Double.parseDouble(fields[2])));
    }
    if (twin.waitFor() != 0) {
      throw new IllegalStateException("the run without the Vector API failed");
    }
  }
}

package dev.ashlar.bench;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Runs a JMH class into a table. A method named {@code work_contender} gives the column {@code
 * contender} of the row for {@code work} and its parameters. The class's setup compares answers.
 */
public final class Jmh {
  private Jmh() {}

  public static void run(Class<?> benchmarks, Settings settings, Report.Table table)
      throws Exception {
    List<String> methods =
        Arrays.stream(benchmarks.getMethods())
            .filter(method -> method.isAnnotationPresent(Benchmark.class))
            .map(Method::getName)
            .filter(settings::selects)
            .toList();
    if (methods.isEmpty()) {
      return;
    }
    CommandLineOptions given = new CommandLineOptions(settings.jmh().toArray(String[]::new));
    TimeValue iteration = TimeValue.milliseconds(settings.quick() ? 100 : 200);
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .parent(given)
            .mode(Mode.AverageTime)
            .timeUnit(TimeUnit.NANOSECONDS)
            .shouldFailOnError(true)
            .verbosity(given.verbosity().orElse(VerboseMode.SILENT))
            .forks(given.getForkCount().orElse(1))
            .warmupIterations(given.getWarmupIterations().orElse(4))
            .warmupTime(given.getWarmupTime().orElse(iteration))
            .measurementIterations(
                given.getMeasurementIterations().orElse(settings.quick() ? 3 : 5))
            .measurementTime(given.getMeasurementTime().orElse(iteration));
    methods.forEach(
        name -> options.include(Pattern.quote(benchmarks.getName() + "." + name) + "$"));
    for (RunResult result : new Runner(options.build()).run()) {
      BenchmarkParams params = result.getParams();
      String method = params.getBenchmark().substring(benchmarks.getName().length() + 1);
      int split = method.indexOf('_');
      String cell =
          method.substring(0, split)
              + params.getParamsKeys().stream()
                  .map(key -> ", " + key + " " + params.getParam(key))
                  .collect(joining());
      table.put(
          cell,
          method.substring(split + 1),
          result.getPrimaryResult().getStatistics().getPercentile(50));
    }
  }
}

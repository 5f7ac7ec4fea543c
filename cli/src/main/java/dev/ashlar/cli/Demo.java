package dev.ashlar.cli;

import dev.ashlar.aggregate.GroupBy;
import dev.ashlar.array.BatchReader;
import dev.ashlar.format.ipc.ArrowIpc;
import dev.ashlar.format.ipc.WriteOptions;
import dev.ashlar.kernel.Sort;
import dev.ashlar.kernel.SortKey;
import dev.ashlar.memory.MemoryPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "demo", description = "Writes an Arrow file of generated events, and groups it.")
final class Demo extends Job {
  private static final List<String> KEYS = List.of("country", "attrs['device']");
  private static final List<String> CALLS =
      List.of(
          "count(*) as requests",
          "count(distinct path) as paths",
          "sum(bytes) as bytes",
          "avg(ms) as latency");

  @Option(names = "--rows", paramLabel = "N", description = "The events (default: 10,000,000).")
  long rows = 10_000_000;

  @Option(
      names = "--keep",
      paramLabel = "FILE",
      description = "Write the events here, and keep them.")
  @Nullable Path keep;

  @Override
  void run(Console console, MemoryPool pool) throws IOException {
    if (rows < 0) {
      throw new IllegalArgumentException("--rows cannot be negative: " + rows);
    }
    Path file = keep != null ? keep : Files.createTempFile("ashlar-demo-", ".arrow");
    if (keep == null) {
      file.toFile().deleteOnExit();
    }
    try (BatchReader events = new Events(rows, pool);
        BatchReader counted = new Progress(events, console)) {
      Output.write(
          file.toString(), console, Output.arrow(counted, true, WriteOptions.DEFAULTS, pool));
      console.print(
          String.format(
              Locale.ROOT,
              "Wrote %,d events, %,d MiB: %s%n%n",
              rows,
              Files.size(file) >> 20,
              events.schema()));
    }
    try (MemoryPool grouping = pool.child("demo")) {
      group(file, console, grouping);
    }
  }

  private void group(Path file, Console console, MemoryPool pool) {
    Stopwatch watch = new Stopwatch();
    try (BatchReader events = ArrowIpc.open(file, pool)) {
      List<Expressions.Call> calls = CALLS.stream().map(Expressions::call).toList();
      List<Operand> operands =
          new ArrayList<>(KEYS.stream().map(key -> Expressions.key(key, events.schema())).toList());
      calls.forEach(call -> operands.addAll(call.operands()));
      GroupBy query =
          GroupBy.keys(KEYS)
              .aggregate(calls.stream().map(Expressions.Call::aggregate).toList())
              .threads(Runtime.getRuntime().availableProcessors());
      try (BatchReader columns = new Operands(events, operands, pool);
          BatchReader groups = watch.time(() -> query.run(columns, pool));
          BatchReader ordered =
              watch.time(() -> Sort.sort(groups, List.of(SortKey.descending("requests")), pool))) {
        console.print(
            "group by %s: %s%n%n".formatted(String.join(", ", KEYS), String.join(", ", CALLS)));
        Printer.table(ordered, Long.MAX_VALUE, console);
      }
    }
    console.print(
        String.format(
            Locale.ROOT,
            "%nRead, validated and grouped in %.2f s: %,.0f rows a second, with %.1f MiB of memory at the peak.%n",
            watch.seconds(),
            rows / watch.seconds(),
            pool.peak() / 0x1p20));
  }
}

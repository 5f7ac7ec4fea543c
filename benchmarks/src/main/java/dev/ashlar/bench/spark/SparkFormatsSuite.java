package dev.ashlar.bench.spark;

import dev.ashlar.bench.Jmh;
import dev.ashlar.bench.Report;
import dev.ashlar.bench.Settings;
import dev.ashlar.bench.Suite;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Element access, bulk copies, in-place kernels and the converters, against Spark 4.3. */
public final class SparkFormatsSuite implements Suite {
  @Override
  public void run(Settings settings, Report report) throws Exception {
    Settings forked =
        withDefaults(settings, Map.of("-wi", "3", "-w", "100ms", "-i", "3", "-r", "60ms"));
    Jmh.run(
        ElementBenchmark.class,
        // Three turns often end before the compiler has finished either side's loop.
        withDefaults(settings, Map.of("-wi", "7", "-w", "100ms", "-i", "3", "-r", "60ms")),
        report.table("Unsafe arrays, element by element", "ns an array"));
    Jmh.run(
        BulkBenchmark.class, forked, report.table("From and to primitive arrays", "ns an array"));
    Jmh.run(KernelBenchmark.class, forked, report.table("Kernels on unsafe arrays", "ns an array"));

    // Spark's code generator takes seconds to start, so these cells share this JVM.
    Settings shared =
        withDefaults(
            settings, Map.of("-f", "0", "-wi", "7", "-w", "100ms", "-i", "3", "-r", "70ms"));
    Jmh.run(
        LookupBenchmark.class,
        shared,
        report.table("Look a key up in a row's map of 32 entries", "ns a row"));
    Map<String, String> titles = new LinkedHashMap<>();
    titles.put("encode", "Columns to rows, against UnsafeProjection");
    titles.put("decode", "Rows to columns, against RowToColumnConverter");
    titles.put("hash", "Murmur3 of a batch, against generated code on unsafe rows");
    titles.put("write", "Columns to a shuffle stream, against UnsafeRowSerializer");
    titles.put("read", "A shuffle stream to columns, against UnsafeRowSerializer");
    for (Map.Entry<String, String> work : titles.entrySet()) {
      Map<String, String> only =
          Map.of(
              "only",
              "^(?=" + work.getKey() + "_).*(" + settings.named().getOrDefault("only", "") + ")");
      Jmh.run(
          BatchBenchmark.class,
          new Settings(shared.quick(), only, shared.jmh()),
          report.table(work.getValue(), "ns a batch"));
    }
  }

  /** The suite has some two hundred cells, so each gets less time than JMH's usual. */
  private static Settings withDefaults(Settings settings, Map<String, String> defaults) {
    List<String> options = new ArrayList<>(settings.jmh());
    defaults.forEach((option, value) -> {
      if (!settings.jmh().contains(option)) {
        options.addAll(List.of(option, value));
      }
    });
    return new Settings(settings.quick(), settings.named(), options);
  }

  static void requireSame(Object ours, Object theirs) {
    if (!Objects.deepEquals(ours, theirs)) {
      throw new IllegalStateException("the answers differ: " + ours + " and " + theirs);
    }
  }
}

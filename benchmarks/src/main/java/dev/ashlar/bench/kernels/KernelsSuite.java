package dev.ashlar.bench.kernels;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.bench.PythonPeer;
import dev.ashlar.bench.Race;
import dev.ashlar.bench.Report;
import dev.ashlar.bench.Settings;
import dev.ashlar.bench.kernels.Cells.Cell;
import dev.ashlar.memory.MemoryPool;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every kernel beside pyarrow, on one thread. */
public final class KernelsSuite extends KernelSuite {
  private static final int TINY_ROWS = 100;
  private static final String TINY = "tiny: ";

  private static final Set<String> ALSO_TINY =
      Set.of(
          "take int64",
          "take text",
          "filter int64, 50% kept",
          "compare int64 equal a value",
          "compare code equal a value",
          "sort indices by int64",
          "cast int32 to int64",
          "encode code as a dictionary",
          "hash int64",
          "logic and of maybe",
          "reduce sum of int32");

  @Override
  protected Map<String, Map<String, Double>> measure(Settings settings, boolean peers)
      throws Exception {
    Map<String, Map<String, Double>> costs = new LinkedHashMap<>();
    try (MemoryPool pool = MemoryPool.unlimited();
        Batch table = Exchange.throughFile(KernelData.table(pool), pool);
        Cells large = new Cells(table, KernelData.ROWS, pool);
        Cells tiny = new Cells(table, TINY_ROWS, pool);
        Exchange pyarrow = peers ? new Exchange(PythonPeer.pyarrowAndPolars(1), pool) : null) {
      if (pyarrow != null) {
        pyarrow.send("t", table);
        pyarrow.python.exec(Cells.PYTHON);
      }
      for (Cell cell : large.all) {
        if (settings.selects(cell.name())) {
          costs.put(
              cell.name(), time(cell.name(), race(cell, pyarrow, pool), settings, KernelData.ROWS));
        }
      }
      for (Cell cell : tiny.all) {
        String name = TINY + cell.name();
        if (ALSO_TINY.contains(cell.name()) && settings.selects(name)) {
          costs.put(name, time(name, race(cell, null, pool), settings, 1));
        }
      }
    }
    return costs;
  }

  @Override
  protected void report(Map<String, Map<String, Double>> costs, Report report) {
    report.note(KernelData.LEGEND);
    report.note(
        "pyarrow has no kernel to hash rows or compact views, and the dot product is NumPy's. Calls on 100 rows have no peer, which would mostly time Python.");
    Map<String, Report.Table> tables = new HashMap<>();
    costs.forEach((cell, cost) -> {
      Report.Table table =
          tables.computeIfAbsent(
              cell.substring(0, cell.indexOf(' ')),
              kernel ->
                  cell.startsWith(TINY)
                      ? report.table("Kernels, 100 rows", "ns a call")
                      : report.table("Kernel " + kernel + ", 1M rows", "ns an input row"));
      cost.forEach((contender, nanos) -> table.put(cell.replace(TINY, ""), contender, nanos));
    });
  }

  private static Race race(Cell cell, @Nullable Exchange pyarrow, MemoryPool pool) {
    Race race = new Race().add(Report.OURS, () -> answer(cell, pool), () -> finish(cell));
    String work = cell.python();
    return pyarrow == null || work == null
        ? race
        : race.add("pyarrow", pyarrow.python.contender(work, () -> answer(cell, work, pyarrow)));
  }

  static long finish(Cell cell) throws Exception {
    Object result = cell.ours().get();
    if (result instanceof AutoCloseable owned) {
      try (owned) {
        if (result instanceof BatchReader reader) {
          reader.forEach(_ -> {});
        }
      }
    }
    return result instanceof Number number ? number.longValue() : 0;
  }

  /** A sum of floats depends on their order, so it is compared in fewer digits. */
  private static Object answer(Cell cell, MemoryPool pool) throws Exception {
    Object result = Objects.requireNonNull(cell.ours().get());
    if (result instanceof Number number) {
      return number instanceof Double ? (Object) number.floatValue() : (Object) number.longValue();
    }
    try (AutoCloseable owned = (AutoCloseable) result) {
      return owned instanceof Array array
          ? Exchange.digest(array, pool)
          : Exchange.digest((BatchReader) owned, pool);
    }
  }

  private static Object answer(Cell cell, String work, Exchange pyarrow) throws IOException {
    if (cell.name().matches("(reduce|search) .*")) {
      String number = pyarrow.python.eval(work);
      return number.contains(".")
          ? (Object) (float) Double.parseDouble(number)
          : (Object) Long.parseLong(number);
    }
    // Row numbers are uint64 there and int32 here, and a decimal's float may be off in its last
    // bit.
    if (work.contains("indices")) {
      return pyarrow.answer(work + ".cast('int32')");
    }
    return pyarrow.answer(
        work.equals("price.cast('float64')")
            ? "pc.divide(pc.round(pc.multiply(" + work + ", 100.0)), 100.0)"
            : work);
  }
}

package dev.ashlar.bench.ipc;

import dev.ashlar.array.Batch;
import dev.ashlar.bench.PythonPeer;
import dev.ashlar.bench.Race;
import dev.ashlar.bench.Report;
import dev.ashlar.bench.Settings;
import dev.ashlar.bench.Suite;
import dev.ashlar.format.ipc.Compression;
import dev.ashlar.memory.MemoryPool;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;

/**
 * Streams of one batch repeated. Small batches go through memory, and large ones through a file in
 * the page cache. A read consumes every value; Ashlar and pyarrow also validate, Arrow Java does
 * not.
 */
public final class IpcSuite implements Suite {
  @Override
  public void run(Settings settings, Report report) throws Exception {
    Section write = new Section("Write", settings, report);
    Section read = new Section("Read", settings, report);
    Section compress = new Section("Compress", settings, report);
    Section decompress = new Section("Decompress", settings, report);
    try (MemoryPool pool = MemoryPool.unlimited();
        PythonPeer python = PythonPeer.pyarrowAndPolars(1)) {
      python.exec(Cell.PYARROW);
      report.note("pyarrow " + python.eval("pa.__version__"));
      for (int rows : List.of(1, 100, Cell.LARGE)) {
        for (Shape shape : Shape.values()) {
          String name = shape + " " + rows;
          try (Batch batch = shape.generate(rows, pool);
              Cell cell = new Cell(batch, pool, python)) {
            write.time(name, cell, cell::write);
            read.time(name, cell, cell::read);
            for (Compression codec : List.of(Compression.LZ4, Compression.ZSTD)) {
              if (rows == Cell.LARGE) {
                compress.time(name + " " + codec, cell, () -> cell.compress(codec));
                decompress.time(name + " " + codec, cell, () -> cell.decompress(codec));
              }
            }
          }
        }
      }
    }
  }

  private record Section(String title, Settings settings, Report.Table table) {
    Section(String title, Settings settings, Report report) {
      this(title, settings, report.table(title + " Arrow IPC", "µs a batch"));
    }

    void time(String row, Cell cell, Callable<Race> race) throws Exception {
      String name = row.toLowerCase(Locale.ROOT);
      if (settings.selects(title.toLowerCase(Locale.ROOT) + " " + name)) {
        Duration warmUp = Duration.ofMillis(settings.quick() ? 300 : 400);
        table.put(name, race.call().run(warmUp, settings.quick() ? 11 : 21, 1000.0 * cell.batches));
      }
    }
  }
}

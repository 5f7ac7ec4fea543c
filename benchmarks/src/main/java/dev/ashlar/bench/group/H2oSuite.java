package dev.ashlar.bench.group;

import dev.ashlar.array.BatchReader;
import dev.ashlar.bench.Report;
import dev.ashlar.bench.Settings;
import dev.ashlar.bench.Suite;
import dev.ashlar.format.ipc.ArrowIpc;
import dev.ashlar.memory.MemoryPool;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The ten h2o queries on plain strings. {@code --rows N} changes the 10M rows, and {@code --mixed
 * N} first runs them N times on heap and on mapped input, which spoils the JIT's profiles.
 */
public final class H2oSuite implements Suite {
  @Override
  public void run(Settings settings, Report report) throws Exception {
    int rows = settings.number("rows", 10_000_000);
    useOtherSegments(settings.number("mixed", 0));
    try (Contest contest = new Contest("h2o, %,d rows".formatted(rows), settings, report)) {
      contest.run("", () -> H2o.file(rows), H2o.QUERIES);
    }
  }

  private static void useOtherSegments(int times) throws IOException {
    for (int i = 0; i < times; i++) {
      Path file = H2o.file(200_000);
      MemorySegment heap = MemorySegment.ofArray(Files.readAllBytes(file));
      for (Query query : H2o.QUERIES) {
        try (MemoryPool pool = MemoryPool.unlimited();
            BatchReader onHeap = ArrowIpc.open(heap, pool);
            BatchReader mapped = ArrowIpc.map(file, pool)) {
          query.ours().run(onHeap, pool).close();
          query.ours().run(mapped, pool).close();
        }
      }
    }
  }
}

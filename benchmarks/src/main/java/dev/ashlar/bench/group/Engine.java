package dev.ashlar.bench.group;

import dev.ashlar.bench.Race;
import java.nio.file.Path;

/** A system that groups. Loading is not timed; a query is, up to its whole result in memory. */
interface Engine extends AutoCloseable {
  String name();

  /** Replaces table {@code t} by the contents of an Arrow file. */
  void load(Path file) throws Exception;

  void useThreads(int threads) throws Exception;

  Race.Contender contender(Query query) throws Exception;

  @Override
  void close();
}

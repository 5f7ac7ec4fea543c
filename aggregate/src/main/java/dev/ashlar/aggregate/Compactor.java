package dev.ashlar.aggregate;

import dev.ashlar.aggregate.Rows.Form;
import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.Columns;
import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import java.util.Arrays;
import java.util.List;

/**
 * Keeps the memory of partitions in proportion to their groups instead of their rows, by grouping a
 * partition's pages once they are several times the size they would have as state.
 *
 * <p>The first partition is the sample that tells that size: it is compacted whenever it doubles.
 * So keys that never repeat cost one partition's work, not all.
 */
final class Compactor {
  private final Plan plan;
  private final List<Partition> partitions;
  private final MemoryPool pool;
  private final long[] compactedBytes;
  private int next;
  private boolean refused;

  Compactor(Plan plan, List<Partition> partitions, MemoryPool pool) {
    this.plan = plan;
    this.partitions = partitions;
    this.pool = pool;
    this.compactedBytes = new long[partitions.size()];
  }

  /** Does work in proportion to the bytes just added, so that it keeps up and no push stalls. */
  void keepUpWith(long addedBytes) {
    long least = Math.max(plan.settings.tuning.compactionBytes(), compactedBytes[0]);
    long budget = 2 * addedBytes;
    for (int tried = 0; tried < compactedBytes.length && budget > 0 && !refused; tried++) {
      Partition partition = partitions.get(next);
      if (partition.pageBytes() > (next == 0 ? 2 : 4) * Math.max(least, compactedBytes[next])) {
        budget -= partition.pageBytes();
        compact(partition);
        compactedBytes[next] = partition.pageBytes();
      }
      next = (next + 1) % compactedBytes.length;
    }
  }

  /** Starts afresh, after the pages went to disk. */
  void reset() {
    Arrays.fill(compactedBytes, 0);
    refused = false;
  }

  /** The old pages stay until the new ones are whole, so that a refusal loses nothing. */
  private void compact(Partition partition) {
    try (GroupTable table = new GroupTable(plan, false, pool);
        Partition compacted = new Partition(partition.level)) {
      for (Partition.Page page : partition.pages()) {
        try (Partition.Page wide = page.widen(plan, pool)) {
          wide.rows()
              .forEachPart(Chunks.SIZE, chunk -> table.add(chunk, new GroupTable.Progress(0)));
        }
      }
      while (table.size() > 0) {
        int count = table.groupsIn(plan.settings.tuning.compactionBytes(), Chunks.SIZE);
        try (Batch states = table.peek(count, false);
            Columns copy = Columns.of(plan.pages(Form.STATE).fields(), pool)) {
          copy.reserve(count);
          copy.appendRange(states.columns(), 0, count);
          try (Owned<Array> columns = copy.buildFirst(count)) {
            compacted.add(
                new Partition.Page(Form.STATE, Batch.of(plan.pages(Form.STATE), count, columns)));
          }
        }
        table.drop(count);
      }
      partition.dropPages();
      partition.absorb(compacted);
    } catch (MemoryLimitException _) {
      // Compaction only saves memory; a spill will follow and make it.
      refused = true;
    }
  }
}

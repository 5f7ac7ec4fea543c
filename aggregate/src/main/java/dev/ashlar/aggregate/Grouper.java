package dev.ashlar.aggregate;

import dev.ashlar.aggregate.Rows.Form;
import dev.ashlar.array.Batch;
import dev.ashlar.array.Chunks;
import dev.ashlar.blocked.OffsetOverflowException;
import dev.ashlar.internal.Jit;
import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.Owned;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Groups one stream of rows within the memory there is. If they all fit one table, that is the
 * answer. Otherwise they end up in partitions, as rows or as state, and each partition is the
 * stream of another grouper.
 *
 * <pre>
 * rows --&gt; table --(too large, or memory is short)--&gt; partitions --(memory is short)--&gt; disk
 *    \-----------(nearly every key is new)------------^
 * </pre>
 *
 * <p>Every step either succeeds or changes nothing. When one is refused memory, the grouper frees
 * what it can and repeats it, and then tries it in halves.
 */
final class Grouper implements AutoCloseable {
  private final Plan plan;
  private final Workspace space;
  private Reduction reduction;
  private int level;
  private boolean splittable = true;
  private int attempts;
  private GroupTable table;

  /** Whether the table is to be retired before it takes more rows. */
  private boolean due;

  /** A table that takes no more rows. It moves to the partitions bit by bit, so no push stalls. */
  private @Nullable GroupTable retired;

  private @Nullable Partitioner partitioner;

  Grouper(Plan plan, int level, Reduction reduction, Workspace space) {
    this.plan = plan;
    this.level = level;
    this.reduction = reduction;
    this.space = space;
    this.table = newTable();
  }

  /** Readies a grouper that has emitted everything for a partition, keeping what it has learnt. */
  void restart(Partition partition, int expectedGroups) {
    level = partition.level;
    splittable = partition.splittable;
    due = false;
    reduction = new Reduction(plan.settings.tuning);
    try {
      table.expect(expectedGroups);
    } catch (MemoryLimitException _) {
      table.drop(0);
    }
  }

  int groups() {
    return table.size();
  }

  long tableBytes() {
    return table.allocatedBytes();
  }

  boolean isRising() {
    return table.isRising();
  }

  boolean isPartitioned() {
    return partitioner != null;
  }

  /** Adds a slice of rows, to the table or past it. */
  void add(Rows rows) {
    due |= isFull() && !(table.growsFreely() && (retired == null || table.staysRising(rows)));
    if (splittable && due && retired == null) {
      retire();
    }
    // A table that is due takes no rows while it waits for the one before it to drain.
    if (splittable && (reduction.bypasses(rows.count()) || due)) {
      scatter(rows);
    } else {
      insert(rows);
      if (table.growsFreely()) {
        reduction.exempt(rows.count(), groups());
      } else if (level == 0) {
        // A partition's keys are mostly new by nature, and splitting again would not change that.
        due =
            reduction.shouldRetire(rows.count(), groups())
                || (reduction.hasLongTail() && table.hashesSmallRows());
      }
    }
    drainRetired(rows.count(), false);
    if (partitioner != null) {
      partitioner.compactSome();
    }
  }

  /** Adds a slice of rows to the table. */
  void insert(Rows rows) {
    rows.forEachPart(Chunks.SIZE, chunk -> insert(chunk, 0));
  }

  void addOnlyGroup() {
    require(attempt(() -> table.addOnlyGroup(), false));
  }

  /** Turns rows into partial state, ungrouped, or returns null if there is no room for that. */
  @Nullable Batch passThrough(Rows rows) {
    try {
      return table.toStates(rows);
    } catch (MemoryLimitException | OffsetOverflowException _) {
      return null;
    }
  }

  /**
   * Takes the next groups from the table. Returns null when it is empty, and at once if there are
   * partitions: then {@link #takePartitions} has the rest.
   */
  @Nullable Batch emit(boolean results) {
    if (partitioner != null || table.size() == 0) {
      return null;
    }
    List<Batch> taken = new ArrayList<>(1);
    RuntimeException refusal =
        takeSome(
            table,
            table.groupsIn(space.batchBytes(), plan.settings.batchSize),
            results,
            batch -> taken.add(batch.share()));
    // The table may leave no room for even one of its groups, where a part of it would.
    require(refusal == null || (table.size() > 1 && evictTable()) ? null : refusal);
    return taken.isEmpty() ? null : taken.getFirst();
  }

  /** Moves all that is left into partitions and hands them over. */
  Owned<Partition> takePartitions() {
    retire();
    drainRetired(Integer.MAX_VALUE, true);
    try (Partitioner finished = partitioner()) {
      Owned<Partition> partitions = new Owned<>();
      require(attempt(() -> partitions.addAll(finished.finish()), false));
      partitioner = null;
      return partitions;
    }
  }

  /** Moves the partitions to disk, and returns whether that freed anything. */
  boolean spillPartitions() {
    return partitioner != null && space.spill(partitioner::spill);
  }

  /**
   * Moves the table to disk by way of the partitions, as far as there is memory to do that with.
   * Returns whether any of it moved.
   */
  boolean evictTable() {
    if (!splittable || (table.size() == 0 && retired == null)) {
      return false;
    }
    space.releaseBallast();
    long ceiling = space.pool.used() + space.sliceBytes() / 4;
    boolean moved = false;
    while (retired != null || table.size() > 0) {
      if (retired == null) {
        retire();
      }
      if (!drainRetired(1, false)) {
        break;
      }
      moved = true;
      // As the table shrinks, the runs on disk get longer.
      if (space.pool.used() > ceiling) {
        spillPartitions();
      }
    }
    spillPartitions();
    return moved;
  }

  /** Evicts the table unless it is one group, which would have to come back whole. */
  boolean evictTableIfUseful() {
    return (table.size() != 1 || retired != null) && evictTable();
  }

  @Override
  public void close() {
    table.close();
    if (retired != null) {
      retired.close();
    }
    if (partitioner != null) {
      partitioner.close();
    }
  }

  private void insert(Rows chunk, int firstAccumulator) {
    GroupTable.Progress progress = new GroupTable.Progress(firstAccumulator);
    RuntimeException refusal =
        attempt(
            () -> {
              // Or all of it would be indexed now. A chunk that is repeated breaks the order too.
              if (splittable && isFull() && table.isRising() && !table.staysRising(chunk)) {
                retire();
              }
              table.add(chunk, progress);
            },
            true);
    if (refusal != null) {
      halves(chunk, refusal).forEach(half -> insert(half, progress.next));
    }
  }

  private void scatter(Rows rows) {
    RuntimeException refusal = attempt(() -> partitioner().add(rows), false);
    if (refusal != null) {
      halves(rows, refusal).forEach(this::scatter);
    }
  }

  private static List<Rows> halves(Rows rows, RuntimeException refusal) {
    require(rows.count() > 1 ? null : refusal);
    int middle = (rows.from() + rows.to()) >>> 1;
    return List.of(rows.range(rows.from(), middle), rows.range(middle, rows.to()));
  }

  private void retire() {
    drainRetired(Integer.MAX_VALUE, true);
    if (table.size() > 0) {
      reduction.retired(table.size());
      partitioner();
      GroupTable fresh = newTable();
      retired = table;
      table = fresh;
    }
    due = false;
  }

  /**
   * Moves at least this many groups of the retired table, if it has them, to the partitions. If
   * memory is refused, it throws if it must and otherwise returns false.
   */
  private boolean drainRetired(int groups, boolean must) {
    for (long moved = 0; retired != null && moved < groups; ) {
      GroupTable source = retired;
      int before = source.size();
      int count = source.groupsIn(space.sliceBytes() / 2, plan.settings.tuning.sliceRows());
      RuntimeException refusal =
          takeSome(source, count, false, states -> partitioner().add(Rows.of(Form.STATE, states)));
      if (refusal != null) {
        require(must ? refusal : null);
        return false;
      }
      moved += before - source.size();
      if (source.size() == 0) {
        source.close();
        retired = null;
      }
    }
    return true;
  }

  /**
   * Lends {@code sink} as many of the first groups as fit, and drops them; or returns a refusal.
   */
  private @Nullable RuntimeException takeSome(
      GroupTable source, int count, boolean results, Consumer<Batch> sink) {
    RuntimeException refusal =
        attempt(
            () -> {
              try (Batch groups = source.peek(count, results)) {
                sink.accept(groups);
                source.drop(count);
              }
            },
            false);
    return refusal == null || count == 1 ? refusal : takeSome(source, count / 2, results, sink);
  }

  /**
   * Runs a step, freeing ever more while it is refused. Returns the last refusal, if it never ran.
   */
  @Nullable RuntimeException attempt(Runnable step, boolean mayEvict) {
    attempts++;
    try {
      return retry(step, mayEvict);
    } finally {
      attempts--;
    }
  }

  /** Whether a step is under way, so that only the grouper itself may evict its table. */
  boolean isBusy() {
    return attempts > 0;
  }

  private @Nullable RuntimeException retry(Runnable step, boolean mayEvict) {
    int remedy = 0;
    while (true) {
      try {
        // Apart, or the compiler would take seconds to inline all of a step into each caller.
        Jit.apart(step);
        return null;
      } catch (OffsetOverflowException overflow) {
        if (!mayEvict || remedy++ > 0 || !evictTable()) {
          return overflow;
        }
      } catch (MemoryLimitException refusal) {
        boolean freed = false;
        while (!freed && remedy < 4) {
          freed =
              switch (remedy++) {
                case 0 -> space.spillWaitingWork();
                case 1 -> mayEvict && evictTable();
                case 2 -> space.spillOtherWorkers();
                default -> true; // Once more regardless: a host may have made room meanwhile.
              };
        }
        if (!freed) {
          return refusal;
        }
      }
    }
  }

  static void require(@Nullable RuntimeException refusal) {
    if (refusal instanceof MemoryLimitException) {
      throw new MemoryLimitException(
          "a single group or row does not fit in memory, even after spilling all else ("
              + refusal.getMessage()
              + ")",
          refusal);
    }
    if (refusal != null) {
      throw refusal;
    }
  }

  private boolean isFull() {
    return groups() >= plan.settings.tuning.mostGroups();
  }

  private GroupTable newTable() {
    return new GroupTable(plan, level == 0, space.pool);
  }

  private Partitioner partitioner() {
    if (partitioner == null) {
      partitioner = new Partitioner(plan, level, space.pool);
    }
    return partitioner;
  }
}

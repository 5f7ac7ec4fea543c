package dev.ashlar.aggregate;

import dev.ashlar.aggregate.Rows.Form;
import dev.ashlar.aggregate.function.Accumulator;
import dev.ashlar.aggregate.keys.GroupBlocks;
import dev.ashlar.aggregate.keys.GroupKeys;
import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import java.util.ArrayList;
import java.util.List;

/** The keys and the accumulators of one set of groups, kept in step. */
final class GroupTable implements AutoCloseable {
  private final Plan plan;

  private final GroupKeys keys;
  private final Owned<Accumulator> accumulators;
  private final boolean flat;
  private final boolean inPlace;

  /** The groups that every accumulator has. After a refusal, some parts may have more. */
  private int size;

  private long fullBytes = -1;
  private int fullSize;
  private int[] ids = {};

  /** How far a chunk has got: the first accumulator that has not had it. */
  static final class Progress {
    int next;

    Progress(int next) {
      this.next = next;
    }
  }

  GroupTable(Plan plan, boolean takesPushedRows, MemoryPool pool) {
    Tuning tuning = plan.settings.tuning;
    this.plan = plan;

    this.keys =
        new GroupKeys(plan.keyTypes(takesPushedRows), tuning.fastestMode(), tuning.hasher(), pool);
    this.accumulators =
        Owned.create(
            plan.calls.size(),
            i ->
                new Accumulator(plan.calls.get(i).function(), plan.calls.get(i).arguments(), pool));
    this.flat = accumulators.stream().allMatch(Accumulator::isFlat);
    this.inPlace = pool.backend() == MemoryPool.Backend.MMAP;
  }

  int size() {
    return size;
  }

  /** Whether every part is a vector that grows in place, so that no size stalls a push. */
  boolean growsFreely() {
    return flat && inPlace && isRising() && size < Integer.MAX_VALUE / 2;
  }

  /** Whether it hashes rows that are only a few bytes, and so cheap to partition instead. */
  boolean hashesSmallRows() {
    return flat && keys.mode() == GroupKeys.Mode.PACKED;
  }

  boolean isRising() {
    return keys.mode() == GroupKeys.Mode.RISING;
  }

  boolean staysRising(Rows rows) {
    return keys.staysRising(rows.columns().subList(0, plan.keyCount), rows.from(), rows.count());
  }

  long allocatedBytes() {
    return keys.allocatedBytes()
        + accumulators.stream().mapToLong(Accumulator::allocatedBytes).sum();
  }

  /** Returns how many groups take about {@code bytes}: at least one, and {@code most} at most. */
  int groupsIn(long bytes, int most) {
    double share = (double) bytes / Math.max(bytesWhenFull(), 1);
    return (int) Math.clamp(share * fullSize, 1, Math.min(most, size));
  }

  /**
   * Some state is freed only with the last group, so a draining table goes by its size when full.
   */
  private long bytesWhenFull() {
    if (fullBytes < 0) {
      fullBytes = allocatedBytes();
      fullSize = size;
    }
    return fullBytes;
  }

  void expect(int groups) {
    keys.expect(groups);
    accumulators.forEach(accumulator -> accumulator.expect(groups));
  }

  /**
   * Adds a chunk. If memory is refused, call again with the same progress: the accumulators that
   * had the chunk keep it, even if the table is spilled in between, and the others get it then.
   */
  void add(Rows chunk, Progress progress) {
    ids = ids.length < chunk.count() ? new int[chunk.count()] : ids;
    keys.map(chunk.columns().subList(0, plan.keyCount), chunk.from(), chunk.count(), ids);
    growToKeys();
    for (; progress.next < accumulators.size(); progress.next++) {
      Accumulator accumulator = accumulators.get(progress.next);
      Accumulator.Input input = input(plan.calls.get(progress.next), chunk);
      if (chunk.form() == Form.STATE || plan.stage == Stage.FINAL) {
        accumulator.merge(input, chunk.from(), chunk.count(), ids);
      } else {
        accumulator.update(input, chunk.from(), chunk.count(), ids);
      }
    }
  }

  /** Makes the one group of a query without keys, which has a result even with no rows. */
  void addOnlyGroup() {
    keys.map(List.of(), 0, 1, new int[1]);
    growToKeys();
  }

  /**
   * Returns the first groups' keys and state or results, under the rule of {@link
   * GroupBlocks#peek}.
   */
  Batch peek(int count, boolean results) {
    try (Owned<Array> columns = keys.peek(count)) {
      for (Accumulator accumulator : accumulators) {
        columns.addAll((results ? accumulator.results() : accumulator.states()).peek(count));
      }
      return Batch.of(results ? plan.output : plan.partial, count, columns);
    }
  }

  void drop(int count) {
    size -= count;
    keys.drop(size == 0 ? keys.size() : count);
    for (Accumulator accumulator : accumulators) {
      GroupBlocks groups = accumulator.states();
      groups.drop(size == 0 ? groups.size() : count);
    }
  }

  /** Turns each row into a row of partial state, and leaves the groups alone. */
  Batch toStates(Rows rows) {
    try (Owned<Array> columns =
        keys.toOutput(rows.columns().subList(0, plan.keyCount), rows.from(), rows.count())) {
      for (int i = 0; i < accumulators.size(); i++) {
        columns.addAll(
            accumulators
                .get(i)
                .toStates(input(plan.calls.get(i), rows), rows.from(), rows.count()));
      }
      return Batch.of(plan.output, rows.count(), columns);
    }
  }

  @Override
  public void close() {
    keys.close();
    accumulators.close();
  }

  private void growToKeys() {
    for (Accumulator accumulator : accumulators) {
      accumulator.growTo(keys.size());
    }
    size = keys.size();
    fullBytes = -1;
  }

  private Accumulator.Input input(Plan.Call call, Rows rows) {
    List<Array> all = rows.columns();
    boolean pushed = rows.form() == Form.INPUT;
    List<Array> own = new ArrayList<>();
    for (int position : pushed ? call.inputs() : call.states()) {
      own.add(all.get(position));
    }
    return new Accumulator.Input(
        own,
        pushed && call.filter() >= 0 ? (BooleanArray) all.get(call.filter()) : null,
        pushed && plan.ordered ? (FixedWidthArray) all.getLast() : null);
  }
}

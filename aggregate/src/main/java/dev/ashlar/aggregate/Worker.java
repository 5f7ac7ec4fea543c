package dev.ashlar.aggregate;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.aggregate.Rows.Form;
import dev.ashlar.aggregate.spill.SpillSpace;
import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.blocked.OffsetOverflowException;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thread's share of an aggregation. It works in short steps under its lock, so that any other
 * thread can make it spill between two of them.
 */
final class Worker implements Workspace.Neighbours, AutoCloseable {
  private final Plan plan;
  private final Crew crew;
  private final Workspace space;
  private final ReentrantLock lock = new ReentrantLock();
  private final Reduction reduction;
  private final @Nullable SortedKeys sortedKeys;

  /** Takes the input. */
  private Grouper intake;

  /** What is due to come out, in order: groupers that take no more input, and ready batches. */
  private final Deque<AutoCloseable> outbox = new ArrayDeque<>();

  /** Groups one partition after another. */
  private @Nullable Grouper finisher;

  private @Nullable Partition source;
  private long readyBytes;
  private int lastGroups;
  private volatile boolean spillRequested;
  private boolean closed;

  Worker(Plan plan, Crew crew, MemoryPool pool, int threads, SpillSpace disk) {
    this.plan = plan;
    this.crew = crew;
    this.space = new Workspace(pool, threads, disk, this);
    this.reduction = new Reduction(plan.settings.tuning);
    this.sortedKeys = plan.settings.sorted ? new SortedKeys(plan, pool) : null;
    this.intake = new Grouper(plan, 0, reduction, space);
  }

  /** Takes rows of a pushed batch, of which the first has this place in the input. */
  void push(List<Array> columns, int from, int to, long ordinal) {
    Rows rows = new Rows(Form.INPUT, columns, from, to);
    space.expectInput(
        columns.isEmpty() ? 0 : (long) (rows.bytesPerRow() * columns.getFirst().length()));
    inSlices(
        rows,
        slice -> {
          boolean asGiven = !plan.ordered && columns.stream().noneMatch(Array::isForeign);
          try (Owned<Array> own = asGiven ? null : prepare(slice, ordinal + slice.from() - from)) {
            route(own == null ? slice : new Rows(Form.INPUT, own, 0, slice.count()));
          }
          crew.rowsIn.addAndGet(slice.count());
        });
    // The next request to spill may come before the next push, and needs ballast for this size.
    step(true, () -> null);
  }

  boolean isPartitioned() {
    return Locks.get(lock, () -> intake.isPartitioned());
  }

  long tableBytes() {
    return Locks.get(lock, () -> intake.tableBytes());
  }

  boolean hasNoGroups() {
    return Locks.get(lock, () -> intake.groups() == 0);
  }

  /** A large table of rising keys has no index, and partitions are cheaper than building one. */
  boolean isReadyToAbsorb() {
    return Locks.get(
        lock, () -> !intake.isRising() || intake.groups() < plan.settings.tuning.trialGroups());
  }

  /** Takes over the groups in another worker's table, if it has no partitions. */
  void absorb(Worker other) {
    for (Batch next; (next = other.step(false, () -> other.intake.emit(false))) != null; ) {
      try (Batch states = next) {
        inSlices(Rows.of(Form.STATE, states), slice -> intake.insert(slice));
      }
    }
  }

  /** Ends the input of a worker that holds all the groups. */
  void finishAlone(boolean inputWasEmpty) {
    Locks.with(
        lock,
        () -> {
          if (inputWasEmpty && plan.keyCount == 0) {
            intake.addOnlyGroup();
          }
          closeIntake();
        });
  }

  /** Ends the input of a worker that shares its groups with others. */
  Owned<Partition> finishInPartitions() {
    return Locks.get(lock, () -> intake.takePartitions());
  }

  /** Returns the next batch that this worker has or can make, or null if there is none now. */
  @Nullable Batch produce() {
    while (true) {
      Batch batch = step(false, this::emitPartition);
      if (batch != null) {
        return batch;
      }
      Partition partition = crew.backlog.take();
      if (partition != null) {
        load(partition);
      } else if (Locks.get(lock, outbox::isEmpty)) {
        return null;
      } else if ((batch = step(false, this::emitOutbox)) != null) {
        return batch;
      }
    }
  }

  /** Spills all that this worker holds, from any thread: now if it can, else after its step. */
  boolean spill() {
    spillRequested = true;
    return Locks.ifFree(lock, this::spillAll);
  }

  @Override
  public boolean spillWaitingWork() {
    boolean freed = space.releaseBallast();
    freed |= spillPages();
    for (Grouper grouper : groupers()) {
      freed |= !grouper.isBusy() && grouper.evictTable();
    }
    return freed;
  }

  @Override
  public boolean spillOtherWorkers() {
    return crew.spillAllBut(this);
  }

  @Override
  public void close() {
    Locks.with(
        lock,
        () -> {
          closed = true;
          try (Owned<AutoCloseable> all = new Owned<>()) {
            Stream.of(space, sortedKeys, intake, finisher, source)
                .filter(Objects::nonNull)
                .forEach(all::add);
            all.addAll(outbox);
            outbox.clear();
          }
        });
  }

  private void route(Rows rows) {
    if (sortedKeys != null) {
      int[] change = new int[1];
      Grouper.require(intake.attempt(() -> change[0] = sortedKeys.firstChange(rows), true));
      boolean due =
          intake.groups() >= Math.min(plan.settings.batchSize, Chunks.SIZE)
              || intake.isPartitioned();
      int cut = due && change[0] >= 0 ? change[0] : rows.to();
      intake.insert(rows.range(rows.from(), cut));
      if (cut < rows.to()) {
        closeIntake();
        intake.insert(rows.range(cut, rows.to()));
      }
    } else if (plan.stage != Stage.PARTIAL) {
      intake.add(rows);
    } else if (reduction.bypasses(rows.count())) {
      rows.forEachPart(plan.settings.batchSize, this::passThrough);
    } else {
      intake.insert(rows);
      if (reduction.shouldRetire(rows.count(), intake.groups())
          || intake.isPartitioned()
          || space.isTight()) {
        reduction.retired(intake.groups());
        closeIntake();
      }
    }
  }

  /** Ready batches cannot be spilled, so rows are grouped after all once many wait for a poll. */
  private void passThrough(Rows rows) {
    boolean hasRoom = readyBytes < Math.min(space.batchBytes(), 4 * space.sliceBytes());
    Batch states = hasRoom ? intake.passThrough(rows) : null;
    if (states == null) {
      intake.insert(rows);
      if (intake.groups() >= plan.settings.tuning.trialGroups()) {
        closeIntake();
      }
      return;
    }
    // Earlier rows must come out first.
    closeIntake();
    outbox.add(states);
    readyBytes += Rows.bytesIn(states);
    crew.rowsPassedThrough.addAndGet(rows.count());
  }

  private void closeIntake() {
    if (intake.groups() > 0 || intake.isPartitioned()) {
      outbox.add(intake);
      intake = new Grouper(plan, 0, reduction, space);
    }
  }

  /** Returns just these rows, in native memory, and their ordinals as a last column if needed. */
  private Owned<Array> prepare(Rows rows, long first) {
    try (Owned<Array> columns = new Owned<>()) {
      for (Array column : rows.columns()) {
        columns.add(localize(column, rows));
      }
      if (plan.ordered) {
        Grouper.require(intake.attempt(() -> columns.add(ordinals(first, rows.count())), true));
      }
      return columns.handOver();
    }
  }

  /**
   * A loop that has met a second kind of segment is many times slower from then on, for every query
   * in the JVM. One bulk copy keeps heap and mapped memory away from the loops.
   */
  private Array localize(Array column, Rows rows) {
    if (!column.isForeign()) {
      return column.slice(rows.from(), rows.count());
    }
    if (column instanceof DictionaryArray encoded) {
      // The values stay, since a table knows a shared dictionary by its identity.
      try (Array keys = localize(encoded.keys(), rows)) {
        return DictionaryArray.ofUnchecked(
            encoded.type(), (FixedWidthArray) keys, encoded.values());
      }
    }
    // The copy is only for speed and cannot be spilled, so very large rows go without it.
    long most = space.pool.used() + 2 * space.sliceBytes();
    try (Array copy = rows.copy(column, Types.decoded(column.type()), space.pool)) {
      return space.pool.used() <= most ? copy.share() : column.slice(rows.from(), rows.count());
    } catch (MemoryLimitException | OffsetOverflowException _) {
      return column.slice(rows.from(), rows.count());
    }
  }

  private Array ordinals(long first, int count) {
    try (Buffer buffer = space.pool.allocate(8L * count)) {
      MemorySegment ordinals = buffer.segment();
      for (int i = 0; i < count; i++) {
        ordinals.setAtIndex(LONG, i, first + i);
      }
      return FixedWidthArray.ofUnchecked(Types.INT64, count, null, buffer);
    }
  }

  private void load(Partition partition) {
    Grouper grouper =
        Locks.get(
            lock,
            () -> {
              source = partition;
              finisher =
                  finisher != null
                      ? finisher
                      : new Grouper(plan, partition.level, reduction, space);
              finisher.restart(
                  partition, (int) Math.min(partition.rowCount(), lastGroups + lastGroups / 16));
              return finisher;
            });
    for (Partition.Page next; (next = step(true, () -> take(partition, grouper))) != null; ) {
      try (Partition.Page page = next) {
        inSlices(page.rows(), grouper::add);
      }
    }
    lastGroups = Locks.get(lock, grouper::groups);
  }

  private Partition.@Nullable Page take(Partition partition, Grouper grouper) {
    List<Partition.@Nullable Page> taken = new ArrayList<>(1);
    Grouper.require(grouper.attempt(() -> taken.add(partition.take(plan, space.pool)), true));
    return taken.getFirst();
  }

  private @Nullable Batch emitPartition() {
    return finisher == null ? null : emit(finisher);
  }

  private @Nullable Batch emitOutbox() {
    if (outbox.peek() instanceof Grouper grouper) {
      Batch batch = emit(grouper);
      if (batch == null) {
        outbox.remove();
        grouper.close();
      }
      return batch;
    }
    Batch ready = (Batch) outbox.poll();
    readyBytes -= ready == null ? 0 : Rows.bytesIn(ready);
    return ready;
  }

  private @Nullable Batch emit(Grouper grouper) {
    Batch batch = grouper.emit(plan.stage != Stage.PARTIAL);
    if (batch == null && grouper.isPartitioned()) {
      crew.backlog.addAll(grouper.takePartitions());
    }
    return batch;
  }

  private void inSlices(Rows rows, Consumer<Rows> action) {
    int most = plan.settings.tuning.sliceRows();
    rows.forEachPart(
        (int) Math.clamp(space.sliceBytes() / rows.bytesPerRow(), 1, most),
        slice ->
            step(
                true,
                () -> {
                  action.accept(slice);
                  return null;
                }));
  }

  /** Runs one step, after seeing to cancellation, requests to spill and the memory for it. */
  private <T> @Nullable T step(boolean grows, Supplier<@Nullable T> work) {
    crew.checkRunning();
    boolean refused = false;
    try {
      space.obtainAdvance();
    } catch (MemoryLimitException _) {
      refused = grows;
    }
    lock.lock();
    try {
      if (spillRequested) {
        spillAll();
      } else if (refused || (grows && space.isTight())) {
        spillSome();
      }
      return work.get();
    } finally {
      lock.unlock();
    }
  }

  /** Pages go first: they are cheap to write, and a table that reduces rows is worth keeping. */
  private void spillSome() {
    long before = space.pool.used();
    spillPages();
    if (space.pool.used() > before - before / 4 && space.pool.used() > space.sliceBytes() / 4) {
      groupers().forEach(Grouper::evictTableIfUseful);
    }
  }

  private boolean spillAll() {
    if (closed) {
      return false;
    }
    space.releaseBallast();
    boolean freed = spillPages();
    for (Grouper grouper : groupers()) {
      freed |= grouper.evictTableIfUseful();
    }
    space.returnSpare();
    spillRequested = false;
    return freed;
  }

  private boolean spillPages() {
    boolean freed = space.spill(crew.backlog::spill);
    freed |= source != null && space.spill(source::spill);
    for (Grouper grouper : groupers()) {
      freed |= grouper.spillPartitions();
    }
    return freed;
  }

  private List<Grouper> groupers() {
    return Stream.concat(Stream.of(intake, finisher), outbox.stream())
        .filter(Grouper.class::isInstance)
        .map(Grouper.class::cast)
        .toList();
  }
}

package dev.ashlar.aggregate;

import dev.ashlar.aggregate.spill.SpillSpace;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.Schema;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A running group-by: the operator that an engine embeds. Push batches, {@link #finish}, and read
 * the result. A partial stage and one with sorted input have output early: {@link #poll} after each
 * push, or it piles up.
 *
 * <p>It keeps nothing of a pushed batch, so the caller may reuse those buffers at once. Result
 * batches are the caller's and outlive the operator. After a failure its memory and files are gone,
 * and it takes no more calls.
 *
 * <p>One thread at a time drives it. Any thread may call {@link #spill}, {@link #cancel}, {@link
 * #metrics} and {@link #close}.
 */
public final class Aggregation implements BatchReader {
  private final Plan plan;
  private final MemoryPool pool;
  private final SpillSpace disk;
  private final Crew crew;
  private final ReentrantLock driving = new ReentrantLock();
  private final AtomicLong rowsOut = new AtomicLong();

  /** Input that is read only as the output is. */
  private @Nullable BatchReader source;

  private @Nullable Schema lastSchema;
  private long nextOrdinal;
  private boolean finished;
  private boolean released;

  Aggregation(Plan plan, MemoryPool parent) {
    this.plan = plan;
    this.pool = parent.child("group-by");
    this.disk = new SpillSpace(plan.settings.spillDirectory, plan.settings.diskQuota);
    this.crew = new Crew(plan, pool, disk);
  }

  @Override
  public Schema schema() {
    return plan.output;
  }

  /** Adds a batch: rows, or for a final stage partial state. Its encodings may vary. */
  public void push(Batch batch) {
    checkInput(batch.schema());
    drive(() -> consume(batch, null));
  }

  /** Ends the input. */
  public void finish() {
    requireUnfinished();
    drive(this::endInput);
  }

  /**
   * Adds all of {@code input} on the query's threads, and ends the input. Where there is output
   * early, the input is read only as that is, and must stay open until then.
   */
  public void finishWith(BatchReader input) {
    checkInput(input.schema());
    if (plan.settings.sorted || plan.stage == Stage.PARTIAL) {
      source = input;
    } else {
      drive(() -> consume(null, input));
      finish();
    }
  }

  /** Returns a batch that is ready, which the caller closes, or null if there is none now. */
  public @Nullable Batch poll() {
    // Owned until the very end, in case the operator is stopped as the batch is made.
    try (Owned<Batch> next = new Owned<>()) {
      drive(() -> Optional.ofNullable(crew.next()).ifPresent(next::add));
      rowsOut.addAndGet(next.isEmpty() ? 0 : next.getFirst().rowCount());
      return next.isEmpty() ? null : next.removeFirst();
    }
  }

  @Override
  public @Nullable Batch next() {
    if (!finished && source == null) {
      throw new IllegalStateException("the input has not ended: call finish() first, or poll()");
    }
    Batch batch = poll();
    while (batch == null && !finished) {
      drive(this::pullSource);
      batch = poll();
    }
    return batch;
  }

  /**
   * Moves what the operator holds to disk, and returns the bytes that this freed. It may be called
   * from inside the pool's listener. A thread that is in the middle of a step, and does not end it
   * promptly, spills after that step instead.
   */
  public long spill() {
    long before = pool.used();
    // A failure, such as a full disk, is for the driving thread to report.
    crew.guard(() -> crew.spillAllBut(null));
    return Math.max(before - pool.used(), 0);
  }

  /** Stops the work: the call under way, or else the next, throws {@link CancellationException}. */
  public void cancel() {
    crew.fail(new CancellationException("the group-by was cancelled"));
    if (!crew.isCallerInside()) {
      Locks.ifFree(driving, this::release);
    }
  }

  /** Returns the figures so far, which show progress while a call is under way. */
  public Metrics metrics() {
    return new Metrics(
        crew.rowsIn.get(),
        rowsOut.get(),
        crew.rowsPassedThrough.get(),
        pool.peak(),
        disk.spills(),
        disk.bytesWritten(),
        disk.files());
  }

  /**
   * Frees the operator's memory and files; from inside a listener or a reader, as the call that is
   * under way ends. Batches that it gave out stay valid.
   */
  @Override
  public void close() {
    crew.fail(new IllegalStateException("this group-by is closed"));
    if (!crew.isCallerInside()) {
      Locks.with(driving, this::release);
    }
  }

  private void consume(@Nullable Batch batch, @Nullable BatchReader reader) {
    try (Morsels input = new Morsels(plan, batch, reader, nextOrdinal)) {
      crew.consume(input);
      nextOrdinal = input.ordinal();
    }
  }

  private void pullSource() {
    try (Batch batch = Objects.requireNonNull(source).next()) {
      if (batch != null) {
        consume(batch, null);
      } else {
        endInput();
      }
    }
  }

  private void endInput() {
    finished = true;
    crew.finish();
  }

  @SuppressWarnings("ReferenceEquality") // Only a shortcut past the comparison.
  private void checkInput(Schema schema) {
    requireUnfinished();
    if (schema != lastSchema) {
      plan.check(schema);
      lastSchema = schema;
    }
  }

  private void requireUnfinished() {
    if (finished || source != null) {
      throw new IllegalStateException("the input has already ended");
    }
  }

  private void drive(Runnable work) {
    Locks.with(
        driving,
        () -> {
          crew.guard(() -> {
            crew.checkRunning();
            work.run();
          });
          if (crew.hasFailed()) {
            release();
            crew.checkRunning();
          }
        });
  }

  private boolean release() {
    if (!released) {
      released = true;
      crew.close();
      pool.closeIntoParent();
    }
    return true;
  }
}

package dev.ashlar.aggregate;

import dev.ashlar.aggregate.spill.SpillSpace;
import dev.ashlar.array.Batch;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The workers of one aggregation, and what they share. Other threads work only during a call,
 * beside the caller, so none outlives it and a busy executor cannot stall it.
 */
final class Crew implements AutoCloseable {
  private static final long LEAST_BYTES_A_THREAD = 8 << 20;
  private static final long SMALL_MERGE_BYTES = 32 << 20;
  private static final Executor DAEMONS =
      Executors.newCachedThreadPool(
          Thread.ofPlatform().daemon().name("ashlar-group-by-", 1).factory());

  final Backlog backlog = new Backlog();
  final AtomicLong rowsIn = new AtomicLong();
  final AtomicLong rowsPassedThrough = new AtomicLong();

  private final Executor executor;
  private final List<Worker> workers;
  private final long roundBytes;

  /** Batches that the last round made and the caller has yet to take. */
  private final Queue<Batch> ready = new ConcurrentLinkedQueue<>();

  private final Set<Thread> insiders = ConcurrentHashMap.newKeySet();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  Crew(Plan plan, MemoryPool pool, SpillSpace disk) {
    boolean streams = plan.settings.sorted || plan.stage == Stage.PARTIAL;
    int threads =
        streams ? 1 : Math.clamp(pool.limit() / LEAST_BYTES_A_THREAD, 1, plan.settings.threads);
    this.executor = Objects.requireNonNullElse(plan.settings.executor, DAEMONS);
    this.roundBytes = Math.min(pool.limit() / 16, (16L << 20) * threads);
    this.workers =
        IntStream.range(0, threads)
            .mapToObj(i -> new Worker(plan, this, pool.child("thread " + i), threads, disk))
            .toList();
  }

  /** Has every thread take rows from {@code input} until it is empty. */
  void consume(Morsels input) {
    together(
        worker -> {
          for (Morsels.Morsel next; (next = input.next()) != null; ) {
            try (Morsels.Morsel morsel = next) {
              worker.push(morsel.columns(), morsel.from(), morsel.to(), morsel.ordinal());
            }
          }
        },
        input.usefulThreads());
  }

  /** Brings each key's rows together: in one table if that is cheap, otherwise in partitions. */
  void finish() {
    Worker largest = Collections.max(workers, Comparator.comparingLong(Worker::tableBytes));
    List<Worker> others = workers.stream().filter(worker -> !worker.equals(largest)).toList();
    // Partitions are merged on all threads, but each thread goes over its state three times.
    long cheap = Math.max(SMALL_MERGE_BYTES, 2 * largest.tableBytes());
    boolean alone =
        workers.stream().noneMatch(Worker::isPartitioned)
            && others.stream().mapToLong(Worker::tableBytes).sum() <= cheap
            && (largest.isReadyToAbsorb() || others.stream().allMatch(Worker::hasNoGroups));
    if (alone) {
      others.forEach(largest::absorb);
    }
    // A spill may have come meanwhile, so ask again.
    if (others.isEmpty() || (alone && workers.stream().noneMatch(Worker::isPartitioned))) {
      largest.finishAlone(rowsIn.get() == 0);
    } else {
      together(worker -> backlog.merge(worker.finishInPartitions()), workers.size());
    }
  }

  /** Returns the next batch, or null if there is none now. */
  @Nullable Batch next() {
    if (ready.isEmpty() && workers.size() > 1) {
      AtomicLong bytes = new AtomicLong();
      together(
          worker -> {
            for (Batch batch; (batch = worker.produce()) != null; ) {
              long size = Rows.bytesIn(batch);
              ready.add(batch);
              if (bytes.addAndGet(size) > roundBytes) {
                break;
              }
            }
          },
          workers.size());
      return ready.poll();
    }
    return ready.isEmpty() ? workers.getFirst().produce() : ready.poll();
  }

  /** Returns whether any other worker freed anything. */
  boolean spillAllBut(@Nullable Worker asking) {
    boolean freed = false;
    for (Worker worker : workers) {
      freed |= !worker.equals(asking) && worker.spill();
    }
    return freed;
  }

  /** Makes every thread stop at its next step. The first reason given stands. */
  void fail(Throwable reason) {
    failure.compareAndSet(null, reason);
  }

  /** Throws the reason for stopping, if there is one. */
  void checkRunning() {
    if (Thread.currentThread().isInterrupted()) {
      fail(new CancellationException("the group-by was interrupted"));
    }
    switch (failure.get()) {
      case null -> {}
      case RuntimeException unchecked -> throw unchecked;
      case Error error -> throw error;
      case Throwable other -> throw new IllegalStateException(other);
    }
  }

  @Override
  public void close() {
    Owned<AutoCloseable> all = new Owned<>();
    all.addAll(workers);
    all.add(backlog);
    all.addAll(ready);
    ready.clear();
    all.close();
  }

  /** Runs a job for each of the first workers, and returns when all have ended. */
  private void together(Consumer<Worker> job, int count) {
    List<FutureTask<?>> tasks =
        workers.stream()
            .limit(count)
            .<FutureTask<?>>map(worker -> new FutureTask<>(() -> run(job, worker), true))
            .toList();
    try {
      tasks.stream().skip(1).forEach(executor::execute);
    } catch (RejectedExecutionException _) {
      // The caller runs what the executor will not.
    } catch (RuntimeException | Error e) {
      fail(e);
    }
    // A task runs once, for whoever gets to it first.
    tasks.forEach(FutureTask::run);
    tasks.forEach(this::await);
    checkRunning();
  }

  private void run(Consumer<Worker> job, Worker worker) {
    guard(() -> job.accept(worker));
  }

  /** Runs work that touches the workers, on any thread. A failure stops them all. */
  void guard(Runnable work) {
    boolean outermost = insiders.add(Thread.currentThread());
    try {
      work.run();
    } catch (Throwable e) {
      fail(e);
    } finally {
      if (outermost) {
        insiders.remove(Thread.currentThread());
      }
    }
  }

  /**
   * Whether the caller was called back from inside {@link #guard}, as a listener or a reader is.
   */
  boolean isCallerInside() {
    return insiders.contains(Thread.currentThread());
  }

  boolean hasFailed() {
    return failure.get() != null;
  }

  /** Waits even if interrupted, since the task still uses memory that is about to be freed. */
  private void await(FutureTask<?> task) {
    boolean interrupted = false;
    while (!task.isDone()) {
      try {
        task.get();
      } catch (InterruptedException e) {
        interrupted = true;
        fail(new CancellationException("the group-by was interrupted"));
      } catch (ExecutionException e) {
        fail(e);
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}

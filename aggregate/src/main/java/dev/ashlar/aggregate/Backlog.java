package dev.ashlar.aggregate;

import dev.ashlar.aggregate.spill.SpillFile;
import dev.ashlar.memory.Owned;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The partitions that wait for a thread, newest first so that few wait at once. Thread-safe. */
final class Backlog implements AutoCloseable {
  private final ReentrantLock lock = new ReentrantLock();
  private final Owned<Partition> waiting = new Owned<>();

  /** Takes over partitions. */
  void addAll(Owned<Partition> partitions) {
    Locks.with(lock, () -> waiting.addAll(partitions.handOver()));
  }

  /** Takes over one thread's partitions of the input, joining each to that of the other threads. */
  void merge(Owned<Partition> partitions) {
    Locks.with(
        lock,
        () -> {
          if (waiting.isEmpty()) {
            waiting.addAll(partitions.handOver());
          }
          for (int p = 0; p < partitions.size(); p++) {
            waiting.get(p).absorb(partitions.get(p));
          }
        });
  }

  /** Returns a partition that the caller then owns, or null if there is none. */
  @Nullable Partition take() {
    lock.lock();
    try {
      while (!waiting.isEmpty() && waiting.getLast().isEmpty()) {
        waiting.removeLast();
      }
      return waiting.isEmpty() ? null : waiting.removeLast();
    } finally {
      lock.unlock();
    }
  }

  /** Moves every waiting page to disk, and returns whether there were any. */
  boolean spill(SpillFile file) {
    return Locks.ifFree(
        lock,
        () -> {
          boolean any = false;
          for (Partition partition : waiting) {
            any |= partition.spill(file);
          }
          return any;
        });
  }

  @Override
  public void close() {
    Locks.with(lock, waiting::close);
  }
}

package dev.ashlar.spark;

import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryListener;
import dev.ashlar.memory.MemoryPool;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.SparkOutOfMemoryError;

/**
 * One operator's pool, whose every byte is charged to the task's memory manager. The bytes are off
 * the heap either way, but are charged in the mode that Spark's operators use, since only consumers
 * of one mode make each other spill.
 */
final class TaskMemory extends MemoryConsumer implements MemoryListener, AutoCloseable {
  /** All tasks of an executor recycle through one allocator, which lives as long as the JVM. */
  static final MemoryPool EXECUTOR = MemoryPool.builder().name("executor").build();

  /** Covers a batch of input, so that its buffers do not each take the executor's lock. */
  private static final long ADVANCE = 1 << 20;

  final MemoryPool pool;
  private final Runnable spiller;
  private volatile Map<String, String> lastRefusal = refusal(0, 0);

  /** Creates a pool that calls {@code spiller}, on any thread, when Spark wants memory back. */
  TaskMemory(TaskContext task, Runnable spiller) {
    super(task.taskMemoryManager(), task.taskMemoryManager().getTungstenMemoryMode());
    this.spiller = spiller;
    this.pool = EXECUTOR.child("task " + task.taskAttemptId(), Long.MAX_VALUE, this);
  }

  /** Obtains memory for the next batch, if there is any to be had. */
  void obtainAdvance() {
    try {
      pool.keepInAdvance(ADVANCE);
    } catch (MemoryLimitException _) {
      pool.keepInAdvance(0);
    }
  }

  /** Returns the error by which Spark knows that a task, and not its JVM, is out of memory. */
  SparkOutOfMemoryError outOfMemory(MemoryLimitException cause) {
    SparkOutOfMemoryError error =
        new SparkOutOfMemoryError("UNABLE_TO_ACQUIRE_MEMORY", lastRefusal);
    error.addSuppressed(cause);
    return error;
  }

  @Override
  public boolean acquire(long bytes) {
    long granted = acquireMemory(bytes);
    if (granted < bytes) {
      lastRefusal = refusal(bytes, granted);
      release(granted);
    }
    return granted == bytes;
  }

  @Override
  public void release(long bytes) {
    if (bytes > 0) {
      freeMemory(bytes);
    }
  }

  @Override
  public long spill(long wanted, MemoryConsumer trigger) {
    long before = getUsed();
    spiller.run();
    pool.keepInAdvance(0);
    return Math.max(before - getUsed(), 0);
  }

  @Override
  public void close() {
    pool.close();
  }

  private static Map<String, String> refusal(long requested, long received) {
    return Map.of("requestedBytes", "" + requested, "receivedBytes", "" + received);
  }
}

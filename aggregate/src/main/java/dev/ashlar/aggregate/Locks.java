package dev.ashlar.aggregate;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The ways in which the operator takes a lock. */
final class Locks {
  /** Longer than a step takes, unless its thread waits for something. */
  private static final long PATIENCE_MILLIS = 200;

  private Locks() {}

  static void with(ReentrantLock lock, Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }

  static <T extends @Nullable Object> T get(ReentrantLock lock, Supplier<T> action) {
    lock.lock();
    try {
      return action.get();
    } finally {
      lock.unlock();
    }
  }

  /**
   * Runs {@code action} between two steps of the lock's holder, or returns false. It never waits
   * long, since that holder may be waiting for the caller, as when a host asks for a spill under a
   * lock of its own. A caller that holds the lock is inside a step, and is turned away.
   */
  static boolean ifFree(ReentrantLock lock, BooleanSupplier action) {
    try {
      if (lock.isHeldByCurrentThread() || !lock.tryLock(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
        return false;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
    try {
      return action.getAsBoolean();
    } finally {
      lock.unlock();
    }
  }
}

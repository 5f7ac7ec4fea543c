package dev.ashlar.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryListener;
import dev.ashlar.memory.MemoryPool;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The harness "fail the Nth allocation": nothing may leak, and the pool must still work. */
public final class Faults implements MemoryListener {
  private final AtomicLong untilRefusal = new AtomicLong(-1);
  private final AtomicLong granted = new AtomicLong();

  /**
   * Runs {@code job} with its first request for memory refused, then its second, and so on until it
   * finishes with none refused. Each run must end well or in a {@link MemoryLimitException}, and
   * leave nothing allocated. Returns the number of requests that were refused.
   */
  public static int refuseEachAllocation(Consumer<MemoryPool> job) {
    Faults faults = new Faults();
    try (MemoryPool pool = MemoryPool.builder().listener(faults).build()) {
      for (int nth = 0; ; nth++) {
        faults.untilRefusal.set(nth);
        try {
          job.accept(pool);
        } catch (MemoryLimitException e) {
          assertThat(faults.untilRefusal).as("a refusal behind %s", e).hasValueLessThan(0);
        }
        assertThat(pool.used()).as("bytes left after refusing request %d", nth).isZero();
        assertThat(faults.granted).as("bytes the listener still counts").hasValue(0);
        if (faults.untilRefusal.get() >= 0) {
          return nth;
        }
      }
    }
  }

  /** Runs a step again if it was refused memory, as a host would after making room. */
  public static <T> T retry(Supplier<T> step) {
    try {
      return step.get();
    } catch (MemoryLimitException refused) {
      return step.get();
    }
  }

  @Override
  public boolean acquire(long bytes) {
    if (untilRefusal.getAndDecrement() == 0) {
      return false;
    }
    granted.addAndGet(bytes);
    return true;
  }

  @Override
  public void release(long bytes) {
    granted.addAndGet(-bytes);
  }
}

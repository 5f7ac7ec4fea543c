package dev.ashlar.memory;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The books of one pool. A charge succeeds in this account and all above it, or in none. */
final class Account {
  final String name;
  final long limit;
  private final @Nullable Account parent;
  private final @Nullable MemoryListener listener;
  private final AtomicLong used = new AtomicLong();
  private final AtomicLong peak = new AtomicLong();

  /** Bytes that the listener and the parents have granted, and that nothing uses yet. */
  private final AtomicLong advance = new AtomicLong();

  private volatile long advanceTarget;

  Account(String name, long limit, @Nullable MemoryListener listener, @Nullable Account parent) {
    this.name = parent == null ? name : parent.name + "/" + name;
    this.limit = limit;
    this.listener = listener;
    this.parent = parent;
  }

  long used() {
    return used.get();
  }

  long peak() {
    return peak.get();
  }

  /** Returns the tightest limit from here to the root. */
  long effectiveLimit() {
    return parent == null ? limit : Math.min(limit, parent.effectiveLimit());
  }

  long available() {
    long own = limit - used();
    return parent == null ? own : Math.min(own, parent.available());
  }

  void charge(long bytes) {
    add(bytes);
    try {
      if (!spendAdvance(bytes)) {
        acquire(bytes);
      }
    } catch (Throwable refusal) {
      used.addAndGet(-bytes);
      throw refusal;
    }
    long now = used.get();
    if (now > peak.get()) {
      peak.accumulateAndGet(now, Math::max);
    }
  }

  void credit(long bytes) {
    used.addAndGet(-bytes);
    if (advanceTarget == 0) {
      release(bytes);
    } else {
      advance.addAndGet(bytes);
      returnExcessAdvance();
    }
  }

  void keepInAdvance(long bytes) {
    advanceTarget = bytes;
    long missing = bytes - advance.get();
    if (missing > bytes / 2) {
      acquire(missing);
      advance.addAndGet(missing);
    }
    returnExcessAdvance();
  }

  private boolean spendAdvance(long bytes) {
    return advance.get() >= bytes
        && advance.getAndUpdate(held -> held >= bytes ? held - bytes : held) >= bytes;
  }

  private void returnExcessAdvance() {
    long target = advanceTarget;
    long excess = advance.getAndAccumulate(target, Math::min) - target;
    if (excess > 0) {
      release(excess);
    }
  }

  /** The listener is asked first, since the room it makes may be what a parent lacks. */
  private void acquire(long bytes) {
    if (listener != null && !listener.acquire(bytes)) {
      throw new MemoryLimitException(
          "memory limit reached: the listener of pool '%s' refused %d bytes"
              .formatted(name, bytes));
    }
    try {
      if (parent != null) {
        parent.charge(bytes);
      }
    } catch (Throwable refusal) {
      if (listener != null) {
        listener.release(bytes);
      }
      throw refusal;
    }
  }

  private void release(long bytes) {
    if (parent != null) {
      parent.credit(bytes);
    }
    if (listener != null) {
      listener.release(bytes);
    }
  }

  private void add(long bytes) {
    long before;
    do {
      before = used.get();
      if (bytes > limit - before) {
        throw new MemoryLimitException(
            "memory limit reached: pool '%s' holds %d of %d bytes and needs %d more"
                .formatted(name, before, limit, bytes));
      }
    } while (!used.compareAndSet(before, before + bytes));
  }
}

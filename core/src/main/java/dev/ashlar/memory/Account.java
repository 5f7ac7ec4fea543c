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
    boolean granted = false;
    try {
      if (listener != null && !listener.acquire(bytes)) {
        throw new MemoryLimitException(
            "memory limit reached: the listener of pool '%s' refused %d bytes"
                .formatted(name, bytes));
      }
      granted = true;
      if (parent != null) {
        parent.charge(bytes);
      }
    } catch (Throwable refusal) {
      used.addAndGet(-bytes);
      if (granted && listener != null) {
        listener.release(bytes);
      }
      throw refusal;
    }
    long now = used.get();
    if (now > peak.get()) {
      peak.accumulateAndGet(now, Math::max);
    }
  }

  void credit(long bytes) {
    used.addAndGet(-bytes);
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

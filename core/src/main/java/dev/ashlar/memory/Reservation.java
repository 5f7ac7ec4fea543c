package dev.ashlar.memory;

/**
 * Bytes charged to a pool for memory that lives elsewhere, such as heap objects or imported
 * buffers. Closing gives them back. Thread-safe.
 */
public final class Reservation implements AutoCloseable {
  private final MemoryPool pool;
  private long bytes;
  private boolean closed;

  Reservation(MemoryPool pool) {
    this.pool = pool;
  }

  /** Returns the bytes now charged. */
  public synchronized long bytes() {
    return bytes;
  }

  /**
   * Charges more bytes or, if {@code delta} is negative, gives some back.
   *
   * @throws MemoryLimitException if the growth is refused
   */
  public void add(long delta) {
    if (delta > 0) {
      pool.charge(delta);
    }
    if (!record(delta)) {
      pool.credit(Math.max(delta, 0));
      throw new IllegalStateException("this reservation is closed or holds too few bytes");
    }
    if (delta < 0) {
      pool.credit(-delta);
    }
  }

  /** Moves part of the charge to another reservation of the same pool. Cannot be refused. */
  public void moveTo(Reservation other, long amount) {
    if (other.pool != pool || amount < 0 || !record(-amount)) {
      throw new IllegalArgumentException("cannot move " + amount + " bytes to that reservation");
    }
    if (!other.record(amount)) {
      pool.credit(amount);
    }
  }

  private synchronized boolean record(long delta) {
    if (closed || bytes + delta < 0) {
      return false;
    }
    bytes += delta;
    return true;
  }

  @Override
  public void close() {
    long held;
    synchronized (this) {
      held = bytes;
      bytes = 0;
      closed = true;
    }
    pool.untrack(this);
    pool.credit(held);
  }
}

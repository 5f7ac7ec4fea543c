package dev.ashlar.format.spark;

import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Reservation;
import org.jspecify.annotations.Nullable;

/**
 * The charge for heap scratch that grows with the data. What an ordinary chunk needs is free; a
 * large row's is charged before it is allocated, and stays so while the scratch is kept.
 */
final class Scratch implements AutoCloseable {
  private static final long FREE = 4L * Chunker.BYTES;

  private final MemoryPool pool;
  private @Nullable Reservation reservation;
  private long covered = FREE;

  Scratch(MemoryPool pool) {
    this.pool = pool;
  }

  /** Raises the charge to cover {@code bytes} in all. */
  void cover(long bytes) {
    if (bytes > covered) {
      if (reservation == null) {
        reservation = pool.reserve(0);
      }
      reservation.add(bytes - covered);
      covered = bytes;
    }
  }

  @Override
  public void close() {
    if (reservation != null) {
      reservation.close();
    }
  }
}

package dev.ashlar.memory;

import java.lang.foreign.MemorySegment;

/** A buffer that occupies one slot of a slab. */
final class PooledBuffer extends Buffer {
  private final MemoryPool pool;
  private final Slab slab;
  private final int slot;

  PooledBuffer(MemoryPool pool, Slab slab, int slot, MemorySegment segment) {
    super(segment);
    this.pool = pool;
    this.slab = slab;
    this.slot = slot;
  }

  @Override
  long allocatedSize() {
    return slab.slotSize;
  }

  @Override
  protected void free() {
    pool.recycle(this, slab, slot);
  }
}

package dev.ashlar.memory;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The memory behind a root pool and its children: slots recycled by size class. Freed slots stay
 * resident up to a bound, past which the idlest slabs go back to the system.
 */
final class Allocator {
  private static final long MAX_IDLE = 64 << 20;

  /** A class gets huge pages once one partly used huge page is a small share of what it holds. */
  private static final long HUGE_FROM = 4 * Pages.HUGE_PAGE;

  private final ReentrantLock lock = new ReentrantLock();
  private final Pages pages;
  private final boolean recycling;

  /** By class: the first of the slabs with a free slot, and the bytes in all its slabs. */
  private final @Nullable Slab[] withRoom = new Slab[SizeClass.COUNT];

  private final long[] classBytes = new long[SizeClass.COUNT];

  /** Huge pages that their class no longer needs: another takes them without a page fault. */
  private final Deque<Pages.Region> spares = new ArrayDeque<>();

  /** From this size on, and far from any limit, the same goes for the pool as a whole. */
  private final long largePool;

  private long slabBytes;
  private long idleLimit;
  private long idle;
  private int regions;
  private boolean closing;

  Allocator(Pages pages, long limit, boolean recycling) {
    this.pages = pages;
    this.recycling = recycling;
    this.largePool = limit >= 2L << 30 ? 128 << 20 : Long.MAX_VALUE;
    this.idleLimit = recycling ? Math.min(MAX_IDLE, limit / 16) : 0;
  }

  MemoryPool.Backend backend() {
    return pages instanceof MappedPages ? MemoryPool.Backend.MMAP : MemoryPool.Backend.PORTABLE;
  }

  Buffer allocate(MemoryPool pool, long bytes) {
    int sizeClass = SizeClass.index(bytes);
    Slab slab;
    int slot;
    lock.lock();
    try {
      slab = withRoom[sizeClass];
      if (slab == null) {
        slab = addSlab(sizeClass, SizeClass.round(bytes));
      }
      idle -= Math.min(slab.idleBytes(), slab.slotSize);
      slot = slab.take();
      if (slab.isFull()) {
        unlink(slab, sizeClass);
      }
    } finally {
      lock.unlock();
    }
    return new PooledBuffer(pool, slab, slot, slab.slice(slot, bytes));
  }

  void recycle(Slab slab, int slot) {
    lock.lock();
    try {
      if (slab.isFull()) {
        link(slab, SizeClass.index(slab.slotSize));
      }
      idle -= slab.idleBytes();
      slab.put(slot);
      if (slab.isSpare()) {
        remove(slab);
        spares.push(slab.region);
        idle += Pages.HUGE_PAGE;
      } else {
        idle += slab.idleBytes();
      }
      if (idle > idleLimit) {
        trim();
      }
    } finally {
      lock.unlock();
    }
  }

  /** Reserves addresses that a vector can grow into, or returns null if that is not possible. */
  Pages.@Nullable Region reserve(long bytes) {
    lock.lock();
    try {
      Pages.Region region =
          !closing && pages instanceof MappedPages mapped ? mapped.reserve(bytes) : null;
      regions += region == null ? 0 : 1;
      return region;
    } finally {
      lock.unlock();
    }
  }

  void release(Pages.Region region) {
    lock.lock();
    try {
      region.release().run();
      if (--regions == 0 && closing) {
        pages.close();
      }
    } finally {
      lock.unlock();
    }
  }

  /** Frees all that is unused now, and the rest as soon as it is. */
  void close() {
    lock.lock();
    try {
      if (!closing) {
        closing = true;
        idleLimit = 0;
        if (regions == 0) {
          pages.close();
        } else {
          trim();
        }
      }
    } finally {
      lock.unlock();
    }
  }

  /** Slabs start small and double with their class, up to a huge page. */
  private Slab addSlab(int sizeClass, long slotSize) {
    if (closing) {
      throw new IllegalStateException("the pool is closed");
    }
    long held = classBytes[sizeClass];
    boolean huge = held >= HUGE_FROM || (held >= HUGE_FROM / 32 && slabBytes >= largePool);
    long usual =
        huge
            ? Pages.HUGE_PAGE
            : Math.clamp(Long.highestOneBit(held), Pages.GRANULE, Pages.HUGE_PAGE);
    long bytes = recycling ? Math.max(slotSize, usual) : slotSize;
    boolean dense = huge || bytes == slotSize;
    Pages.Region region = dense && bytes == Pages.HUGE_PAGE ? spares.poll() : null;
    if (region != null) {
      idle -= Pages.HUGE_PAGE;
    } else {
      region = pages.acquire(bytes, dense);
      regions++;
    }
    Slab slab = new Slab(slotSize, region, dense);
    classBytes[sizeClass] += bytes;
    slabBytes += bytes;
    link(slab, sizeClass);
    return slab;
  }

  /** Goes down to half the bound, so that the cost of the search is spread over many frees. */
  private void trim() {
    long goal = idleLimit / 2;
    for (; idle > goal && !spares.isEmpty(); idle -= Pages.HUGE_PAGE) {
      release(spares.pop());
    }
    List<Slab> candidates = new ArrayList<>();
    for (Slab first : withRoom) {
      for (Slab slab = first; slab != null; slab = slab.next) {
        if (slab.idleBytes() > 0) {
          candidates.add(slab);
        }
      }
    }
    candidates.sort(Comparator.comparingLong(Slab::idleBytes).reversed());
    for (int i = 0; i < candidates.size() && idle > goal; i++) {
      Slab slab = candidates.get(i);
      idle -= slab.idleBytes();
      if (slab.isEmpty()) {
        remove(slab);
        release(slab.region);
      } else {
        slab.discardIdle(pages);
      }
    }
  }

  private void remove(Slab slab) {
    int sizeClass = SizeClass.index(slab.slotSize);
    unlink(slab, sizeClass);
    classBytes[sizeClass] -= slab.region.memory().byteSize();
    slabBytes -= slab.region.memory().byteSize();
  }

  private void link(Slab slab, int sizeClass) {
    Slab first = withRoom[sizeClass];
    slab.previous = null;
    slab.next = first;
    if (first != null) {
      first.previous = slab;
    }
    withRoom[sizeClass] = slab;
  }

  private void unlink(Slab slab, int sizeClass) {
    if (slab.previous != null) {
      slab.previous.next = slab.next;
    } else {
      withRoom[sizeClass] = slab.next;
    }
    if (slab.next != null) {
      slab.next.previous = slab.previous;
    }
  }
}

package dev.ashlar.memory;

import static dev.ashlar.memory.Pages.GRANULE;
import static dev.ashlar.memory.Pages.HUGE_PAGE;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Reserved addresses that a {@link GrowableBuffer} grows into at one end and hands over from the
 * other. Only the pages under a live span are charged.
 *
 * <pre>
 * | freed | block | freed | block | tail: the growing buffer | reserved, untouched |
 *                                                            ^ committed
 * </pre>
 */
final class Extent {
  /** Room for 2^31 longs. A buffer that outgrows it moves once more. */
  private static final long USUAL_SIZE = 16L << 30;

  /** Huge pages start here, where rounding up to one wastes a quarter of the buffer at most. */
  private static final long HUGE_FROM = 4 * HUGE_PAGE;

  /** Under a tighter limit, a huge page is too large a share of it. */
  private static final long LEAST_LIMIT_FOR_HUGE = 64 * HUGE_PAGE;

  private final MemoryPool pool;
  private final Pages.Region region;
  private final long hugeFrom;
  private long committed;
  private Span tail;

  private Extent(MemoryPool pool, Pages.Region region, long initialBytes) {
    this.pool = pool;
    this.region = region;
    boolean huge = pool.limit() >= LEAST_LIMIT_FOR_HUGE;
    this.hugeFrom = !huge ? Long.MAX_VALUE : initialBytes >= HUGE_FROM ? 0 : HUGE_FROM;
    if (huge) {
      Mman.preferHugePages(region.memory().asSlice(hugeFrom));
    }
    this.tail = new Span(0, null);
  }

  /** Reserves room and commits {@code bytes} of it, or returns null if there are no addresses. */
  static @Nullable Extent open(MemoryPool pool, long bytes) {
    long usual = Math.min(USUAL_SIZE / 2, pool.limit());
    long size = 2 * SizeClass.ceilToPowerOfTwo(Math.max(usual, bytes));
    Pages.Region region = pool.allocator().reserve(size);
    if (region == null) {
      return null;
    }
    Extent extent = new Extent(pool, region, bytes);
    try {
      extent.commit(bytes);
    } catch (Throwable refusal) {
      extent.tail.close();
      throw refusal;
    }
    return extent;
  }

  /** Returns the span that reaches to the end of the addresses. The growing buffer owns it. */
  Buffer tail() {
    return tail;
  }

  /** Returns the part of the tail that is charged. */
  MemorySegment committedTail() {
    return region.memory().asSlice(tail.start, committed - tail.start);
  }

  /** Charges for the first {@code bytes} of the tail. */
  void commit(long bytes) {
    long end = roundUp(tail.start + bytes);
    if (end > committed) {
      pool.charge(end - committed);
      synchronized (this) {
        committed = end;
      }
    }
  }

  /** Ends the tail after {@code bytes} and starts a new one there. */
  synchronized void split(long bytes) {
    Span block = tail;
    tail = new Span(block.start + bytes, block);
    block.end = tail.start;
    block.next = tail;
  }

  /** Frees the pages that only {@code span} lay on. */
  private void release(Span span) {
    long from;
    long to;
    boolean last;
    synchronized (this) {
      Span previous = span.previous;
      Span next = span.next;
      from = Math.max(roundDown(span.start), previous == null ? 0 : roundUp(previous.end));
      to = span.end < 0 ? committed : roundUp(span.end);
      if (next != null) {
        to = Math.min(to, roundDown(next.start));
        next.previous = previous;
      }
      if (previous != null) {
        previous.next = next;
      }
      last = previous == null && next == null;
      // Within the lock, so that the region cannot be recycled under this call.
      if (from < to && !last) {
        Mman.discard(region.memory().asSlice(from, to - from));
      }
    }
    if (last) {
      pool.allocator().release(region);
    }
    pool.credit(Math.max(to - from, 0));
  }

  private long roundUp(long offset) {
    long unit = offset > hugeFrom ? HUGE_PAGE : GRANULE;
    return (offset + unit - 1) & -unit;
  }

  private long roundDown(long offset) {
    return offset & -(offset > hugeFrom ? HUGE_PAGE : GRANULE);
  }

  /** A live range. Spans are linked in address order and do not overlap. */
  final class Span extends Buffer {
    private final long start;

    /** Negative for the tail, which ends wherever the committed pages do. */
    private long end = -1;

    private @Nullable Span previous;
    private @Nullable Span next;

    private Span(long start, @Nullable Span previous) {
      super(region.memory().asSlice(start));
      this.start = start;
      this.previous = previous;
    }

    @Override
    long allocatedSize() {
      synchronized (Extent.this) {
        return (end < 0 ? committed : end) - start;
      }
    }

    @Override
    protected void free() {
      release(this);
    }
  }
}

package dev.ashlar.memory;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A region cut into equal slots. The {@link Allocator}'s lock guards it. */
final class Slab {
  final long slotSize;
  final Pages.Region region;

  /** Links among the slabs of one class that have a free slot. */
  @Nullable Slab previous;

  @Nullable Slab next;

  /** A stack of the free slots. The top {@link #warm} were used, and still occupy memory. */
  private final int[] freeSlots;

  private int free;
  private int warm;

  /** Whether free slots were written off as cold, though not all their pages may have gone. */
  private boolean discarded;

  /** Whether the region is one huge page, and so as good for any other class. */
  private final boolean hugePage;

  Slab(long slotSize, Pages.Region region, boolean dense) {
    this.hugePage = dense && region.memory().byteSize() == Pages.HUGE_PAGE;
    this.slotSize = slotSize;
    this.region = region;
    this.free = (int) (region.memory().byteSize() / slotSize);
    this.freeSlots = new int[free];
    Arrays.setAll(freeSlots, i -> freeSlots.length - 1 - i);
  }

  boolean isFull() {
    return free == 0;
  }

  boolean isEmpty() {
    return free == freeSlots.length;
  }

  /** Whether it is an empty huge page that is still whole, and not the last room of its class. */
  boolean isSpare() {
    return isEmpty() && hugePage && !discarded && (previous != null || next != null);
  }

  /** Returns the bytes that occupy memory and hold nothing. */
  long idleBytes() {
    return warm * slotSize;
  }

  int take() {
    warm = Math.max(warm - 1, 0);
    return freeSlots[--free];
  }

  void put(int slot) {
    freeSlots[free++] = slot;
    warm = discarded && isEmpty() ? free : warm + 1;
  }

  MemorySegment slice(int slot, long bytes) {
    return region.memory().asSlice(slot * slotSize, bytes);
  }

  /** Gives the pages under each run of free slots back to the system. */
  void discardIdle(Pages pages) {
    Arrays.sort(freeSlots, 0, free);
    int start = 0;
    for (int end = 1; end <= free; end++) {
      if (end == free || freeSlots[end] != freeSlots[end - 1] + 1) {
        pages.discard(region, slice(freeSlots[start], (end - start) * slotSize));
        start = end;
      }
    }
    warm = 0;
    discarded = true;
  }
}

package dev.ashlar.aggregate.function;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.aggregate.keys.GroupBlocks;
import dev.ashlar.blocked.LongVector;
import dev.ashlar.memory.GrowableBuffer;
import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;

/**
 * A growing list of longs for each group. A list is a chain of blocks of 1, 1, 2, 4 and so on up to
 * 64 values in one arena, each block after the end of the one before it, so that short lists waste
 * little and long ones are read in runs.
 */
final class GroupLists implements AutoCloseable {
  private static final int LARGEST_BLOCK = 64;

  /** For each group, its length in the high half and the index of its next value in the low. */
  private final LongVector tails;

  private final GrowableBuffer arena;
  private final GrowableBuffer scratch;
  private long used;
  private long values;

  GroupLists(MemoryPool pool) {
    this.tails = new LongVector(pool, GroupBlocks.BLOCK_SIZE);
    this.arena = new GrowableBuffer(pool);
    this.scratch = new GrowableBuffer(pool);
  }

  int groups() {
    return tails.size();
  }

  int length(int group) {
    return (int) (tails.get(group) >>> 32);
  }

  void growTo(int groups) {
    tails.growTo(groups);
  }

  /** Makes room for {@code count} more values, however they fall. Must precede {@link #add}. */
  void reserve(long count) {
    long needed = used + 3 * count + Math.min(values, LARGEST_BLOCK * Math.min(count, groups()));
    if (needed > Integer.MAX_VALUE) {
      throw new MemoryLimitException("the lists of one table hold at most 2^31 - 1 words");
    }
    arena.ensure(needed * Long.BYTES, used * Long.BYTES);
  }

  void add(int[] groups, long[] added, int count) {
    MemorySegment ends = tails.segment();
    MemorySegment words = arena.segment();
    for (int i = 0; i < count; i++) {
      add(ends, words, groups[i], added[i]);
    }
    values += count;
  }

  private void add(MemorySegment ends, MemorySegment words, int group, long value) {
    long tail = ends.get(LONG, 8L * group);
    int length = (int) (tail >>> 32);
    long next = (int) tail;
    if (length == blockStart(length)) {
      words.set(LONG, 8 * used, next);
      next = used + 1;
      used = next + Math.clamp(length, 1, LARGEST_BLOCK);
    }
    words.set(LONG, 8 * next, value);
    ends.set(LONG, 8L * group, ((length + 1L) << 32) | (next + 1));
  }

  /** Returns a copy of a group's list, which the caller may reorder, valid until the next call. */
  MemorySegment read(int group) {
    int length = length(group);
    MemorySegment list = scratch.ensure(8L * length, 0).asSlice(0, 8L * length);
    MemorySegment words = arena.segment();
    long end = (int) tails.get(group);
    for (int left = length; left > 0; ) {
      int first = blockStart(left - 1);
      long start = end - (left - first);
      MemorySegment.copy(words, 8 * start, list, 8L * first, 8L * (left - first));
      end = words.get(LONG, 8 * (start - 1));
      left = first;
    }
    return list;
  }

  /** Blocks are interleaved, so their memory goes back only with the last group. */
  void drop(int count) {
    tails.drop(count);
    scratch.dropAndFree(0);
    if (groups() == 0) {
      arena.dropAndFree(0);
      used = 0;
      values = 0;
    }
  }

  long allocatedBytes() {
    return tails.allocatedBytes() + arena.capacity() + scratch.capacity();
  }

  @Override
  public void close() {
    tails.close();
    arena.close();
    scratch.close();
  }

  /** Returns the index in a list at which the block that holds {@code index} starts. */
  private static int blockStart(int index) {
    return index < LARGEST_BLOCK ? Integer.highestOneBit(index) : index & -LARGEST_BLOCK;
  }
}

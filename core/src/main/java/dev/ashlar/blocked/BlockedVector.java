package dev.ashlar.blocked;

import dev.ashlar.memory.MemoryPool;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A growable vector that is indexed as one flat run and handed over in blocks.
 *
 * <p>A block is a range of the vector: the next {@code blockSize} values, or fewer if {@link
 * #endBlock} set an earlier end. Taking one copies no values (bits and offsets are copied) and
 * moves none of the rest; indexes then count from the first value left. The caller owns each block,
 * and memory falls as blocks are closed.
 *
 * <p>Nothing is allocated up front. A call that is refused memory leaves the vector as it was. Not
 * thread-safe; blocks may be read and closed on any thread.
 *
 * @param <B> the form in which values are handed over
 */
public abstract sealed class BlockedVector<B extends @Nullable AutoCloseable>
    implements AutoCloseable
    permits BitVector, BytesVector, FixedVector, ObjectVector, OffsetVector, ValidityVector {
  /** The block size of a vector whose blocks end only where {@link #endBlock} says. */
  public static final int UNBOUNDED = Integer.MAX_VALUE;

  final MemoryPool pool;
  int size;

  private final int blockSize;
  private long taken;

  /** Ends set from outside, counted from the first value ever appended. */
  private @Nullable Deque<Long> ends;

  BlockedVector(MemoryPool pool, int blockSize) {
    if (blockSize <= 0) {
      throw new IllegalArgumentException("the block size must be positive: " + blockSize);
    }
    this.pool = pool;
    this.blockSize = blockSize;
  }

  /** Returns the number of values not yet taken. */
  public final int size() {
    return size;
  }

  /** Returns the bytes of memory behind those values and their spare room, in constant time. */
  public abstract long allocatedBytes();

  /** Ends the current block after the last value. A block may be empty. */
  public final void endBlock() {
    if (ends == null) {
      ends = new ArrayDeque<>();
    }
    ends.add(taken + size);
  }

  /** Whether there is a block to take. */
  public final boolean hasBlock() {
    return size > 0 || (ends != null && !ends.isEmpty());
  }

  /** Returns the number of values that {@link #takeBlock} would take. */
  public final int nextBlockSize() {
    Long end = ends == null ? null : ends.peek();
    return Math.min(blockSize, end == null ? size : (int) (end - taken));
  }

  /** Takes the next block. */
  public final B takeBlock() {
    return takeFirst(nextBlockSize());
  }

  /** Takes the first {@code count} values, whatever blocks they lie in. */
  public final B takeFirst(int count) {
    B block = peek(count);
    drop(count);
    return block;
  }

  /** Takes every block. If this fails midway, each value is in {@code blocks} or still here. */
  public final void takeAll(Collection<? super B> blocks) {
    while (hasBlock()) {
      blocks.add(takeBlock());
    }
  }

  /**
   * Returns the first {@code count} values without taking them. Unless {@link #drop} follows with
   * the same count, the result is valid only until the vector next changes, other than by an append
   * after a peek of everything. The pair lets several vectors be taken from as one step, since
   * dropping cannot fail.
   */
  public final B peek(int count) {
    Objects.checkFromToIndex(0, count, size);
    return share(count);
  }

  /** Forgets the first {@code count} values. */
  public final void drop(int count) {
    Objects.checkFromToIndex(0, count, size);
    forget(count);
    size -= count;
    taken += count;
    if (ends != null) {
      while (!ends.isEmpty() && ends.peek() < taken) {
        ends.remove();
      }
      // One end at this very place is used up; any more are empty blocks still to come.
      if (!ends.isEmpty() && ends.peek() == taken) {
        ends.remove();
      }
    }
  }

  /** Forgets all but the first {@code count} values, and keeps their room. */
  public final void truncate(int count) {
    Objects.checkFromToIndex(0, count, size);
    shorten(count);
    size = count;
    while (ends != null && !ends.isEmpty() && ends.getLast() > taken + count) {
      ends.removeLast();
    }
  }

  /** Frees the values not yet taken. Blocks stay valid. */
  @Override
  public final void close() {
    free();
    size = 0;
    ends = null;
  }

  abstract B share(int count);

  abstract void forget(int count);

  void shorten(int count) {}

  abstract void free();

  /** Returns the size after appending {@code count} values. */
  final int sizeAfter(int count) {
    if (count < 0 || count > Integer.MAX_VALUE - size) {
      throw new IllegalArgumentException(
          "cannot add %d values to %d: a vector holds at most 2^31 - 1".formatted(count, size));
    }
    return size + count;
  }
}

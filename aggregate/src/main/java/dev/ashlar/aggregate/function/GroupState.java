package dev.ashlar.aggregate.function;

import dev.ashlar.aggregate.keys.GroupBlocks;
import dev.ashlar.blocked.DoubleVector;
import dev.ashlar.blocked.FixedVector;
import dev.ashlar.blocked.LongVector;
import dev.ashlar.memory.MemoryPool;
import java.util.ArrayList;
import java.util.List;

/**
 * What a function keeps for all groups: the class to extend for a function of your own. Vectors
 * made by {@link #longs}, {@link #doubles} and {@link #fixed} have a zero for each new group, and
 * are grown, dropped, measured and closed for you.
 *
 * <p>Two rules let the operator spill at any moment. A group that has had no rows must give a state
 * that changes nothing when merged. And if {@link #update} or {@link #merge} allocates, it does so
 * before it changes anything, because a refused call is repeated.
 *
 * <p>An {@link Accumulator} owns it, and calls it from one thread at a time.
 */
public abstract class GroupState implements AutoCloseable {
  protected final MemoryPool pool;
  private final List<FixedVector> vectors = new ArrayList<>();

  protected GroupState(MemoryPool pool) {
    this.pool = pool;
  }

  protected final LongVector longs() {
    return manage(new LongVector(pool, GroupBlocks.BLOCK_SIZE));
  }

  protected final DoubleVector doubles() {
    return manage(new DoubleVector(pool, GroupBlocks.BLOCK_SIZE));
  }

  /** Returns a vector with {@code width} bytes a group, for fields that are used together. */
  protected final FixedVector fixed(int width) {
    return manage(new FixedVector(pool, width, GroupBlocks.BLOCK_SIZE));
  }

  /** Adds rows of the function's arguments. */
  protected abstract void update(GroupedRows rows);

  /** Adds rows of state, as {@link #writeState} wrote them. */
  protected abstract void merge(GroupedRows states);

  /** Appends the chosen groups' state to each of the state's columns. */
  protected abstract void writeState(GroupOutput out);

  /** Appends the chosen groups' results to column zero. */
  protected abstract void writeResult(GroupOutput out);

  /** Makes room for this many groups in all. It precedes each update, and may be repeated. */
  protected void growTo(int groups) {
    for (FixedVector vector : vectors) {
      vector.growTo(groups);
    }
  }

  /**
   * Forgets the first {@code count} groups, which lowers the ids of the rest. Must not allocate.
   */
  protected void drop(int count) {
    vectors.forEach(vector -> vector.drop(count));
  }

  protected long allocatedBytes() {
    long bytes = 0;
    for (FixedVector vector : vectors) {
      bytes += vector.allocatedBytes();
    }
    return bytes;
  }

  @Override
  public void close() {
    vectors.forEach(FixedVector::close);
  }

  /** See {@link Accumulator#isFlat}. */
  boolean isFlat() {
    return false;
  }

  final void expect(int groups) {
    vectors.forEach(vector -> vector.reserve(Math.max(groups - vector.size(), 0)));
  }

  private <V extends FixedVector> V manage(V vector) {
    vectors.add(vector);
    return vector;
  }
}

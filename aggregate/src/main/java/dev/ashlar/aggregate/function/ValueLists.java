package dev.ashlar.aggregate.function;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.ArrayBuilder;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.FixedWidthBuilder;
import dev.ashlar.array.ListBuilder;
import dev.ashlar.blocked.BlockedVector;
import dev.ashlar.blocked.LongVector;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * State that keeps values of any type: a subclass stores them by position, and each group has a
 * list of positions.
 */
abstract class ValueLists extends GroupState {
  /** Takes a chunk of positions, each with the index of the chosen group that it belongs to. */
  interface Visitor {
    void visit(int[] positions, int[] owners, int count);
  }

  final boolean ordered;
  GroupLists lists;

  /** If the state is ordered, the place in the input of the value at each position. */
  LongVector ordinals;

  ValueLists(boolean ordered, MemoryPool pool) {
    super(pool);
    this.ordered = ordered;
    this.lists = new GroupLists(pool);
    this.ordinals = new LongVector(pool, BlockedVector.UNBOUNDED);
  }

  abstract void appendValues(int[] positions, int count, ArrayBuilder target);

  /** Returns how many of a group's values count. */
  int length(int group) {
    return lists.length(group);
  }

  /** Puts a group's positions in the order in which their values come out. */
  void arrange(MemorySegment positions) {
    if (ordered) {
      Longs.sort(positions, this::cameEarlier);
    }
  }

  final boolean cameEarlier(long left, long right) {
    int order = Long.compare(ordinals.get((int) left), ordinals.get((int) right));
    return order == 0 ? arrival((int) left) < arrival((int) right) : order < 0;
  }

  /** Orders the values of one state from another operator, which all have one ordinal. */
  long arrival(int position) {
    return position;
  }

  /** Visits the positions of {@code count} groups, arranged, one group after another. */
  final void visit(int count, IntUnaryOperator groupAt, Visitor visitor) {
    long total = IntStream.range(0, count).map(groupAt).mapToLong(this::length).sum();
    int[] positions = new int[(int) Math.min(total, Chunks.SIZE)];
    int[] owners = new int[positions.length];
    int filled = 0;
    for (int i = 0; i < count; i++) {
      int group = groupAt.applyAsInt(i);
      MemorySegment list = lists.read(group);
      arrange(list);
      for (int k = 0, length = length(group); k < length; k++) {
        positions[filled] = (int) list.getAtIndex(LONG, k);
        owners[filled] = i;
        if (++filled == positions.length) {
          visitor.visit(positions, owners, filled);
          filled = 0;
        }
      }
    }
    if (filled > 0) {
      visitor.visit(positions, owners, filled);
    }
  }

  @Override
  protected final void writeState(GroupOutput out) {
    writeLists(out, ordered);
  }

  final void writeLists(GroupOutput out, boolean withOrdinals) {
    ListBuilder values = (ListBuilder) out.column(0);
    ListBuilder places = withOrdinals ? (ListBuilder) out.column(1) : null;
    visit(
        out.count(),
        out::group,
        (positions, _, count) -> {
          appendValues(positions, count, values.elements());
          for (int i = 0; places != null && i < count; i++) {
            ((FixedWidthBuilder) places.elements()).appendLong(ordinals.get(positions[i]));
          }
        });
    for (int i = 0; i < out.count(); i++) {
      values.endList(length(out.group(i)));
      if (places != null) {
        places.endList(length(out.group(i)));
      }
    }
  }

  @Override
  protected void growTo(int groups) {
    lists.growTo(groups);
  }

  @Override
  protected void drop(int count) {
    lists.drop(count);
    if (lists.groups() == 0) {
      ordinals.drop(ordinals.size());
    }
  }

  @Override
  protected long allocatedBytes() {
    return lists.allocatedBytes() + ordinals.allocatedBytes();
  }

  @Override
  public void close() {
    lists.close();
    ordinals.close();
  }
}

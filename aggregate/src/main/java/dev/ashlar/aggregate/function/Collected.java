package dev.ashlar.aggregate.function;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Array;
import dev.ashlar.array.ArrayBuilder;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.internal.RowIndex;
import dev.ashlar.blocked.BlockedVector;
import dev.ashlar.blocked.LongVector;
import dev.ashlar.kernel.RowOrder;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Collections;
import java.util.function.Consumer;

/**
 * Every value of each group in input order, or its k greatest. Values go to the end of one log,
 * which is rewritten once most of it can no longer come out.
 */
final class Collected extends ValueLists {
  private static final int ALL = Integer.MAX_VALUE;

  private final int k;
  private ArrayBuilder log;

  /** The length that the log had after it was last rewritten. */
  private long neededLength;

  private boolean hasDropped;
  private long[] positions = {};

  private Collected(DataType type, int k, MemoryPool pool) {
    super(true, pool);
    this.k = k;
    this.log = ArrayBuilder.of(RowIndex.largeStoredType(type), pool);
  }

  static Signature list(DataType type) {
    return top(ALL, type);
  }

  static Signature top(int k, DataType type) {
    return new Signature(
        Types.list(type),
        Elements.stateOf(type, true),
        pool -> new Collected(type, k, pool),
        false,
        true);
  }

  @Override
  protected void update(GroupedRows rows) {
    Elements elements =
        new Elements(rows.column(0), rows.rows(), rows.groups(), rows.ordinals(), rows.count());
    add(rows.count(), action -> action.accept(elements));
  }

  @Override
  protected void merge(GroupedRows states) {
    add(Elements.countIn(states), action -> Elements.forEachIn(states, true, action));
  }

  /** Stores all the values first, which can be undone, and links them to their groups after. */
  private void add(long total, Consumer<Consumer<Elements>> source) {
    lists.reserve(total);
    int before = log.length();
    try {
      source.accept(
          elements -> log.appendRows(elements.values(), elements.rows(), 0, elements.count()));
      ordinals.reserve(log.length() - before);
    } catch (RuntimeException e) {
      log.truncate(before);
      throw e;
    }
    source.accept(elements ->
        link(elements.groups(), elements.ordinals(), elements.count(), lists, ordinals));
  }

  private void link(int[] groups, long[] places, int count, GroupLists into, LongVector order) {
    positions = positions.length < count ? new long[count] : positions;
    for (int i = 0; i < count; i++) {
      positions[i] = (long) order.size() + i;
    }
    MemorySegment.copy(places, 0, order.extend(count), LONG, 0, count);
    into.add(groups, positions, count);
  }

  @Override
  int length(int group) {
    return Math.min(lists.length(group), k);
  }

  @Override
  void arrange(MemorySegment list) {
    if (k == ALL) {
      super.arrange(list);
      return;
    }
    try (Array values = log.peek(log.length())) {
      Longs.sort(
          list,
          (left, right) -> {
            int order = RowOrder.compare(values, (int) left, values, (int) right);
            return order == 0 ? cameEarlier(left, right) : order > 0;
          });
    }
  }

  @Override
  void appendValues(int[] chosen, int count, ArrayBuilder target) {
    try (Array values = log.peek(log.length())) {
      target.appendRows(values, chosen, 0, count);
    }
  }

  @Override
  protected void writeResult(GroupOutput out) {
    writeLists(out, false);
  }

  @Override
  protected void growTo(int groups) {
    super.growTo(groups);
    if ((k != ALL || hasDropped) && log.length() > 3 * (neededLength + groups) + 2 * Chunks.SIZE) {
      compact();
    }
  }

  private void compact() {
    try (Owned<AutoCloseable> unused = new Owned<>()) {
      ArrayBuilder newLog = unused.keep(ArrayBuilder.of(log.type(), pool));
      GroupLists newLists = unused.keep(new GroupLists(pool));
      LongVector newOrdinals = unused.keep(new LongVector(pool, BlockedVector.UNBOUNDED));
      newLists.growTo(lists.groups());
      visit(
          lists.groups(),
          group -> group,
          (kept, groups, count) -> {
            appendValues(kept, count, newLog);
            newLists.reserve(count);
            long[] places = Arrays.stream(kept, 0, count).mapToLong(ordinals::get).toArray();
            link(groups, places, count, newLists, newOrdinals);
          });
      unused.clear();
      Collections.addAll(unused, log, lists, ordinals);
      log = newLog;
      lists = newLists;
      ordinals = newOrdinals;
    }
    neededLength = log.length();
    hasDropped = false;
  }

  @Override
  protected void drop(int count) {
    super.drop(count);
    hasDropped = lists.groups() > 0;
    if (!hasDropped) {
      log.drop(log.length());
      neededLength = 0;
    }
  }

  @Override
  protected long allocatedBytes() {
    return super.allocatedBytes() + log.allocatedBytes();
  }

  @Override
  public void close() {
    log.close();
    super.close();
  }
}

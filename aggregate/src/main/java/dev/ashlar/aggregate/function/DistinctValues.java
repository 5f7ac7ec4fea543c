package dev.ashlar.aggregate.function;

import dev.ashlar.aggregate.keys.GroupKeys;
import dev.ashlar.array.Array;
import dev.ashlar.array.ArrayBuilder;
import dev.ashlar.array.Columns;
import dev.ashlar.array.StructArray;
import dev.ashlar.array.internal.RowIndex;
import dev.ashlar.blocked.BlockedVector;
import dev.ashlar.blocked.LongVector;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.StructType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * DISTINCT for any function. One set holds every pair of a group and its arguments; the function
 * itself runs at the end, on the groups being read. Adding a pair twice changes nothing, so a call
 * that was refused halfway can be repeated.
 */
final class DistinctValues extends ValueLists {
  private final AggregateFunction function;
  private final List<DataType> arguments;
  private final DataType valueType;
  private final GroupKeys pairs;

  /** The set numbers groups from the very first, so that dropping some renumbers nothing. */
  private long droppedGroups;

  /** For each pair, when the appearance that has its ordinal came. */
  private final LongVector arrivals;

  private long arrived;
  private int[] ids = {};
  private int[] newGroups = {};
  private long[] scratch = {};
  private boolean[] noNulls = {};

  private DistinctValues(
      AggregateFunction function, List<DataType> arguments, boolean ordered, MemoryPool pool) {
    super(ordered, pool);
    this.arrivals = new LongVector(pool, BlockedVector.UNBOUNDED);
    this.function = function;
    this.arguments = arguments;
    this.valueType = valueType(arguments);
    this.pairs = new GroupKeys(List.of(Types.INT64, valueType), pool);
  }

  static Signature signature(AggregateFunction function, List<DataType> arguments) {
    if (arguments.isEmpty()) {
      throw new IllegalArgumentException("distinct needs an argument");
    }
    Signature plain = function.bind(arguments);
    return new Signature(
        plain.result(),
        Elements.stateOf(valueType(arguments), plain.ordered()),
        function.equals(Functions.COUNT) && DistinctCount.takes(valueType(arguments))
            ? DistinctCount::new
            : pool -> new DistinctValues(function, arguments, plain.ordered(), pool),
        plain.keepsNulls(),
        plain.ordered());
  }

  /** Several arguments are kept as one struct. */
  private static DataType valueType(List<DataType> arguments) {
    return arguments.size() == 1
        ? arguments.getFirst()
        : new StructType(
            IntStream.range(0, arguments.size())
                .mapToObj(i -> Field.of("_" + i, arguments.get(i)))
                .toList());
  }

  @Override
  protected void update(GroupedRows rows) {
    List<Array> columns = IntStream.range(0, arguments.size()).mapToObj(rows::column).toList();
    StructType given =
        columns.size() == 1
            ? null
            : (StructType) valueType(columns.stream().map(Array::type).toList());
    try (Array struct =
        given == null ? null : StructArray.of(given, columns.getFirst().length(), null, columns)) {
      add(
          new Elements(
              struct == null ? columns.getFirst() : struct,
              rows.rows(),
              rows.groups(),
              rows.ordinals(),
              rows.count()));
    }
  }

  @Override
  protected void merge(GroupedRows states) {
    Elements.forEachIn(states, ordered, this::add);
  }

  private void add(Elements elements) {
    int count = elements.count();
    int before = pairs.size();
    lists.reserve(count);
    if (ordered) {
      ordinals.growTo(before + count);
      arrivals.growTo(before + count);
    }
    findPairs(elements);
    // New ids need not follow the rows' order. Known pairs go to a spare place, to save a branch.
    for (int i = 0; i < count; i++) {
      int place = ids[i] - before;
      place += (count - place) & (place >> 31);
      newGroups[place] = elements.groups()[i];
      scratch[place] = ids[i];
    }
    lists.add(newGroups, scratch, pairs.size() - before);
    if (ordered) {
      for (int id = before; id < pairs.size(); id++) {
        ordinals.set(id, Long.MAX_VALUE);
      }
      for (int i = 0; i < count; i++) {
        if (elements.ordinals()[i] < ordinals.get(ids[i])) {
          ordinals.set(ids[i], elements.ordinals()[i]);
          arrivals.set(ids[i], arrived++);
        }
      }
    }
  }

  private void findPairs(Elements elements) {
    int count = elements.count();
    if (ids.length < count) {
      ids = new int[count];
      newGroups = new int[count + 1];
      scratch = new long[count + 1];
      noNulls = new boolean[count];
    }
    for (int i = 0; i < count; i++) {
      scratch[i] = droppedGroups + elements.groups()[i];
    }
    try (Columns staged = new Columns(List.of(Types.INT64, RowIndex.storedType(valueType)), pool)) {
      GroupOutput.append(staged.builders().get(0), scratch, noNulls, count);
      staged.builders().get(1).appendRows(elements.values(), elements.rows(), 0, count);
      try (Owned<Array> keys = staged.peek(count)) {
        pairs.map(keys, 0, count, ids);
      }
    }
  }

  @Override
  long arrival(int position) {
    return arrivals.get(position);
  }

  @Override
  void appendValues(int[] positions, int count, ArrayBuilder target) {
    try (Owned<Array> chosen = pairs.read(Arrays.copyOf(positions, count))) {
      target.appendAll(chosen.get(1));
    }
  }

  @Override
  protected void writeResult(GroupOutput out) {
    if (function.equals(Functions.COUNT)) {
      out.longs(0, this::length, GroupOutput.ALL);
      return;
    }
    try (Accumulator plain = new Accumulator(function, arguments, pool)) {
      plain.growTo(out.count());
      visit(
          out.count(),
          out::group,
          (positions, owners, count) -> {
            try (Owned<Array> chosen = pairs.read(Arrays.copyOf(positions, count))) {
              List<Array> columns =
                  arguments.size() == 1 ? chosen.subList(1, 2) : chosen.get(1).children();
              plain.update(new Accumulator.Input(columns, null, null), 0, count, owners);
            }
          });
      try (Owned<Array> results = plain.results().takeFirst(out.count())) {
        out.column(0).appendAll(results.getFirst());
      }
    }
  }

  @Override
  protected void drop(int count) {
    super.drop(count);
    droppedGroups += count;
    if (lists.groups() == 0) {
      pairs.drop(pairs.size());
      arrivals.drop(arrivals.size());
      droppedGroups = 0;
    }
  }

  @Override
  protected long allocatedBytes() {
    return super.allocatedBytes() + pairs.allocatedBytes() + arrivals.allocatedBytes();
  }

  @Override
  public void close() {
    pairs.close();
    arrivals.close();
    super.close();
  }
}

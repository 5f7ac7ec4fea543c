package dev.ashlar.aggregate.function;

import static dev.ashlar.memory.Layouts.INT;

import dev.ashlar.array.Array;
import dev.ashlar.array.ArrayBuilder;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.internal.RowIndex;
import dev.ashlar.blocked.FixedVector;
import dev.ashlar.blocked.LongVector;
import dev.ashlar.kernel.RowOrder;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.FloatType;
import dev.ashlar.type.DataType.Nested;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Keeps one value of any type for each group: the first, the last, the least or the greatest.
 * Winners are appended to a log, which is rewritten once most of it is out of date.
 */
final class Choice extends GroupState {
  enum Rule {
    FIRST,
    LAST,
    MIN,
    MAX
  }

  private static final int SMALL_LOG_BYTES = 64 << 10;

  private final Rule rule;

  /** Each group's position in the log plus one, or zero if it has no value. */
  private final LongVector positions = longs();

  private final LongVector ordinals = longs();

  /** During a call, the index plus one of the row that is ahead in each group; otherwise zero. */
  private final FixedVector leaders = fixed(Integer.BYTES);

  private ArrayBuilder log;
  private long compactedBytes;
  private int[] winners = {};
  private int[] picked = {};

  private Choice(Rule rule, DataType type, MemoryPool pool) {
    super(pool);
    this.rule = rule;
    this.log = ArrayBuilder.of(RowIndex.largeStoredType(type), pool);
  }

  static Signature signature(Rule rule, DataType type, boolean keepsNulls) {
    List<Field> state = List.of(Field.of("ordinal", Types.INT64), Field.of("value", type));
    boolean ordered = rule == Rule.FIRST || rule == Rule.LAST || canTieAndDiffer(type);
    return new Signature(type, state, pool -> new Choice(rule, type, pool), keepsNulls, ordered);
  }

  private static boolean canTieAndDiffer(DataType type) {
    return type instanceof FloatType
        || (type instanceof Nested nested
            && nested.children().stream().anyMatch(child -> canTieAndDiffer(child.type())));
  }

  @Override
  protected void update(GroupedRows rows) {
    offer(rows, rows.column(0), rows.ordinals());
  }

  @Override
  protected void merge(GroupedRows states) {
    offer(states, states.column(1), states.ordinals(0));
  }

  @Override
  protected void writeState(GroupOutput out) {
    out.copy(0, ordinals, group -> positions.get(group) != 0);
    writeValues(out, 1);
  }

  @Override
  protected void writeResult(GroupOutput out) {
    writeValues(out, 0);
  }

  @Override
  protected void growTo(int groups) {
    super.growTo(groups);
    long bytes = log.allocatedBytes();
    boolean grew = bytes > 3 * compactedBytes + SMALL_LOG_BYTES && log.length() > 1.5 * groups;
    if (grew || log.length() > 3L * groups + 2 * Chunks.SIZE) {
      compact();
    }
  }

  @Override
  protected void drop(int count) {
    super.drop(count);
    if (positions.size() == 0) {
      log.drop(log.length());
      compactedBytes = 0;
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

  private void offer(GroupedRows rows, Array values, long[] places) {
    int[] groups = rows.groups();
    int[] sources = rows.rows();
    makeScratch(rows.count());
    MemorySegment ahead = leaders.segment();
    int changed = 0;
    try (Array kept = log.peek(log.length())) {
      for (int i = 0; i < rows.count(); i++) {
        int group = groups[i];
        int leader = ahead.getAtIndex(INT, group) - 1;
        int position = (int) positions.get(group) - 1;
        boolean wins =
            leader >= 0
                ? beats(values, sources[i], places[i], values, sources[leader], places[leader])
                : position < 0
                    || beats(values, sources[i], places[i], kept, position, ordinals.get(group));
        if (wins) {
          ahead.setAtIndex(INT, group, i + 1);
          winners[changed] = group;
          changed += leader >>> 31;
        }
      }
    }
    for (int k = 0; k < changed; k++) {
      int group = winners[k];
      winners[k] = ahead.getAtIndex(INT, group) - 1;
      picked[k] = sources[winners[k]];
      ahead.setAtIndex(INT, group, 0);
    }
    int first = log.length();
    log.appendRows(values, picked, 0, changed);
    for (int k = 0; k < changed; k++) {
      positions.set(groups[winners[k]], first + k + 1L);
      ordinals.set(groups[winners[k]], places[winners[k]]);
    }
  }

  private boolean beats(
      Array array, int row, long place, Array other, int otherRow, long otherPlace) {
    int order =
        switch (rule) {
          case FIRST, LAST -> 0;
          case MIN -> RowOrder.compare(other, otherRow, array, row);
          case MAX -> RowOrder.compare(array, row, other, otherRow);
        };
    return order != 0 ? order > 0 : rule == Rule.LAST ? place >= otherPlace : place < otherPlace;
  }

  private void writeValues(GroupOutput out, int column) {
    makeScratch(out.count());
    for (int i = 0; i < out.count(); i++) {
      picked[i] = (int) positions.get(out.group(i)) - 1;
    }
    try (Array kept = log.peek(log.length())) {
      out.column(column).appendRows(kept, picked, 0, out.count());
    }
  }

  private void compact() {
    int groups = positions.size();
    makeScratch(Math.min(groups, Chunks.SIZE));
    try (Owned<ArrayBuilder> spare = new Owned<>();
        Array kept = log.peek(log.length())) {
      ArrayBuilder fresh = spare.keep(ArrayBuilder.of(log.type(), pool));
      for (int from = 0, count; from < groups; from += count) {
        count = Math.min(Chunks.SIZE, groups - from);
        for (int i = 0; i < count; i++) {
          picked[i] = (int) positions.get(from + i) - 1;
        }
        fresh.appendRows(kept, picked, 0, count);
      }
      spare.add(log);
      log = spare.removeFirst();
    }
    for (int group = 0; group < groups; group++) {
      positions.set(group, positions.get(group) == 0 ? 0 : group + 1L);
    }
    compactedBytes = log.allocatedBytes();
  }

  private void makeScratch(int count) {
    if (picked.length < count) {
      picked = new int[count];
      winners = new int[count + 1];
    }
  }
}

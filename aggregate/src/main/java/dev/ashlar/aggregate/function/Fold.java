package dev.ashlar.aggregate.function;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.blocked.LongVector;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Field;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Functions that fold values of at most 8 bytes into one: min, max, and, or, xor. A value is stored
 * with some bits flipped, so that zero is the identity, min is a max and "and" is an "or".
 */
class Fold extends NullUntilSeen {
  enum Operator {
    MIN(Long.MAX_VALUE),
    MAX(Long.MIN_VALUE),
    AND(-1),
    OR(0),
    XOR(0);

    private final long flip;

    Operator(long flip) {
      this.flip = flip;
    }
  }

  private final LongVector folded = longs();
  private final Operator operator;

  Fold(Operator operator, MemoryPool pool) {
    super(pool);
    this.operator = operator;
  }

  static Signature signature(Operator operator, DataType type) {
    return new Signature(type, List.of(Field.of("value", type)), pool -> new Fold(operator, pool));
  }

  @Override
  protected void update(GroupedRows rows) {
    MemorySegment state = folded.segment();
    switch (operator) {
      case MIN, MAX -> max(state, rows.groups(), SortKeys.of(rows), operator.flip, rows.count());
      case AND, OR -> or(state, rows.groups(), rows.longs(0), operator.flip, rows.count());
      case XOR -> xor(state, rows.groups(), rows.longs(0), rows.count());
    }
    markSeen(rows);
  }

  @Override
  protected void merge(GroupedRows states) {
    update(states);
  }

  @Override
  protected void writeState(GroupOutput out) {
    writeResult(out);
  }

  @Override
  protected void writeResult(GroupOutput out) {
    DataType type = out.column(0).type();
    boolean sorts = operator == Operator.MIN || operator == Operator.MAX;
    out.longs(0, group -> sorts ? SortKeys.bits(value(group), type) : value(group), isSeen());
  }

  /** Returns a group's folded bits; for min and max, its sort key. */
  final long value(int group) {
    return folded.get(group) ^ operator.flip;
  }

  private static void max(MemorySegment state, int[] groups, long[] keys, long flip, int count) {
    // Stored values are unsigned. Flipping their top bit lets a signed maximum compare them.
    long toSigned = flip ^ Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      long at = 8 * Integer.toUnsignedLong(groups[i]);
      long most = Math.max(state.get(LONG, at) ^ Long.MIN_VALUE, keys[i] ^ toSigned);
      state.set(LONG, at, most ^ Long.MIN_VALUE);
    }
  }

  private static void or(MemorySegment state, int[] groups, long[] values, long flip, int count) {
    for (int i = 0; i < count; i++) {
      long at = 8 * Integer.toUnsignedLong(groups[i]);
      state.set(LONG, at, state.get(LONG, at) | (values[i] ^ flip));
    }
  }

  private static void xor(MemorySegment state, int[] groups, long[] values, int count) {
    for (int i = 0; i < count; i++) {
      long at = 8 * Integer.toUnsignedLong(groups[i]);
      state.set(LONG, at, state.get(LONG, at) ^ values[i]);
    }
  }
}

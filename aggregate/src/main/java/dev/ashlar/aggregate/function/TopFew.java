package dev.ashlar.aggregate.function;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.ListBuilder;
import dev.ashlar.blocked.FixedVector;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;

/** The k greatest values, for a small k and values with a sort key: k sorted slots a group. */
final class TopFew extends GroupState {
  static final int MOST = 16;

  private final int k;

  /** For each group, the slots in use and then k keys, greatest first. */
  private final FixedVector slots;

  private TopFew(int k, MemoryPool pool) {
    super(pool);
    this.k = k;
    this.slots = fixed((k + 1) * Long.BYTES);
  }

  static Signature signature(int k, DataType type) {
    return new Signature(
        Types.list(type), Elements.stateOf(type, false), pool -> new TopFew(k, pool));
  }

  @Override
  protected void update(GroupedRows rows) {
    MemorySegment state = slots.segment();
    int[] groups = rows.groups();
    long[] keys = SortKeys.of(rows);
    for (int i = 0; i < rows.count(); i++) {
      offer(state, groups[i], keys[i]);
    }
  }

  @Override
  protected void merge(GroupedRows states) {
    MemorySegment state = slots.segment();
    Elements.forEachIn(
        states,
        false,
        elements -> {
          for (int i = 0; i < elements.count(); i++) {
            offer(state, elements.groups()[i], SortKeys.of(elements.values(), elements.rows()[i]));
          }
        });
  }

  private void offer(MemorySegment state, int group, long key) {
    long at = (k + 1L) * group;
    long used = state.get(LONG, 8 * at);
    if (used < k || key > state.get(LONG, 8 * (at + k))) {
      long hole = Math.min(used + 1, k);
      state.set(LONG, 8 * at, hole);
      for (; hole > 1 && state.get(LONG, 8 * (at + hole - 1)) < key; hole--) {
        state.set(LONG, 8 * (at + hole), state.get(LONG, 8 * (at + hole - 1)));
      }
      state.set(LONG, 8 * (at + hole), key);
    }
  }

  @Override
  protected void writeState(GroupOutput out) {
    ListBuilder lists = (ListBuilder) out.column(0);
    MemorySegment state = slots.segment();
    long[] bits = new long[k * out.count()];
    int count = 0;
    for (int i = 0; i < out.count(); i++) {
      long at = (k + 1L) * out.group(i);
      for (long slot = 1; slot <= state.getAtIndex(LONG, at); slot++) {
        bits[count++] = SortKeys.bits(state.getAtIndex(LONG, at + slot), lists.elements().type());
      }
    }
    GroupOutput.append(lists.elements(), bits, new boolean[count], count);
    for (int i = 0; i < out.count(); i++) {
      lists.endList((int) state.getAtIndex(LONG, (k + 1L) * out.group(i)));
    }
  }

  @Override
  protected void writeResult(GroupOutput out) {
    writeState(out);
  }
}

package dev.ashlar.aggregate.function;

import dev.ashlar.aggregate.keys.GroupBlocks;
import dev.ashlar.blocked.ObjectVector;
import dev.ashlar.memory.MemoryPool;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Runs an {@link ObjectAggregate}. */
final class ObjectStates<S> extends GroupState {
  private final ObjectAggregate<S> function;
  private final ObjectVector<S> states;

  /**
   * Growth shows only after the change, when a refusal would come too late. So these groups are
   * measured before the next chunk instead.
   */
  private int[] changed = {};

  private int unmeasured;

  ObjectStates(ObjectAggregate<S> function, MemoryPool pool) {
    super(pool);
    this.function = function;
    this.states = new ObjectVector<>(pool, function::sizeOf, GroupBlocks.BLOCK_SIZE);
  }

  @Override
  protected void update(GroupedRows rows) {
    noteChanges(rows);
    int[] positions = rows.rows();
    List<Object> arguments = new ArrayList<>();
    for (int i = 0; i < rows.count(); i++) {
      arguments.clear();
      for (int c = 0; c < rows.columnCount(); c++) {
        arguments.add(Objects.requireNonNull(rows.column(c).get(positions[i])));
      }
      function.add(states.get(rows.groups()[i]), arguments);
    }
  }

  @Override
  protected void merge(GroupedRows saved) {
    noteChanges(saved);
    int[] positions = saved.rows();
    for (int i = 0; i < saved.count(); i++) {
      function.merge(
          states.get(saved.groups()[i]), Objects.requireNonNull(saved.column(0).get(positions[i])));
    }
  }

  @Override
  protected void writeState(GroupOutput out) {
    for (int i = 0; i < out.count(); i++) {
      out.column(0).append(function.save(states.get(out.group(i))));
    }
  }

  @Override
  protected void writeResult(GroupOutput out) {
    for (int i = 0; i < out.count(); i++) {
      out.column(0).append(function.result(states.get(out.group(i))));
    }
  }

  @Override
  protected void growTo(int groups) {
    while (states.size() < groups) {
      states.append(function.create());
    }
  }

  @Override
  protected void drop(int count) {
    states.drop(count);
    for (int i = 0; i < unmeasured; i++) {
      changed[i] = Math.max(changed[i] - count, -1);
    }
  }

  @Override
  protected long allocatedBytes() {
    return states.allocatedBytes();
  }

  @Override
  public void close() {
    states.close();
  }

  private void noteChanges(GroupedRows rows) {
    for (; unmeasured > 0; unmeasured--) {
      int group = changed[unmeasured - 1];
      if (group >= 0) {
        states.set(group, states.get(group));
      }
    }
    changed = changed.length < rows.count() ? new int[rows.count()] : changed;
    System.arraycopy(rows.groups(), 0, changed, 0, rows.count());
    unmeasured = rows.count();
  }
}

package dev.ashlar.aggregate.function;

import dev.ashlar.aggregate.keys.GroupBlocks;
import dev.ashlar.aggregate.keys.GroupKeys;
import dev.ashlar.array.Array;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.Columns;
import dev.ashlar.array.EncodedArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.internal.RowIndex;
import dev.ashlar.internal.Jit;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One function's state for all groups. It takes whole batches with the group ids that {@link
 * GroupKeys} gave their rows, and gives {@link #results} or partial {@link #states} in blocks.
 *
 * <p>It keeps nothing of its arguments. If memory is refused, a call of at most one {@linkplain
 * Chunks chunk} has changed nothing and can be repeated. Not thread-safe; close it and each block
 * taken from it.
 */
public final class Accumulator implements AutoCloseable {
  /**
   * Borrowed columns of equal length. Thread-safe; it borrows its arrays.
   *
   * @param columns the arguments or the state, in any encoding
   * @param filter if given, only the rows where it is true count
   * @param ordinals each row's place in the input, as int64 from 0 to 2^62. Without them, arguments
   *     are numbered as they arrive, and states keep the numbers they carry.
   */
  public record Input(
      List<Array> columns, @Nullable BooleanArray filter, @Nullable FixedWidthArray ordinals) {
    public static Input of(Array... columns) {
      return new Input(List.of(columns), null, null);
    }
  }

  private final Signature signature;
  private final List<DataType> argumentTypes;
  private final List<DataType> stateTypes;
  private final MemoryPool pool;
  private final GroupState state;
  private final GroupedRows rows = new GroupedRows();
  private final GroupOutput output = new GroupOutput();
  private int size;
  private long rowsSeen;
  private int[] chunkGroups = {};

  /** Creates an accumulator of no groups. */
  public Accumulator(AggregateFunction function, List<DataType> arguments, MemoryPool pool) {
    this(function.bind(arguments.stream().map(Types::decoded).toList()), arguments, pool);
  }

  private Accumulator(Signature signature, List<DataType> arguments, MemoryPool pool) {
    this.signature = signature;
    this.argumentTypes = List.copyOf(arguments);
    this.stateTypes = signature.state().stream().map(Field::type).toList();
    this.pool = pool;
    this.state = signature.newState().apply(pool);
  }

  public Signature signature() {
    return signature;
  }

  /** Whether a group is known to be a few bytes off the heap, which nothing ever has to move. */
  public boolean isFlat() {
    return state.isFlat();
  }

  /** Makes room at once for about as many groups in all. */
  public void expect(int groups) {
    state.expect(groups);
  }

  /** Adds empty groups until there are this many. Call it before rows refer to them. */
  public void growTo(int groups) {
    state.growTo(Math.max(size, groups));
    size = Math.max(size, groups);
  }

  /**
   * Adds {@code count} rows of arguments from {@code from} on, row i to group {@code groups[i]}.
   */
  public void update(Input input, int from, int count, int[] groups) {
    add(input, false, from, count, groups);
  }

  /** Adds rows of state, as {@link #update} adds arguments. */
  public void merge(Input input, int from, int count, int[] groups) {
    add(input, true, from, count, groups);
  }

  /** Returns a row of state for each row of arguments, with no groups involved. */
  public Owned<Array> toStates(Input input, int from, int count) {
    int[] ownGroups = IntStream.range(0, Math.min(count, Chunks.SIZE)).toArray();
    try (Accumulator single = new Accumulator(signature, argumentTypes, pool);
        Columns states = new Columns(stateTypes, pool)) {
      single.rowsSeen = rowsSeen;
      states.reserve(count);
      for (int done = 0, step; done < count; done += step) {
        step = Math.min(Chunks.SIZE, count - done);
        single.growTo(step);
        single.update(input, from + done, step, ownGroups);
        single.output.reset(states.builders(), null, 0, step);
        single.state.writeState(single.output);
        single.results().drop(step);
      }
      Owned<Array> result = states.buildFirst(count);
      rowsSeen += count;
      return result;
    }
  }

  /** Returns the groups as one column of results. */
  public GroupBlocks results() {
    return new Blocks(List.of(signature.result()), state::writeResult);
  }

  /** Returns the same groups as columns of partial state. */
  public GroupBlocks states() {
    return new Blocks(stateTypes, state::writeState);
  }

  /** Returns the bytes of memory that the state holds. */
  public long allocatedBytes() {
    return state.allocatedBytes();
  }

  @Override
  public void close() {
    state.close();
  }

  private void add(Input input, boolean merging, int from, int count, int[] groups) {
    List<DataType> types = merging ? stateTypes : argumentTypes;
    check(input.columns(), types, from, count);
    // Arguments are copied or compared whole, but the children of states are read directly.
    boolean encoded = anyEncoded(input.columns(), merging);
    for (int done = 0, step; done < count; done += step) {
      step = Math.min(Chunks.SIZE, count - done);
      int start = from + done;
      try (Owned<Array> decoded = encoded ? decode(input.columns(), types, start, step) : null) {
        rows.reset(
            decoded == null ? input.columns() : decoded,
            encoded ? 0 : start,
            step,
            chunk(groups, done, step));
        rows.orderBy(input.ordinals(), start, rowsSeen);
        rows.select(input.filter(), start, merging ? 1 : signature.keepsNulls() ? 0 : types.size());
        Jit.apart(merging ? () -> state.merge(rows) : () -> state.update(rows));
      }
      rowsSeen += step;
    }
  }

  private static void check(List<Array> columns, List<DataType> types, int from, int count) {
    boolean matches = columns.size() == types.size();
    for (int i = 0; matches && i < types.size(); i++) {
      Objects.checkFromIndexSize(from, count, columns.get(i).length());
      matches = Types.sameValues(columns.get(i).type(), types.get(i));
    }
    if (!matches) {
      throw new IllegalArgumentException(
          "expected columns of " + types + ", not " + columns.stream().map(Array::type).toList());
    }
  }

  private static boolean anyEncoded(List<Array> columns, boolean atAnyDepth) {
    for (Array column : columns) {
      if (column instanceof EncodedArray || (atAnyDepth && anyEncoded(column.children(), true))) {
        return true;
      }
    }
    return false;
  }

  private Owned<Array> decode(List<Array> columns, List<DataType> types, int from, int count) {
    try (Columns plain = new Columns(types.stream().map(RowIndex::storedType).toList(), pool)) {
      plain.reserve(count);
      plain.appendRange(columns, from, from + count);
      return plain.buildFirst(count);
    }
  }

  private int[] chunk(int[] groups, int from, int count) {
    if (from == 0) {
      return groups;
    }
    chunkGroups = chunkGroups.length < count ? new int[count] : chunkGroups;
    System.arraycopy(groups, from, chunkGroups, 0, count);
    return chunkGroups;
  }

  private final class Blocks implements GroupBlocks {
    private final List<DataType> types;
    private final Consumer<GroupOutput> writer;

    Blocks(List<DataType> types, Consumer<GroupOutput> writer) {
      this.types = types;
      this.writer = writer;
    }

    @Override
    public int size() {
      return size;
    }

    @Override
    public Owned<Array> read(int[] groups) {
      Arrays.stream(groups).forEach(group -> Objects.checkIndex(group, size));
      return write(groups, groups.length);
    }

    @Override
    public Owned<Array> peek(int count) {
      Objects.checkFromToIndex(0, count, size);
      return write(null, count);
    }

    @Override
    public void drop(int count) {
      Objects.checkFromToIndex(0, count, size);
      state.drop(count);
      size -= count;
    }

    private Owned<Array> write(int @Nullable [] chosen, int count) {
      try (Columns columns = new Columns(types, pool)) {
        columns.reserve(count);
        for (int done = 0, step; done < count; done += step) {
          step = Math.min(Chunks.SIZE, count - done);
          output.reset(columns.builders(), chosen, done, step);
          Jit.apart(() -> writer.accept(output));
        }
        return columns.buildFirst(count);
      }
    }
  }
}

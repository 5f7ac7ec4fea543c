package dev.ashlar.aggregate;

import dev.ashlar.aggregate.Rows.Form;
import dev.ashlar.aggregate.function.AggregateFunction;
import dev.ashlar.aggregate.function.Signature;
import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.internal.RowIndex;
import dev.ashlar.kernel.RowOrder;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.Addressing;
import dev.ashlar.type.DataType.BytesType;
import dev.ashlar.type.DataType.Nested;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import dev.ashlar.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A query bound to a schema: which column is where, in each form that rows take. Immutable. */
final class Plan {
  /**
   * One aggregate's columns.
   *
   * @param inputs where its input is among the {@link Form#INPUT} columns
   * @param filter where its filter is among them, or -1
   * @param states where its state is among the {@link Form#STATE} columns
   */
  record Call(
      AggregateFunction function,
      List<DataType> arguments,
      List<Integer> inputs,
      int filter,
      List<Integer> states) {}

  /** That of Arrow IPC, in which spill files are written. */
  private static final int MOST_NESTING = 64;

  final GroupBy.Settings settings;
  final Stage stage;
  final int keyCount;
  final List<Call> calls = new ArrayList<>();
  final Schema partial;
  final Schema output;

  /** Whether an ordinal follows the {@link Form#INPUT} columns. */
  final boolean ordered;

  /** What pushed batches have, and which of those columns the query reads. */
  private final Schema pushed;

  private final List<Integer> projection = new ArrayList<>();
  private final Schema inputPages;
  private final Schema statePages;

  Plan(GroupBy.Settings settings, Schema rows, Stage stage) {
    this.settings = settings;
    this.stage = stage;
    this.keyCount = settings.keys.size();
    settings.keys.forEach(key -> projection.add(rows.indexOf(key)));
    List<Field> states = new ArrayList<>();
    for (int key : projection) {
      Field field = rows.field(key);
      states.add(new Field(field.name(), Types.decoded(field.type()), true, field.metadata()));
      if (settings.sorted) {
        RowOrder.requireOrdered(field.type());
      }
    }
    List<Field> results = new ArrayList<>(states);
    boolean anyOrdered = false;
    for (Aggregate aggregate : settings.aggregates) {
      Signature signature = addCall(aggregate, rows, states);
      results.add(Field.of(aggregate.name(), signature.result()));
      anyOrdered |= signature.ordered();
    }
    if (results.isEmpty()) {
      throw new IllegalArgumentException("a group-by needs a key or an aggregate");
    }
    this.ordered = anyOrdered;
    this.partial = Schema.of(states);
    this.output = stage == Stage.PARTIAL ? partial : Schema.of(results);
    this.pushed = stage == Stage.FINAL ? partial : rows;
    if (stage == Stage.FINAL) {
      projection.clear();
      IntStream.range(0, states.size()).forEach(projection::add);
    }
    List<Field> inputs = new ArrayList<>(projection.stream().map(pushed::field).toList());
    if (ordered) {
      inputs.add(Field.of("ordinal", Types.INT64));
    }
    this.inputPages = pageSchema(inputs);
    this.statePages = pageSchema(states);
  }

  private Signature addCall(Aggregate aggregate, Schema rows, List<Field> states) {
    List<DataType> arguments =
        aggregate.arguments().stream()
            .map(name -> Types.decoded(rows.field(rows.indexOf(name)).type()))
            .toList();
    AggregateFunction function = aggregate.function();
    String filter = aggregate.filterColumn();
    Signature signature;
    try {
      signature = function.bind(arguments);
      if (filter != null && !rows.field(rows.indexOf(filter)).type().equals(Types.BOOLEAN)) {
        throw new IllegalArgumentException("its filter must be a plain boolean column");
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("cannot compute " + aggregate + ": " + e.getMessage(), e);
    }
    List<Integer> own =
        IntStream.range(states.size(), states.size() + signature.state().size()).boxed().toList();
    signature
        .state()
        .forEach(
            field -> states.add(Field.of(aggregate.name() + "." + field.name(), field.type())));
    if (stage == Stage.FINAL) {
      calls.add(new Call(function, arguments, own, -1, own));
    } else {
      List<Integer> inputs =
          aggregate.arguments().stream().map(name -> project(rows.indexOf(name))).toList();
      calls.add(
          new Call(
              function,
              arguments,
              inputs,
              filter == null ? -1 : project(rows.indexOf(filter)),
              own));
    }
    return signature;
  }

  private int project(int column) {
    if (!projection.contains(column)) {
      projection.add(column);
    }
    return projection.indexOf(column);
  }

  /** Pages are read by position, and short names keep the schema of each spilled run small. */
  private static Schema pageSchema(List<Field> fields) {
    fields.forEach(field -> requireShallow(field.name(), Types.decoded(field.type()), 0));
    return Schema.of(fields.stream().map(field -> Field.of("", pageType(field.type()))).toList());
  }

  /** Refuses at the start what would otherwise fail only once it has to be spilled. */
  private static void requireShallow(String name, DataType type, int depth) {
    if (depth > MOST_NESTING) {
      throw new IllegalArgumentException(
          "'%s' nests more than %d deep, and could not be spilled".formatted(name, MOST_NESTING));
    }
    if (type instanceof Nested nested) {
      nested.children().forEach(child -> requireShallow(name, child.type(), depth + 1));
    }
  }

  /** A page is small, so its strings need no large offsets. */
  private static DataType pageType(DataType type) {
    DataType plain = RowIndex.storedType(type);
    return plain instanceof BytesType bytes
        ? new BytesType(bytes.utf8(), Addressing.OFFSETS)
        : plain;
  }

  Schema pages(Form form) {
    return form == Form.INPUT ? inputPages : statePages;
  }

  /** Returns the key types as they are pushed, or as partitions hold them. */
  List<DataType> keyTypes(boolean asPushed) {
    return projection.stream()
        .limit(keyCount)
        .map(column -> pushed.field(column).type())
        .map(type -> asPushed ? type : Types.decoded(type))
        .toList();
  }

  /**
   * Throws unless batches of this schema can be pushed. Encodings may differ from those planned.
   */
  void check(Schema given) {
    boolean fits =
        given.size() == pushed.size()
            && projection.stream()
                .allMatch(i -> Types.sameValues(given.field(i).type(), pushed.field(i).type()));
    if (!fits
        || calls.stream()
            .anyMatch(call ->
                call.filter() >= 0
                    && !given.field(projection.get(call.filter())).type().equals(Types.BOOLEAN))) {
      throw new IllegalArgumentException("expected batches of " + pushed + ", not " + given);
    }
  }

  /** Returns the columns of a batch that the query reads, borrowed. */
  List<Array> project(Batch batch) {
    return projection.stream().map(batch::column).toList();
  }
}

package dev.ashlar.array;

import dev.ashlar.memory.Owned;
import dev.ashlar.memory.Resource;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a table: a schema and one array for each of its columns. Immutable and thread-safe;
 * it keeps its columns alive until it is closed.
 */
public final class Batch extends Resource {
  private static final int ROWS_SHOWN = 20;

  private final Schema schema;
  private final int rowCount;
  private final List<Array> columns;

  private Batch(Schema schema, int rowCount, List<Array> columns) {
    super(columns.toArray(Resource[]::new));
    this.schema = schema;
    this.rowCount = rowCount;
    this.columns = List.copyOf(columns);
  }

  /** Assembles a batch from columns that match the schema. It may have rows and no columns. */
  public static Batch of(Schema schema, int rowCount, List<Array> columns) {
    if (rowCount < 0) {
      throw Array.invalid("the row count is negative: %d", rowCount);
    }
    Array.requireChildren(schema.fields(), columns, rowCount);
    return new Batch(schema, rowCount, columns);
  }

  /** Assembles a batch of nullable columns with the given names. */
  public static Batch of(List<String> names, Array... columns) {
    if (names.size() != columns.length) {
      throw new IllegalArgumentException(columns.length + " arrays for " + names.size() + " names");
    }
    List<Field> fields =
        IntStream.range(0, columns.length)
            .mapToObj(i -> Field.of(names.get(i), columns[i].type()))
            .toList();
    return of(Schema.of(fields), columns.length == 0 ? 0 : columns[0].length, List.of(columns));
  }

  public Schema schema() {
    return schema;
  }

  public int rowCount() {
    return rowCount;
  }

  /** Returns the columns, borrowed. */
  public List<Array> columns() {
    ensureOpen();
    return columns;
  }

  /** Returns one column, borrowed. */
  public Array column(int index) {
    return columns().get(index);
  }

  /** Returns one column, borrowed. */
  public Array column(String name) {
    return column(schema.indexOf(name));
  }

  /** Returns one row's values, as {@link Array#get} gives them. */
  public List<@Nullable Object> row(int row) {
    Objects.checkIndex(row, rowCount);
    List<@Nullable Object> values = new ArrayList<>();
    columns().forEach(column -> values.add(column.get(row)));
    return values;
  }

  /** Returns {@code count} rows that share this batch's memory. */
  public Batch slice(int from, int count) {
    Objects.checkFromIndexSize(from, count, rowCount);
    try (Owned<Array> parts = Owned.create(columns().size(), i -> column(i).slice(from, count))) {
      return new Batch(schema, count, parts);
    }
  }

  /** Returns the same rows with a lifetime of their own: how to keep a borrowed batch. */
  public Batch share() {
    return new Batch(schema, rowCount, columns());
  }

  /** Whether the other batch has the same schema and values. */
  @Override
  public boolean equals(@Nullable Object object) {
    return object instanceof Batch other
        && rowCount == other.rowCount
        && schema.equals(other.schema)
        && columns().equals(other.columns());
  }

  @Override
  public int hashCode() {
    return Objects.hash(schema, rowCount, columns());
  }

  /** Returns the first rows as a table. */
  @Override
  public String toString() {
    if (!isOpen()) {
      return "Batch" + schema + " (closed)";
    }
    TextTable table = new TextTable(schema);
    table.add(this, ROWS_SHOWN);
    return table + (rowCount > ROWS_SHOWN ? "... " + (rowCount - ROWS_SHOWN) + " more rows\n" : "");
  }
}

package dev.ashlar.kernel;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** What the kernels' forms for whole batches have in common. */
final class Batches {
  private Batches() {}

  /** Returns a batch of the arrays that {@code column} makes, which it takes over. */
  static Batch of(Schema schema, int rowCount, IntFunction<Array> column) {
    try (Owned<Array> columns = Owned.create(schema.size(), column)) {
      return Batch.of(schema, rowCount, columns);
    }
  }

  /** Returns one column of each batch, borrowed. */
  static List<Array> column(List<Batch> batches, int index) {
    return batches.stream().map(batch -> batch.column(index)).toList();
  }

  static Schema mapFields(Schema schema, UnaryOperator<Field> change) {
    return new Schema(schema.fields().stream().map(change).toList(), schema.metadata());
  }

  static void requireSchema(Batch batch, Schema schema) {
    if (!batch.schema().equals(schema)) {
      throw new IllegalArgumentException("a batch has " + batch.schema() + ", not " + schema);
    }
  }
}

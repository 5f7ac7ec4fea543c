package dev.ashlar.spark;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.Schema;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Reads Spark's columnar batches. If it keeps dictionaries, a batch's strings are encoded as they
 * were in Spark, which varies from batch to batch; {@link #schema} has their plain types.
 */
final class ColumnarReader implements BatchReader {
  private final Iterator<ColumnarBatch> batches;
  private final Selection selection;
  private final Schema schema;
  private final Owned<ColumnCopier> copiers;
  private Schema lastSchema;

  ColumnarReader(
      Iterator<ColumnarBatch> batches,
      Selection selection,
      Schema schema,
      boolean keepsDictionaries,
      MemoryPool pool) {
    this.batches = batches;
    this.selection = selection;
    this.schema = schema;
    this.lastSchema = schema;
    this.copiers =
        Owned.create(
            schema.size(),
            i -> new ColumnCopier(selection.type(i), schema.field(i), keepsDictionaries, pool));
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public @Nullable Batch next() {
    if (!batches.hasNext()) {
      return null;
    }
    ColumnarBatch source = batches.next();
    try (Owned<Array> columns = new Owned<>()) {
      boolean sameTypes = true;
      for (int i = 0; i < copiers.size(); i++) {
        ColumnVector vector = source.column(selection.positions().get(i));
        Array column = columns.keep(copiers.get(i).copy(vector, source.numRows()));
        sameTypes &= column.type().equals(lastSchema.field(i).type());
      }
      if (!sameTypes) {
        lastSchema =
            Schema.of(
                IntStream.range(0, schema.size())
                    .mapToObj(i -> schema.field(i).withType(columns.get(i).type()))
                    .toList());
      }
      return Batch.of(lastSchema, source.numRows(), columns);
    }
  }

  @Override
  public void close() {
    copiers.close();
  }
}

package dev.ashlar.spark;

import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.format.spark.RowEncoder;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Reads batches as Spark's rows. One row is reused, as Spark's own iterators do. */
final class EncodedRows implements SparkBatches.Cursor<InternalRow> {
  private final BatchReader batches;
  private @Nullable RowEncoder encoder;
  private UnsafeRow row = new UnsafeRow(0);
  private boolean ready;

  EncodedRows(BatchReader batches) {
    this.batches = batches;
  }

  @Override
  public boolean hasNext() {
    ready = ready || (encoder != null && encoder.next()) || startBatch();
    return ready;
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException("there are no more rows");
    }
    RowEncoder current = Objects.requireNonNull(encoder);
    row.pointTo(
        current.array(), (long) Platform.BYTE_ARRAY_OFFSET + current.offset(), current.size());
    ready = false;
    return row;
  }

  private boolean startBatch() {
    for (Batch next; (next = batches.next()) != null; ) {
      try (Batch batch = next) {
        if (encoder == null) {
          encoder = new RowEncoder(batch.schema());
          row = new UnsafeRow(batch.schema().size());
        }
        encoder.open(batch);
      }
      if (encoder.next()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void close() {
    ready = false;
    if (encoder != null) {
      encoder.close();
    }
  }
}

package dev.ashlar.spark;

import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The columns that {@link AshlarCollectExec}'s generated code fills, and public only for that code.
 * It poses as a row to get through Spark's iterator. One task's thread uses it.
 */
public final class Collector extends GenericInternalRow {
  private static final long serialVersionUID = 1;
  private static final int FULL_ROWS = 8192;
  private static final int FULL_BYTES = 1 << 20;

  private final transient OnHeapColumnVector[] vectors;
  private int capacity = 256;
  private int rows;
  private long bytes;
  private boolean full;

  public Collector(StructType type) {
    super(0);
    this.vectors = OnHeapColumnVector.allocateColumns(capacity, type);
  }

  static boolean takes(DataType type) {
    return isText(type) || type instanceof DecimalType || CodeGenerator.isPrimitiveType(type);
  }

  static boolean isText(DataType type) {
    return type instanceof StringType || type instanceof BinaryType;
  }

  /** Returns the batches in a stream of collectors. Each is valid until the next call. */
  static Iterator<ColumnarBatch> batches(Iterator<InternalRow> collectors) {
    return new Iterator<>() {
      private @Nullable Collector read;

      @Override
      public boolean hasNext() {
        if (read != null) {
          read.clear();
          read = null;
        }
        return collectors.hasNext();
      }

      @Override
      public ColumnarBatch next() {
        read = (Collector) collectors.next();
        return new ColumnarBatch(read.vectors, read.rows);
      }
    };
  }

  public OnHeapColumnVector vector(int column) {
    return vectors[column];
  }

  /** Returns the index of a new row. A join may add rows to a collector that is already full. */
  public int addRow() {
    if (rows == capacity) {
      grow();
    }
    return rows++;
  }

  public void putBytes(OnHeapColumnVector vector, int row, byte[] value) {
    vector.putByteArray(row, value);
    bytes += value.length;
  }

  public void putBytes(OnHeapColumnVector vector, int row, UTF8String value) {
    if (value.getBaseObject() instanceof byte[] array) {
      int offset = (int) (value.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET);
      vector.putByteArray(row, array, offset, value.numBytes());
      bytes += value.numBytes();
    } else {
      putBytes(vector, row, value.getBytes());
    }
  }

  /** Returns true once for each batch, when it is time to emit it. */
  public boolean becameFull() {
    if ((rows < FULL_ROWS && bytes < FULL_BYTES) || full) {
      return false;
    }
    full = true;
    return true;
  }

  private void grow() {
    capacity = Math.multiplyExact(capacity, 2);
    for (OnHeapColumnVector vector : vectors) {
      vector.reserve(capacity);
    }
  }

  private void clear() {
    for (OnHeapColumnVector vector : vectors) {
      vector.reset();
      // Spark may be set to shrink a large vector on reset.
      vector.reserve(capacity);
    }
    bytes = rows = 0;
    full = false;
  }
}

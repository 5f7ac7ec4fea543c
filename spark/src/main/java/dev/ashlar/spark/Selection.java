package dev.ashlar.spark;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataType;

/**
 * The columns that a reader takes from Spark's rows or batches.
 *
 * @param positions where each of them is in the source
 * @param source the types of all the source's columns
 */
record Selection(List<Integer> positions, List<DataType> source) implements Serializable {
  static Selection allOf(List<DataType> source) {
    return new Selection(IntStream.range(0, source.size()).boxed().toList(), source);
  }

  boolean isAll() {
    return equals(allOf(source));
  }

  DataType type(int column) {
    return source.get(positions.get(column));
  }

  /** Returns Spark's generated code for copying these columns of any row into an unsafe one. */
  UnsafeProjection projection() {
    return UnsafeProjection.create(
        Scala.<Expression>seq(
            positions.stream().map(at -> new BoundReference(at, source.get(at), true)).toList()));
  }
}

package dev.ashlar.spark;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.parquet.column.Dictionary;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.jspecify.annotations.Nullable;

/**
 * The dictionary behind a vector from Spark's Parquet reader. It is equal for all the batches of a
 * column chunk.
 *
 * <p>Spark has getters for a vector's ids, but not for the dictionary, whose size and identity are
 * two private fields away. Where those fields cannot be read, vectors decode their own values.
 */
record ParquetDictionary(Dictionary entries) {
  private static final Class<?> WRAPPER =
      org.apache.spark.sql.execution.datasources.parquet.ParquetDictionary.class;
  private static final @Nullable VarHandle OF_VECTOR = dictionaryField(WritableColumnVector.class);
  private static final @Nullable VarHandle OF_WRAPPER = dictionaryField(WRAPPER);

  /** Returns null if the vector has no such dictionary. */
  static @Nullable ParquetDictionary of(WritableColumnVector vector) {
    if (!vector.hasDictionary() || OF_VECTOR == null || OF_WRAPPER == null) {
      return null;
    }
    Object wrapper = OF_VECTOR.get(vector);
    return WRAPPER.isInstance(wrapper) && OF_WRAPPER.get(wrapper) instanceof Dictionary entries
        ? new ParquetDictionary(entries)
        : null;
  }

  int size() {
    return entries.getMaxId() + 1;
  }

  /** Returns a heap vector of every entry, which decodes them just as {@code user} would. */
  WritableColumnVector asVector(WritableColumnVector user) {
    WritableColumnVector all = new OnHeapColumnVector(size(), user.dataType());
    all.setDictionary(
        (org.apache.spark.sql.execution.vectorized.Dictionary)
            Objects.requireNonNull(OF_VECTOR).get(user));
    all.reserveDictionaryIds(size()).putInts(0, size(), IntStream.range(0, size()).toArray(), 0);
    return all;
  }

  private static @Nullable VarHandle dictionaryField(Class<?> owner) {
    try {
      return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
          .unreflectVarHandle(owner.getDeclaredField("dictionary"));
    } catch (ReflectiveOperationException _) {
      return null;
    }
  }
}

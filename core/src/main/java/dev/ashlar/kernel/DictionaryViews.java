package dev.ashlar.kernel;

import dev.ashlar.array.Array;
import dev.ashlar.array.BytesArray;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.InvalidDataException;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.array.Utf8;
import dev.ashlar.array.ViewArray;
import dev.ashlar.array.internal.ViewWriter;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Resource.Hold;
import dev.ashlar.type.DataType.BytesType;
import dev.ashlar.type.Types;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Casts dictionary arrays of strings or binary values to views that share the dictionary's bytes.
 * Keep one for a column of a stream: while its batches share a dictionary, that dictionary's views
 * are built once. For a single array, {@link Cast#cast} does the same.
 *
 * <p>A null key or a null value gives null. From binary to string, only a value that a row uses can
 * fail. Arguments are borrowed and results are owned. Not thread-safe.
 */
public final class DictionaryViews implements AutoCloseable {
  /** How the views are made. The results are the same. */
  public enum Strategy {
    /** Dense once the rows seen with a dictionary repay its views, and sparse until then. */
    AUTOMATIC,
    /** Builds a view for each value of the dictionary, then gathers 16 bytes a row. */
    DENSE,
    /** Builds a view for each row. */
    SPARSE
  }

  /** The rows that repay the dense strategy's extra array. */
  private static final int DENSE_LEAST_ROWS = 64;

  /** The verdict on a value this long is remembered, since many rows may use it. */
  private static final int LONG_VALUE = 256;

  private final BytesType type;
  private final Cast.OnMisfit onMisfit;
  private final MemoryPool pool;
  private boolean closed;

  /** The last dictionary, known only by its identity, and what has been done with it. */
  private @Nullable Array dictionary;

  private long rowsSeen;
  private @Nullable BytesArray valueViews;

  /** Prepares to cast to {@link Types#STRING_VIEW} or {@link Types#BINARY_VIEW}. */
  public DictionaryViews(BytesType type, Cast.OnMisfit onMisfit, MemoryPool pool) {
    if (!type.addressing().isView()) {
      throw new IllegalArgumentException(type + " has offsets, not views");
    }
    this.type = type;
    this.onMisfit = onMisfit;
    this.pool = pool;
  }

  public ViewArray cast(DictionaryArray array) {
    return cast(array, Strategy.AUTOMATIC);
  }

  /**
   * Casts by a chosen strategy, as tests and benchmarks do.
   *
   * @throws InvalidDataException if a key is out of range, or a row that must be UTF-8 is not
   */
  @SuppressWarnings("ReferenceEquality") // Batches that share a dictionary have the same object.
  public ViewArray cast(DictionaryArray array, Strategy strategy) {
    if (closed) {
      throw new IllegalStateException("this DictionaryViews is closed");
    }
    try (Hold _ = array.hold();
        Local<FixedWidthArray> localKeys = Local.of(array.keys(), pool)) {
      if (!(array.values() instanceof BytesArray values)) {
        throw new IllegalArgumentException("cannot cast " + array.type() + " to " + type);
      }
      if (values != dictionary) {
        forget();
      }
      dictionary = values.isWrapped() ? null : values;
      rowsSeen += array.length();
      Indices keys = new Indices(localKeys.rows, values.length());
      boolean dense =
          strategy == Strategy.AUTOMATIC ? densePays(values) : strategy == Strategy.DENSE;
      // With no values every key is null, and there is none to write a view of.
      return dense || values.length() == 0
          ? dense(array, values, keys)
          : sparse(array, values, keys);
    }
  }

  /** Frees the views of the last dictionary. Results stay valid. */
  @Override
  public void close() {
    forget();
    closed = true;
  }

  private void forget() {
    if (valueViews != null) {
      valueViews.close();
    }
    valueViews = null;
    dictionary = null;
    rowsSeen = 0;
  }

  private boolean densePays(BytesArray values) {
    return valueViews != null || rowsSeen >= breakEven(values);
  }

  /** Returns a little fewer rows than were measured to make the strategies cost the same. */
  private double breakEven(BytesArray values) {
    boolean check = BytesCast.needsCheck(values.type(), type);
    if (!(values instanceof OffsetBytesArray plain)) {
      // The views exist, and at most their UTF-8 is to be checked: once a value, or once a row.
      return check ? values.length() : 0;
    }
    long start = plain.offset(0);
    long bytes = plain.offset(plain.length()) - start;
    // Sparse reads the dictionary at random, which slows as it leaves each cache. The crossover
    // fell from 1.5 rows a value at 100 KiB to 0.7 at 2 MiB and 0.2 at 32 MiB.
    double rowsPerValue = 1.6 / (1 + Math.sqrt((bytes + 4.0 * plain.length()) / (1 << 20)));
    if (check) {
      // Dense checks an ASCII dictionary in one sweep, far faster than value by value.
      boolean ascii = Utf8.isAscii(plain.data().segment(), start, start + Math.min(bytes, 256));
      return values.length() * (ascii ? rowsPerValue / 6 : 1);
    }
    return DENSE_LEAST_ROWS + rowsPerValue * values.length();
  }

  private ViewArray dense(DictionaryArray array, BytesArray values, Indices keys) {
    if (valueViews == null) {
      valueViews = BytesCast.cast(values, type, Cast.OnMisfit.NULL, pool);
    }
    if (onMisfit == Cast.OnMisfit.FAIL
        && BytesCast.needsCheck(values.type(), type)
        && valueViews.nullCount() > values.nullCount()) {
      requireNoneUsed(array, valueViews, keys);
    }
    return (ViewArray) Take.take(valueViews, keys, pool);
  }

  /** Throws if a row uses a value that only the cast made null. */
  private static void requireNoneUsed(DictionaryArray array, Array views, Indices keys) {
    for (int from = 0, count; from < keys.length(); from += count) {
      count = keys.read(from);
      for (int i = 0; i < count; i++) {
        if (views.isNull(keys.rows[i]) && !array.isNull(from + i)) {
          throw BytesCast.notUtf8(from + i);
        }
      }
    }
  }

  private ViewArray sparse(DictionaryArray array, BytesArray values, Indices keys) {
    ViewArray rows =
        values instanceof OffsetBytesArray plain
            ? writeViews(plain, keys)
            : (ViewArray) Take.take(values, keys, pool);
    if (rows.type().equals(type)) {
      return rows;
    }
    try (rows;
        Bitmap validity = type.utf8() ? utf8Rows(array, rows) : Bits.share(rows.validity())) {
      return (ViewArray) BytesCast.relabel(rows, type.utf8(), validity);
    }
  }

  private @Nullable Bitmap utf8Rows(DictionaryArray array, ViewArray rows) {
    Map<Integer, Boolean> verdicts = new HashMap<>();
    IntPredicate isUtf8 =
        row ->
            rows.size(row) < LONG_VALUE
                ? BytesCast.isUtf8(rows, row)
                : verdicts.computeIfAbsent(array.valueIndex(row), _ -> BytesCast.isUtf8(rows, row));
    return BytesCast.utf8Rows(rows, isUtf8, onMisfit, pool);
  }

  private ViewArray writeViews(OffsetBytesArray values, Indices keys) {
    try (ViewWriter writer = new ViewWriter(values);
        Buffer views = pool.allocate((long) keys.length() * ViewArray.VIEW_BYTES);
        Bitmap validity = keys.validity(values.validity(), pool)) {
      for (int from = 0, count; from < keys.length(); from += count) {
        count = keys.read(from);
        writer.write(keys.rows, count, views.segment().asSlice((long) from * ViewArray.VIEW_BYTES));
      }
      return writer.assemble(keys.length(), validity, views);
    }
  }
}

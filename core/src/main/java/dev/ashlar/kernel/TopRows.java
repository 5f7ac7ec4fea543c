package dev.ashlar.kernel;

import static dev.ashlar.kernel.Compare.Operator.GREATER;
import static dev.ashlar.kernel.Compare.Operator.GREATER_OR_EQUAL;
import static dev.ashlar.kernel.Compare.Operator.LESS;
import static dev.ashlar.kernel.Compare.Operator.LESS_OR_EQUAL;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType.DictionaryType;
import dev.ashlar.type.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the rows that may be among the first {@code limit} of a stream. Whenever it holds about
 * twice that many it sorts them and drops the rest; the last one kept then screens later rows, by
 * one comparison of the first key. Not thread-safe.
 */
final class TopRows implements AutoCloseable {
  /** A large batch is taken in slices, so that its first rows screen the others. */
  private static final int SLICE_ROWS = 1 << 14;

  private static final int LEAST_SURPLUS = 1024;

  private final Schema schema;
  private final List<SortKey> keys;
  private final long limit;
  private final MemoryPool pool;
  private final Owned<Batch> kept = new Owned<>();
  private long keptRows;

  /** Once rows have been dropped, the one of {@link #kept} whose last row is the worst. */
  private @Nullable Batch cutoff;

  TopRows(Schema schema, List<SortKey> keys, long limit, MemoryPool pool) {
    this.schema = schema;
    this.keys = keys;
    this.limit = limit;
    this.pool = pool;
  }

  /** Whether no later row could be among the first. */
  boolean isSettled() {
    return limit == 0 || (keys.isEmpty() && keptRows >= limit);
  }

  void add(Batch batch) {
    for (int from = 0, count; from < batch.rowCount() && !isSettled(); from += count) {
      count = Math.min(SLICE_ROWS, batch.rowCount() - from);
      try (Batch slice = batch.slice(from, count);
          Batch candidates = cutoff == null ? slice.share() : screen(slice, cutoff)) {
        keep(candidates);
      }
      if (keptRows - limit >= Math.max(limit, LEAST_SURPLUS)) {
        prune();
      }
    }
  }

  /** Hands over the first rows, in order. */
  BatchReader finish() {
    keptRows = 0;
    return new SortedReader(schema, kept, keys, limit, pool);
  }

  @Override
  public void close() {
    kept.close();
  }

  /** Copies the rows, since a few that shared memory could keep all of their batch alive. */
  private void keep(Batch batch) {
    if (batch.rowCount() > 0) {
      kept.add(Batches.of(schema, batch.rowCount(), i -> copy(batch.column(i))));
      keptRows += batch.rowCount();
    }
  }

  private Array copy(Array column) {
    return column.type() instanceof DictionaryType dictionary && dictionary.ordered()
        ? column.share()
        : Concat.copy(List.of(column), column.type(), pool);
  }

  private void prune() {
    try (BatchReader first = finish()) {
      first.forEach(this::keep);
    }
    cutoff = kept.getLast();
  }

  private Batch screen(Batch batch, Batch cutoff) {
    SortKey key = keys.getFirst();
    int index = schema.indexOf(key.column());
    Array column = batch.column(index);
    Array bound = cutoff.column(index);
    int last = cutoff.rowCount() - 1;
    // A row that ties comes later than the cutoff, so only another key can save it.
    boolean ties = keys.size() > 1;
    boolean boundIsNull = bound.isNull(last);
    boolean nullsPass = boundIsNull ? ties : key.nullsFirst();
    Compare.Operator better =
        key.descending() ? (ties ? GREATER_OR_EQUAL : GREATER) : (ties ? LESS_OR_EQUAL : LESS);
    long passAgainstNull = boundIsNull && !key.nullsFirst() ? -1 : 0;
    try (BooleanArray compared = Compare.compareWithRow(column, better, bound, last, pool);
        Bitmap passing =
            Bits.of(
                column.length(),
                pool,
                row -> {
                  long valid = column.validWord(row);
                  return Logic.trueWord(compared, row)
                      | (valid & passAgainstNull)
                      | (nullsPass ? ~valid : 0);
                });
        BooleanArray mask = BooleanArray.of(null, passing)) {
      return Filter.filter(batch, mask, pool);
    }
  }
}

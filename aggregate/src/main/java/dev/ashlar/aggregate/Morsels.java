package dev.ashlar.aggregate;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Deals the input out to threads in numbered pieces, so that a large batch is shared too. */
final class Morsels implements AutoCloseable {
  private static final int MOST_ROWS = 1 << 16;

  /** Some rows of the columns that the query reads, and the first one's place in the input. */
  record Morsel(Batch batch, List<Array> columns, int from, int to, long ordinal)
      implements AutoCloseable {
    @Override
    public void close() {
      batch.close();
    }
  }

  private final Plan plan;
  private final @Nullable BatchReader reader;
  private @Nullable Batch batch;
  private int position;
  private long ordinal;
  private boolean ended;

  /** Deals out {@code first}, if given, and then all of {@code rest}. Both are borrowed. */
  Morsels(Plan plan, @Nullable Batch first, @Nullable BatchReader rest, long ordinal) {
    this.plan = plan;
    this.batch = first == null ? null : first.share();
    this.reader = rest;
    this.ordinal = ordinal;
  }

  synchronized int usefulThreads() {
    return reader != null || batch == null
        ? Integer.MAX_VALUE
        : Math.max(1, batch.rowCount() / MOST_ROWS);
  }

  /** Returns the place in the input of the next row. */
  synchronized long ordinal() {
    return ordinal;
  }

  /** Returns a piece that the caller closes, or null at the end. */
  synchronized @Nullable Morsel next() {
    while (batch == null || position == batch.rowCount()) {
      close();
      batch = reader == null || ended ? null : reader.next();
      position = 0;
      if (batch == null) {
        ended = true;
        return null;
      }
    }
    int from = position;
    position += Math.min(MOST_ROWS, batch.rowCount() - from);
    Morsel morsel = new Morsel(batch.share(), plan.project(batch), from, position, ordinal);
    ordinal += position - from;
    return morsel;
  }

  @Override
  public synchronized void close() {
    if (batch != null) {
      batch.close();
      batch = null;
    }
  }
}

package dev.ashlar.cli;

import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.type.Schema;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Passes batches through and counts them. On a terminal, work that lasts shows its count on one
 * line, which is erased at the end.
 */
final class Progress implements BatchReader {
  private static final long INTERVAL_NANOS = 500_000_000;
  private static final String ERASE_LINE = "\r\033[K";

  private final BatchReader input;
  private final Console console;
  private long lastShown = System.nanoTime();
  private boolean visible;
  private long rows;
  private long batches;

  /** Borrows {@code input}. */
  Progress(BatchReader input, Console console) {
    this.input = input;
    this.console = console;
  }

  long rows() {
    return rows;
  }

  long batches() {
    return batches;
  }

  @Override
  public Schema schema() {
    return input.schema();
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = input.next();
    if (batch == null) {
      close();
      return null;
    }
    rows += batch.rowCount();
    batches++;
    if (console.interactive() && System.nanoTime() - lastShown > INTERVAL_NANOS) {
      console.err().printf(Locale.ROOT, "%s%,d rows", ERASE_LINE, rows).flush();
      lastShown = System.nanoTime();
      visible = true;
    }
    return batch;
  }

  @Override
  public void close() {
    if (visible) {
      console.err().append(ERASE_LINE).flush();
      visible = false;
    }
  }
}

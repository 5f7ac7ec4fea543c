package dev.ashlar.cli;

import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.TextTable;
import java.util.function.Consumer;

/** Prints rows as they come, in parts, so that memory does not grow with the output. */
final class Printer {
  private static final int PART_ROWS = 1000;

  private Printer() {}

  static void table(BatchReader batches, long limit, Console console) {
    TextTable table = new TextTable(batches.schema());
    long[] waiting = {0};
    forEachPart(
        batches,
        limit,
        part -> {
          table.add(part, part.rowCount());
          waiting[0] += part.rowCount();
          if (waiting[0] >= PART_ROWS) {
            console.print(table.flush());
            waiting[0] = 0;
          }
        });
    console.print(table.flush());
  }

  static void jsonLines(BatchReader batches, long limit, Console console) {
    forEachPart(batches, limit, part -> console.print(Json.lines(part)));
  }

  private static void forEachPart(BatchReader batches, long limit, Consumer<Batch> action) {
    if (limit < 0) {
      throw new IllegalArgumentException("--limit cannot be negative: " + limit);
    }
    long left = limit;
    for (Batch next; left > 0 && (next = batches.next()) != null; ) {
      try (Batch batch = next) {
        int rows = (int) Math.min(left, batch.rowCount());
        for (int from = 0, count; from < rows; from += count) {
          count = Math.min(PART_ROWS, rows - from);
          try (Batch part = batch.slice(from, count)) {
            action.accept(part);
          }
        }
        left -= rows;
      }
    }
  }
}

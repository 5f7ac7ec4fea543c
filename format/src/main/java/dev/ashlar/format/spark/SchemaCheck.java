package dev.ashlar.format.spark;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.type.Schema;
import dev.ashlar.type.Types;
import java.util.List;

/** Admits batches that have the values of a schema, whatever their encodings and column names. */
final class SchemaCheck {
  private final Schema expected;
  private Schema admitted;

  SchemaCheck(Schema expected) {
    this.expected = expected;
    this.admitted = expected;
  }

  /** Returns the batch's columns, borrowed. */
  @SuppressWarnings("ReferenceEquality") // Only a shortcut past the comparison.
  List<Array> columnsOf(Batch batch) {
    Schema given = batch.schema();
    if (given != admitted) {
      boolean same = given.size() == expected.size();
      for (int i = 0; same && i < given.size(); i++) {
        same = Types.sameValues(given.field(i).type(), expected.field(i).type());
      }
      if (!same) {
        throw new IllegalArgumentException("expected a batch of " + expected + ", not " + given);
      }
      admitted = given;
    }
    return batch.columns();
  }
}

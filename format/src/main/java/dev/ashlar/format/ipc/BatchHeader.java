package dev.ashlar.format.ipc;

import static dev.ashlar.format.ipc.FlatWriter.table;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The metadata of a writer's batches. From one batch to the next only its numbers change, as a
 * rule, and overwriting those takes a fraction of the time that encoding it does.
 */
final class BatchHeader {
  private final FlatWriter writer = new FlatWriter();
  private final Compression compression;
  private @Nullable Template template;

  private record Template(
      ByteBuffer bytes,
      int bodyLengthAt,
      int rowCountAt,
      FlatTable.Vector nodes,
      FlatTable.Vector places,
      FlatTable.Vector variadicCounts) {}

  BatchHeader(Compression compression) {
    this.compression = compression;
  }

  /** Returns the encoded message, valid until the next call. */
  ByteBuffer encode(int rowCount, Body body) {
    // Only the number of a view column's buffers can change the shape.
    if (template == null || 2 * template.places.size() != body.places.size()) {
      ByteBuffer bytes =
          writer.encode(table(Message.V5, Message.BATCH, body.describe(0, compression), 0L));
      FlatTable message = FlatTable.root(bytes);
      FlatTable batch = message.requireTable(2, "header");
      template =
          new Template(
              bytes,
              message.find(3, Long.BYTES),
              batch.find(0, Long.BYTES),
              batch.getVector(1, 2 * Long.BYTES),
              batch.getVector(2, 2 * Long.BYTES),
              batch.getVector(4, Long.BYTES));
    }
    ByteBuffer bytes = template.bytes.rewind();
    bytes.putLong(template.bodyLengthAt, body.length()).putLong(template.rowCountAt, rowCount);
    body.nodes.copyTo(bytes, template.nodes.start());
    body.places.copyTo(bytes, template.places.start());
    body.variadicCounts.copyTo(bytes, template.variadicCounts.start());
    return bytes;
  }
}

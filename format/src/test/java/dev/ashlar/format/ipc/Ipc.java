package dev.ashlar.format.ipc;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.testing.Disguise;
import dev.ashlar.testing.RandomData;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Schema;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.Arrays;
import java.util.List;

/** Shorthands for tests that write and read IPC in memory. */
public final class Ipc {
  private Ipc() {}

  public static byte[] write(
      boolean file, WriteOptions options, List<Batch> batches, MemoryPool pool) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    write(Channels.newChannel(bytes), file, options, batches, pool);
    return bytes.toByteArray();
  }

  static void write(
      WritableByteChannel channel,
      boolean file,
      WriteOptions options,
      List<Batch> batches,
      MemoryPool pool) {
    Schema schema = batches.getFirst().schema();
    try (IpcWriter writer =
        file
            ? IpcWriter.file(channel, schema, pool, options)
            : IpcWriter.stream(channel, schema, pool, options)) {
      batches.forEach(writer::write);
      writer.finish();
    }
  }

  public static byte[] stream(Batch batch, MemoryPool pool) {
    return write(false, WriteOptions.DEFAULTS, List.of(batch), pool);
  }

  public static Owned<Batch> read(byte[] bytes, MemoryPool pool) {
    try (BatchReader reader = ArrowIpc.open(new ByteArrayInputStream(bytes), pool)) {
      return reader.readAll();
    }
  }

  /** Returns a batch of one column, {@code c}. */
  public static Batch column(DataType type, MemoryPool pool, Object... values) {
    try (Array array = Array.from(type, Arrays.asList(values), pool)) {
      return Batch.of(List.of("c"), array);
    }
  }

  /** Returns one to three awkwardly laid out batches of any types. */
  public static Owned<Batch> randomBatches(RandomData data, MemoryPool pool) {
    return randomBatches(Schema.of(data.fields(data.random().nextInt(4), 3)), data, pool);
  }

  public static Owned<Batch> randomBatches(Schema schema, RandomData data, MemoryPool pool) {
    return Owned.create(
        1 + data.random().nextInt(3),
        _ -> {
          int rows = data.pick(List.of(0, 1, 7, 70, 130));
          List<List<Object>> columns =
              schema.fields().stream().map(field -> data.values(field.type(), rows)).toList();
          return new Disguise(data, pool).batch(schema, rows, columns);
        });
  }

  static WriteOptions randomOptions(RandomData data) {
    return new WriteOptions(data.pick(List.of(Compression.values())), data.random().nextBoolean());
  }
}

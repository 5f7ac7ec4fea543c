package dev.ashlar.cli;

import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.InvalidDataException;
import dev.ashlar.format.ipc.ArrowIpc;
import dev.ashlar.format.ipc.Compression;
import dev.ashlar.format.ipc.IpcWriter;
import dev.ashlar.format.ipc.WriteOptions;
import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.testing.Disguise;
import dev.ashlar.testing.RandomData;
import dev.ashlar.type.Schema;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.List;
import java.util.stream.IntStream;

/** Arrow files and streams of any type and compression, read in place and from a channel. */
class IpcFuzzTest extends FuzzTarget {
  IpcFuzzTest() {
    super(InvalidDataException.class, MemoryLimitException.class);
  }

  @Override
  List<byte[]> seeds(MemoryPool pool) {
    return IntStream.range(0, 100).mapToObj(seed -> write(new RandomData(seed), pool)).toList();
  }

  private static byte[] write(RandomData data, MemoryPool pool) {
    Schema schema = Schema.of(data.fields(1, 2));
    WriteOptions options =
        WriteOptions.DEFAULTS.withCompression(data.pick(List.of(Compression.values())));
    List<Object> values = data.values(schema.field(0).type(), 5);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    WritableByteChannel channel = Channels.newChannel(bytes);
    try (Batch batch = new Disguise(data, pool).batch(schema, 5, List.of(values));
        IpcWriter writer =
            data.random().nextBoolean()
                ? IpcWriter.file(channel, schema, pool, options)
                : IpcWriter.stream(channel, schema, pool, options)) {
      writer.write(batch);
      writer.finish();
    }
    return bytes.toByteArray();
  }

  @Override
  void parse(byte[] input, MemoryPool pool) {
    try (BatchReader reader =
        input.length % 16 < 8
            ? ArrowIpc.open(MemorySegment.ofArray(input), pool)
            : ArrowIpc.open(new ByteArrayInputStream(input), pool)) {
      reader.forEach(batch -> batch.columns().forEach(FuzzTarget::assertValid));
    }
  }
}

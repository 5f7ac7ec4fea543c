package dev.ashlar.format.ipc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ashlar.array.Batch;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.testing.Disguise;
import dev.ashlar.testing.RandomData;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RoundTripTest {
  @Property(seed = "1", tries = 500)
  void everyTypeComesBackEqualFromEverySource(@ForAll long seed, @ForAll boolean file)
      throws IOException {
    RandomData data = new RandomData(seed);
    Path path = Files.createTempFile("ashlar", ".arrow");
    try (MemoryPool pool = MemoryPool.unlimited();
        Owned<Batch> batches = Ipc.randomBatches(data, pool)) {
      byte[] bytes = Ipc.write(file, Ipc.randomOptions(data), batches, pool);
      Files.write(path, bytes);
      try (IpcReader reader =
              switch (data.random().nextInt(4)) {
                case 0 -> ArrowIpc.open(path, pool);
                case 1 -> ArrowIpc.map(path, pool);
                case 2 -> ArrowIpc.open(MemorySegment.ofArray(bytes), pool);
                default -> ArrowIpc.open(new ByteArrayInputStream(bytes), pool);
              };
          Owned<Batch> read = reader.readAll()) {
        assertThat(reader.isFile()).isEqualTo(file);
        assertThat(read).isEqualTo(batches);
        assertThat(reader.next()).isNull();
      }
    } finally {
      Files.delete(path);
    }
  }

  @Property(seed = "2")
  void equalValuesGiveEqualBytesWhateverLiesUnderNullsAndAroundSlices(@ForAll long seed) {
    RandomData data = new RandomData(seed);
    DataType type = data.type(3);
    // These layouts have a freedom that the writer keeps: which bytes or runs rows share.
    Assume.that(!type.toString().matches(".*(view|dictionary|run_end|union).*"));
    Schema schema = Schema.of(Field.of("c", type));
    List<Object> values = data.values(type, data.random().nextInt(150));
    try (MemoryPool pool = MemoryPool.unlimited();
        Batch plain = Ipc.column(type, pool, values.toArray());
        Batch awkward = new Disguise(data, pool).batch(schema, values.size(), List.of(values))) {
      assertThat(Ipc.stream(awkward, pool)).isEqualTo(Ipc.stream(plain, pool));
    }
  }

  @Property(seed = "3")
  void staleMemoryNeverShows(@ForAll long seed) {
    RandomData data = new RandomData(seed);
    try (MemoryPool pool = MemoryPool.unlimited();
        MemoryPool dirty = MemoryPool.unlimited();
        Owned<Batch> batches = Ipc.randomBatches(data, pool)) {
      try (Owned<Buffer> junk = Owned.create(600, i -> dirty.allocate(64L * (1 + i % 40)))) {
        junk.forEach(buffer -> buffer.segment().fill((byte) 0x5A));
      }
      WriteOptions options = Ipc.randomOptions(data);
      assertThat(Ipc.write(true, options, batches, dirty))
          .isEqualTo(Ipc.write(true, options, batches, pool));
    }
  }

  @Property(seed = "4")
  void aSelectionIsThoseColumnsOfEveryBatchInAnyOrder(@ForAll long seed, @ForAll boolean file) {
    RandomData data = new RandomData(seed);
    Schema schema = Schema.of(data.fields(12, 2));
    List<String> names =
        Stream.generate(() -> data.pick(schema.names())).limit(data.random().nextInt(4)).toList();
    try (MemoryPool pool = MemoryPool.unlimited();
        Owned<Batch> batches = Ipc.randomBatches(schema, data, pool);
        IpcReader reader =
            ArrowIpc.open(
                new ByteArrayInputStream(Ipc.write(file, Ipc.randomOptions(data), batches, pool)),
                pool,
                ReadOptions.DEFAULTS.columns(names))) {
      assertThat(reader.schema().names()).isEqualTo(names);
      for (int i = 0; i < batches.size(); i++) {
        int index = file ? reader.batchCount() - 1 - i : i;
        Batch whole = batches.get(index);
        try (Batch read = file ? reader.batch(index) : reader.next()) {
          assertThat(read.rowCount()).isEqualTo(whole.rowCount());
          assertThat(read.columns()).isEqualTo(names.stream().map(whole::column).toList());
        }
      }
    }
  }
}

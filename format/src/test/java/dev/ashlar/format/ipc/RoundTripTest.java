package dev.ashlar.format.ipc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ashlar.array.Batch;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.testing.RandomData;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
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
}

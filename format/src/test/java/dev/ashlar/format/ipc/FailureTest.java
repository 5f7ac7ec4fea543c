package dev.ashlar.format.ipc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.InvalidDataException;
import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.testing.Faults;
import dev.ashlar.testing.RandomData;
import dev.ashlar.testing.Work;
import dev.ashlar.type.Schema;
import dev.ashlar.type.Types;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Refused memory, failing channels and damaged bytes: one clear error, and nothing left behind. */
class FailureTest {
  @Property(seed = "1", tries = 40)
  void aRefusedWriteOrReadCanBeTriedAgain(@ForAll long seed, @ForAll boolean file) {
    RandomData data = new RandomData(seed);
    WriteOptions options = Ipc.randomOptions(data);
    try (MemoryPool outside = MemoryPool.unlimited();
        Owned<Batch> batches = Ipc.randomBatches(data, outside)) {
      Schema schema = batches.getFirst().schema();
      Faults.refuseEachAllocation(pool -> {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        WritableByteChannel channel = Channels.newChannel(bytes);
        try (IpcWriter writer =
            file
                ? IpcWriter.file(channel, schema, pool, options)
                : IpcWriter.stream(channel, schema, pool, options)) {
          batches.forEach(batch -> retry(() -> writer.write(batch)));
          retry(writer::finish);
        }
        try (BatchReader reader = ArrowIpc.open(MemorySegment.ofArray(bytes.toByteArray()), pool)) {
          for (Batch expected : batches) {
            try (Batch read = Faults.retry(reader::next)) {
              assertThat(read).isEqualTo(expected);
            }
          }
        }
        Ipc.read(bytes.toByteArray(), pool).close();
      });
    }
  }

  private static void retry(Runnable step) {
    Faults.retry(() -> {
      step.run();
      return null;
    });
  }

  @Property(seed = "2", tries = 40)
  void aChannelMayFailAtAnyWriteOrRead(@ForAll long seed, @ForAll boolean file) {
    RandomData data = new RandomData(seed);
    WriteOptions options = Ipc.randomOptions(data);
    try (MemoryPool pool = MemoryPool.unlimited();
        Owned<Batch> batches = Ipc.randomBatches(data, pool)) {
      byte[] whole = Ipc.write(file, options, batches, pool);
      for (int good = 0; good < whole.length; good += FlakyChannel.STEP) {
        FlakyChannel output = new FlakyChannel(ByteBuffer.allocate(good));
        FlakyChannel input = new FlakyChannel(ByteBuffer.wrap(whole, 0, good));
        assertThatThrownBy(() -> Ipc.write(output, file, options, batches, pool))
            .isInstanceOf(UncheckedIOException.class);
        assertThatThrownBy(
                () -> {
                  try (BatchReader reader = ArrowIpc.open(input, pool)) {
                    reader.readAll().close();
                  }
                })
            .isInstanceOf(UncheckedIOException.class);
      }
    }
  }

  @Property(seed = "3", tries = 60)
  void inputCutAnywhereIsAnError(@ForAll long seed, @ForAll boolean file) {
    RandomData data = new RandomData(seed);
    try (MemoryPool pool = MemoryPool.unlimited();
        Owned<Batch> batches = Ipc.randomBatches(data, pool)) {
      byte[] whole = Ipc.write(file, Ipc.randomOptions(data), batches, pool);
      ReadOptions options = ReadOptions.DEFAULTS.requireEndMarker();
      ReadOptions chosen = data.random().nextBoolean() ? options : options.columns(List.of());
      for (int i = 1; i <= 60; i++) {
        byte[] cut =
            Arrays.copyOf(whole, i < 12 ? whole.length - i : data.random().nextInt(whole.length));
        assertThatThrownBy(() -> consume(cut, data.random().nextBoolean(), chosen, pool))
            .isInstanceOf(InvalidDataException.class)
            .hasMessageMatching(".*(cut short|formats read).*");
      }
    }
  }

  @Property(seed = "4", tries = 150)
  void damagedBytesAreRefusedOrGiveValidArrays(@ForAll long seed, @ForAll boolean file) {
    RandomData data = new RandomData(seed);
    Random random = data.random();
    try (MemoryPool pool = MemoryPool.withLimit(256 << 20);
        Owned<Batch> batches = Ipc.randomBatches(data, pool)) {
      byte[] whole = Ipc.write(file, Ipc.randomOptions(data), batches, pool);
      for (int round = 0; round < 100; round++) {
        byte[] damaged = whole.clone();
        for (int i = random.nextInt(3); i >= 0; i--) {
          int at = random.nextInt(damaged.length);
          damaged[at] =
              (byte)
                  (int)
                      data.pick(
                          List.of(0, -1, 127, damaged[at] + 1, damaged[at] - 4, random.nextInt()));
        }
        try {
          consume(damaged, random.nextBoolean(), ReadOptions.DEFAULTS, pool);
        } catch (InvalidDataException | MemoryLimitException refused) {
          assertThat(refused.getMessage()).isNotBlank();
        }
      }
    }
  }

  /** Reads every batch, and has the writer walk all that it points to. */
  private static void consume(
      byte[] bytes, boolean inMemory, ReadOptions options, MemoryPool pool) {
    try (BatchReader reader =
        inMemory
            ? ArrowIpc.open(MemorySegment.ofArray(bytes), pool, options)
            : ArrowIpc.open(new ByteArrayInputStream(bytes), pool, options)) {
      reader.forEach(batch -> {
        batch.columns().forEach(Array::validate);
        Ipc.stream(batch, pool);
      });
    }
  }

  @Test
  void aFailedJobLeavesTheOldFileAndNothingElse(@TempDir Path dir) throws IOException {
    Path path = Files.writeString(dir.resolve("out"), "old");
    try (MemoryPool pool = MemoryPool.unlimited();
        Batch batch = Ipc.column(Types.INT32, pool, 1, 2)) {
      byte[] whole = Ipc.write(false, WriteOptions.DEFAULTS, List.of(batch, batch), pool);
      try (BatchReader cut =
          ArrowIpc.open(new ByteArrayInputStream(whole, 0, whole.length - 12), pool)) {
        assertThatThrownBy(() -> ArrowIpc.write(path, cut, pool)).hasMessageContaining("batch 1");
      }
      assertThatThrownBy(() -> ArrowIpc.open(path, pool)).hasMessageContaining("not Arrow");
      assertThatThrownBy(() -> ArrowIpc.map(path, pool)).hasMessageContaining("not Arrow");
    }
    assertThat(path).hasContent("old");
    assertThat(dir.toFile().list()).containsExactly("out");
    assertThat(Work.openFiles(dir)).isZero();
  }

  /** Moves a few bytes a call, and fails when its buffer is used up. */
  private record FlakyChannel(ByteBuffer bytes) implements ByteChannel {
    static final int STEP = 101;

    @Override
    public int read(ByteBuffer target) throws IOException {
      return move(bytes, target);
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
      return move(source, bytes);
    }

    private int move(ByteBuffer from, ByteBuffer to) throws IOException {
      if (!bytes.hasRemaining()) {
        throw new IOException("the device failed");
      }
      int count = Math.min(STEP, Math.min(from.remaining(), to.remaining()));
      to.put(from.slice(from.position(), count));
      from.position(from.position() + count);
      return count;
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {
      throw new AssertionError("a channel is only borrowed");
    }
  }
}

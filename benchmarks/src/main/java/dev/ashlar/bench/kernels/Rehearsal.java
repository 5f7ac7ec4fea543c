package dev.ashlar.bench.kernels;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.format.ipc.ArrowIpc;
import dev.ashlar.kernel.Cast;
import dev.ashlar.kernel.MapLookup;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Types;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Runs every kernel on native, heap and mapped input before any is timed, as a program that reads
 * from many sources would. The JIT's profiles remember them, so it cannot specialise for one.
 */
final class Rehearsal {
  private static final int ROWS = 2 * Cells.BATCH_ROWS;
  private static final int ROUNDS_A_KIND = 40;

  private Rehearsal() {}

  private interface Work {
    void run(Batch rows) throws Exception;
  }

  static void run() throws Exception {
    try (MemoryPool pool = MemoryPool.unlimited();
        Batch table = KernelData.table(pool);
        Batch sample = table.slice(0, ROWS)) {
      onEachKind(
          sample,
          pool,
          rows -> {
            try (Cells cells = new Cells(rows, ROWS, pool)) {
              for (Cells.Cell cell : cells.all) {
                KernelsSuite.finish(cell);
              }
            }
            Cast.cast(rows.column("dictionary"), Types.STRING_VIEW, pool).close();
          });
      lookUpMaps(Types.INT32, id -> id, pool);
      lookUpMaps(Types.STRING, id -> "key " + id, pool);
      lookUpMaps(Types.STRING_VIEW, id -> "key ".repeat(id % 5) + id, pool);
    }
  }

  private static void lookUpMaps(DataType type, IntFunction<Object> key, MemoryPool pool)
      throws Exception {
    List<?> entries =
        IntStream.range(0, ROWS)
            .mapToObj(row -> Map.of(key.apply(row % 7), row, key.apply(7 + row % 3), -row))
            .toList();
    List<?> sought = IntStream.range(0, ROWS).mapToObj(row -> key.apply(row % 11)).toList();
    try (Array maps = Array.from(Types.map(type, Types.INT32), entries, pool);
        Array keys = Array.from(type, sought, pool);
        Batch sample = Batch.of(List.of("maps", "keys"), maps, keys)) {
      onEachKind(
          sample,
          pool,
          rows -> {
            try (Array one = rows.column(1).slice(0, 1)) {
              MapLookup.get(rows.column(0), one, pool).close();
              MapLookup.extract(rows.column(0), rows.column(1), pool).close();
            }
          });
    }
  }

  private static void onEachKind(Batch sample, MemoryPool pool, Work work) throws Exception {
    Path file = Files.createTempFile("ashlar-bench", ".arrow");
    try (BatchReader written = BatchReader.of(sample)) {
      ArrowIpc.write(file, written, pool);
    }
    try (FileChannel channel = FileChannel.open(file);
        Arena arena = Arena.ofShared();
        Owned<Batch> kinds = new Owned<>()) {
      MemorySegment mapped = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
      MemorySegment longs = MemorySegment.ofArray(new long[(int) mapped.byteSize() / 8 + 1]);
      for (MemorySegment bytes :
          List.of(
              MemorySegment.ofArray(Files.readAllBytes(file)),
              longs.copyFrom(mapped).asSlice(0, mapped.byteSize()),
              mapped)) {
        try (BatchReader reader = ArrowIpc.open(bytes, pool)) {
          kinds.add(Objects.requireNonNull(reader.next()));
        }
      }
      kinds.add(sample.share());
      for (int round = 0; round < ROUNDS_A_KIND * kinds.size(); round++) {
        work.run(kinds.get(round % kinds.size()));
      }
    } finally {
      Files.delete(file);
    }
  }
}

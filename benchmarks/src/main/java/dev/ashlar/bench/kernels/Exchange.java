package dev.ashlar.bench.kernels;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.RowHasher;
import dev.ashlar.bench.PythonPeer;
import dev.ashlar.format.ipc.ArrowIpc;
import dev.ashlar.kernel.Hash;
import dev.ashlar.memory.MemoryPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** Moves tables to and from a Python peer through an Arrow file, and digests answers. */
final class Exchange implements AutoCloseable {
  private static final String PRELUDE =
      """
      import pyarrow as pa, pyarrow.compute as pc
      def load(path):
          with pa.OSFile(path) as file:
              return pa.ipc.open_file(file).get_batch(0)
      def save(result, path):
          table = result if isinstance(result, pa.Table) else pa.table({"result": result})
          with pa.ipc.new_file(path, table.schema) as file:
              file.write_table(table)
      """;

  final PythonPeer python;
  private final MemoryPool pool;
  private final Path file = Files.createTempFile("ashlar-bench", ".arrow");

  /** Takes over the peer. */
  Exchange(PythonPeer python, MemoryPool pool) throws IOException {
    this.python = python;
    this.pool = pool;
    python.exec(PRELUDE);
  }

  /** Makes a copy of the batch the Python variable {@code name}. */
  void send(String name, Batch batch) throws IOException {
    try (BatchReader reader = BatchReader.of(batch)) {
      ArrowIpc.write(file, reader, pool);
    }
    python.exec("%s = load(r'%s')".formatted(name, file));
  }

  /** Returns the {@link #digest} of a Python expression's array or table. */
  long answer(String expression) throws IOException {
    python.exec("save(%s, r'%s')".formatted(expression, file));
    try (BatchReader reader = ArrowIpc.open(file, pool)) {
      return digest(reader, pool);
    }
  }

  /** Takes over a batch, and returns it as read from a file, which is how the peers get theirs. */
  static Batch throughFile(Batch batch, MemoryPool pool) throws IOException {
    Path copy = Files.createTempFile("ashlar-bench", ".arrow");
    try (batch;
        BatchReader written = BatchReader.of(batch)) {
      ArrowIpc.write(copy, written, pool);
      try (BatchReader read = ArrowIpc.open(copy, pool)) {
        return Objects.requireNonNull(read.next());
      }
    } finally {
      Files.delete(copy);
    }
  }

  /** Returns a number that depends on every value and its place, but on no encoding. */
  static long digest(BatchReader reader, MemoryPool pool) {
    long[] digest = {0};
    reader.forEach(batch -> {
      try (FixedWidthArray hashes = Hash.hash(batch, RowHasher.FIXED, pool)) {
        for (long hash : hashes.toLongArray()) {
          digest[0] = RowHasher.mix(digest[0] ^ hash);
        }
      }
    });
    return digest[0];
  }

  static long digest(Array array, MemoryPool pool) {
    try (Batch batch = Batch.of(List.of("result"), array);
        BatchReader reader = BatchReader.of(batch)) {
      return digest(reader, pool);
    }
  }

  @Override
  public void close() throws IOException {
    python.close();
    Files.delete(file);
  }
}

package dev.ashlar.format.ipc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.format.cdata.ArrowC;
import dev.ashlar.format.cdata.CStruct;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.testing.Outside;
import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Arrow's own integration cases, which lie outside the project. */
class GoldFilesTest {
  private static List<Path> cases() throws IOException {
    try (Stream<Path> files = Files.walk(Outside.shared("arrow-gold"))) {
      List<Path> cases =
          files
              .filter(file ->
                  file.toString().endsWith(".arrow_file") || file.toString().endsWith(".stream"))
              .sorted()
              .toList();
      assertThat(cases).hasSizeGreaterThan(70);
      return cases;
    }
  }

  @Test
  void everyCaseEqualsItsJsonAlsoAfterCrossingTheCInterface() throws IOException {
    for (Path path : cases()) {
      var expected = new GoldJson(path);
      try (MemoryPool pool = MemoryPool.unlimited();
          BatchReader reader = ArrowIpc.open(path, pool);
          Owned<Batch> batches = reader.readAll();
          CStruct stream = CStruct.stream(pool)) {
        expected.assertEquals(reader.schema(), batches);
        ArrowC.exportStream(BatchReader.of(reader.schema(), batches), stream.address(), pool);
        try (BatchReader imported = ArrowC.importStream(stream.address(), pool);
            Owned<Batch> crossed = imported.readAll()) {
          expected.assertEquals(imported.schema(), crossed);
        }
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(path + ": " + e.getMessage(), e);
      }
    }
  }

  @Test
  void pyarrowReadsWhatWeWriteBackAsEqual(@TempDir Path dir) throws IOException {
    List<Object> pairs = new ArrayList<>();
    for (Path path : cases()) {
      for (Compression compression : Compression.values()) {
        Path copy = dir.resolve("copy" + pairs.size());
        WriteOptions options = WriteOptions.DEFAULTS.withCompression(compression);
        try (MemoryPool pool = MemoryPool.unlimited();
            IpcReader reader = ArrowIpc.map(path, pool);
            WritableByteChannel out =
                Files.newByteChannel(copy, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            IpcWriter writer =
                reader.isFile()
                    ? IpcWriter.file(out, reader.schema(), pool, options)
                    : IpcWriter.stream(out, reader.schema(), pool, options)) {
          reader.forEach(writer::write);
          writer.finish();
        }
        pairs.addAll(List.of(path, copy));
      }
    }
    Outside.python(
        PythonPeersTest.PRELUDE
            + """
            for gold, ours in zip(sys.argv[1::2], sys.argv[2::2]):
                assert read(ours).equals(read(gold), check_metadata=True), gold
            """,
        pairs.toArray());
  }
}

package dev.ashlar.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SparkRowsTest {
  /** The rows ("Spark") and (null), each after its length. */
  private static final byte[] ROWS =
      HexFormat.of()
          .parseHex(
              "00000018"
                  + "0000000000000000"
                  + "0500000010000000"
                  + "537061726b000000"
                  + "00000010"
                  + "0100000000000000"
                  + "0000000000000000");

  @TempDir Path dir;

  @Test
  void rowsGoToArrowAndBack() throws IOException {
    Path rows = Files.write(dir.resolve("rows.bin"), ROWS);
    Path arrow = dir.resolve("rows.arrow");
    Run.of("convert", rows, arrow, "--from", "spark-rows", "--schema", "name STRING").succeeds();
    assertThat(Run.of("cat", arrow, "--json").succeeds().out.replace(" ", "").lines())
        .containsExactly("{\"name\":\"Spark\"}", "{\"name\":null}");
    assertThat(Run.of("convert", arrow, "-", "--to", "spark-rows").succeeds().bytes)
        .isEqualTo(ROWS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--from=spark-rows | 2 | --schema",
        "--schema=a int | 2 | --from spark-rows",
        "--from=spark-rows;--schema=a text | 2 | unknown type 'text'",
        "--from=spark-rows;--schema=a string;--to=spark-rows;--compression=lz4 | 2 | compression",
        "--from=spark-rows;--schema=a string not null | 1 | field 'a'"
      })
  void aFailureIsOneLineAndLeavesNoFile(String options, int exit, String message) {
    Stream<Object> command = Stream.of("convert", "-", dir.resolve("out"));
    Run.withInput(ROWS, Stream.concat(command, Stream.of(options.split(";", -1))).toArray())
        .fails(exit, message);
    assertThat(dir).isEmptyDirectory();
  }
}

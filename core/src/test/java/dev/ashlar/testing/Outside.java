package dev.ashlar.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What tests need from outside the project. If it is absent they skip, but under CI they fail. */
public final class Outside {
  private Outside() {}

  /** Returns a file or directory of the public test data, which {@code ASHLAR_SHARED} locates. */
  public static Path shared(String name) {
    return require(Path.of(System.getenv().getOrDefault("ASHLAR_SHARED", "../../shared"), name));
  }

  /** Runs a script on the {@code ASHLAR_PYTHON} that has pyarrow and Polars; returns its output. */
  public static String python(String script, Object... arguments) {
    Path python = require(Path.of(System.getenv().getOrDefault("ASHLAR_PYTHON", "ASHLAR_PYTHON")));
    List<String> command = new ArrayList<>(List.of(python.toString(), "-c", script));
    Arrays.stream(arguments).forEach(argument -> command.add(argument.toString()));
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.onExit().join().exitValue()).as(output).isZero();
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path require(Path path) {
    if (System.getenv("CI") != null) {
      assertThat(path).exists();
    }
    assumeTrue(Files.exists(path), () -> "skipped: there is no " + path);
    return path;
  }
}

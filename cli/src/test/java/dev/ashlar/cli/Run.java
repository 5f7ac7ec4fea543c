package dev.ashlar.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;

/** One command, run in this process. */
final class Run {
  final int exit;
  final byte[] bytes;
  final String out;
  final String err;

  private Run(byte[] input, Object... arguments) {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    StringWriter errors = new StringWriter();
    Console console =
        new Console(new ByteArrayInputStream(input), output, new PrintWriter(errors, true), false);
    exit = Main.run(console, Arrays.stream(arguments).map(Object::toString).toArray(String[]::new));
    bytes = output.toByteArray();
    out = output.toString(UTF_8);
    err = errors.toString();
  }

  static Run of(Object... arguments) {
    return new Run(new byte[0], arguments);
  }

  static Run withInput(byte[] input, Object... arguments) {
    return new Run(input, arguments);
  }

  Run succeeds() {
    assertThat(exit).as(err).isZero();
    return this;
  }

  /** Asserts the exit code, and one line of error that has each of the given parts. */
  void fails(int code, String... parts) {
    assertThat(err).startsWith("ashlar: ").hasLineCount(1).contains(parts);
    assertThat(exit).as(err).isEqualTo(code);
  }
}

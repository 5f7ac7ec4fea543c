package dev.ashlar.cli;

import dev.ashlar.memory.MemoryLimitException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import picocli.CommandLine.ParameterException;

/** Turns what a command throws into one line and an exit code. */
final class Failure {
  static final int FAILED = 1;
  static final int WRONG_CALL = 2;

  private Failure() {}

  static int report(Throwable thrown, Console console) {
    Throwable failure =
        thrown instanceof UncheckedIOException ? Objects.requireNonNull(thrown.getCause()) : thrown;
    if (failure instanceof IOException && "Broken pipe".equals(failure.getMessage())) {
      return 0; // The reader, such as head, has all that it wants.
    }
    // A message may quote a file's column names, which must not steer the terminal.
    console
        .err()
        .println("ashlar: " + describe(failure).replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]+", " "));
    return failure instanceof ParameterException || failure instanceof IllegalArgumentException
        ? WRONG_CALL
        : FAILED;
  }

  private static String describe(Throwable failure) {
    return switch (failure) {
      case NoSuchFileException e -> e.getFile() + ": no such file or directory";
      case AccessDeniedException e -> e.getFile() + ": permission denied";
      case ParameterException e ->
          "%s (see '%s --help')"
              .formatted(e.getMessage(), e.getCommandLine().getCommandSpec().qualifiedName());
      case MemoryLimitException e -> e.getMessage() + " (see --memory)";
      case OutOfMemoryError e -> "the JVM is out of memory: " + e.getMessage();
      default -> Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    };
  }
}

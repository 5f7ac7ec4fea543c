package dev.ashlar.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;

/**
 * The standard streams, which tests replace.
 *
 * @param interactive whether a person is watching {@code err}
 */
record Console(InputStream in, OutputStream out, PrintWriter err, boolean interactive) {
  /** The name that stands for standard input or output. */
  static final String DASH = "-";

  /** Unlike {@code System.out}, these report failures, and give a channel without a copy. */
  static Console system() {
    return new Console(
        new FileInputStream(FileDescriptor.in),
        new FileOutputStream(FileDescriptor.out),
        new PrintWriter(System.err, true, UTF_8),
        Boolean.getBoolean("ashlar.terminal"));
  }

  /** Writes text to standard output at once. */
  void print(CharSequence text) {
    try {
      out.write(text.toString().getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

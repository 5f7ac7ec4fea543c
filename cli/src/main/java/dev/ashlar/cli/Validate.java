package dev.ashlar.cli;

import dev.ashlar.format.ipc.IpcReader;
import dev.ashlar.format.ipc.ReadOptions;
import dev.ashlar.memory.MemoryPool;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "validate",
    description = "Checks all of an Arrow file or stream, and names its first fault.")
final class Validate extends Job {
  @Parameters(paramLabel = "FILE", description = "The input, or - for standard input.")
  String file;

  @Option(names = "--allow-no-end-marker", description = "Pass a stream that just stops.")
  boolean allowNoEndMarker;

  @Override
  void run(Console console, MemoryPool pool) throws IOException {
    ReadOptions options =
        allowNoEndMarker ? ReadOptions.DEFAULTS : ReadOptions.DEFAULTS.requireEndMarker();
    try (IpcReader input = Input.arrow(file, options, console, pool);
        Progress progress = new Progress(input, console)) {
      progress.forEach(_ -> {});
      console.print(
          "valid Arrow %s: %s, %s, %s\n"
              .formatted(
                  input.isFile() ? "file" : "stream",
                  count(input.schema().size(), "column", "columns"),
                  count(progress.rows(), "row", "rows"),
                  count(progress.batches(), "batch", "batches")));
    }
  }

  private static String count(long number, String one, String many) {
    return number + " " + (number == 1 ? one : many);
  }
}

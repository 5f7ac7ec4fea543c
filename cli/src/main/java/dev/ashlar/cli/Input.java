package dev.ashlar.cli;

import dev.ashlar.format.ipc.ArrowIpc;
import dev.ashlar.format.ipc.IpcReader;
import dev.ashlar.format.ipc.ReadOptions;
import dev.ashlar.memory.MemoryPool;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Opens what a command reads: a path, or a dash for standard input. */
final class Input {
  private Input() {}

  static IpcReader arrow(String name, ReadOptions options, Console console, MemoryPool pool)
      throws IOException {
    return name.equals(Console.DASH)
        ? ArrowIpc.open(console.in(), pool, options)
        : ArrowIpc.open(path(name), pool, options);
  }

  private static Path path(String name) throws IOException {
    Path path = Path.of(name);
    if (Files.isDirectory(path)) {
      throw new FileSystemException(name, null, "is a directory");
    }
    return path;
  }
}

package dev.ashlar.cli;

import dev.ashlar.array.BatchReader;
import dev.ashlar.format.ipc.IpcWriter;
import dev.ashlar.format.ipc.PendingFile;
import dev.ashlar.format.ipc.WriteOptions;
import dev.ashlar.memory.MemoryPool;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;

/**
 * What a command writes: standard output for a dash, or a file that appears whole or not at all.
 */
final class Output {
  /** Fills a channel, which it does not close. */
  interface Content {
    void writeTo(WritableByteChannel channel) throws IOException;
  }

  private Output() {}

  static void write(String name, Console console, Content content) throws IOException {
    if (name.equals(Console.DASH)) {
      content.writeTo(Channels.newChannel(console.out()));
      return;
    }
    try (PendingFile file = PendingFile.create(Path.of(name))) {
      Thread onInterrupt = new Thread(file::close);
      Runtime.getRuntime().addShutdownHook(onInterrupt);
      try {
        content.writeTo(file.channel());
        file.commit();
      } finally {
        removeHook(onInterrupt);
      }
    }
  }

  /** Returns the remaining batches as an Arrow file or stream. */
  static Content arrow(BatchReader batches, boolean file, WriteOptions options, MemoryPool pool) {
    return channel -> {
      try (IpcWriter writer =
          file
              ? IpcWriter.file(channel, batches.schema(), pool, options)
              : IpcWriter.stream(channel, batches.schema(), pool, options)) {
        batches.forEach(writer::write);
        writer.finish();
      }
    };
  }

  private static void removeHook(Thread hook) {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException e) {
      throw new CancellationException("interrupted");
    }
  }
}

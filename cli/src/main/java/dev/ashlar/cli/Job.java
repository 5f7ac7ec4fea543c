package dev.ashlar.cli;

import com.sun.management.OperatingSystemMXBean;
import dev.ashlar.memory.MemoryPool;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command. It throws to fail: {@link IllegalArgumentException} if it was called wrongly. */
abstract class Job {
  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      converter = ByteSize.class,
      description = "The most memory to use, such as 256m (default: half of the machine's).")
  @Nullable Long memory;

  abstract void run(Console console, MemoryPool pool) throws IOException;

  final void execute(Console console) throws IOException {
    try (MemoryPool pool = MemoryPool.withLimit(memory != null ? memory : machineMemory() / 2)) {
      run(console, pool);
    }
  }

  private static long machineMemory() {
    return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getTotalMemorySize();
  }
}

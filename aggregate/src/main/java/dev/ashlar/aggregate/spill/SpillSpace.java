package dev.ashlar.aggregate.spill;

import dev.ashlar.memory.MemoryPool;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Where one query spills, how much it may, and how much it has. Thread-safe. */
public final class SpillSpace {
  private final @Nullable Path directory;
  private final long quota;
  private final AtomicLong bytesOnDisk = new AtomicLong();
  private final AtomicLong bytesWritten = new AtomicLong();
  private final AtomicInteger files = new AtomicInteger();
  final AtomicLong spills = new AtomicLong();

  /** Creates a space in {@code directory} or, if that is null, the temporary directory. */
  public SpillSpace(@Nullable Path directory, long quota) {
    this.directory = directory;
    this.quota = quota;
  }

  /** Returns a file that exists only once something is written to it. */
  public SpillFile newFile(MemoryPool pool) {
    return new SpillFile(this, pool);
  }

  public long spills() {
    return spills.get();
  }

  public long bytesWritten() {
    return bytesWritten.get();
  }

  public int files() {
    return files.get();
  }

  Path directory() {
    return directory != null ? directory : Path.of(System.getProperty("java.io.tmpdir"));
  }

  /**
   * Creates a file that only the user can read. On Unix the JDK unlinks it on opening, and Windows
   * deletes it with its last handle, so that not even a killed process leaves it behind.
   */
  FileChannel create() throws IOException {
    Path path = Files.createTempFile(directory(), "ashlar-", ".spill");
    try {
      FileChannel channel =
          FileChannel.open(
              path,
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
      files.incrementAndGet();
      return channel;
    } catch (IOException e) {
      Files.deleteIfExists(path);
      throw e;
    }
  }

  void claim(long bytes) throws IOException {
    if (bytesOnDisk.addAndGet(bytes) > quota) {
      throw new IOException("the disk quota of " + quota + " bytes is used up");
    }
    bytesWritten.addAndGet(bytes);
  }

  void free(long bytes) {
    bytesOnDisk.addAndGet(-bytes);
  }
}

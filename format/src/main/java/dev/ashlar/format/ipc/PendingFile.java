package dev.ashlar.format.ipc;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * An output file that appears whole or not at all. It is written under another name and renamed by
 * {@link #commit}; closing it before that leaves an existing file untouched. A pipe or a device is
 * written directly. Not thread-safe, except that any thread may close it to give it up.
 */
public final class PendingFile implements AutoCloseable {
  private final Path target;
  private final @Nullable Path draft;
  private final FileChannel channel;

  private PendingFile(Path target, @Nullable Path draft, FileChannel channel) {
    this.target = target;
    this.draft = draft;
    this.channel = channel;
  }

  /** Starts a file, which the caller closes. */
  public static PendingFile create(Path path) {
    try {
      boolean exists = Files.exists(path);
      if (exists && !Files.isRegularFile(path)) {
        return new PendingFile(path, null, FileChannel.open(path, StandardOpenOption.WRITE));
      }
      Path target = exists ? path.toRealPath() : path;
      Path draft =
          target.resolveSibling(
              ".ashlar-%016x.tmp".formatted(ThreadLocalRandom.current().nextLong()));
      var file =
          new PendingFile(
              target,
              draft,
              FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE));
      return exists ? file.withPermissionsOfTarget(draft) : file;
    } catch (NoSuchFileException e) {
      // The caller has never heard of the draft that these two would name.
      throw new UncheckedIOException(new NoSuchFileException(path.toString()));
    } catch (AccessDeniedException e) {
      throw new UncheckedIOException(new AccessDeniedException(path.toString()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private PendingFile withPermissionsOfTarget(Path copy) throws IOException {
    try {
      var view = Files.getFileAttributeView(target, PosixFileAttributeView.class);
      if (view != null) {
        Files.setPosixFilePermissions(copy, view.readAttributes().permissions());
      }
      return this;
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /** Returns where to write, borrowed. */
  public WritableByteChannel channel() {
    return channel;
  }

  /** Puts the file in its place. */
  public void commit() {
    try {
      channel.close();
      if (draft != null) {
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try (channel) {
      if (draft != null) {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package dev.ashlar.memory;

/**
 * A host's memory manager. It sees every byte that a pool and its children use, before the byte is
 * touched. Calls come from any thread, and the pool holds no lock during them, so a listener may
 * free other buffers to make room.
 */
public interface MemoryListener {
  /** Grants all of {@code bytes} or, by returning false, none. */
  boolean acquire(long bytes);

  /** Takes back bytes granted earlier. Must not throw. */
  void release(long bytes);
}

package dev.ashlar.memory;

/**
 * A request for memory was refused by a pool's limit, its listener or the system. The refusal
 * changed nothing, so the call can be repeated once memory is free.
 */
public final class MemoryLimitException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public MemoryLimitException(String message) {
    super(message);
  }

  public MemoryLimitException(String message, Throwable cause) {
    super(message, cause);
  }
}

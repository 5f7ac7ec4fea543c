package dev.ashlar.array;

/** Data from outside breaks the rules of its format. The message names the place and the cause. */
public final class InvalidDataException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public InvalidDataException(String message) {
    super(message);
  }

  public InvalidDataException(String message, Throwable cause) {
    super(message, cause);
  }

  /** Returns the same fault, placed within something larger, such as {@code column 'id'}. */
  public InvalidDataException within(String place) {
    return new InvalidDataException(place + ": " + getMessage(), this);
  }
}

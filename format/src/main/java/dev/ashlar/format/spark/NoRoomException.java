package dev.ashlar.format.spark;

/** A value did not fit the memory that the caller gave an {@link UnsafeWriter}. */
public final class NoRoomException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  private final int needed;

  NoRoomException(int needed, long room) {
    super("the value needs " + needed + " bytes, and there is room for " + room);
    this.needed = needed;
  }

  /** Returns the size of the whole value in bytes. */
  public int needed() {
    return needed;
  }
}

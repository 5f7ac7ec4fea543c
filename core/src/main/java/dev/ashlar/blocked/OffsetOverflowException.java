package dev.ashlar.blocked;

/** Values pass what 32-bit offsets reach. Nothing was changed, and fewer of them may fit. */
public final class OffsetOverflowException extends ArithmeticException {
  private static final long serialVersionUID = 1;

  OffsetOverflowException() {
    super("the values pass the 2^31 - 1 that 32-bit offsets reach: use a large or a view type");
  }
}

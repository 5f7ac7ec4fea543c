package dev.ashlar.aggregate;

/** An operator's place in a distributed plan. */
public enum Stage {
  /** Rows in, results out. */
  SINGLE,
  /**
   * Rows in, partial state out. A key may come out more than once: the operator emits early instead
   * of spilling, and passes rows straight through while grouping does not reduce them.
   */
  PARTIAL,
  /** Partial state in, results out. Order-dependent functions follow the order of arrival. */
  FINAL
}

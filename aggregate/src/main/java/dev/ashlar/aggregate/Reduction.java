package dev.ashlar.aggregate;

/**
 * Watches whether a table still reduces the rows. Where nearly every key is new, probing is wasted:
 * rows then bypass the table for a while, longer after each failed trial.
 */
final class Reduction {
  /** With uniform keys, a trial fails once there are about ten times its groups in all. */
  private static final double LEAST_ROWS_A_NEW_GROUP = 1.05;

  /** A table that is retired with fewer was not worth its second pass. */
  private static final int LEAST_ROWS_A_GROUP = 3;

  /** By the time that evenly spread keys have this many, their table has nearly stopped growing. */
  private static final int LEAST_SKEWED_ROWS_A_GROUP = 2;

  /**
   * Growth is steady while a new group takes at most this many times the rows that the mean did.
   */
  private static final double STEADY = 1.25;

  private final Tuning tuning;
  private boolean longTail;
  private long rows;
  private long trialStartRows;
  private int trialStartGroups;
  private long bypassRows;
  private long nextBypassRows;

  Reduction(Tuning tuning) {
    this.tuning = tuning;
    this.nextBypassRows = 64L * tuning.trialGroups();
  }

  /** Whether these rows should go around the table. */
  boolean bypasses(int count) {
    if (bypassRows <= 0) {
      return false;
    }
    bypassRows -= count;
    return true;
  }

  /** Notes rows that went into the table, and returns whether to retire it. */
  boolean shouldRetire(int count, int groups) {
    rows += count;
    int fresh = groups - trialStartGroups;
    if (fresh >= tuning.trialGroups()) {
      if (rows - trialStartRows < LEAST_ROWS_A_NEW_GROUP * fresh) {
        startBypass();
        return true;
      }
      longTail =
          trialStartGroups > 0
              && rows >= (long) LEAST_SKEWED_ROWS_A_GROUP * groups
              && rows < (long) LEAST_ROWS_A_GROUP * groups
              && (double) (rows - trialStartRows) / fresh <= STEADY * rows / groups;
      trialStartRows = rows;
      trialStartGroups = groups;
    }
    return groups >= tuning.mostGroups();
  }

  /**
   * Whether the table saves little and grows about as fast as ever, as under skewed keys. It would
   * leave the cache for the sake of groups that get a row or two.
   */
  boolean hasLongTail() {
    return longTail;
  }

  /** Notes rows that cost the table no probes, so that no trial counts them. */
  void exempt(int count, int groups) {
    rows += count;
    trialStartRows = rows;
    trialStartGroups = groups;
  }

  /** Notes that the table is gone, for whatever reason, with this many groups. */
  void retired(int groups) {
    if (bypassRows <= 0
        && rows < (long) LEAST_ROWS_A_GROUP * groups
        && groups >= tuning.trialGroups() / 16) {
      startBypass();
    }
    longTail = false;
    rows = 0;
    trialStartRows = 0;
    trialStartGroups = 0;
  }

  private void startBypass() {
    bypassRows = nextBypassRows;
    nextBypassRows = Math.min(2 * nextBypassRows, 1L << 40);
  }
}

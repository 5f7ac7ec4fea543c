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

  private final Tuning tuning;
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
      trialStartRows = rows;
      trialStartGroups = groups;
    }
    return groups >= tuning.mostGroups();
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
    rows = 0;
    trialStartRows = 0;
    trialStartGroups = 0;
  }

  private void startBypass() {
    bypassRows = nextBypassRows;
    nextBypassRows = Math.min(2 * nextBypassRows, 1L << 40);
  }
}

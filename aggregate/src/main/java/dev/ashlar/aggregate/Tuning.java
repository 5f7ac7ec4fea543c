package dev.ashlar.aggregate;

import dev.ashlar.aggregate.keys.GroupKeys;
import dev.ashlar.array.RowHasher;

/**
 * The thresholds behind the operator's choices. No answer depends on them, which tests prove by
 * forcing each.
 *
 * @param trialGroups how many new groups make one trial of whether grouping reduces the rows
 * @param mostGroups the size at which a table with an index is retired, so that no rehash is large
 * @param compactionBytes the least size at which a partition is grouped before its turn
 */
record Tuning(
    GroupKeys.Mode fastestMode,
    RowHasher hasher,
    int sliceRows,
    int trialGroups,
    int mostGroups,
    long compactionBytes) {
  static final Tuning DEFAULT =
      new Tuning(GroupKeys.Mode.RISING, RowHasher.RANDOM, 1 << 16, 1 << 17, 1 << 21, 256 << 10);
}

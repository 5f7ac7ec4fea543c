package dev.ashlar.aggregate;

import dev.ashlar.array.Array;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.Columns;
import dev.ashlar.array.InvalidDataException;
import dev.ashlar.array.RowEquality;
import dev.ashlar.array.internal.RowIndex;
import dev.ashlar.array.internal.RowMatcher;
import dev.ashlar.kernel.RowOrder;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import java.util.List;

/**
 * Finds where keys change in input that is declared sorted, and checks that it is: a key that came
 * back after its group was emitted would give two groups. Each column's direction and the side of
 * its nulls are learnt from the first change that shows them.
 */
final class SortedKeys implements AutoCloseable {
  private final List<String> names;
  private final Columns lastKey;

  /** For each column, the sign of a change between values and of one to or from null, or zero. */
  private final int[][] directions;

  private long rowsSeen;
  private final int[] previous = new int[Chunks.SIZE];
  private final int[] current = new int[Chunks.SIZE];
  private final boolean[] differs = new boolean[Chunks.SIZE];
  private final RowMatcher matcher = new RowMatcher(RowEquality.GROUPING);

  SortedKeys(Plan plan, MemoryPool pool) {
    this.names = plan.settings.keys;
    this.lastKey =
        new Columns(plan.keyTypes(false).stream().map(RowIndex::storedType).toList(), pool);
    this.directions = new int[plan.keyCount][2];
  }

  /**
   * Returns the first of these rows that starts a group, or -1. Can be repeated after a refusal.
   */
  int firstChange(Rows rows) {
    List<Array> keys = rows.columns().subList(0, names.size());
    int first = -1;
    if (lastKey.length() > 0) {
      try (Owned<Array> last = lastKey.peek(1)) {
        first = checkStep(last, 0, keys, rows.from(), rowsSeen) ? rows.from() : -1;
      }
    }
    for (int from = rows.from() + 1, count; from < rows.to(); from += count) {
      count = Math.min(Chunks.SIZE, rows.to() - from);
      markChanges(keys, from, count);
      for (int i = 0; i < count; i++) {
        if (differs[i]
            && checkStep(keys, previous[i], keys, current[i], rowsSeen + current[i] - rows.from())
            && first < 0) {
          first = current[i];
        }
      }
    }
    lastKey.appendRange(keys, rows.to() - 1, rows.to());
    lastKey.drop(Math.max(lastKey.length() - 1, 0));
    rowsSeen += rows.count();
    return first;
  }

  @Override
  public void close() {
    lastKey.close();
  }

  private void markChanges(List<Array> keys, int from, int count) {
    for (int i = 0; i < count; i++) {
      previous[i] = from + i - 1;
      current[i] = from + i;
      differs[i] = false;
    }
    keys.forEach(key -> matcher.markDifferences(key, previous, key, current, count, differs));
  }

  /** Returns whether two neighbouring rows differ, and throws if they do so the wrong way. */
  private boolean checkStep(
      List<Array> before, int beforeRow, List<Array> after, int afterRow, long place) {
    for (int c = 0; c < directions.length; c++) {
      int sign = Integer.signum(RowOrder.compare(before.get(c), beforeRow, after.get(c), afterRow));
      if (sign != 0) {
        int kind = before.get(c).isNull(beforeRow) || after.get(c).isNull(afterRow) ? 1 : 0;
        if (directions[c][kind] == -sign) {
          throw new InvalidDataException(
              "the input is not sorted: '%s' is out of order at row %d"
                  .formatted(names.get(c), place));
        }
        directions[c][kind] = sign;
        return true;
      }
    }
    return false;
  }
}

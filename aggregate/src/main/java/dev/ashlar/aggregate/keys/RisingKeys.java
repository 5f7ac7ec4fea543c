package dev.ashlar.aggregate.keys;

import dev.ashlar.array.Array;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.internal.Jit;
import dev.ashlar.type.DataType.FloatType;
import java.util.List;

/**
 * Finds the ids of one integer key for as long as it never falls, as serial numbers and times tend
 * not to. Each row is then in the last group or starts the next, and no table is needed.
 */
final class RisingKeys {
  private long last;
  private long[] values = {};

  /** Whether these rows keep the order, after {@code groups} keys that did. */
  boolean accepts(List<Array> keys, int from, int count, int groups) {
    if (keys.size() != 1
        || !(keys.getFirst() instanceof FixedWidthArray column)
        || column.type() instanceof FloatType
        || column.type().byteWidth() > Long.BYTES
        || Integer.bitCount(column.type().byteWidth()) != 1
        || hasNulls(column, from, count)) {
      return false;
    }
    values =
        values.length < Math.min(count, Chunks.SIZE)
            ? new long[Math.min(count, Chunks.SIZE)]
            : values;
    long previous = groups == 0 ? Long.MIN_VALUE : last;
    for (int done = 0, step; done < count; done += step) {
      step = Math.min(Chunks.SIZE, count - done);
      read(column, from + done, step);
      for (int i = 0; i < step; i++) {
        if (values[i] < previous) {
          return false;
        }
        previous = values[i];
      }
    }
    return true;
  }

  /**
   * Numbers the chunk that was just accepted, lists a row of each new key, and returns how many
   * there are. Follow with {@link #commit} once they are stored.
   */
  int find(int count, int groups, int[] ids, int[] newRows) {
    long previous = groups == 0 ? ~values[0] : last;
    int id = groups - 1;
    for (int i = 0; i < count; i++) {
      long difference = values[i] ^ previous;
      newRows[id + 1 - groups] = i;
      id += (int) ((difference | -difference) >>> 63);
      ids[i] = id;
      previous = values[i];
    }
    return id + 1 - groups;
  }

  void commit(int count) {
    last = values[count - 1];
  }

  private static boolean hasNulls(Array column, int from, int count) {
    long nulls = 0;
    for (long base = 0; column.mayHaveNulls() && base < count; base += 64) {
      nulls |= ~column.validWord(from + (int) base) & (-1L >>> Math.max(64 - (count - base), 0));
    }
    return nulls != 0;
  }

  private void read(FixedWidthArray column, int from, int count) {
    Jit.apart(() -> column.readLongs(from, count, values));
  }
}

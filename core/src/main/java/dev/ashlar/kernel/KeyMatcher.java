package dev.ashlar.kernel;

import dev.ashlar.array.Array;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.EncodedArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.array.RowEquality;
import dev.ashlar.array.StructArray;
import dev.ashlar.array.ViewArray;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Compares the keys of a map column with one wanted key, which {@link #aim} sets. Keys are compared
 * up to 64 a call, so that the cost of the call is shared, and nested keys a field at a time. A
 * mask has a bit for each key in question. The caller holds the arrays. Not thread-safe.
 */
abstract sealed class KeyMatcher
    permits FixedKeys,
        BytesKeys,
        KeyMatcher.StructKeys,
        KeyMatcher.EncodedKeys,
        KeyMatcher.NullableKeys,
        KeyMatcher.AnyKeys {
  /** How many keys a search compares in bulk before it looks whether it can stop. */
  static final int STRIDE = 32;

  private static final int[] IN_ORDER = IntStream.range(0, 64).toArray();

  /** Returns a matcher that is yet to be aimed. */
  static KeyMatcher of(Array keys) {
    KeyMatcher matcher =
        switch (keys) {
          case FixedWidthArray fixed when FixedKeys.supports(fixed) -> new FixedKeys(fixed);
          case ViewArray views -> new BytesKeys.Views(views);
          case OffsetBytesArray bytes -> new BytesKeys.Offsets(bytes);
          case StructArray struct -> new StructKeys(struct);
          case EncodedArray encoded -> new EncodedKeys(encoded);
          default -> new AnyKeys(keys);
        };
    return keys.mayHaveNulls() ? new NullableKeys(keys, matcher) : matcher;
  }

  /** Returns a matcher aimed at the first of {@code wanted}, to be used for {@code rows} maps. */
  static KeyMatcher aimed(Array keys, Array wanted, int rows) {
    // A dictionary is searched once, if that is less work than the maps, and then its codes are.
    if (keys instanceof DictionaryArray dictionary && dictionary.values().length() / 8 <= rows) {
      int size = dictionary.values().length();
      KeyMatcher values = aimed(dictionary.values(), wanted, 0);
      int code = values.indexOf(0, size);
      // No code can name the position past the end, so it stands for an absent key.
      long sought = code < 0 ? size : code;
      if (sought <= dictionary.type().keys().max()
          && (code < 0 || values.indexOf(code + 1, size) < 0)) {
        return new FixedKeys(dictionary.keys(), sought);
      }
    }
    KeyMatcher matcher = of(keys);
    matcher.aim(wanted, 0);
    return matcher;
  }

  /** Makes a row of {@code wanted}, in any encoding, the key to look for. */
  void aim(Array wanted, int row) {
    while (wanted instanceof EncodedArray encoded) {
      row = encoded.valueIndex(row);
      wanted = encoded.values();
    }
    load(wanted, row);
  }

  /** Does the work of {@link #aim} for a value that is neither encoded nor null. */
  abstract void load(Array wanted, int row);

  /** Keeps bit {@code i} of the mask if the key at {@code entries[i] + offset} matches. */
  abstract long confirm(int[] entries, int offset, long mask);

  /**
   * Keeps bit {@code i} of the mask, which has none from {@code count} on, if key {@code from + i}
   * matches.
   */
  long narrow(int from, int count, long mask) {
    return confirm(IN_ORDER, from, mask);
  }

  /** Whether {@link #narrow} costs much less a key than {@link #confirm}. */
  boolean comparesInBulk() {
    return false;
  }

  /** Returns the first match from {@code from} up to {@code to}, or -1. */
  int indexOf(int from, int to) {
    int stride = comparesInBulk() ? STRIDE : 1;
    for (int count; from < to; from += count) {
      count = Math.min(stride, to - from);
      long matches = narrow(from, count, Bits.first(count));
      if (matches != 0) {
        return from + Long.numberOfTrailingZeros(matches);
      }
    }
    return -1;
  }

  /**
   * For each bit {@code i} of {@code rows}, looks for row {@code from + i} of {@code wanted} from
   * {@code starts[i]} up to the next start, and sets {@code entries[i]}. Returns the rows found.
   */
  long scanForEach(Array wanted, int from, int[] starts, long rows, int[] entries) {
    long found = 0;
    for (; rows != 0; rows &= rows - 1) {
      int i = Long.numberOfTrailingZeros(rows);
      aim(wanted, from + i);
      entries[i] = indexOf(starts[i], starts[i + 1]);
      found |= (long) (~entries[i] >>> 31) << i;
    }
    return found;
  }

  /** Each field narrows what the ones before it left. */
  static final class StructKeys extends KeyMatcher {
    private final List<Array> columns;
    private final KeyMatcher[] fields;
    private final boolean bulk;

    StructKeys(StructArray keys) {
      columns = keys.children();
      fields = new KeyMatcher[columns.size()];
      boolean all = true;
      for (int i = 0; i < fields.length; i++) {
        fields[i] = of(columns.get(i));
        all &= fields[i].comparesInBulk();
      }
      bulk = all;
    }

    @Override
    void load(Array wanted, int row) {
      List<Array> values = wanted.children();
      for (int i = 0; i < fields.length; i++) {
        Array value = values.get(i);
        if (value.mayHaveNulls() && !(fields[i] instanceof NullableKeys)) {
          fields[i] = new NullableKeys(columns.get(i), fields[i]);
        }
        fields[i].aim(value, row);
      }
    }

    @Override
    long confirm(int[] entries, int offset, long mask) {
      for (int i = 0; i < fields.length && mask != 0; i++) {
        mask = fields[i].confirm(entries, offset, mask);
      }
      return mask;
    }

    @Override
    long narrow(int from, int count, long mask) {
      for (int i = 0; i < fields.length && mask != 0; i++) {
        mask = fields[i].narrow(from, count, mask);
      }
      return mask;
    }

    @Override
    boolean comparesInBulk() {
      return bulk;
    }
  }

  /** Compares the values that a dictionary's codes, or runs, refer to. */
  static final class EncodedKeys extends KeyMatcher {
    private final EncodedArray keys;
    private final KeyMatcher values;
    private final int[] indexes = new int[64];

    EncodedKeys(EncodedArray keys) {
      this.keys = keys;
      this.values = of(keys.values());
    }

    @Override
    void load(Array wanted, int row) {
      values.load(wanted, row);
    }

    @Override
    long confirm(int[] entries, int offset, long mask) {
      for (long rest = mask; rest != 0; rest &= rest - 1) {
        int i = Long.numberOfTrailingZeros(rest);
        indexes[i] = keys.valueIndex(entries[i] + offset);
      }
      return values.confirm(indexes, 0, mask);
    }
  }

  /**
   * Keeps the other matchers from the bytes under nulls. A key's field may be null, and then
   * matches a null; a whole key only under a null map.
   */
  static final class NullableKeys extends KeyMatcher {
    private final Array keys;
    private final KeyMatcher values;
    private boolean wantsNull;

    NullableKeys(Array keys, KeyMatcher values) {
      this.keys = keys;
      this.values = values;
    }

    @Override
    void aim(Array wanted, int row) {
      wantsNull = wanted.isNull(row);
      if (!wantsNull) {
        values.aim(wanted, row);
      }
    }

    @Override
    void load(Array wanted, int row) {
      aim(wanted, row);
    }

    @Override
    long confirm(int[] entries, int offset, long mask) {
      long nulls = 0;
      for (long rest = mask; rest != 0; rest &= rest - 1) {
        int i = Long.numberOfTrailingZeros(rest);
        nulls |= keys.isNull(entries[i] + offset) ? 1L << i : 0;
      }
      return wantsNull ? nulls : values.confirm(entries, offset, mask & ~nulls);
    }

    @Override
    long narrow(int from, int count, long mask) {
      if (!comparesInBulk()) {
        return super.narrow(from, count, mask);
      }
      long valid = keys.validWord(from);
      return wantsNull ? mask & ~valid : values.narrow(from, count, mask & valid);
    }

    @Override
    boolean comparesInBulk() {
      return values.comparesInBulk();
    }
  }

  /** Any other type, a key at a time. */
  static final class AnyKeys extends KeyMatcher {
    private final Array keys;
    private Array wanted;
    private int wantedRow;

    AnyKeys(Array keys) {
      this.keys = keys;
      this.wanted = keys;
    }

    @Override
    void load(Array wanted, int row) {
      this.wanted = wanted;
      this.wantedRow = row;
    }

    @Override
    long confirm(int[] entries, int offset, long mask) {
      for (long rest = mask; rest != 0; rest &= rest - 1) {
        int i = Long.numberOfTrailingZeros(rest);
        if (!RowEquality.EXACT.equal(keys, entries[i] + offset, wanted, wantedRow)) {
          mask ^= 1L << i;
        }
      }
      return mask;
    }
  }
}

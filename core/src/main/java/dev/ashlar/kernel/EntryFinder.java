package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.INT;

import dev.ashlar.array.Array;
import dev.ashlar.array.EncodedArray;
import dev.ashlar.array.MapArray;
import dev.ashlar.array.NullArray;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Finds each map's first matching entry, a block of rows at a time, and picks the way to do so as
 * it goes. A set of a block's rows is one word with a bit for each. The caller holds the arrays.
 * Not thread-safe.
 */
final class EntryFinder {
  /** How one key is searched for in many maps. Keys that vary by row are always scanned for. */
  enum Strategy {
    /** Whichever of the others suits a sample of the rows. */
    ADAPTIVE,
    /** Searches each map up to its match. */
    SCAN,
    /** Tries the position of the last match first. */
    HINT,
    /** Compares all the block's keys in one run, then reads each row's answer from the bits. */
    FLAT
  }

  static final int BLOCK = Long.SIZE;

  private static final int SAMPLED_ROWS = 4;
  private static final int BLOCKS_PER_SAMPLE = 16;

  /** Starting the search of a row costs about as much as comparing this many keys in a run. */
  private static final int ROW_COST = 16;

  /** The bits that one load at any bit offset yields. A longer map is scanned by itself. */
  private static final int FLAT_ROW = 56;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final byte[] NO_BITS = {};

  final int length;

  /** The maps without their encoding, if they have one. */
  final MapArray maps;

  /** For each row that {@link #find} last returned, its entry. The caller may overwrite them. */
  final int[] entries;

  private final Array column;
  private final Array wanted;
  private final boolean keyPerRow;
  private final @Nullable KeyMatcher matcher;
  private final boolean adaptive;
  private final int[] starts;

  private Strategy strategy;
  private int blocksUntilSample;
  private int position;
  private byte[] matchBits = NO_BITS;

  EntryFinder(Array column, Array wanted, Strategy strategy) {
    MapLookup.valueType(column.type(), wanted.type());
    this.length = column.length();
    if (wanted.length() != 1 && wanted.length() != length) {
      throw new IllegalArgumentException(
          "%d maps need one key or %d, not %d".formatted(length, length, wanted.length()));
    }
    Array decoded = column;
    while (decoded instanceof EncodedArray encoded) {
      decoded = encoded.values();
    }
    this.maps = (MapArray) decoded;
    this.column = column;
    this.wanted = wanted;
    this.keyPerRow = wanted.length() != 1;
    this.adaptive = strategy == Strategy.ADAPTIVE;
    this.strategy = strategy;
    this.entries = new int[Math.min(length, BLOCK)];
    this.starts = new int[entries.length + 1];
    if (wanted instanceof NullArray || (!keyPerRow && wanted.isNull(0))) {
      this.matcher = null;
    } else {
      this.matcher =
          keyPerRow ? KeyMatcher.of(maps.keys()) : KeyMatcher.aimed(maps.keys(), wanted, length);
    }
  }

  /** Returns the rows in which neither the map nor the key is null; null for all. */
  @Nullable Bitmap searchedRows(MemoryPool pool) {
    return matcher == null || (keyPerRow && wanted.mayHaveNulls())
        ? Bits.of(length, pool, this::searchedRows)
        : Bits.validity(column, pool);
  }

  private long searchedRows(int from) {
    return matcher == null ? 0 : column.validWord(from) & (keyPerRow ? wanted.validWord(from) : -1);
  }

  /** Returns which of {@code count} rows have a match, and puts those in {@link #entries}. */
  long find(int from, int count) {
    long rows = searchedRows(from);
    if (matcher == null || rows == 0) {
      return 0;
    }
    if (column instanceof EncodedArray) {
      return scanEncoded(matcher, from, rows);
    }
    MemorySegment.copy(maps.offsets().segment(), INT, 4L * from, starts, 0, count + 1);
    if (keyPerRow) {
      return matcher.scanForEach(wanted, from, starts, rows, entries);
    }
    if (adaptive && --blocksUntilSample < 0) {
      long sample = lowest(rows, SAMPLED_ROWS);
      long found = scan(matcher, sample);
      if (rows == sample) {
        return found;
      }
      strategy = choose(matcher, sample, found);
      blocksUntilSample = BLOCKS_PER_SAMPLE;
    }
    return switch (strategy) {
      case HINT -> hint(matcher, from, count, rows);
      case FLAT -> flat(matcher, count, rows);
      case SCAN, ADAPTIVE -> scan(matcher, rows);
    };
  }

  private static long lowest(long rows, int count) {
    long rest = rows;
    for (int i = 0; i < count; i++) {
      rest &= rest - 1;
    }
    return rows ^ rest;
  }

  /** Returns the strategy in use. */
  Strategy strategy() {
    return strategy;
  }

  private Strategy choose(KeyMatcher matcher, long sample, long found) {
    boolean steady = found == sample;
    long skipped = 0;
    for (long rest = found; rest != 0; rest &= rest - 1) {
      int i = Long.numberOfTrailingZeros(rest);
      steady &= rest == found || entries[i] - starts[i] == position;
      position = entries[i] - starts[i];
      skipped += starts[i + 1] - entries[i] - 1;
    }
    if (steady && trustsHint()) {
      return Strategy.HINT;
    }
    // Stopping early pays if the keys that it skips outweigh the cost of going row by row.
    return matcher.comparesInBulk() && skipped < ROW_COST * SAMPLED_ROWS
        ? Strategy.FLAT
        : Strategy.SCAN;
  }

  /** Whether a match at {@link #position} is sure to be the first in its map. */
  private boolean trustsHint() {
    return position == 0 || maps.keysKnownUnique();
  }

  private long scan(KeyMatcher matcher, long rows) {
    long found = 0;
    for (; rows != 0; rows &= rows - 1) {
      int i = Long.numberOfTrailingZeros(rows);
      int entry = matcher.indexOf(starts[i], starts[i + 1]);
      entries[i] = entry;
      found |= (long) (~entry >>> 31) << i;
    }
    return found;
  }

  private long hint(KeyMatcher matcher, int from, int count, long rows) {
    int at = position;
    long reach =
        Loops.BEST.sizesWithin(maps.offsets().segment(), from, count, at + 1, Integer.MAX_VALUE);
    long hits = matcher.confirm(starts, at, rows & reach);
    for (int i = 0; i < count; i++) {
      entries[i] = starts[i] + at;
    }
    for (long rest = trustsHint() ? 0 : hits; rest != 0; rest &= rest - 1) {
      int i = Long.numberOfTrailingZeros(rest);
      int earlier = matcher.indexOf(starts[i], entries[i]);
      entries[i] = earlier < 0 ? entries[i] : earlier;
    }
    long misses = rows & ~hits;
    if (misses == 0) {
      return hits;
    }
    long elsewhere = scan(matcher, misses);
    int last = 63 - Long.numberOfLeadingZeros(hits | elsewhere);
    position = last < 0 ? at : entries[last] - starts[last];
    if (4 * Long.bitCount(misses) > count) {
      blocksUntilSample = 0;
    }
    return hits | elsewhere;
  }

  private long flat(KeyMatcher matcher, int count, long rows) {
    int first = starts[0];
    int total = starts[count] - first;
    if (total > count * FLAT_ROW) {
      return scan(matcher, rows);
    }
    if (matchBits.length < total / 8 + 16) {
      matchBits = new byte[total / 8 + 16];
    }
    byte[] bits = matchBits;
    long any = 0;
    for (int done = 0; done < total; done += 64) {
      int step = Math.min(64, total - done);
      long word = matcher.narrow(first + done, step, Bits.first(step));
      WORDS.set(bits, done >>> 3, word);
      any |= word;
    }
    if (any == 0) {
      return 0;
    }
    long found = 0;
    long tooLong = 0;
    for (int i = count - 1; i >= 0; i--) {
      int start = starts[i];
      int size = starts[i + 1] - start;
      int bit = start - first;
      int match = Long.numberOfTrailingZeros((long) WORDS.get(bits, bit >>> 3) >>> (bit & 7));
      entries[i] = start + match;
      found = found << 1 | (match - size) >>> 31;
      if (size > FLAT_ROW) {
        tooLong |= 1L << i;
      }
    }
    return (found & rows & ~tooLong) | scan(matcher, rows & tooLong);
  }

  /** The maps of a dictionary or of runs do not follow one another, so each is found by itself. */
  private long scanEncoded(KeyMatcher matcher, int from, long rows) {
    long found = 0;
    for (; rows != 0; rows &= rows - 1) {
      int i = Long.numberOfTrailingZeros(rows);
      int map = from + i;
      for (Array level = column; level instanceof EncodedArray encoded; level = encoded.values()) {
        map = encoded.valueIndex(map);
      }
      if (keyPerRow) {
        matcher.aim(wanted, from + i);
      }
      entries[i] = matcher.indexOf(maps.start(map), maps.end(map));
      found |= (long) (~entries[i] >>> 31) << i;
    }
    return found;
  }
}

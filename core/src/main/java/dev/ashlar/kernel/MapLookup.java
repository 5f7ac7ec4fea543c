package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Array;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.ListArray;
import dev.ashlar.array.MapArray;
import dev.ashlar.internal.Gather;
import dev.ashlar.kernel.EntryFinder.Strategy;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Resource.Hold;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.Encoded;
import dev.ashlar.type.DataType.FixedWidth;
import dev.ashlar.type.DataType.MapType;
import dev.ashlar.type.DataType.NullType;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Looks keys up in a column of maps. Of a map's entries, the first whose key matches counts. NaN
 * matches NaN, and -0.0 is not 0.0.
 *
 * <pre>{@code
 * try (Array color = Array.from(Types.STRING, List.of("color"), pool);
 *     Array colors = MapLookup.get(attributes, color, pool)) {
 *   System.out.println(colors); // string ["red", null, "blue"]
 * }
 * }</pre>
 *
 * <p>{@code keys} has either one value, for all rows, or a value for each row. Its type is that of
 * the maps' keys in any {@linkplain Types#sameValues encoding}, or the null type. Anything else is
 * an {@link IllegalArgumentException}. The maps may be dictionary or run-end encoded.
 *
 * <p>Thread-safe; arguments are borrowed and results are owned.
 */
public final class MapLookup {
  private MapLookup() {}

  /**
   * Returns {@code map[key]} for each row: the value, or null for a null map, a null key or no
   * match. The result has the type of the maps' values.
   */
  public static Array get(Array maps, Array keys, MemoryPool pool) {
    try (Local<Array> localMaps = Local.toSearch(maps, pool);
        Local<Array> localKeys = Local.of(keys, pool)) {
      EntryFinder finder = new EntryFinder(localMaps.rows, localKeys.rows, Strategy.ADAPTIVE);
      Array values = finder.maps.values();
      FixedWidthArray source = gatherable(values);
      if (source != null) {
        return byRow(finder, source, pool);
      }
      try (FixedWidthArray entries = byRow(finder, null, pool)) {
        return Take.take(values, entries, pool);
      }
    }
  }

  /**
   * Returns {@code map_extract(map, key)} for each row: a list of the value, an empty list for no
   * match, or null for a null map or a null key. It tells a null value from an absent one.
   */
  public static ListArray extract(Array maps, Array keys, MemoryPool pool) {
    try (Local<Array> localMaps = Local.toSearch(maps, pool);
        Local<Array> localKeys = Local.of(keys, pool)) {
      EntryFinder finder = new EntryFinder(localMaps.rows, localKeys.rows, Strategy.ADAPTIVE);
      int length = maps.length();
      try (Buffer offsets = pool.allocate(4L * length + 4);
          Array matched = matchedValues(finder, offsets.segment(), pool);
          Bitmap validity = finder.searchedRows(pool)) {
        return ListArray.ofUnchecked(
            Types.list(matched.type()), length, validity, offsets, matched);
      }
    }
  }

  /**
   * Returns, as int32, the position of each row's match in {@link MapArray#keys} and {@link
   * MapArray#values}; null for a null map, a null key or no match.
   */
  public static FixedWidthArray entries(Array maps, Array keys, MemoryPool pool) {
    return entries(maps, keys, Strategy.ADAPTIVE, pool);
  }

  static FixedWidthArray entries(Array maps, Array keys, Strategy strategy, MemoryPool pool) {
    try (Hold _ = maps.hold();
        Hold _ = keys.hold()) {
      return byRow(new EntryFinder(maps, keys, strategy), null, pool);
    }
  }

  /**
   * Returns the type that {@link #get} gives, without data.
   *
   * @throws IllegalArgumentException if such keys cannot be looked up in such maps
   */
  public static DataType valueType(DataType maps, DataType keys) {
    if (maps instanceof Encoded encoded) {
      return valueType(encoded.values(), keys);
    }
    if (!(maps instanceof MapType map)) {
      throw new IllegalArgumentException("cannot look a key up in " + maps + ": it is not a map");
    }
    if (!(keys instanceof NullType) && !Types.sameValues(map.key().type(), keys)) {
      throw new IllegalArgumentException("cannot look a key of type " + keys + " up in " + maps);
    }
    return map.value().type();
  }

  /** Returns the values if they can be moved as they are found, which saves an array of entries. */
  private static @Nullable FixedWidthArray gatherable(Array values) {
    return values instanceof FixedWidthArray fixed && !fixed.mayHaveNulls() && fixed.length() > 0
        ? fixed
        : null;
  }

  /** Returns for each row the matching one of {@code source}, or without a source its position. */
  private static FixedWidthArray byRow(
      EntryFinder finder, @Nullable FixedWidthArray source, MemoryPool pool) {
    int length = finder.length;
    FixedWidth type = source == null ? Types.INT32 : source.type();
    // The validity follows the values: in a small batch an allocation costs more than the search.
    long bitsAt = ((long) length * type.byteWidth() + 63) & -64;
    try (Buffer buffer = pool.allocate(bitsAt + Bitmap.bytesFor(length))) {
      MemorySegment target = buffer.segment();
      int[] entries = finder.entries;
      boolean nulls = false;
      for (int row = 0, count; row < length; row += count) {
        count = Math.min(EntryFinder.BLOCK, length - row);
        long found = finder.find(row, count);
        target.set(LONG, bitsAt + (row >>> 3), found);
        nulls |= found != Bits.first(count);
        if (found == 0) {
          Arrays.fill(entries, 0);
        } else {
          for (long absent = ~found & Bits.first(count); absent != 0; absent &= absent - 1) {
            entries[Long.numberOfTrailingZeros(absent)] = 0;
          }
        }
        write(source, entries, count, target, row);
      }
      try (Bitmap validity = nulls ? Bitmap.of(buffer, 8 * bitsAt, length) : null) {
        return FixedWidthArray.ofUnchecked(type, length, validity, buffer);
      }
    }
  }

  /** Returns the values of the rows that match, and writes how many precede each row. */
  private static Array matchedValues(EntryFinder finder, MemorySegment offsets, MemoryPool pool) {
    Array values = finder.maps.values();
    FixedWidthArray source = gatherable(values);
    FixedWidth type = source == null ? Types.INT32 : source.type();
    try (Buffer buffer = pool.allocate((long) finder.length * type.byteWidth())) {
      int total = 0;
      offsets.set(INT, 0, 0);
      for (int row = 0, count; row < finder.length; row += count) {
        count = Math.min(EntryFinder.BLOCK, finder.length - row);
        long found = finder.find(row, count);
        int kept = pack(finder.entries, count, found, offsets.asSlice(4L * row + 4), total);
        write(source, finder.entries, kept, buffer.segment(), total);
        total += kept;
      }
      FixedWidthArray matched = FixedWidthArray.ofUnchecked(type, total, null, buffer);
      if (source != null) {
        return matched;
      }
      try (matched) {
        return Take.take(values, matched, pool);
      }
    }
  }

  /** Moves the entries that were found to the front, and writes where each row's list ends. */
  private static int pack(int[] entries, int count, long found, MemorySegment ends, int before) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      entries[kept] = entries[i];
      kept += (int) (found >>> i) & 1;
      ends.set(INT, 4L * i, before + kept);
    }
    return kept;
  }

  private static void write(
      @Nullable FixedWidthArray source, int[] entries, int count, MemorySegment target, int at) {
    if (source == null) {
      MemorySegment.copy(entries, 0, target, INT, 4L * at, count);
    } else {
      int width = source.type().byteWidth();
      Gather.values(source.segment(), width, entries, 0, count, target.asSlice((long) at * width));
    }
  }
}

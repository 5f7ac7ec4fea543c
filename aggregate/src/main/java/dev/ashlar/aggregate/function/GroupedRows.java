package dev.ashlar.aggregate.function;

import dev.ashlar.array.Array;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.type.DataType.DecimalType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@linkplain Chunks chunk} of rows and their groups, as a {@link GroupState} gets them: without
 * the rows that are filtered out or null, and decoded. Every array here has {@link #count} entries
 * that line up, and is borrowed for the call. Not thread-safe.
 */
public final class GroupedRows {
  private List<Array> columns = List.of();
  private int from;
  private int span;
  private int count;
  private int[] groups = {};

  private @Nullable FixedWidthArray givenOrdinals;
  private int ordinalsFrom;
  private long firstOrdinal;

  private int[] rows = {};
  private int[] keptGroups = {};
  private long[] ordinals = {};
  private final List<long[]> longs = new ArrayList<>();
  private final List<double[]> doubles = new ArrayList<>();

  GroupedRows() {}

  public int count() {
    return count;
  }

  /** Returns each row's group. */
  public int[] groups() {
    return groups;
  }

  public int columnCount() {
    return columns.size();
  }

  /** Returns an argument, or a column of state. Its rows are those that {@link #rows} names. */
  public Array column(int index) {
    return columns.get(index);
  }

  /** Returns each row's position in the columns. */
  public int[] rows() {
    for (int i = 0; count == span && i < count; i++) {
      rows[i] = from + i;
    }
    return rows;
  }

  /** Returns a column as {@link FixedWidthArray#getLong} reads it; booleans as zero and one. */
  public long[] longs(int index) {
    while (longs.size() <= index) {
      longs.add(new long[rows.length]);
    }
    long[] values = longs.get(index);
    if (column(index) instanceof BooleanArray booleans) {
      for (int i = 0; i < span; i++) {
        values[i] = booleans.getBoolean(from + i) ? 1 : 0;
      }
    } else {
      ((FixedWidthArray) column(index)).readLongs(from, span, values);
    }
    return kept(values);
  }

  /** Returns a column of integers, floats or decimals as doubles. */
  public double[] doubles(int index) {
    while (doubles.size() <= index) {
      doubles.add(new double[rows.length]);
    }
    double[] values = doubles.get(index);
    FixedWidthArray column = (FixedWidthArray) column(index);
    if (column.type() instanceof DecimalType) {
      int[] positions = rows();
      for (int i = 0; i < count; i++) {
        values[i] = Decimals.toDouble(column, positions[i]);
      }
      return values;
    }
    column.readDoubles(from, span, values);
    for (int i = 0; count < span && i < count; i++) {
      values[i] = values[rows[i] - from];
    }
    return values;
  }

  /** Returns each row's place in the whole input. They need not rise, within or across calls. */
  public long[] ordinals() {
    ordinals = ordinals.length < span ? new long[rows.length] : ordinals;
    if (givenOrdinals != null) {
      givenOrdinals.readLongs(ordinalsFrom, span, ordinals);
    } else {
      for (int i = 0; i < span; i++) {
        ordinals[i] = firstOrdinal + i;
      }
    }
    return kept(ordinals);
  }

  /**
   * Whether the ordinals stored in these states count. They do not when the states come from
   * another operator, with a count of its own; then each state stands at its {@link #ordinals}.
   */
  public boolean keepsStoredOrdinals() {
    return givenOrdinals == null;
  }

  /** Returns the ordinals of states that store theirs in a column, under the rule above. */
  public long[] ordinals(int storedColumn) {
    return keepsStoredOrdinals() ? longs(storedColumn) : ordinals();
  }

  /** Points at {@code span} rows, all kept so far. */
  void reset(List<Array> columns, int from, int span, int[] groups) {
    this.columns = columns;
    this.from = from;
    this.span = span;
    this.count = span;
    this.groups = groups;
    if (rows.length < span) {
      rows = new int[Math.clamp(2L * rows.length, span, Chunks.SIZE)];
      keptGroups = new int[rows.length];
      longs.clear();
      doubles.clear();
    }
  }

  void orderBy(@Nullable FixedWidthArray given, int givenFrom, long first) {
    this.givenOrdinals = given;
    this.ordinalsFrom = givenFrom;
    this.firstOrdinal = first;
  }

  /** Drops the rows that the filter does not pass, and those with a null in the first columns. */
  void select(@Nullable BooleanArray filter, int filterFrom, int checkedColumns) {
    boolean all = filter == null;
    for (int c = 0; c < checkedColumns; c++) {
      all &= !columns.get(c).mayHaveNulls();
    }
    if (all) {
      return;
    }
    count = 0;
    for (int base = 0; base < span; base += 64) {
      long word = -1L >>> Math.max(64 - (span - base), 0);
      if (filter != null) {
        word &= filter.validWord(filterFrom + base) & filter.values().word(filterFrom + base);
      }
      for (int c = 0; c < checkedColumns; c++) {
        word &= columns.get(c).validWord(from + base);
      }
      count = list(word, from + base, count);
    }
    int[] given = groups;
    for (int i = 0; i < count; i++) {
      keptGroups[i] = given[rows[i] - from];
    }
    groups = keptGroups;
  }

  /** Adds the rows whose bits are set to {@code listed} others. A counted loop is the cheapest. */
  private int list(long word, int firstRow, int listed) {
    int end = listed + Long.bitCount(word);
    for (int i = listed; i < end; i++, word &= word - 1) {
      rows[i] = firstRow + Long.numberOfTrailingZeros(word);
    }
    return end;
  }

  private long[] kept(long[] values) {
    for (int i = 0; count < span && i < count; i++) {
      values[i] = values[rows[i] - from];
    }
    return values;
  }
}

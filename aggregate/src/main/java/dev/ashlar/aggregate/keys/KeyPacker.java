package dev.ashlar.aggregate.keys;

import dev.ashlar.array.Array;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.StructArray;
import dev.ashlar.internal.Jit;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.StructType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Packs rows of keys into one or two words, with as few bits for each column as its values so far
 * need. A value without a code changes the packing, and keys packed earlier are then void.
 */
final class KeyPacker implements AutoCloseable {
  private final List<Column> columns = new ArrayList<>();
  private final List<Column> allColumns = new ArrayList<>();
  private boolean usable = true;

  /** The bits in use in each of the two words. */
  private final int[] used = new int[2];

  /** The packed keys of the last chunk. */
  long[] low = {};

  long[] high = {};

  private long[] values = {};
  private int[] nullRows = {};

  /**
   * A column's fields: one that tells nulls apart, and one for each word seen so far. A struct has
   * no reader and no words, but children.
   */
  private static final class Column {
    final BitField nulls = BitField.ofZeros(false);
    final List<BitField> fields = new ArrayList<>();
    final List<Column> children = new ArrayList<>();
    @Nullable KeyWords reader;

    /** The rows of the last chunk that are null, here or in a struct above. */
    final long[] nullBits = new long[Chunks.SIZE / Long.SIZE];
  }

  KeyPacker(List<DataType> types, MemoryPool pool) {
    types.forEach(type -> columns.add(newColumn(type, pool)));
  }

  private Column newColumn(DataType type, MemoryPool pool) {
    Column column = new Column();
    allColumns.add(column);
    if (type instanceof StructType struct) {
      struct.children().forEach(field -> column.children.add(newColumn(field.type(), pool)));
    } else {
      column.reader = KeyWords.of(type, pool);
      usable &= column.reader != null;
    }
    return column;
  }

  /** Returns false once the keys are known not to fit. */
  boolean isUsable() {
    return usable;
  }

  int bits() {
    return used[0] + used[1];
  }

  /** Returns the bytes that a packed key needs: one word or two. */
  int bytes() {
    return used[1] > 0 ? 2 * Long.BYTES : Long.BYTES;
  }

  /**
   * Packs a chunk into {@link #low} and {@link #high}, or changes the packing and returns false.
   */
  boolean pack(List<Array> keys, int from, int count) {
    if (values.length < count) {
      low = new long[count];
      high = new long[count];
      values = new long[count];
      nullRows = new int[count];
    }
    Arrays.fill(low, 0, count, 0);
    Arrays.fill(high, 0, used[1] > 0 ? count : 0, 0);
    boolean packed = false;
    try {
      packed = packEach(columns, null, keys, from, count);
    } finally {
      // Also when a column was refused memory: an earlier one may have grown.
      if (!packed) {
        placeFields();
      }
    }
    return packed;
  }

  private boolean packEach(
      List<Column> siblings, @Nullable Column parent, List<Array> arrays, int from, int count) {
    boolean packed = true;
    for (int i = 0; i < siblings.size() && usable; i++) {
      packed &= pack(siblings.get(i), parent, arrays.get(i), from, count);
    }
    return packed && usable;
  }

  private boolean pack(Column column, @Nullable Column parent, Array array, int from, int count) {
    int nulls = findNulls(column, parent, array, from, count);
    KeyWords reader = column.reader;
    boolean packed =
        reader == null
            || nulls == count
            || packWords(column.fields, reader, array, from, count, nulls);
    if (nulls > 0) {
      Arrays.fill(values, 0, count, 0);
      fillNulls(nulls, 1);
      packed &= pack(column.nulls, count);
    }
    if (reader == null) {
      usable &= array instanceof StructArray;
      packed &= packEach(column.children, column, array.children(), from, count);
    }
    return packed;
  }

  private boolean packWords(
      List<BitField> fields, KeyWords reader, Array array, int from, int count, int nulls) {
    int needed = read(reader, array, from, count, 0);
    if (needed > KeyWords.MOST_WORDS) {
      usable = false;
      return false;
    }
    // Earlier keys, if there were any, were shorter, which is to say that they had zeros here.
    boolean hadKeys = !fields.isEmpty();
    while (fields.size() < needed) {
      fields.add(hadKeys ? BitField.ofZeros(reader.isNumeric()) : new BitField(reader.isNumeric()));
    }
    boolean packed = true;
    for (int index = 0; index < fields.size(); index++) {
      if (index > 0) {
        read(reader, array, from, count, index);
      }
      BitField field = fields.get(index);
      fillNulls(nulls, field.isLearnt() ? field.filler() : values[firstValid(nulls)]);
      packed &= pack(field, count);
    }
    return packed;
  }

  private int read(KeyWords reader, Array array, int from, int count, int word) {
    return Jit.intApart(() -> reader.read(array, from, count, word, values));
  }

  private boolean pack(BitField field, int count) {
    if (field.pack(values, count, field.word == 0 ? low : high)) {
      return true;
    }
    field.learn(values, count);
    return false;
  }

  private int findNulls(Column column, @Nullable Column parent, Array array, int from, int count) {
    boolean own = array.mayHaveNulls() && (column.reader == null || !column.reader.codesNulls());
    int nulls = 0;
    for (int base = 0; base < count; base += 64) {
      long word =
          own ? ~array.validWord(from + base) & (-1L >>> Math.max(64 - (count - base), 0)) : 0;
      word |= parent == null ? 0 : parent.nullBits[base / 64];
      column.nullBits[base / 64] = word;
      for (; word != 0; word &= word - 1) {
        nullRows[nulls++] = base + Long.numberOfTrailingZeros(word);
      }
    }
    return nulls;
  }

  private void fillNulls(int nulls, long value) {
    for (int i = 0; i < nulls; i++) {
      values[nullRows[i]] = value;
    }
  }

  private int firstValid(int nulls) {
    int row = 0;
    while (row < nulls && nullRows[row] == row) {
      row++;
    }
    return row;
  }

  /** Puts each field in the first word with room for it, the widest fields first. */
  private void placeFields() {
    List<BitField> fields = new ArrayList<>();
    for (Column column : allColumns) {
      fields.add(column.nulls);
      fields.addAll(column.fields);
    }
    fields.sort(Comparator.comparingInt(BitField::bits).reversed());
    Arrays.fill(used, 0);
    for (BitField field : fields) {
      field.word = used[0] + field.bits() <= Long.SIZE ? 0 : 1;
      field.shift = used[field.word];
      used[field.word] += field.bits();
    }

    usable &= used[1] <= Long.SIZE;
  }

  /** Frees the dictionary values seen so far, which voids the keys packed so far. */
  void forgetValues() {
    readers().forEach(KeyWords::close);
  }

  long allocatedBytes() {
    return readers().mapToLong(KeyWords::allocatedBytes).sum();
  }

  private Stream<KeyWords> readers() {
    return allColumns.stream().flatMap(column -> Stream.ofNullable(column.reader));
  }

  @Override
  public void close() {
    forgetValues();
  }
}

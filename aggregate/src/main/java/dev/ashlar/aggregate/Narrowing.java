package dev.ashlar.aggregate;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.EncodedArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.NullArray;
import dev.ashlar.array.ViewArray;
import dev.ashlar.array.internal.EvenStrings;
import dev.ashlar.internal.Jit;
import dev.ashlar.internal.Narrow;
import dev.ashlar.kernel.Cast;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.BytesType;
import dev.ashlar.type.DataType.IntType;
import dev.ashlar.type.DataType.NullType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import dev.ashlar.type.Types;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes rows smaller while they wait in partitions: integers take the fewest bytes that their
 * values so far need, strings that have all had one length lose their offsets, and nulls alone take
 * nothing. A column that outgrows its narrow type never returns to it, so the types settle.
 */
final class Narrowing {
  private static final List<IntType> INTEGERS =
      List.of(Types.INT8, Types.INT16, Types.INT32, Types.INT64);

  /** A page is cut by its narrow size, and must still fit in memory once it is widened. */
  private static final int MOST_NULL_BYTES = 32;

  private final Schema wide;
  private final MemoryPool pool;

  /** Null for a column of which no rows have been seen. */
  private final @Nullable DataType[] types;

  private final long[] values = new long[Chunks.SIZE];

  Narrowing(Schema wide, MemoryPool pool) {
    this.wide = wide;
    this.pool = pool;
    this.types = new DataType[wide.size()];
  }

  /** Returns the rows in the narrowest types that they and all before them fit. */
  Batch narrow(Rows rows) {
    try (Owned<Array> narrow = Owned.create(types.length, c -> narrow(c, rows))) {
      List<Field> fields =
          IntStream.range(0, types.length)
              .mapToObj(c -> wide.field(c).withType(narrow.get(c).type()))
              .toList();
      return Batch.of(Schema.of(fields), rows.count(), narrow);
    }
  }

  /** Returns the columns of a page with the values that they stand for. */
  static Batch widen(Batch page, Schema wide, MemoryPool pool) {
    long[] scratch = new long[Math.min(page.rowCount(), 256)];
    try (Owned<Array> columns =
        Owned.create(
            wide.size(), c -> widen(page.column(c), wide.field(c).type(), scratch, pool))) {
      return Batch.of(wide, page.rowCount(), columns);
    }
  }

  private Array narrow(int index, Rows rows) {
    Array column = rows.columns().get(index);
    DataType full = wide.field(index).type();
    try (Array part = column.slice(rows.from(), rows.count())) {
      Array narrow = part instanceof DictionaryArray ? toFixedSize(index, part) : null;
      if (narrow == null) {
        // Hashing and picking gain more from plain strings than decoding them in order costs.
        boolean decodes = column instanceof EncodedArray || column instanceof ViewArray;
        try (Array plain = decodes ? rows.copy(column, full, pool) : Cast.cast(part, full, pool)) {
          narrow = narrowPlain(index, plain);
        }
      }
      types[index] = narrow.type();
      return narrow;
    }
  }

  private Array narrowPlain(int index, Array column) {
    DataType known = known(index);
    if (known == null && isSmallNulls(column)) {
      return NullArray.of(column.length());
    }
    if (column instanceof FixedWidthArray integers
        && INTEGERS.contains(column.type())
        && !column.type().equals(known)) {
      int bits =
          Math.max(
              Jit.intApart(() -> bitsNeeded(integers)),
              known instanceof IntType before ? before.bits() : 0);
      IntType type =
          INTEGERS.stream().filter(candidate -> candidate.bits() >= bits).findFirst().orElseThrow();
      return resize(integers, type, values, pool);
    }
    Array fixed = toFixedSize(index, column);
    return fixed != null ? fixed : column.share();
  }

  /** Returns null unless these are strings of the one size that all before them had. */
  private @Nullable Array toFixedSize(int index, Array column) {
    DataType known = known(index);
    try (Array fixed = known instanceof BytesType ? null : FixedText.of(column, pool)) {
      return fixed != null && (known == null || known.equals(fixed.type())) ? fixed.share() : null;
    }
  }

  private @Nullable DataType known(int index) {
    return types[index] instanceof NullType ? null : types[index];
  }

  private static boolean isSmallNulls(Array column) {
    return column.mayHaveNulls()
        && column.nullCount() == column.length()
        && Footprint.perRow(column, 0, column.length()) <= MOST_NULL_BYTES;
  }

  private static Array widen(Array column, DataType type, long[] scratch, MemoryPool pool) {
    if (column.type().equals(type)) {
      return column.share();
    }
    if (!(column instanceof FixedWidthArray fixed)) {
      return Cast.cast(column, type, pool);
    }
    if (!(type instanceof BytesType strings)) {
      return resize(fixed, (IntType) type, scratch, pool);
    }
    try (EvenStrings even = new EvenStrings(pool)) {
      int size = fixed.type().byteWidth();
      return even.of(strings, fixed.length(), size, fixed.validity(), fixed.buffers().getFirst());
    }
  }

  /** The values are known to fit, so this needs none of a cast's checks. */
  private static Array resize(
      FixedWidthArray integers, IntType type, long[] scratch, MemoryPool pool) {
    if (integers.type().equals(type)) {
      return integers.share();
    }
    int width = type.byteWidth();
    try (Buffer resized = pool.allocate((long) integers.length() * width)) {
      Jit.apart(() -> {
        for (int from = 0, count; from < integers.length(); from += count) {
          count = Math.min(scratch.length, integers.length() - from);
          integers.readLongs(from, count, scratch);
          Narrow.writeLongs(scratch, count, width, resized.segment().asSlice((long) from * width));
        }
      });
      return FixedWidthArray.ofUnchecked(type, integers.length(), integers.validity(), resized);
    }
  }

  /** Values under nulls count too, which can only cost bytes. */
  private int bitsNeeded(FixedWidthArray integers) {
    long magnitudes = 0;
    for (int from = 0, count; from < integers.length(); from += count) {
      count = Math.min(Chunks.SIZE, integers.length() - from);
      integers.readLongs(from, count, values);
      for (int i = 0; i < count; i++) {
        magnitudes |= values[i] ^ (values[i] >> 63);
      }
    }
    return Long.SIZE + 1 - Long.numberOfLeadingZeros(magnitudes);
  }
}

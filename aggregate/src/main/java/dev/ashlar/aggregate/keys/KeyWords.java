package dev.ashlar.aggregate.keys;

import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Array;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.array.BytesArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.array.ViewArray;
import dev.ashlar.internal.Bytes;
import dev.ashlar.internal.Jit;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.Addressing;
import dev.ashlar.type.DataType.BooleanType;
import dev.ashlar.type.DataType.BytesType;
import dev.ashlar.type.DataType.DecimalType;
import dev.ashlar.type.DataType.Encoded;
import dev.ashlar.type.DataType.FixedBinaryType;
import dev.ashlar.type.DataType.FixedWidth;
import dev.ashlar.type.DataType.FloatType;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Reads a key column as a few 64-bit words a row, which are equal exactly when the keys are. */
abstract sealed class KeyWords implements AutoCloseable
    permits KeyWords.Fixed, KeyWords.Text, InternedWords {
  /** More words than this are slower to pack than to hash. */
  static final int MOST_WORDS = 4;

  /** Returns the reader for a column's declared type, or null if it has no short form. */
  static @Nullable KeyWords of(DataType type, MemoryPool pool) {
    return switch (type) {
      case Encoded encoded -> new InternedWords(encoded.values(), pool);
      case BytesType _ -> new Text();
      case FixedWidth _, BooleanType _ -> new Fixed(type);
      default -> null;
    };
  }

  /**
   * Writes word {@code index} of each row to {@code target}; for a null row, anything. Word zero of
   * some rows is read before their others.
   *
   * @return for word zero, how many words these rows need. Words beyond those are zero.
   */
  abstract int read(Array column, int from, int count, int index, long[] target);

  /** Whether the words are numbers, which lie in a range. */
  abstract boolean isNumeric();

  /** Whether a null has words of its own. */
  boolean codesNulls() {
    return false;
  }

  /** Frees whatever was remembered about the values seen. */
  @Override
  public void close() {}

  long allocatedBytes() {
    return 0;
  }

  /** Booleans and values of one width. */
  static final class Fixed extends KeyWords {
    private final DataType type;
    private double[] doubles = {};

    Fixed(DataType type) {
      this.type = type;
    }

    @Override
    boolean isNumeric() {
      return !(type instanceof FloatType || type instanceof FixedBinaryType);
    }

    @Override
    int read(Array column, int from, int count, int index, long[] target) {
      if (column instanceof BooleanArray booleans) {
        for (int i = 0; i < count; i++) {
          target[i] = booleans.getBoolean(from + i) ? 1 : 0;
        }
        return 1;
      }
      if (!(column instanceof FixedWidthArray values)) {
        return Integer.MAX_VALUE;
      }
      int width = values.type().byteWidth();
      if (type instanceof FloatType) {
        doubles = doubles.length < count ? new double[count] : doubles;
        values.readDoubles(from, count, doubles);
        for (int i = 0; i < count; i++) {
          // Adding zero turns -0.0 into 0.0, and these bits are the same for every NaN.
          target[i] = Double.doubleToLongBits(doubles[i] + 0.0);
        }
      } else if (width <= Long.BYTES && Integer.bitCount(width) == 1) {
        values.readLongs(from, count, target);
      } else {
        readWide(values.segment(), width, from, count, index, target);
      }
      return Math.max(1, Math.ceilDiv(width, Long.BYTES));
    }

    private void readWide(
        MemorySegment values, int width, int from, int count, int index, long[] target) {
      long first = (long) from * width + (long) Long.BYTES * index;
      if (index > 0 && type instanceof DecimalType) {
        // Less the sign of the word below, a small decimal's upper words are zero.
        for (int i = 0; i < count; i++) {
          long at = first + (long) i * width;
          target[i] = values.get(LONG, at) - (values.get(LONG, at - 8) >> 63);
        }
      } else {
        Bytes.words(
            values, first, width, Math.min(Long.BYTES, width - Long.BYTES * index), count, target);
      }
    }
  }

  /** Strings and binary values: seven bytes and the length, then eight bytes a word. */
  static final class Text extends KeyWords {
    /** By size, the bits of that many bytes. */
    private static final long[] MASKS =
        LongStream.range(0, 16).map(size -> size < 8 ? ~(-1L << (8 * size)) : -1).toArray();

    /** The size of all the rows whose word zero was read last, or -1. */
    private int commonSize;

    @Override
    boolean isNumeric() {
      return false;
    }

    @Override
    int read(Array column, int from, int count, int index, long[] target) {
      if (index == 0) {
        commonSize = column instanceof OffsetBytesArray plain ? plain.commonSize(from, count) : -1;
      }
      int sizes;
      if (commonSize >= 0) {
        sizes = readEvenly((OffsetBytesArray) column, from, count, index, target);
      } else if (column instanceof OffsetBytesArray plain
          && plain.type().addressing() == Addressing.OFFSETS) {
        sizes = readUnevenly(plain, from, count, index, target);
      } else if (column instanceof BytesArray any) {
        sizes =
            any instanceof ViewArray views
                ? readInline(views.views().segment().asSlice(16L * from), count, index, target)
                : -1;
        sizes = sizes >= 0 ? sizes : readAny(any, from, 0, count, index, target);
      } else {
        return Integer.MAX_VALUE;
      }
      return 1 + sizes / Long.BYTES;
    }

    private int readEvenly(OffsetBytesArray column, int from, int count, int index, long[] target) {
      int skip = index == 0 ? 0 : 8 * index - 1;
      int length = Math.clamp(commonSize - skip, 0, index == 0 ? 7 : Long.BYTES);
      Bytes.words(
          column.data().segment(), column.offset(from) + skip, commonSize, length, count, target);
      long sizeByte = (long) commonSize << 56;
      for (int i = 0; index == 0 && i < count; i++) {
        target[i] |= sizeByte;
      }
      return commonSize;
    }

    private static int readUnevenly(
        OffsetBytesArray column, int from, int count, int index, long[] target) {
      MemorySegment offsets = column.offsets().segment().asSlice(4L * from);
      MemorySegment data = column.data().segment();
      int skip = Math.max(8 * index - 1, 0);
      int roomy = roomyRows(offsets, count, data.byteSize() - skip - Long.BYTES);
      int sizes =
          Jit.intApart(
              index == 0
                  ? () -> readHeads(offsets, data, roomy, target)
                  : () -> readTails(offsets, data, roomy, skip, target));
      return sizes | readAny(column, from, roomy, count, index, target);
    }

    /** Returns how many rows start early enough for a whole word to be read. */
    private static int roomyRows(MemorySegment offsets, int count, long lastStart) {
      int rows = count;
      while (rows > 0 && offsets.get(INT, 4L * rows - 4) > lastStart) {
        rows--;
      }
      return rows;
    }

    /** Returns the sizes ORed together, which is cheaper than their maximum and nearly as tight. */
    private static int readHeads(
        MemorySegment offsets, MemorySegment data, int count, long[] target) {
      int sizes = 0;
      for (int i = 0; i < count; i++) {
        int start = offsets.get(INT, 4L * i);
        int size = offsets.get(INT, 4L * i + 4) - start;
        sizes |= size;
        target[i] = (data.get(LONG, start) & MASKS[Math.min(size, 7) & 15]) | (long) size << 56;
      }
      return sizes;
    }

    private static int readTails(
        MemorySegment offsets, MemorySegment data, int count, int skip, long[] target) {
      for (int i = 0; i < count; i++) {
        int start = offsets.get(INT, 4L * i);
        int size = tailSize(offsets.get(INT, 4L * i + 4) - start, skip);
        target[i] = data.get(LONG, (long) start + skip) & MASKS[size & 15];
      }
      return 0;
    }

    /** Reads views, which are padded with zeros; or returns a negative if any is not inline. */
    private static int readInline(MemorySegment views, int count, int index, long[] target) {
      int sizes = 0;
      for (int i = 0; i < count; i++) {
        long low = views.get(LONG, 16L * i);
        long high = views.get(LONG, 16L * i + 8);
        sizes |= (int) low | ((ViewArray.MAX_INLINE - (int) low) & Integer.MIN_VALUE);
        target[i] =
            index == 0
                ? (low >>> 32) | ((high & 0xFF_FFFF) << 32) | (low << 56)
                : index == 1 ? high >>> 24 : 0;
      }
      return sizes;
    }

    private static int readAny(
        BytesArray column, int from, int first, int count, int index, long[] target) {
      boolean nulls = column.mayHaveNulls();
      int skip = 8 * index - 1;
      int sizes = 0;
      for (int i = first; i < count; i++) {
        int row = from + i;
        if (!nulls || !column.isNull(row)) {
          int size = column.size(row);
          sizes |= size;
          target[i] =
              index == 0
                  ? Bytes.word(column.segment(row), column.position(row), Math.min(size, 7))
                      | (long) size << 56
                  : Bytes.word(
                      column.segment(row), column.position(row) + skip, tailSize(size, skip));
        }
      }
      return sizes;
    }

    private static int tailSize(int size, int skip) {
      return Math.max(0, Math.min(size - skip, Long.BYTES));
    }
  }
}

package dev.ashlar.format.spark;

import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Array;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.internal.Bytes;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.DurationType;
import dev.ashlar.type.DataType.FixedWidth;
import dev.ashlar.type.DataType.FloatType;
import dev.ashlar.type.DataType.TimeType;
import dev.ashlar.type.DataType.TimestampType;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Values that lie in their slot: booleans, numbers, times, and decimals of up to 18 digits. */
final class SlotSource extends Source {
  private static final long MILLIS_PER_DAY = 86_400_000;

  private final int width;
  private final Purpose purpose;

  /** A value is divided and then multiplied, both exactly, to reach Spark's unit. */
  private final long divisor;

  private final long multiplier;

  /** The width of the column's values, or zero if they are not whole bytes. */
  private final long stride;

  /** Whether the column's bytes are Spark's. */
  private final boolean sameBytes;

  /** The column, if the chunk is copied straight from it; otherwise it is in {@link #values}. */
  private @Nullable MemorySegment direct;

  private long[] values = Heap.NO_LONGS;
  private long[] runStarts = Heap.NO_LONGS;
  private int[] runSizes = Heap.NO_INTS;
  // For hashing: the halves of each item, since the compiler vectorises loops over ints alone.
  private int[] lows = Heap.NO_INTS;
  private int[] highs = Heap.NO_INTS;
  private int[] pickedLows = Heap.NO_INTS;
  private int[] pickedHighs = Heap.NO_INTS;

  SlotSource(SparkType type, Purpose purpose) {
    super(type);
    this.width = type.kind().width;
    this.purpose = purpose;
    long given = unitsPerSecond(type.source());
    long stored = unitsPerSecond(type.field().type());
    if (type.source() instanceof TimeType && given == stored) {
      divisor = type.resolution();
      multiplier = divisor;
    } else {
      divisor = type.source().equals(Types.DATE64) ? MILLIS_PER_DAY : Math.max(given / stored, 1);
      multiplier = Math.max(stored / given, 1);
    }
    stride = type.source() instanceof FixedWidth fixed ? fixed.byteWidth() : 0;
    sameBytes = stride == width && !rescales();
  }

  private static long unitsPerSecond(DataType type) {
    return switch (type) {
      case TimeType time -> time.unit().perSecond();
      case TimestampType timestamp -> timestamp.unit().perSecond();
      case DurationType duration -> duration.unit().perSecond();
      default -> 1;
    };
  }

  private boolean rescales() {
    return divisor != 1 || multiplier != 1;
  }

  @Override
  long read(Array array, long limit) {
    if (sameBytes && items.isRange() && purpose == Purpose.WRITE) {
      direct = ((FixedWidthArray) array).segment();
      return 0;
    }
    direct = null;
    if (sameBytes && items.isRange() && type.kind() == SparkType.Kind.INT) {
      // Ints are hashed as they are.
      lows = Heap.atLeast(lows, items.count);
      MemorySegment.copy(
          ((FixedWidthArray) array).segment(), INT, 4L * items.from, lows, 0, items.count);
      return 0;
    }
    values = Heap.atLeast(values, items.count);
    if (array instanceof FixedWidthArray fixed) {
      readNumbers(fixed);
    } else if (array instanceof BooleanArray booleans) {
      readBits(booleans.values());
    }
    for (int n = 0; n < items.nullCount; n++) {
      values[items.nulls[n]] = 0;
    }
    if (rescales()) {
      rescale();
    } else if (type.source() instanceof FloatType real && real.bits() == 16) {
      for (int i = 0; i < items.count; i++) {
        values[i] = Float.floatToRawIntBits(Float.float16ToFloat((short) values[i]));
      }
    }
    if (purpose == Purpose.HASH) {
      splitForHashing();
    }
    return 0;
  }

  private void readNumbers(FixedWidthArray array) {
    if (stride <= Long.BYTES && items.isRange()) {
      array.readLongs(items.from, items.count, values);
      return;
    }
    MemorySegment stored = array.segment();
    // A compact decimal is the low word of a wider one.
    if (stride == Format.PAIR && items.isRange()) {
      long start = stride * items.from;
      for (int i = 0; i < items.count; i++) {
        values[i] = stored.get(LONG, start + (long) Format.PAIR * i);
      }
      return;
    }
    int[] rows = items.rows();
    for (int i = 0; i < items.count; i++) {
      int row = rows[i];
      values[i] =
          row < 0 ? 0 : stride >= Long.BYTES ? stored.get(LONG, row * stride) : array.getLong(row);
    }
  }

  private void readBits(Bitmap bits) {
    if (items.isRange()) {
      for (int base = 0; base < items.count; base += 64) {
        long word = bits.word(items.from + base);
        for (int i = base, end = Math.min(base + 64, items.count); i < end; i++) {
          values[i] = (word >>> i) & 1;
        }
      }
    } else {
      int[] rows = items.rows();
      for (int i = 0; i < items.count; i++) {
        values[i] = rows[i] >= 0 && bits.get(rows[i]) ? 1 : 0;
      }
    }
  }

  private void rescale() {
    long most = (Long.MAX_VALUE >> (64 - 8 * width)) / multiplier;
    long least = (Long.MIN_VALUE >> (64 - 8 * width)) / multiplier;
    for (int i = 0; i < items.count; i++) {
      long steps = divisor == 1 ? values[i] : values[i] / divisor;
      if (steps * divisor != values[i] || steps < least || steps > most) {
        throw type.cannotHold(values[i]);
      }
      values[i] = steps * multiplier;
    }
  }

  @Override
  void write(byte[] out, int[] positions) {
    throw new AssertionError("a value in a slot has no payload");
  }

  /** Writes each item to a slot of the row that starts at its base. The caller clears the nulls. */
  void writeFields(byte[] out, int[] bases, int slot) {
    int count = items.count;
    MemorySegment column = direct;
    long start = (long) items.from * width;
    if (column == null) {
      long mask = -1L >>> (64 - 8 * width);
      for (int i = 0; i < count; i++) {
        Heap.putLong(out, bases[i] + slot, values[i] & mask);
      }
    } else if (width == 8) {
      for (int i = 0; i < count; i++) {
        Heap.putLong(out, bases[i] + slot, column.get(LONG, start + 8L * i));
      }
    } else if (width == 4) {
      for (int i = 0; i < count; i++) {
        Heap.putInt(out, bases[i] + slot, column.get(INT, start + 4L * i));
      }
    } else {
      for (int i = 0; i < count; i++) {
        Heap.putLong(
            out, bases[i] + slot, Bytes.wordOfAnyKind(column, start + (long) width * i, width));
      }
    }
  }

  /** Writes all items, as the slots of arrays of these lengths. The caller clears the nulls. */
  void writeElements(byte[] out, int[] positions, int[] lengths, int arrays) {
    if (direct == null) {
      for (int i = 0, item = 0; i < arrays; i++) {
        for (int e = 0; e < lengths[i]; e++) {
          Heap.put(out, positions[i] + e * width, width, values[item++]);
        }
      }
      return;
    }
    runStarts = Heap.atLeast(runStarts, arrays);
    runSizes = Heap.atLeast(runSizes, arrays);
    long start = (long) items.from * width;
    for (int i = 0; i < arrays; i++) {
      runStarts[i] = start;
      runSizes[i] = lengths[i] * width;
      start += runSizes[i];
    }
    Runs.BEST.scatter(direct, runStarts, runSizes, arrays, out, positions);
  }

  @Override
  int hash(int item, int seed) {
    return width == 8 ? Murmur3.ofLong(values[item], seed) : Murmur3.ofInt(lows[item], seed);
  }

  @Override
  void hashEach(int @Nullable [] picks, int count, int[] hashes) {
    if (picks != null) {
      pickedLows = gather(lows, picks, count, pickedLows);
      if (width == 8) {
        pickedHighs = gather(highs, picks, count, pickedHighs);
      }
    }
    saveNullHashes(picks, count, hashes);
    int[] first = picks == null ? lows : pickedLows;
    if (width == 8) {
      Hashes.ofLongs(first, picks == null ? highs : pickedHighs, count, hashes);
    } else {
      Hashes.ofInts(first, count, hashes);
    }
    restoreNullHashes(hashes);
  }

  private void splitForHashing() {
    int count = items.count;
    long[] values = this.values;
    if (type.kind() == SparkType.Kind.DOUBLE) {
      canonicalize(
          values, count, Long.MAX_VALUE, 0x7ffL << 52, Double.doubleToLongBits(Double.NaN));
    } else if (type.kind() == SparkType.Kind.FLOAT) {
      canonicalize(values, count, Integer.MAX_VALUE, 0xffL << 23, Float.floatToIntBits(Float.NaN));
    }
    lows = Heap.atLeast(lows, count);
    if (width == 8) {
      highs = Heap.atLeast(highs, count);
      Heap.split(values, count, lows, highs);
    } else {
      Heap.narrow(values, count, lows);
    }
  }

  /** Turns -0.0 into 0.0 and all NaNs into one, by masks, which vectorise. */
  private static void canonicalize(long[] bits, int count, long unsigned, long infinity, long nan) {
    for (int i = 0; i < count; i++) {
      long magnitude = bits[i] & unsigned;
      long isNan = -((infinity - magnitude) >>> 63);
      long isZero = -((magnitude - 1) >>> 63);
      bits[i] = (bits[i] & ~(isNan | isZero)) | (nan & isNan);
    }
  }
}

package dev.ashlar.array;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;
import static dev.ashlar.memory.Layouts.SHORT;

import dev.ashlar.internal.Bytes;
import dev.ashlar.internal.Jit;
import dev.ashlar.type.DataType.FixedBinaryType;
import dev.ashlar.type.DataType.FloatType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Hashes rows to 64 bits. Rows that are equal under either {@link RowEquality} hash alike, whatever
 * their encoding. So do a signed integer in any width, and the same bytes as a string or with a
 * fixed size. Thread-safe; it borrows the arrays, which the caller holds.
 */
public final class RowHasher {
  private static final long GOLDEN = 0x9E37_79B9_7F4A_7C15L;

  /** Seeded anew in each JVM, so that keys cannot be chosen to collide. For hash tables. */
  public static final RowHasher RANDOM = withSeed(ThreadLocalRandom.current().nextLong());

  /** The same in every JVM that runs this version. */
  public static final RowHasher FIXED = withSeed(0);

  private final long seed;
  private final long secondSeed;
  private final long nullDigest;
  private final long mask;

  private RowHasher(long seed, long mask) {
    this.seed = seed;
    this.secondSeed = mix(seed + 1);
    this.nullDigest = mix(secondSeed + 1);
    this.mask = mask;
  }

  public static RowHasher withSeed(long seed) {
    return new RowHasher(mix(seed ^ GOLDEN), -1);
  }

  /** Returns a hasher with only {@code 2^bits} results, for testing what collisions do. */
  public RowHasher weakened(int bits) {
    return new RowHasher(seed, ~(-1L >>> bits));
  }

  /** Spreads every bit of a word over the result. */
  public static long mix(long word) {
    return fold(word, GOLDEN);
  }

  /**
   * Hashes keys that the caller packed into one word, or two if {@code high} is given. Only the top
   * half of each hash is well mixed: plain products are much cheaper than folded ones.
   */
  public void hashPacked(long[] low, long @Nullable [] high, int count, long[] hashes) {
    long first = seed | 1;
    long second = secondSeed | 1;
    for (int i = 0; i < count; i++) {
      long product = low[i] * first;
      hashes[i] = product ^ (product >>> 32);
    }
    for (int i = 0; high != null && i < count; i++) {
      hashes[i] += high[i];
    }
    for (int i = 0; i < count; i++) {
      long product = hashes[i] * second;
      hashes[i] = ((product ^ (product >>> 29)) * GOLDEN) & mask;
    }
  }

  /** After one round, keys that are evenly spaced can still cluster in a table. */
  private long finish(long hash) {
    return mix(hash) & mask;
  }

  /** Writes the hashes of {@code count} rows, each over all the columns, to {@code hashes}. */
  public void hash(List<Array> columns, int from, int count, long[] hashes) {
    Arrays.fill(hashes, 0, count, seed);
    for (Array column : columns) {
      Objects.checkFromIndexSize(from, count, column.length);
      Jit.apart(() -> add(column, from, count, hashes));
    }
    for (int i = 0; i < count; i++) {
      hashes[i] = finish(hashes[i]);
    }
  }

  private void add(Array column, int from, int count, long[] hashes) {
    switch (column) {
      case FixedWidthArray fixed when hasLoop(fixed) -> {
        MemorySegment values = fixed.range(from, count);
        addAroundNulls(column, from, count, hashes, () -> addFixed(fixed, values, count, hashes));
      }
      case OffsetBytesArray plain when plain.offsetWidth == Integer.BYTES -> {
        MemorySegment offsets = plain.offsets().segment().asSlice(4L * from);
        addAroundNulls(
            column, from, count, hashes, () -> addStrings(offsets, plain.data, count, hashes));
      }
      case FixedWidthArray fixed -> {
        for (int i = 0; i < count; i++) {
          hashes[i] =
              mix(hashes[i] ^ (fixed.isNull(from + i) ? nullDigest : digestFixed(fixed, from + i)));
        }
      }
      case BytesArray bytes -> {
        for (int i = 0; i < count; i++) {
          hashes[i] =
              mix(hashes[i] ^ (bytes.isNull(from + i) ? nullDigest : digestBytes(bytes, from + i)));
        }
      }
      case StructArray struct -> {
        long[] digests = new long[count];
        Arrays.fill(digests, secondSeed);
        struct.children().forEach(child -> add(child, from, count, digests));
        addAroundNulls(column, from, count, hashes, () -> addLongs(digests, count, hashes));
      }
      default -> {
        for (int i = 0; i < count; i++) {
          hashes[i] = mix(hashes[i] ^ digest(column, from + i));
        }
      }
    }
  }

  private static boolean hasLoop(FixedWidthArray column) {
    return !(column.type() instanceof FloatType) && column.width <= 2 * Long.BYTES;
  }

  private static boolean isInteger(FixedWidthArray column) {
    return !(column.type() instanceof FixedBinaryType) && column.width <= Long.BYTES;
  }

  private void addFixed(FixedWidthArray column, MemorySegment values, int count, long[] hashes) {
    int width = column.width;
    Jit.apart(
        switch (isInteger(column) ? width : 0) {
          case Long.BYTES -> () -> addLongs(values, count, hashes);
          case Integer.BYTES -> () -> addInts(values, count, hashes);
          case Short.BYTES -> () -> addShorts(values, count, hashes);
          case Byte.BYTES -> () -> addBytes(values, count, hashes);
          default ->
              width < Long.BYTES
                  ? () -> addShortRuns(values, width, count, hashes)
                  : () -> addRuns(values, width, count, hashes);
        });
  }

  /** Runs a loop that takes no notice of nulls, and then puts their rows right. */
  private void addAroundNulls(Array column, int from, int count, long[] hashes, Runnable loop) {
    if (!column.mayHaveNulls()) {
      Jit.apart(loop);
      return;
    }
    int nullCount = 0;
    for (int base = 0; base < count; base += 64) {
      nullCount += Long.bitCount(nulls(column, from + base, count - base));
    }
    int[] rows = new int[nullCount];
    long[] right = new long[nullCount];
    for (int base = 0, k = 0; base < count; base += 64) {
      for (long left = nulls(column, from + base, count - base); left != 0; left &= left - 1) {
        rows[k] = base + Long.numberOfTrailingZeros(left);
        right[k] = mix(hashes[rows[k]] ^ nullDigest);
        k++;
      }
    }
    Jit.apart(loop);
    for (int k = 0; k < nullCount; k++) {
      hashes[rows[k]] = right[k];
    }
  }

  private static long nulls(Array column, int from, int count) {
    return ~column.validWord(from) & (-1L >>> Math.max(64 - count, 0));
  }

  private static void addBytes(MemorySegment values, int count, long[] hashes) {
    for (int i = 0; i < count; i++) {
      hashes[i] = mix(hashes[i] ^ values.get(BYTE, i));
    }
  }

  private static void addShorts(MemorySegment values, int count, long[] hashes) {
    for (int i = 0; i < count; i++) {
      hashes[i] = mix(hashes[i] ^ values.get(SHORT, 2L * i));
    }
  }

  /** Digests values of fewer than eight bytes as {@link #digestRun} does. */
  private void addShortRuns(MemorySegment values, int size, int count, long[] hashes) {
    int whole = size == 0 ? 0 : Math.max(count - (Long.BYTES - 1) / size, 0);
    long kept = ~(-1L << (8 * size));
    for (int i = 0; i < whole; i++) {
      hashes[i] = mix(hashes[i] ^ ((values.get(LONG, (long) size * i) & kept) | (long) size << 56));
    }
    for (int i = whole; i < count; i++) {
      hashes[i] = mix(hashes[i] ^ digestRun(values, (long) size * i, size));
    }
  }

  /** Likewise for 8 to 16 bytes. */
  private void addRuns(MemorySegment values, int size, int count, long[] hashes) {
    for (int i = 0; i < count; i++) {
      long at = (long) size * i;
      long digest = round(seedFor(size), values.get(LONG, at), values.get(LONG, at + size - 8));
      hashes[i] = mix(hashes[i] ^ digest);
    }
  }

  private static void addLongs(long[] values, int count, long[] hashes) {
    for (int i = 0; i < count; i++) {
      hashes[i] = mix(hashes[i] ^ values[i]);
    }
  }

  private static void addInts(MemorySegment values, int count, long[] hashes) {
    for (int i = 0; i < count; i++) {
      hashes[i] = mix(hashes[i] ^ values.get(INT, 4L * i));
    }
  }

  private static void addLongs(MemorySegment values, int count, long[] hashes) {
    for (int i = 0; i < count; i++) {
      hashes[i] = mix(hashes[i] ^ values.get(LONG, 8L * i));
    }
  }

  private void addStrings(MemorySegment offsets, MemorySegment data, int count, long[] hashes) {
    for (int base = 0; base < count; base += 64) {
      int end = Math.min(base + 64, count);
      long others =
          data.byteSize() < Long.BYTES
              ? -1L >>> (base - end)
              : addShortStrings(offsets, data, base, end, hashes);
      for (; others != 0; others &= others - 1) {
        int i = base + Long.numberOfTrailingZeros(others);
        int start = offsets.get(INT, 4L * i);
        hashes[i] = mix(hashes[i] ^ digestRun(data, start, offsets.get(INT, 4L * i + 4) - start));
      }
    }
  }

  /** Digests as {@link #digestRun} does, but with no call. Returns a bit for each row left out. */
  private long addShortStrings(
      MemorySegment offsets, MemorySegment data, int from, int to, long[] hashes) {
    long others = 0;
    int start = offsets.get(INT, 4L * from);
    for (int i = from; i < to; i++) {
      int end = offsets.get(INT, 4L * i + 4);
      int size = end - start;
      if (size < Long.BYTES) {
        hashes[i] = mix(hashes[i] ^ (Bytes.wordWithin(data, start, size) | (long) size << 56));
      } else if (size <= 2 * Long.BYTES) {
        hashes[i] =
            mix(hashes[i] ^ round(seedFor(size), data.get(LONG, start), data.get(LONG, end - 8L)));
      } else {
        others |= 1L << i;
      }
      start = end;
    }
    return others;
  }

  /** Returns a word that stands for one value. It still needs a {@link #mix} to be a hash. */
  long digest(Array array, int row) {
    if (array.isNull(row)) {
      return nullDigest;
    }
    return switch (array) {
      case FixedWidthArray fixed -> digestFixed(fixed, row);
      case BytesArray bytes -> digestBytes(bytes, row);
      case EncodedArray encoded -> digest(encoded.values, encoded.valueIndex(row));
      case BooleanArray booleans -> booleans.getBoolean(row) ? 1 : 0;
      case StructArray struct -> {
        long hash = secondSeed;
        for (int i = 0; i < struct.children().size(); i++) {
          hash = mix(hash ^ digest(struct.child(i), row));
        }
        yield hash;
      }
      case RepeatedArray list -> {
        long hash = secondSeed;
        for (int i = list.start(row), end = list.end(row); i < end; i++) {
          long element = digest(list.elements, i);
          // A sum, for maps, is the same in any order.
          hash = list instanceof MapArray ? hash + mix(element ^ seed) : mix(hash ^ element);
        }
        yield hash;
      }
      case UnionArray union ->
          mix(secondSeed + union.childIndex(row)) ^ digest(union.childOf(row), union.childRow(row));
      case NullArray _ -> nullDigest;
    };
  }

  private long digestFixed(FixedWidthArray array, int row) {
    if (array.type() instanceof FloatType) {
      // Adding zero turns -0.0 into 0.0, and these bits are the same for every NaN.
      return Double.doubleToLongBits(array.getDouble(row) + 0.0);
    }
    long at = (long) row * array.width;
    int unused = Long.SIZE - 8 * array.width;
    return isInteger(array)
        ? Bytes.word(array.values, at, array.width) << unused >> unused
        : digestRun(array.values, at, array.width);
  }

  private long digestBytes(BytesArray array, int row) {
    return digestRun(array.segment(row), array.position(row), array.size(row));
  }

  private long digestRun(MemorySegment bytes, long at, int size) {
    if (size < Long.BYTES) {
      return Bytes.word(bytes, at, size) | (long) size << 56;
    }
    long hash = seedFor(size);
    if (size <= 2 * Long.BYTES) {
      return round(hash, bytes.get(LONG, at), bytes.get(LONG, at + size - 8));
    }
    // The last rounds overlap. The clamps also keep the compiler from unrolling so short a loop.
    long last = at + size - 2 * Long.BYTES;
    for (long next = at; ; next = Math.min(next + 16, last)) {
      hash = round(hash, bytes.get(LONG, next), bytes.get(LONG, next + 8));
      next = Math.min(next + 16, last);
      hash = round(hash, bytes.get(LONG, next), bytes.get(LONG, next + 8));
      if (next == last) {
        return hash;
      }
    }
  }

  private long seedFor(int size) {
    return secondSeed + GOLDEN * size;
  }

  private long round(long hash, long first, long second) {
    return fold(first ^ seed, second ^ hash);
  }

  private static long fold(long a, long b) {
    return a * b ^ Math.unsignedMultiplyHigh(a, b);
  }
}

package dev.ashlar.format.spark;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Array;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.Interval;
import dev.ashlar.type.DataType.IntervalType;
import java.lang.foreign.MemorySegment;

/** Payloads of at most two words: wide decimals, calendar intervals and nanosecond timestamps. */
final class PairSource extends Source {
  private long[] firsts = Heap.NO_LONGS;
  private long[] seconds = Heap.NO_LONGS;

  PairSource(SparkType type) {
    super(type);
  }

  @Override
  long read(Array array, long limit) {
    firsts = Heap.atLeast(firsts, items.count);
    seconds = Heap.atLeast(seconds, items.count);
    FixedWidthArray fixed = (FixedWidthArray) array;
    MemorySegment stored = fixed.segment();
    int width = fixed.type().byteWidth();
    long resolution = type.kind() == SparkType.Kind.NANO_TIMESTAMP ? type.resolution() : 1;
    int[] rows = items.rows();
    for (int i = 0; i < items.count; i++) {
      if (rows[i] >= 0) {
        long at = (long) rows[i] * width;
        long low = stored.get(LONG, at);
        long high = width > Long.BYTES ? stored.get(LONG, at + Long.BYTES) : 0;
        switch (type.kind()) {
          case WIDE_DECIMAL -> setDecimal(i, high, low);
          case INTERVAL -> setInterval(i, low, high, width);
          default -> setTimestamp(i, low, resolution);
        }
      }
    }
    return totalSize();
  }

  private void setDecimal(int item, long high, long low) {
    int size = WideDecimal.size(high, low);
    set(item, WideDecimal.firstWord(high, low, size), WideDecimal.secondWord(low, size), size);
  }

  private void setInterval(int item, long low, long nanos, int width) {
    if (width == IntervalType.DAY_TIME.byteWidth()) {
      set(item, low << 32, (low >> 32) * 1000, Format.PAIR);
    } else if (nanos % 1000 == 0) {
      set(item, low, nanos / 1000, Format.PAIR);
    } else {
      throw type.cannotHold(new Interval((int) low, (int) (low >> 32), nanos));
    }
  }

  private void setTimestamp(int item, long nanos, long resolution) {
    if (resolution != 1 && nanos % resolution != 0) {
      throw type.cannotHold(nanos);
    }
    set(item, Math.floorDiv(nanos, 1000), Math.floorMod(nanos, 1000), Format.PAIR);
  }

  private void set(int item, long first, long second, int size) {
    firsts[item] = first;
    seconds[item] = second;
    sizes[item] = size;
  }

  @Override
  void write(byte[] out, int[] positions) {
    for (int i = 0; i < items.count; i++) {
      if (sizes[i] > 0) {
        // A short decimal has no second word: the first is written over it.
        Heap.putLong(out, positions[i] + ((sizes[i] - 1) & Format.WORD), seconds[i]);
        Heap.putLong(out, positions[i], firsts[i]);
      }
    }
  }

  @Override
  int hash(int item, int seed) {
    long first = firsts[item];
    long second = seconds[item];
    return switch (type.kind()) {
      case WIDE_DECIMAL -> Murmur3.ofWords(first, second, sizes[item], seed);
      case INTERVAL ->
          Murmur3.ofInt(
              (int) first, Murmur3.ofInt((int) (first >>> 32), Murmur3.ofLong(second, seed)));
      default -> Murmur3.ofInt((int) second, Murmur3.ofLong(first, seed));
    };
  }
}

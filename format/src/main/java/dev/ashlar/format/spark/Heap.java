package dev.ashlar.format.spark;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.memory.Bytes;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Little-endian access to the byte arrays in which rows are staged. Converting a column means a
 * scattered access a row, and an array checks those for half of what a segment does.
 */
final class Heap {
  static final byte[] NO_BYTES = {};
  static final int[] NO_INTS = {};
  static final long[] NO_LONGS = {};

  /** The longest run that is moved as four words, which may overlap, instead of by a call. */
  private static final int SHORT_RUN = 32;

  private static final VarHandle SHORTS = view(short[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);

  private Heap() {}

  private static VarHandle view(Class<?> type) {
    return MethodHandles.byteArrayViewVarHandle(type, ByteOrder.LITTLE_ENDIAN);
  }

  static int getInt(byte[] bytes, int at) {
    return (int) INTS.get(bytes, at);
  }

  static long getLong(byte[] bytes, int at) {
    return (long) LONGS.get(bytes, at);
  }

  static void putInt(byte[] bytes, int at, int value) {
    INTS.set(bytes, at, value);
  }

  static void putLong(byte[] bytes, int at, long value) {
    LONGS.set(bytes, at, value);
  }

  /** Stores the low {@code width} bytes of a value. */
  static void put(byte[] bytes, int at, int width, long value) {
    switch (width) {
      case 8 -> putLong(bytes, at, value);
      case 4 -> putInt(bytes, at, (int) value);
      case 2 -> SHORTS.set(bytes, at, (short) value);
      default -> bytes[at] = (byte) value;
    }
  }

  static void setBit(byte[] bytes, int bitmap, int index) {
    bytes[bitmap + (index >>> 3)] |= (byte) (1 << (index & 7));
  }

  /** Copies a payload to a target that has its padding, as zeros. */
  static void copyIn(MemorySegment source, long from, byte[] target, int to, int size) {
    if (size > SHORT_RUN) {
      MemorySegment.copy(source, BYTE, from, target, to, size);
    } else if (size >= 8) {
      int last = size - 8;
      int second = Math.min(8, last);
      int third = Math.min(16, last);
      putLong(target, to, source.get(LONG, from));
      putLong(target, to + second, source.get(LONG, from + second));
      putLong(target, to + third, source.get(LONG, from + third));
      putLong(target, to + last, source.get(LONG, from + last));
    } else if (size > 0) {
      putLong(target, to, Bytes.word(source, from, size));
    }
  }

  /** Copies a run where both sides have eight bytes to spare after it. */
  static void copyOut(byte[] source, int from, MemorySegment target, long to, int size) {
    if (size > SHORT_RUN) {
      MemorySegment.copy(source, from, target, BYTE, to, size);
    } else {
      int last = Math.max(size - 8, 0);
      int second = Math.min(8, last);
      int third = Math.min(16, last);
      target.set(LONG, to, getLong(source, from));
      target.set(LONG, to + second, getLong(source, from + second));
      target.set(LONG, to + third, getLong(source, from + third));
      target.set(LONG, to + last, getLong(source, from + last));
    }
  }

  /** Returns scratch of at least {@code count} entries, whose contents are unspecified. */
  static int[] atLeast(int[] scratch, int count) {
    return scratch.length >= count ? scratch : new int[grown(scratch.length, count)];
  }

  static long[] atLeast(long[] scratch, int count) {
    return scratch.length >= count ? scratch : new long[grown(scratch.length, count)];
  }

  static int grown(int length, int needed) {
    return Math.max(needed, (int) Math.min(2L * length, Format.MAX_SIZE));
  }
}

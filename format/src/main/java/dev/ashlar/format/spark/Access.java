package dev.ashlar.format.spark;

import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.internal.Bytes;
import java.lang.foreign.MemorySegment;

/**
 * Access to a segment of any kind at the speed of a known one. The JDK's accessors share one type
 * profile, and once a program has shown them three kinds of segment each access is a virtual call,
 * four times slower. Views meet three as a matter of course: native memory, and Spark's {@code
 * byte[]} and {@code long[]}. A cast to a constant class tells the compiler which it has.
 */
final class Access {
  private static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();
  private static final Class<? extends MemorySegment> BYTES =
      MemorySegment.ofArray(new byte[0]).getClass();
  private static final Class<? extends MemorySegment> LONGS =
      MemorySegment.ofArray(new long[0]).getClass();

  private Access() {}

  /** Whether a segment is native, as a pool's is, or mapped. */
  static boolean isNative(MemorySegment segment) {
    return NATIVE.isInstance(segment);
  }

  /** Tells the compiler that a segment is native. */
  static MemorySegment asNative(MemorySegment segment) {
    return NATIVE.cast(segment);
  }

  static int getInt(MemorySegment from, long at) {
    if (NATIVE.isInstance(from)) {
      return NATIVE.cast(from).get(INT, at);
    } else if (BYTES.isInstance(from)) {
      return BYTES.cast(from).get(INT, at);
    }
    return LONGS.isInstance(from) ? LONGS.cast(from).get(INT, at) : from.get(INT, at);
  }

  static void setInt(MemorySegment to, long at, int value) {
    if (NATIVE.isInstance(to)) {
      NATIVE.cast(to).set(INT, at, value);
    } else if (BYTES.isInstance(to)) {
      BYTES.cast(to).set(INT, at, value);
    } else if (LONGS.isInstance(to)) {
      LONGS.cast(to).set(INT, at, value);
    } else {
      to.set(INT, at, value);
    }
  }

  static long getLong(MemorySegment from, long at) {
    if (NATIVE.isInstance(from)) {
      return NATIVE.cast(from).get(LONG, at);
    } else if (BYTES.isInstance(from)) {
      return BYTES.cast(from).get(LONG, at);
    }
    return LONGS.isInstance(from) ? LONGS.cast(from).get(LONG, at) : from.get(LONG, at);
  }

  /** Returns the last {@code count} bytes, up to eight, as a little-endian number. */
  static long lastBytes(MemorySegment from, int count) {
    long at = from.byteSize() - count;
    if (count == Long.BYTES) {
      return getLong(from, at);
    }
    if (count < Integer.BYTES) {
      return Bytes.wordOfAnyKind(from, at, count);
    }
    long high = Integer.toUnsignedLong(getInt(from, at + count - Integer.BYTES));
    return Integer.toUnsignedLong(getInt(from, at)) | (high << (8 * (count - Integer.BYTES)));
  }

  static void setLong(MemorySegment to, long at, long value) {
    if (NATIVE.isInstance(to)) {
      NATIVE.cast(to).set(LONG, at, value);
    } else if (BYTES.isInstance(to)) {
      BYTES.cast(to).set(LONG, at, value);
    } else if (LONGS.isInstance(to)) {
      LONGS.cast(to).set(LONG, at, value);
    } else {
      to.set(LONG, at, value);
    }
  }
}

package dev.ashlar.internal;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;
import static dev.ashlar.memory.Layouts.SHORT;

import java.lang.foreign.MemorySegment;

/**
 * Reads for scalar loops that have no pool to copy with, and so meet segments of every kind. The
 * JDK's accessors would turn into virtual calls there. A cast to the class of native segments keeps
 * those at full speed, and leaves the other call to heap segments alone.
 */
public final class Reads {
  private static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();

  private Reads() {}

  public static boolean isNative(MemorySegment bytes) {
    return NATIVE.isInstance(bytes);
  }

  /** Returns the same segment, with its class known to the compiler. */
  public static MemorySegment asNative(MemorySegment bytes) {
    return NATIVE.cast(bytes);
  }

  public static byte getByte(MemorySegment bytes, long at) {
    return isNative(bytes) ? asNative(bytes).get(BYTE, at) : bytes.get(BYTE, at);
  }

  public static short getShort(MemorySegment bytes, long at) {
    return isNative(bytes) ? asNative(bytes).get(SHORT, at) : bytes.get(SHORT, at);
  }

  public static int getInt(MemorySegment bytes, long at) {
    return isNative(bytes) ? asNative(bytes).get(INT, at) : bytes.get(INT, at);
  }

  public static long getLong(MemorySegment bytes, long at) {
    return isNative(bytes) ? asNative(bytes).get(LONG, at) : bytes.get(LONG, at);
  }
}

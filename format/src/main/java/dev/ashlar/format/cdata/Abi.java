package dev.ashlar.format.cdata;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.LONG;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ashlar.array.InvalidDataException;
import dev.ashlar.format.layout.MetadataText;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * Raw pointers and calls through them. A pointer is a {@code long}, as on every 64-bit platform.
 */
@SuppressWarnings("restricted")
final class Abi {
  static final FunctionDescriptor RELEASE = FunctionDescriptor.ofVoid(JAVA_LONG);
  static final FunctionDescriptor FETCH = FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG);
  static final FunctionDescriptor LAST_ERROR = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);

  // From errno.h; Linux, macOS and Windows agree on these.
  static final int EIO = 5;
  static final int ENOMEM = 12;
  static final int EINVAL = 22;

  private Abi() {}

  /** Returns the memory at an address, for as long as its owner keeps it. */
  static MemorySegment at(long address, long size) {
    return at(address, size, Arena.global());
  }

  static MemorySegment at(long address, long size, Arena lifetime) {
    if (!Abi.class.getModule().isNativeAccessEnabled()) {
      Module module = Abi.class.getModule();
      throw new UnsupportedOperationException(
          "the Arrow C Data Interface needs the JVM flag --enable-native-access="
              + (module.isNamed() ? module.getName() : "ALL-UNNAMED"));
    }
    if (address == 0 && size > 0) {
      throw new InvalidDataException("a pointer to " + size + " bytes is null");
    }
    return MemorySegment.ofAddress(address).reinterpret(size, lifetime, null);
  }

  /** Returns one of an array of pointers or sizes. */
  static long element(long array, long index) {
    return at(array, Long.BYTES * (index + 1)).getAtIndex(LONG, index);
  }

  /** Reads a C string; a null pointer is an empty one. */
  static String string(long address) {
    if (address == 0) {
      return "";
    }
    MemorySegment text = at(address, Integer.MAX_VALUE);
    long size = 0;
    while (text.get(BYTE, size) != 0) {
      size++;
    }
    return MetadataText.decode(text.asSlice(0, size).asByteBuffer());
  }

  static void callRelease(long function, long struct) {
    try {
      Calls.RELEASE_CALL.invokeExact(function(function), struct);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static int callFetch(long function, long stream, long out) {
    try {
      return (int) Calls.FETCH_CALL.invokeExact(function(function), stream, out);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static long callLastError(long function, long stream) {
    try {
      return (long) Calls.LAST_ERROR_CALL.invokeExact(function(function), stream);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** Returns a permanent pointer to a static method, which must never throw. */
  static long callback(MethodHandles.Lookup owner, String name, FunctionDescriptor signature) {
    try {
      MethodHandle method = owner.findStatic(owner.lookupClass(), name, signature.toMethodType());
      return Linker.nativeLinker().upcallStub(method, signature, Arena.global()).address();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }

  private static MemorySegment function(long address) {
    if (address == 0) {
      throw new InvalidDataException("a callback is null");
    }
    return MemorySegment.ofAddress(address);
  }

  private static RuntimeException unchecked(Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    return failure instanceof RuntimeException e ? e : new IllegalStateException(failure);
  }

  /** Linked on first use, after native access has been checked. */
  private static final class Calls {
    static final MethodHandle RELEASE_CALL = Linker.nativeLinker().downcallHandle(RELEASE);
    static final MethodHandle FETCH_CALL = Linker.nativeLinker().downcallHandle(FETCH);
    static final MethodHandle LAST_ERROR_CALL = Linker.nativeLinker().downcallHandle(LAST_ERROR);
  }
}

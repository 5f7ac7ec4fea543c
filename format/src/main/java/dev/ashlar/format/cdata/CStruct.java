package dev.ashlar.format.cdata;

import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Resource;

/**
 * Memory for one {@code ArrowSchema}, {@code ArrowArray} or {@code ArrowArrayStream}, for a
 * producer to fill. It starts zeroed, which reads as released. Closing releases whatever no
 * consumer has taken from it. Not thread-safe, but any thread may close it.
 */
public final class CStruct extends Resource {
  private final Struct struct;

  private CStruct(Struct struct, Buffer memory) {
    super(memory);
    this.struct = struct;
  }

  /** Allocates an {@code ArrowSchema}, which the caller closes. */
  public static CStruct schema(MemoryPool pool) {
    return allocate(Struct.Kind.SCHEMA, pool);
  }

  /** Allocates an {@code ArrowArray}, which the caller closes. */
  public static CStruct array(MemoryPool pool) {
    return allocate(Struct.Kind.ARRAY, pool);
  }

  /** Allocates an {@code ArrowArrayStream}, which the caller closes. */
  public static CStruct stream(MemoryPool pool) {
    return allocate(Struct.Kind.STREAM, pool);
  }

  static CStruct allocate(Struct.Kind kind, MemoryPool pool) {
    try (Buffer memory = pool.allocateZeroed(kind.size())) {
      return new CStruct(new Struct(kind, memory.segment()), memory);
    }
  }

  /** Moves a struct into memory of its own. If that fails, the struct is released. */
  static CStruct take(Struct source, MemoryPool pool) {
    try {
      CStruct taken = allocate(source.requireLive().kind(), pool);
      taken.struct.memory().copyFrom(source.memory());
      source.set(Struct.RELEASE, 0);
      return taken;
    } finally {
      source.release();
    }
  }

  /** Returns the pointer to give to a producer or a consumer. */
  public long address() {
    return struct().address();
  }

  /**
   * Whether the struct holds nothing: it was never filled, or a consumer has taken its contents.
   */
  public boolean isReleased() {
    return struct().isReleased();
  }

  Struct struct() {
    ensureOpen();
    return struct;
  }

  @Override
  protected void free() {
    struct.release();
  }
}

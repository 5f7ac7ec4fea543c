package dev.ashlar.format.cdata;

import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;

/**
 * All that one exported struct keeps alive, until a consumer calls its {@code release}. Each child
 * has an export of its own, so a consumer may move it out and release the parent first.
 */
final class Export implements AutoCloseable {
  /** Arrow's Rust library needs 128-bit values aligned to their size. */
  private static final int ALIGNMENT = 16;

  private static final Map<Long, Export> LIVE = new ConcurrentHashMap<>();
  private static final AtomicLong NEXT_ID = new AtomicLong(1);

  private static final long RELEASE_SCHEMA = releaseCallback("releaseSchema");
  private static final long RELEASE_ARRAY = releaseCallback("releaseArray");
  private static final long RELEASE_STREAM = releaseCallback("releaseStream");

  private final MemoryPool pool;
  private final Owned<AutoCloseable> kept = new Owned<>();

  private Export(MemoryPool pool) {
    this.pool = pool;
  }

  /** Has {@code contents} set a struct's members. If that fails, the struct is left released. */
  static void fill(Struct target, MemoryPool pool, Consumer<Export> contents) {
    Export export = new Export(pool);
    target.memory().fill((byte) 0);
    try {
      contents.accept(export);
    } catch (RuntimeException | Error e) {
      export.close();
      throw e;
    }
    long id = NEXT_ID.getAndIncrement();
    LIVE.put(id, export);
    target.set(Struct.PRIVATE_DATA, id);
    target.set(
        Struct.RELEASE,
        switch (target.kind()) {
          case SCHEMA -> RELEASE_SCHEMA;
          case ARRAY -> RELEASE_ARRAY;
          case STREAM -> RELEASE_STREAM;
        });
  }

  /** Returns the first thing that a live struct was given to {@link #keep}. */
  static AutoCloseable firstKept(Struct struct) {
    return Objects.requireNonNull(LIVE.get(struct.get(Struct.PRIVATE_DATA))).kept.getFirst();
  }

  <T extends AutoCloseable> T keep(T resource) {
    return kept.keep(resource);
  }

  /** Returns a struct that is released with this one, unless it has been moved. */
  Struct newStruct(Struct.Kind kind) {
    return keep(CStruct.allocate(kind, pool)).struct();
  }

  /** Sets a struct's children, each of which {@code contents} fills given its position. */
  void addChildren(Struct parent, int count, ObjIntConsumer<Struct> contents) {
    long[] children = new long[count];
    for (int i = 0; i < count; i++) {
      Struct child = newStruct(parent.kind());
      contents.accept(child, i);
      children[i] = child.address();
    }
    parent.set(Struct.N_CHILDREN, count);
    parent.set(Struct.CHILDREN, copy(MemorySegment.ofArray(children)));
  }

  /** Returns a pointer to a buffer's bytes, which are copied unless they are fit to lend. */
  long share(Buffer buffer) {
    MemorySegment bytes = buffer.segment();
    if (!bytes.isNative() || buffer.isWrapped() || bytes.address() % ALIGNMENT != 0) {
      return copy(bytes);
    }
    keep(buffer.hold());
    return bytes.address();
  }

  /** Returns a pointer to bits that start at bit zero. */
  long share(Bitmap bits) {
    try (Bitmap shifted = bits.offset() == 0 ? null : bits.copy(pool)) {
      return share((shifted == null ? bits : shifted).buffer());
    }
  }

  long copy(MemorySegment bytes) {
    return keep(pool.allocate(bytes.byteSize())).segment().copyFrom(bytes).address();
  }

  @Override
  public void close() {
    kept.close();
  }

  private static long releaseCallback(String name) {
    return Abi.callback(MethodHandles.lookup(), name, Abi.RELEASE);
  }

  static void releaseSchema(long address) {
    release(Struct.Kind.SCHEMA, address);
  }

  static void releaseArray(long address) {
    release(Struct.Kind.ARRAY, address);
  }

  static void releaseStream(long address) {
    release(Struct.Kind.STREAM, address);
  }

  /** An exception that left a callback would end the JVM, and C has nobody to tell. */
  private static void release(Struct.Kind kind, long address) {
    try {
      Struct struct = Struct.at(kind, address);
      Export export = LIVE.remove(struct.get(Struct.PRIVATE_DATA));
      struct.set(Struct.RELEASE, 0);
      if (export != null) {
        export.close();
      }
    } catch (Throwable e) {
      System.getLogger(ArrowC.class.getName())
          .log(System.Logger.Level.WARNING, "releasing an Arrow C struct failed", e);
    }
  }
}

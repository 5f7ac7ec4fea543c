package dev.ashlar.format.cdata;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.format.cdata.Struct.Kind;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;

/**
 * Hands arrays to and from other libraries in this process, without a copy, through the Arrow C
 * Data and C Stream interfaces. It needs {@code --enable-native-access}. Thread-safe.
 *
 * <pre>{@code
 * try (CStruct struct = CStruct.array(pool)) {
 *   ArrowC.exportArray(array, struct.address(), pool);
 *   consumer.take(struct.address());
 * }
 * }</pre>
 *
 * <p>Every address is that of a struct: a {@link CStruct}, or one that the other library allocated.
 * Pointers cannot be checked, so a wrong one can crash the JVM.
 *
 * <p>An <b>export</b> keeps its memory alive until the consumer releases it, from any thread. Its
 * buffers are 16-byte aligned; one that is not, or that is {@linkplain Buffer#wrap wrapped}, is
 * copied.
 *
 * <p>An <b>import</b> takes over the struct, and releases it exactly once: when the last array over
 * its memory is closed, or at once if the import fails. The contents are validated, and their bytes
 * are charged to the pool.
 */
public final class ArrowC {
  private ArrowC() {}

  /** Fills an {@code ArrowSchema} with the type of an array. */
  public static void exportField(Field field, long address, MemoryPool pool) {
    Schemas.export(field, struct(Kind.SCHEMA, address), pool);
  }

  /** Fills an {@code ArrowSchema} with the type of a batch: a struct of its columns. */
  public static void exportSchema(Schema schema, long address, MemoryPool pool) {
    exportField(Schemas.asField(schema), address, pool);
  }

  /** Fills an {@code ArrowArray}. */
  public static void exportArray(Array array, long address, MemoryPool pool) {
    ArrayExporter.export(array, struct(Kind.ARRAY, address), pool);
  }

  /** Fills an {@code ArrowArray} with a struct of the batch's columns. */
  public static void exportBatch(Batch batch, long address, MemoryPool pool) {
    ArrayExporter.export(batch, struct(Kind.ARRAY, address), pool);
  }

  /**
   * Fills an {@code ArrowArrayStream}, which <b>takes over the reader</b>: the consumer's release
   * closes it.
   */
  public static void exportStream(BatchReader reader, long address, MemoryPool pool) {
    ExportedStream.export(reader, struct(Kind.STREAM, address), pool);
  }

  /** Reads and releases an {@code ArrowSchema}. */
  public static Field importField(long address) {
    return Schemas.consume(struct(Kind.SCHEMA, address));
  }

  /** Reads and releases the {@code ArrowSchema} of a batch. */
  public static Schema importSchema(long address) {
    return Schemas.asSchema(importField(address));
  }

  /** Takes over an {@code ArrowArray} of a known type. The caller closes the result. */
  public static Array importArray(long address, DataType type, MemoryPool pool) {
    return ArrayImporter.consume(struct(Kind.ARRAY, address), type, pool);
  }

  /** Takes over the {@code ArrowArray} of a batch. The caller closes the result. */
  public static Batch importBatch(long address, Schema schema, MemoryPool pool) {
    return ArrayImporter.consume(struct(Kind.ARRAY, address), schema, pool);
  }

  /**
   * Takes over an {@code ArrowSchema} and the {@code ArrowArray} that it describes; if either is
   * wrong, both are released. The caller closes the result.
   */
  public static Batch importBatch(long arrayAddress, long schemaAddress, MemoryPool pool) {
    Struct array = struct(Kind.ARRAY, arrayAddress);
    try {
      return ArrayImporter.consume(array, importSchema(schemaAddress), pool);
    } finally {
      array.release();
    }
  }

  /** Takes over an {@code ArrowArrayStream}. The caller closes the result. */
  public static BatchReader importStream(long address, MemoryPool pool) {
    return new ImportedStream(struct(Kind.STREAM, address), pool);
  }

  private static Struct struct(Kind kind, long address) {
    if (address == 0) {
      throw new IllegalArgumentException("the address of a struct is zero");
    }
    return Struct.at(kind, address);
  }
}

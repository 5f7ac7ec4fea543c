package dev.ashlar.format.cdata;

import static dev.ashlar.format.layout.ArrowLayout.invalid;
import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.InvalidDataException;
import dev.ashlar.array.ViewArray;
import dev.ashlar.format.layout.ArrowLayout;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.memory.Reservation;
import dev.ashlar.memory.Resource;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.BooleanType;
import dev.ashlar.type.DataType.BytesType;
import dev.ashlar.type.DataType.DictionaryType;
import dev.ashlar.type.DataType.FixedWidth;
import dev.ashlar.type.DataType.ListType;
import dev.ashlar.type.DataType.MapType;
import dev.ashlar.type.DataType.NullType;
import dev.ashlar.type.DataType.StructType;
import dev.ashlar.type.DataType.UnionType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One imported {@code ArrowArray}. Every buffer made from it keeps it alive, and the producer's
 * {@code release} runs when the last is closed.
 */
final class ArrayImporter extends Resource {
  /** Makes a segment that is kept too long throw, instead of reading freed memory. */
  @SuppressWarnings("MustBeClosedChecker") // By free().
  private final Arena lifetime = Arena.ofShared();

  private final Reservation charge;

  private ArrayImporter(CStruct root, Reservation charge) {
    super(root);
    this.charge = charge;
  }

  /** Takes over a struct, and returns its array, validated. */
  static Array consume(Struct source, DataType type, MemoryPool pool) {
    try (CStruct root = CStruct.take(source, pool);
        ArrayImporter importer = new ArrayImporter(root, pool.reserve(0));
        Array array = importer.read(root.struct(), type)) {
      array.validate();
      return array.share();
    }
  }

  static Batch consume(Struct source, Schema schema, MemoryPool pool) {
    try (Array rows = consume(source, new StructType(schema.fields()), pool)) {
      if (rows.nullCount() > 0) {
        throw invalid("the struct of a batch has %d null rows", rows.nullCount());
      }
      return Batch.of(schema, rows.length(), rows.children());
    }
  }

  /** Assembles the rows up to the end of a struct's range, and then slices off its offset. */
  private Array read(Struct source, DataType type) {
    int length = ArrowLayout.length(source.get(Struct.LENGTH));
    int offset = length == 0 ? 0 : ArrowLayout.length(source.get(Struct.OFFSET));
    int end = ArrowLayout.length((long) offset + length);
    try (Owned<Buffer> buffers = buffers(source, type, end);
        Owned<Array> children = children(source, type);
        Bitmap validity = ArrowLayout.hasValidity(type) ? validity(source, end) : null;
        Array whole = ArrowLayout.assemble(type, end, validity, buffers, children)) {
      return whole.slice(offset, length);
    }
  }

  private Owned<Array> children(Struct source, DataType type) {
    List<Field> fields = ArrowLayout.children(type);
    if (source.get(Struct.N_CHILDREN) != fields.size()) {
      throw invalid("%s cannot have %d children", type, source.get(Struct.N_CHILDREN));
    }
    if (type instanceof DictionaryType == (source.get(Struct.DICTIONARY) == 0)) {
      throw invalid("the array and its type, %s, disagree on having a dictionary", type);
    }
    if (type instanceof DictionaryType dictionary) {
      return Owned.create(1, _ -> read(source.dictionary(), dictionary.values()));
    }
    return Owned.create(
        fields.size(),
        i -> {
          try {
            return read(source.child(i), fields.get(i).type());
          } catch (InvalidDataException e) {
            throw e.within("field '" + fields.get(i).name() + "'");
          }
        });
  }

  /** A null count of -1 means that the producer has not counted. */
  private @Nullable Bitmap validity(Struct source, int end) {
    long nullCount = source.get(Struct.NULL_COUNT);
    long address = pointer(source, 0);
    if (nullCount == 0 || end == 0 || (nullCount < 0 && address == 0)) {
      return null;
    }
    try (Buffer bytes = adopt(address, (end + 7L) / 8)) {
      return ArrowLayout.bitmap(bytes, end);
    }
  }

  private Owned<Buffer> buffers(Struct source, DataType type, int end) {
    int first = ArrowLayout.hasValidity(type) ? 1 : 0;
    int own = ArrowLayout.bufferCount(type);
    int given = ArrowLayout.length(source.get(Struct.N_BUFFERS));
    // A view array ends with its data buffers and one of their sizes.
    int count = ArrowLayout.isVariadic(type) ? Math.max(own, given - first - 1) : own;
    // Polars gives a null array one buffer, which nobody reads.
    if (given != first + count + (ArrowLayout.isVariadic(type) ? 1 : 0)
        && !(type instanceof NullType)) {
      throw invalid("%s cannot have %d buffers", type, given);
    }
    return Owned.create(
        count,
        i -> {
          long size =
              i < own
                  ? size(source, type, i, end)
                  : Abi.element(pointer(source, given - 1), i - own);
          return adopt(pointer(source, first + i), size);
        });
  }

  /** The interface gives no sizes: they follow from the type, the rows and the last offset. */
  private static long size(Struct source, DataType type, int buffer, long rows) {
    if (rows == 0) {
      return 0;
    }
    return switch (type) {
      case BooleanType _ -> (rows + 7) / 8;
      case FixedWidth fixed -> rows * fixed.byteWidth();
      case DictionaryType dictionary -> rows * dictionary.keys().byteWidth();
      case UnionType _ -> buffer == 0 ? rows : rows * Integer.BYTES;
      case MapType _ -> (rows + 1) * Integer.BYTES;
      case ListType list ->
          (list.addressing().isView() ? rows : rows + 1) * list.addressing().offsetWidth();
      case BytesType bytes when bytes.addressing().isView() -> rows * ViewArray.VIEW_BYTES;
      case BytesType bytes -> {
        int width = bytes.addressing().offsetWidth();
        MemorySegment offsets = Abi.at(pointer(source, 1), (rows + 1) * width);
        yield buffer == 0
            ? offsets.byteSize()
            : width == Integer.BYTES
                ? offsets.getAtIndex(INT, rows)
                : offsets.getAtIndex(LONG, rows);
      }
      default -> throw new AssertionError(type + " has no buffers");
    };
  }

  private static long pointer(Struct source, int buffer) {
    return Abi.element(source.get(Struct.BUFFERS), buffer);
  }

  private Buffer adopt(long address, long size) {
    if (size < 0) {
      throw invalid("a buffer has a size of %d", size);
    }
    if (size == 0) {
      return Buffer.empty();
    }
    MemorySegment bytes = Abi.at(address, size, lifetime);
    charge.add(size);
    return Buffer.adopt(bytes, hold()::close);
  }

  @Override
  protected void free() {
    try (charge) {
      lifetime.close();
    }
  }
}

package dev.ashlar.format.spark;

import static dev.ashlar.memory.Layouts.BYTE;

import dev.ashlar.array.Array;
import dev.ashlar.array.BytesArray;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.blocked.BlockedVector;
import dev.ashlar.blocked.BytesVector;
import dev.ashlar.blocked.ValidityVector;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Resource.Hold;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;

/**
 * Converts a column of lists, maps or structs to a binary column whose values are Spark's unsafe
 * arrays, maps or rows, and back. Nulls stay nulls. Arguments are borrowed and results are owned.
 * Thread-safe. Errors are those of {@link RowEncoder} and {@link RowDecoder}.
 */
public final class UnsafeColumns {
  private UnsafeColumns() {}

  /** Returns a {@link Types#LARGE_BINARY} column of containers, each aligned to eight bytes. */
  public static BytesArray encode(Array column, MemoryPool pool) {
    Source root = Source.of(SparkType.ofContainer(column.type()), Source.Purpose.WRITE);
    Chunker chunker = new Chunker(root);
    int length = column.length();
    try (Hold _ = column.hold();
        ValidityVector validity = new ValidityVector(pool, BlockedVector.UNBOUNDED);
        BytesVector values = new BytesVector(pool, Long.BYTES, BlockedVector.UNBOUNDED)) {
      for (int from = 0, count; from < length; from += count) {
        count = chunker.load((range, limit) -> root.load(column, range, limit), from, length);
        byte[] encoded = chunker.write();
        MemorySegment.copy(encoded, 0, values.extend(root.sizes, count), BYTE, 0, chunker.bytes());
      }
      for (long row = 0; row < length; row += 64) {
        validity.appendWord(column.validWord((int) row), (int) Math.min(64, length - row));
      }
      try (Bitmap bits = validity.takeFirst(length);
          BytesVector.Block block = values.takeFirst(length)) {
        return OffsetBytesArray.ofUnchecked(
            Types.LARGE_BINARY, length, bits, block.offsets(), block.data());
      }
    }
  }

  /**
   * Decodes and checks a binary column of containers. The result's type follows from {@code type}
   * as in {@link RowDecoder#schema}.
   */
  public static Array decode(BytesArray containers, DataType type, MemoryPool pool) {
    Sink root = Sink.of(SparkType.ofContainer(type), pool);
    try (Stage stage = new Stage(root, pool);
        Hold _ = containers.hold()) {
      for (int row = 0; row < containers.length(); row++) {
        if (containers.isNull(row)) {
          stage.addNull();
        } else {
          stage.add(containers.segment(row), containers.position(row), containers.size(row));
        }
      }
      stage.decode();
      Array decoded = root.peek();
      stage.drop();
      return decoded;
    }
  }
}

package dev.ashlar.kernel;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.ViewArray;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.memory.Resource.Hold;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.Addressing;
import dev.ashlar.type.DataType.BytesType;
import dev.ashlar.type.DataType.DictionaryType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns streams into views, and trims views that keep more memory alive than they use. Thread-safe;
 * arguments are borrowed and results are owned.
 */
public final class Views {
  private Views() {}

  /**
   * Returns a reader in which each string or binary column of {@code input}, and each dictionary of
   * those, is views. Other columns pass through. The input must stay open while it is read, and is
   * not closed with it.
   */
  public static BatchReader of(BatchReader input, MemoryPool pool) {
    return new Reader(input, pool);
  }

  /** Returns the bytes of the views and of each row's value, counting shared values each time. */
  public static long liveBytes(ViewArray array) {
    try (Hold _ = array.hold()) {
      return (long) array.length() * ViewArray.VIEW_BYTES + outOfLineBytes(array);
    }
  }

  /** Returns the size of the allocations that the views and their data buffers keep alive. */
  public static long retainedBytes(ViewArray array) {
    return Buffer.retainedSizeOf(array.buffers());
  }

  /**
   * Copies the array into memory of its own, about {@link #liveBytes} of it. That pays when {@link
   * #retainedBytes} is much more, as after a filter, and the source is then closed.
   */
  public static ViewArray compact(ViewArray array, MemoryPool pool) {
    try (Hold _ = array.hold();
        Owned<Buffer> data = new Owned<>();
        Buffer views = pool.allocateZeroed((long) array.length() * ViewArray.VIEW_BYTES);
        Bitmap validity = Bits.narrow(array, pool, (_, valid) -> valid)) {
      long left = outOfLineBytes(array);
      MemorySegment room = Buffer.empty().segment();
      int used = 0;
      for (int row = 0; row < array.length(); row++) {
        if (array.isNull(row)) {
          continue;
        }
        MemorySegment bytes = array.segment(row);
        long start = array.position(row);
        int size = array.size(row);
        int stored = size > ViewArray.MAX_INLINE ? size : 0;
        if (stored > room.byteSize() - used) {
          room.asSlice(used).fill((byte) 0); // It may be exported, and holds recycled memory.
          room = data.keep(pool.allocate(Math.min(left, Integer.MAX_VALUE))).segment();
          used = 0;
        }
        ViewArray.writeView(views.segment(), row, bytes, start, size, data.size() - 1, used);
        if (stored > 0) {
          MemorySegment.copy(bytes, start, room, used, stored);
          used += stored;
          left -= stored;
        }
      }
      return ViewArray.ofUnchecked(array.type(), array.length(), validity, views, data);
    }
  }

  static boolean isView(DataType type) {
    return type instanceof BytesType bytes && bytes.addressing().isView();
  }

  private static long outOfLineBytes(ViewArray array) {
    long bytes = 0;
    for (int row = 0; row < array.length(); row++) {
      bytes += array.isNull(row) || array.size(row) <= ViewArray.MAX_INLINE ? 0 : array.size(row);
    }
    return bytes;
  }

  private static final class Reader implements BatchReader {
    private final BatchReader input;
    private final Schema schema;
    private final MemoryPool pool;
    private final Map<Integer, DictionaryViews> dictionaries = new HashMap<>();
    private boolean closed;

    Reader(BatchReader input, MemoryPool pool) {
      this.input = input;
      this.schema = Batches.mapFields(input.schema(), Reader::asViews);
      this.pool = pool;
    }

    private static Field asViews(Field field) {
      DataType type =
          field.type() instanceof DictionaryType encoded ? encoded.values() : field.type();
      return type instanceof BytesType bytes
          ? field.withType(new BytesType(bytes.utf8(), Addressing.VIEWS))
          : field;
    }

    @Override
    public Schema schema() {
      return schema;
    }

    @Override
    public @Nullable Batch next() {
      if (closed) {
        throw new IllegalStateException("this reader is closed");
      }
      try (Batch batch = input.next()) {
        return batch == null
            ? null
            : Batches.of(schema, batch.rowCount(), i -> cast(batch.column(i), i));
      }
    }

    private Array cast(Array column, int index) {
      DataType type = schema.field(index).type();
      return column instanceof DictionaryArray encoded && type instanceof BytesType views
          ? dictionaries
              .computeIfAbsent(index, _ -> new DictionaryViews(views, Cast.OnMisfit.FAIL, pool))
              .cast(encoded)
          : Cast.cast(column, type, pool);
    }

    @Override
    public void close() {
      closed = true;
      dictionaries.values().forEach(DictionaryViews::close);
    }
  }
}

package dev.ashlar.format.ipc;

import dev.ashlar.format.ipc.FlatWriter.Structs;
import dev.ashlar.format.ipc.FlatWriter.Table;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The nodes and buffers of one message on its way out. A buffer is an array's own memory wherever
 * that can go out as it is, and otherwise scratch that lives until this is closed.
 */
final class Body implements AutoCloseable {
  private final MemoryPool pool;
  private final @Nullable Codec codec;

  /** The length and the null count of each array. */
  final Longs nodes = new Longs(16);

  /** The offset and the size of each buffer. */
  final Longs places = new Longs(32);

  final Longs variadicCounts = new Longs(0);
  private final List<MemorySegment> buffers = new ArrayList<>();
  private final Owned<Buffer> scratch = new Owned<>();
  private long length;

  Body(MemoryPool pool, @Nullable Codec codec) {
    this.pool = pool;
    this.codec = codec;
  }

  void addNode(int valueCount, int nullCount) {
    nodes.add(valueCount).add(nullCount);
  }

  void addVariadicCount(int count) {
    variadicCounts.add(count);
  }

  void addEmpty() {
    places.add(length).add(0);
  }

  void add(MemorySegment bytes) {
    if (bytes.byteSize() == 0) {
      addEmpty();
      return;
    }
    MemorySegment stored = codec == null ? bytes : scratch.keep(codec.pack(bytes, pool)).segment();
    buffers.add(stored);
    places.add(length).add(stored.byteSize());
    length += Sink.padded(stored.byteSize());
  }

  /** Returns scratch whose contents are unspecified. */
  MemorySegment allocate(long size) {
    return scratch.keep(pool.allocate(size)).segment();
  }

  /** Returns the chosen values side by side: without a copy, if they already are. */
  MemorySegment gather(MemorySegment values, long width, Ranges rows) {
    if (rows.total() * width == values.byteSize()) {
      return values;
    }
    return rows.count() > 1
        ? copy(values, width, rows)
        : values.asSlice(rows.count() == 0 ? 0 : rows.start(0) * width, rows.total() * width);
  }

  MemorySegment copy(MemorySegment values, long width, Ranges rows) {
    MemorySegment target = allocate(rows.total() * width);
    for (int i = 0; i < rows.count(); i++) {
      MemorySegment.copy(
          values, rows.start(i) * width, target, rows.position(i) * width, rows.size(i) * width);
    }
    return target;
  }

  /** Returns the {@code RecordBatch} table of Message.fbs. */
  Table describe(long rowCount, Compression compression) {
    return FlatWriter.table(
        rowCount,
        new Structs(nodes, 2),
        new Structs(places, 2),
        codec == null ? null : FlatWriter.table(compression.code()),
        variadicCounts.size() == 0 ? null : new Structs(variadicCounts, 1));
  }

  long length() {
    return length;
  }

  void writeTo(Sink sink) {
    for (MemorySegment buffer : buffers) {
      sink.writePadded(buffer);
    }
  }

  /** Frees the scratch, and leaves the body empty for the next message. */
  @Override
  public void close() {
    nodes.clear();
    places.clear();
    variadicCounts.clear();
    buffers.clear();
    length = 0;
    scratch.close();
  }
}

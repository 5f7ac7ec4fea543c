package dev.ashlar.format.ipc;

import static dev.ashlar.format.ipc.FlatWriter.table;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.format.ipc.FlatWriter.Structs;
import dev.ashlar.format.ipc.FlatWriter.Table;
import dev.ashlar.format.layout.ArrowLayout;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.memory.Resource.Hold;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.DictionaryType;
import dev.ashlar.type.Schema;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches as an Arrow IPC file or stream. Only what their rows show goes out: no bytes
 * beyond a slice, under a null or in padding.
 *
 * <pre>{@code
 * try (IpcWriter writer = IpcWriter.stream(channel, batch.schema(), pool)) {
 *   writer.write(batch);
 *   writer.finish();
 * }
 * }</pre>
 *
 * <p>Only {@link #finish} ends the output, so a job that fails never leaves one that looks
 * complete. The channel is borrowed and stays open. Between calls, the writer keeps no memory of
 * the pool but the batches' dictionaries. Not thread-safe.
 */
public final class IpcWriter implements AutoCloseable {
  private static final long END_OF_STREAM = Integer.toUnsignedLong(Message.MARKER);

  private final Sink sink;
  private final Schema schema;
  private final MemoryPool pool;
  private final WriteOptions options;
  private final boolean file;
  private final @Nullable Codec codec;
  private final FlatWriter metadata = new FlatWriter();
  private final BatchHeader batchHeader;
  private final Body batchBody;

  /** Every dictionary in pre-order, and those that lie in no other. */
  private final Owned<DictionaryWriter> dictionaries = new Owned<>();

  private final List<DictionaryWriter> outermost = new ArrayList<>();

  /** For a file's footer: the offset, metadata size and body size of each batch. */
  private final Longs batchBlocks = new Longs(0);

  /** Why nothing more can be written. */
  private @Nullable String ended;

  private IpcWriter(
      WritableByteChannel channel,
      Schema schema,
      MemoryPool pool,
      WriteOptions options,
      boolean file) {
    Compression compression = options.compression();
    this.sink = new Sink(channel);
    this.schema = schema;
    this.pool = pool;
    this.options = options;
    this.file = file;
    this.codec = compression == Compression.NONE ? null : compression.newCodec(pool);
    this.batchHeader = new BatchHeader(compression);
    this.batchBody = new Body(pool, codec);
    schema.fields().forEach(field -> findDictionaries(field.type(), outermost, 0));
    if (file) {
      sink.writeNumber(Message.MAGIC, Long.BYTES);
    }
    send(Message.SCHEMA, SchemaEncoder.encode(schema), batchBody);
  }

  /** Starts a file, whose batches can be read in any order. The caller closes the writer. */
  public static IpcWriter file(WritableByteChannel channel, Schema schema, MemoryPool pool) {
    return file(channel, schema, pool, WriteOptions.DEFAULTS);
  }

  public static IpcWriter file(
      WritableByteChannel channel, Schema schema, MemoryPool pool, WriteOptions options) {
    return new IpcWriter(channel, schema, pool, options, /* file= */ true);
  }

  /**
   * Starts a stream, of which each batch can be read once written. The caller closes the writer.
   */
  public static IpcWriter stream(WritableByteChannel channel, Schema schema, MemoryPool pool) {
    return stream(channel, schema, pool, WriteOptions.DEFAULTS);
  }

  public static IpcWriter stream(
      WritableByteChannel channel, Schema schema, MemoryPool pool, WriteOptions options) {
    return new IpcWriter(channel, schema, pool, options, /* file= */ false);
  }

  /**
   * Writes a batch, whose column types must be the schema's. A call that is refused memory can be
   * tried again; after a failure of the channel, the writer can only be closed.
   *
   * @throws ArithmeticException if a file's batches bring more dictionary values than the keys of
   *     that column can number
   */
  public void write(Batch batch) {
    ensureWritable();
    try (Hold _ = batch.hold();
        Body body = batchBody) {
      requireTypes(batch);
      ArrayEncoder encoder = new ArrayEncoder(body, outermost);
      Ranges rows = Ranges.of(0, batch.rowCount());
      for (Array column : batch.columns()) {
        encoder.add(column, true, rows, null);
      }
      long start = sink.position();
      send(batchHeader.encode(batch.rowCount(), body), body);
      if (file) {
        addBlock(batchBlocks, start, body);
      }
    }
  }

  /** Ends the output: a file is unreadable without this. */
  public void finish() {
    ensureWritable();
    Longs dictionaryBlocks = new Longs(0);
    if (file) {
      // Writing one dictionary completes those within it, which the footer must list first.
      Longs outerFirst = new Longs(0);
      for (DictionaryWriter dictionary : dictionaries) {
        try (Array values = dictionary.allValues()) {
          sendDictionary(dictionary, values, 0, outerFirst);
        }
      }
      for (int i = outerFirst.size() - 3; i >= 0; i -= 3) {
        dictionaryBlocks.add(outerFirst.get(i)).add(outerFirst.get(i + 1));
        dictionaryBlocks.add(outerFirst.get(i + 2));
      }
    }
    ended = "is finished";
    sink.writeNumber(END_OF_STREAM, Long.BYTES);
    if (file) {
      writeFooter(dictionaryBlocks);
    }
    sink.flush();
  }

  /** Returns the bytes given to the channel so far. */
  public long bytesWritten() {
    return sink.position();
  }

  /** Frees what the writer holds. It does not {@link #finish}. */
  @Override
  public void close() {
    ended = "is closed";
    dictionaries.close();
    if (codec != null) {
      codec.close();
    }
  }

  private void findDictionaries(DataType type, List<DictionaryWriter> found, int depth) {
    if (depth > ArrowLayout.MAX_NESTING) {
      throw new IllegalArgumentException(
          "types nest more than " + ArrowLayout.MAX_NESTING + " deep, which readers refuse");
    }
    if (type instanceof DictionaryType encoded) {
      var dictionary =
          new DictionaryWriter(dictionaries.size(), encoded, file ? null : this::sendChange, pool);
      found.add(dictionaries.keep(dictionary));
      findDictionaries(encoded.values(), dictionary.nested, depth);
    }
    ArrowLayout.children(type).forEach(child -> findDictionaries(child.type(), found, depth + 1));
  }

  /** Arrow C++ takes no delta for a dictionary that has another within it. */
  private void sendChange(DictionaryWriter dictionary, Array values, int from) {
    boolean delta = options.dictionaryDeltas() && dictionary.nested.isEmpty();
    sendDictionary(dictionary, values, delta ? from : 0, new Longs(0));
  }

  private void sendDictionary(DictionaryWriter dictionary, Array values, int from, Longs blocks) {
    try (Body body = new Body(pool, codec)) {
      Ranges rows = Ranges.of(from, values.length());
      new ArrayEncoder(body, dictionary.nested).add(values, true, rows, null);
      Table data = body.describe(rows.total(), options.compression());
      long start = sink.position();
      send(Message.DICTIONARY, table(dictionary.id, data, from > 0), body);
      addBlock(blocks, start, body);
    }
  }

  private void send(int kind, Table header, Body body) {
    send(metadata.encode(table(Message.V5, kind, header, body.length())), body);
  }

  private void send(ByteBuffer encoded, Body body) {
    ended = "failed part of the way through a message";
    sink.writeNumber(END_OF_STREAM | (long) encoded.remaining() << 32, Long.BYTES);
    sink.write(encoded);
    body.writeTo(sink);
    sink.flush();
    ended = null;
  }

  private void addBlock(Longs blocks, long start, Body body) {
    blocks.add(start).add(sink.position() - start - body.length()).add(body.length());
  }

  private void writeFooter(Longs dictionaryBlocks) {
    ByteBuffer footer =
        metadata.encode(
            table(
                Message.V5,
                SchemaEncoder.encode(schema),
                new Structs(dictionaryBlocks, 3),
                new Structs(batchBlocks, 3)));
    int size = footer.remaining();
    sink.write(footer);
    sink.writeNumber(size, Integer.BYTES);
    sink.writeNumber(Message.MAGIC, Message.MAGIC_BYTES);
  }

  private void requireTypes(Batch batch) {
    boolean same = batch.columns().size() == schema.size();
    for (int i = 0; same && i < schema.size(); i++) {
      same = batch.column(i).type().equals(schema.field(i).type());
    }
    if (!same) {
      throw new IllegalArgumentException("a batch has " + batch.schema() + ", not " + schema);
    }
  }

  private void ensureWritable() {
    if (ended != null) {
      throw new IllegalStateException("this writer " + ended);
    }
  }
}

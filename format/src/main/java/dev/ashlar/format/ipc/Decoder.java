package dev.ashlar.format.ipc;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What reading a file and reading a stream share: a schema, and the messages that follow it. */
final class Decoder implements AutoCloseable {
  final Source source;
  final MemoryPool pool;
  final ReadOptions options;
  private final Schema schema;
  private final BatchLayout layout;
  final DictionaryStore dictionaries;
  private final Map<Compression, Codec> codecs = new EnumMap<>(Compression.class);

  Decoder(FlatTable schemaTable, Source source, MemoryPool pool, ReadOptions options) {
    SchemaDecoder decoder = new SchemaDecoder(options.maxMetadataBytes);
    Schema whole = decoder.decode(schemaTable);
    int[] selection = options.select(whole);
    this.source = source;
    this.pool = pool;
    this.options = options;
    this.schema =
        new Schema(Arrays.stream(selection).mapToObj(whole::field).toList(), whole.metadata());
    this.layout = new BatchLayout(whole.fields(), selection);
    this.dictionaries = new DictionaryStore(decoder, schema.fields(), pool);
  }

  Schema schema() {
    return schema;
  }

  Batch readBatch(Message message) {
    try (var batch = new BatchDecoder(this, message, message.header(Message.BATCH), layout)) {
      return Batch.of(schema, batch.rowCount(), batch.decode());
    }
  }

  static long dictionaryId(Message message) {
    return message.header(Message.DICTIONARY).getLong(0);
  }

  static boolean isDelta(Message message) {
    return message.header(Message.DICTIONARY).getBoolean(2);
  }

  void readDictionary(Message message) {
    GrowingDictionary dictionary = dictionaries.find(dictionaryId(message));
    if (dictionary == null) {
      source.reach(message.end());
      return;
    }
    FlatTable data = message.header(Message.DICTIONARY).requireTable(1, "values");
    var column = new BatchLayout(List.of(Field.of("", dictionary.type())), new int[] {0});
    try (var batch = new BatchDecoder(this, message, data, column)) {
      Array values = batch.decode().getFirst();
      if (isDelta(message)) {
        dictionary.extend(values);
      } else {
        dictionary.replace(values);
      }
    }
  }

  Codec codec(Compression compression) {
    return codecs.computeIfAbsent(compression, _ -> compression.newCodec(pool));
  }

  @Override
  public void close() {
    dictionaries.close();
    codecs.values().forEach(Codec::close);
    source.close();
  }
}

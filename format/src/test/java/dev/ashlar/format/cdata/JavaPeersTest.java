package dev.ashlar.format.cdata;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.format.ipc.Compression;
import dev.ashlar.format.ipc.Ipc;
import dev.ashlar.format.ipc.WriteOptions;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.testing.RandomData;
import dev.ashlar.testing.Values;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.Addressing;
import dev.ashlar.type.DataType.DecimalType;
import dev.ashlar.type.DataType.FixedBinaryType;
import dev.ashlar.type.DataType.ListType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import dev.ashlar.type.Types;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.AccessibleObject;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.CDataDictionaryProvider;
import org.apache.arrow.c.Data;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.util.ByteArrayReadableSeekableByteChannel;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBResultSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Arrow Java and DuckDB, in this process. */
class JavaPeersTest {
  private final Owned<AutoCloseable> owned = new Owned<>();
  private final MemoryPool pool = owned.keep(MemoryPool.unlimited());
  private final RootAllocator allocator = owned.keep(new RootAllocator());
  private final RandomData data = new RandomData(1);

  @AfterEach
  void nothingLeaksOnEitherSide() {
    owned.close();
  }

  static Stream<DataType> types() {
    RandomData data = new RandomData(7);
    Field[] pair = {Field.of("a", Types.INT32), Field.of("b", Types.STRING)};
    Stream<DataType> nested =
        Stream.of(
            Types.struct(pair),
            Types.union(true, pair),
            Types.fixedList(Types.BOOLEAN, 3),
            Types.map(Types.STRING, Types.list(Types.FLOAT64)),
            Types.dictionary(Types.INT16, Types.STRING),
            Types.list(Types.dictionary(Types.INT32, Types.INT64)),
            Types.runEnd(Types.INT32, Types.STRING));
    return Stream.of(
            Stream.generate(data::flatType)
                .limit(600)
                .distinct()
                .filter(JavaPeersTest::isWorthTrying),
            Stream.of(Addressing.values())
                .<DataType>map(addressing -> new ListType(pair[1], addressing)),
            nested)
        .flatMap(types -> types);
  }

  /** Arrow Java has no decimals of 32 or 64 bits. */
  private static boolean isWorthTrying(DataType type) {
    return !(type instanceof DecimalType decimal && decimal.bits() < 128)
        && !(type instanceof FixedBinaryType(int width) && width > 2);
  }

  @ParameterizedTest
  @MethodSource("types")
  void arrowJavaExchangesSlicesOfEveryType(DataType type) throws IOException {
    Batch whole = owned.keep(Ipc.column(type, pool, data.values(type, 40).toArray()));
    for (int offset = 0; offset < 10; offset++) {
      Batch slice = owned.keep(whole.slice(offset, 25));
      boolean file = offset % 2 == 0;
      Compression codec = List.of(Compression.values()).get(offset % 3);
      byte[] bytes =
          Ipc.write(file, WriteOptions.DEFAULTS.withCompression(codec), List.of(slice), pool);
      try (ArrowReader reader = theirReader(file, bytes)) {
        assertThat(reader.loadNextBatch()).isTrue();
        VectorSchemaRoot root = reader.getVectorSchemaRoot();
        assertSameValues(importFrom(root, reader), slice);
        assertSameValues(readFrom(root, reader, file, codec), slice);
      }
      try (CStruct schema = CStruct.schema(pool);
          CStruct array = CStruct.array(pool);
          CDataDictionaryProvider dictionaries = new CDataDictionaryProvider()) {
        ArrowC.exportSchema(slice.schema(), schema.address(), pool);
        ArrowC.exportBatch(slice, array.address(), pool);
        try (VectorSchemaRoot root =
            Data.importVectorSchemaRoot(
                allocator,
                ArrowArray.wrap(array.address()),
                ArrowSchema.wrap(schema.address()),
                dictionaries)) {
          assertSameValues(readFrom(root, dictionaries, file, Compression.NONE), slice);
        }
      }
    }
  }

  @Test
  void arrowJavaReadsAFileWhoseBatchesHadDifferentDictionaries() throws IOException {
    DataType words = Types.dictionary(Types.INT8, Types.STRING);
    List<Batch> batches =
        List.of(
            owned.keep(Ipc.column(words, pool, "a", "b")),
            owned.keep(Ipc.column(words, pool, "c", null, "a")));
    try (ArrowReader reader =
        theirReader(true, Ipc.write(true, WriteOptions.DEFAULTS, batches, pool))) {
      for (Batch batch : batches) {
        reader.loadNextBatch();
        assertSameValues(importFrom(reader.getVectorSchemaRoot(), reader), batch);
      }
    }
  }

  @Test
  void duckDbQueriesOurStreamAndWeReadItsResult() throws Exception {
    Schema schema =
        Schema.of(
            Field.of("n", Types.INT64),
            Field.of("flag", Types.BOOLEAN),
            Field.of("view", Types.STRING_VIEW),
            Field.of("price", Types.decimal(30, 2)),
            Field.of("word", Types.dictionary(Types.INT32, Types.STRING)),
            Field.of(
                "lists",
                Types.list(
                    Types.struct(Field.of("s", Types.STRING), Field.of("d", Types.DATE32)))));
    List<Batch> batches = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      batches.addAll(owned.keep(Ipc.randomBatches(schema, data, pool)));
    }
    CStruct ours = owned.keep(CStruct.stream(pool));
    ArrowC.exportStream(BatchReader.of(schema, batches), ours.address(), pool);
    try (DuckDBConnection duck = (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      duck.registerArrowStream("ours", ArrowArrayStream.wrap(ours.address()));
      try (DuckDBResultSet result =
          (DuckDBResultSet) statement.executeQuery("select * from ours")) {
        try (BatchReader read = ArrowC.importStream(streamOf(result, duck), pool);
            BatchReader sent = BatchReader.of(schema, batches)) {
          assertThat(Values.rows(read)).hasSizeGreaterThan(200).isEqualTo(Values.rows(sent));
        }
      }
    }
  }

  /** Returns DuckDB's own struct. The driver's public call would hand it to Arrow Java first. */
  private static long streamOf(DuckDBResultSet result, DuckDBConnection connection)
      throws ReflectiveOperationException {
    var export =
        Class.forName("org.duckdb.DuckDBNative")
            .getDeclaredMethod(
                "duckdb_jdbc_arrow_stream", ByteBuffer.class, ByteBuffer.class, long.class);
    var resultRef = DuckDBResultSet.class.getDeclaredField("resultRef");
    var connectionRef = DuckDBConnection.class.getDeclaredField("connRef");
    AccessibleObject.setAccessible(new AccessibleObject[] {export, resultRef, connectionRef}, true);
    return (long) export.invoke(null, resultRef.get(result), connectionRef.get(connection), 100L);
  }

  private ArrowReader theirReader(boolean file, byte[] bytes) {
    return file
        ? new ArrowFileReader(
            new ByteArrayReadableSeekableByteChannel(bytes),
            allocator,
            CommonsCompressionFactory.INSTANCE)
        : new ArrowStreamReader(
            new ByteArrayInputStream(bytes), allocator, CommonsCompressionFactory.INSTANCE);
  }

  private Batch importFrom(VectorSchemaRoot root, DictionaryProvider dictionaries) {
    try (CStruct schema = CStruct.schema(pool);
        CStruct array = CStruct.array(pool)) {
      Data.exportVectorSchemaRoot(
          allocator,
          root,
          dictionaries,
          ArrowArray.wrap(array.address()),
          ArrowSchema.wrap(schema.address()));
      return ArrowC.importBatch(array.address(), schema.address(), pool);
    }
  }

  private Batch readFrom(
      VectorSchemaRoot root, DictionaryProvider dictionaries, boolean file, Compression codec)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    var out = Channels.newChannel(bytes);
    var codecs =
        codec == Compression.NONE
            ? NoCompressionCodec.Factory.INSTANCE
            : CommonsCompressionFactory.INSTANCE;
    CodecType type =
        switch (codec) {
          case NONE -> CodecType.NO_COMPRESSION;
          case LZ4 -> CodecType.LZ4_FRAME;
          case ZSTD -> CodecType.ZSTD;
        };
    try (ArrowWriter writer =
        file
            ? new ArrowFileWriter(
                root, dictionaries, out, Map.of(), IpcOption.DEFAULT, codecs, type)
            : new ArrowStreamWriter(root, dictionaries, out, IpcOption.DEFAULT, codecs, type)) {
      writer.writeBatch();
    }
    try (Owned<Batch> read = Ipc.read(bytes.toByteArray(), pool)) {
      return read.removeFirst();
    }
  }

  private static void assertSameValues(Batch theirs, Batch expected) {
    try (theirs) {
      assertThat(theirs.column(0).type()).hasToString(expected.column(0).type().toString());
      assertThat(Values.of(theirs.column(0))).isEqualTo(Values.of(expected.column(0)));
    }
  }
}

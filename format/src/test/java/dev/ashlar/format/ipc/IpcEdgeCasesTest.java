package dev.ashlar.format.ipc;

import static dev.ashlar.format.ipc.FlatWriter.table;
import static dev.ashlar.memory.Layouts.LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.InvalidDataException;
import dev.ashlar.format.ipc.FlatWriter.Structs;
import dev.ashlar.format.ipc.FlatWriter.Table;
import dev.ashlar.kernel.Take;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.testing.RandomData;
import dev.ashlar.testing.Values;
import dev.ashlar.testing.Work;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.DictionaryType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import dev.ashlar.type.Types;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream.FLG;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Inputs that no writer of ours makes, stated limits, and how much work is done. */
class IpcEdgeCasesTest {
  private static final DictionaryType WORDS = Types.dictionary(Types.INT8, Types.STRING);

  private final MemoryPool pool = MemoryPool.unlimited();
  private final Owned<AutoCloseable> owned = new Owned<>();

  @AfterEach
  void nothingLeaks() {
    owned.close();
    pool.close();
  }

  @Test
  void aDictionaryMayComeAfterABatchThatNeedsNone() {
    List<byte[]> nulls = messages(column(WORDS, null, null));
    List<byte[]> value = messages(column(WORDS, "v"));
    assertThat(values(join(nulls.get(0), nulls.get(2), value.get(1), value.get(2))))
        .containsExactly(null, null, "v");
    assertThatThrownBy(() -> values(join(value.get(0), value.get(2))))
        .hasMessageContainingAll("batch 0", "column 'c'", "the dictionary has 0 values");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0000000000000000", "ffffffffffffffff"})
  void anEmptyCompressedBufferMayTakeAnyOfItsForms(String form) {
    byte[] offsets = HexFormat.of().parseHex("ff".repeat(8) + "00".repeat(12));
    assertThat(
            values(
                stream(
                    Types.STRING,
                    2,
                    table(1),
                    new byte[0],
                    offsets,
                    HexFormat.of().parseHex(form))))
        .containsExactly("", "");
  }

  @Test
  void anEmptyChildGetsOneOffsetAndMayHaveNone() {
    Batch lists = column(Types.list(Types.list(Types.STRING)), List.of(), List.of());
    Array inner = read(Ipc.stream(lists, pool)).getFirst().column(0).children().getFirst();
    assertThat(inner.buffers().getFirst().size()).isEqualTo(4);
    assertThat(values(stream(Types.STRING, 0, null, new byte[0], new byte[0], new byte[0])))
        .isEmpty();
  }

  @Test
  void utf8IsCheckedValueByValueUnlessTheBytesAreTrusted() {
    byte[] offsets = HexFormat.of().parseHex("000000000100000002000000");
    byte[] bytes = stream(Types.STRING, 2, null, new byte[0], offsets, "ñ".getBytes(UTF_8));
    assertThatThrownBy(() -> values(bytes))
        .hasMessageEndingWith("column 'c': row 0 is not valid UTF-8");
    assertThat(read(bytes, ReadOptions.DEFAULTS.trustContentsWithoutValidation())).hasSize(1);
  }

  @Test
  void lz4FramesMayHaveSizesChecksumsAndStoredBlocks() throws IOException {
    byte[] plain = Arrays.copyOf(new RandomData(1).bytes(70_000), 200_000);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    packed.writeBytes(MessageReader.allocate(8).putLong(plain.length).array());
    try (var frame =
        new LZ4FrameOutputStream(
            packed,
            LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB,
            plain.length,
            FLG.Bits.BLOCK_INDEPENDENCE,
            FLG.Bits.BLOCK_CHECKSUM,
            FLG.Bits.CONTENT_CHECKSUM,
            FLG.Bits.CONTENT_SIZE)) {
      frame.write(plain);
    }
    byte[] buffer = packed.toByteArray();
    Supplier<byte[]> stream =
        () -> stream(Types.fixedBinary(plain.length), 1, table(0), new byte[0], buffer);
    assertThat(values(stream.get())).containsExactly((Object) plain);
    buffer[100]++;
    assertThatThrownBy(() -> values(stream.get())).hasMessageContaining("checksum");
  }

  @Test
  void limitsAreCheckedBeforeAllocating() {
    byte[] zeros =
        Ipc.write(
            false,
            WriteOptions.DEFAULTS.withCompression(Compression.ZSTD),
            List.of(column(Types.fixedBinary(1 << 20), (Object) new byte[1 << 20])),
            pool);
    assertRefused(zeros, ReadOptions.DEFAULTS.maxDecompressedBytes(1000), "limit of 1000 bytes");
    assertRefused(zeros, ReadOptions.DEFAULTS.maxMetadataBytes(64), "limits of 8 to 64");
    byte[] boast = HexFormat.of().parseHex("000000400000000004224d18");
    assertRefused(
        stream(Types.INT8, 1, table(0), new byte[0], boast), ReadOptions.DEFAULTS, "cannot expand");
    byte[] endless = message(Message.BATCH, batch(1, null, 0, 0, 0, 1L << 40), 1L << 40);
    assertRefused(join(schema(Types.INT8), endless), ReadOptions.DEFAULTS, "cut short");
  }

  @Test
  void schemasPastTheLimitsAreRefused() {
    Table field = table("leaf", true, /* Null */ 1, table());
    for (int depth = 0; depth < 65; depth++) {
      field = table("f", true, /* List */ 12, table(), null, List.of(field));
    }
    assertRefused(
        message(Message.SCHEMA, table(0, List.of(field)), 0),
        ReadOptions.DEFAULTS,
        "more than 64 deep");
    assertRefused(
        message(Message.SCHEMA, table(1, List.of()), 0), ReadOptions.DEFAULTS, "big-endian");
    DataType deepest =
        Stream.<DataType>iterate(Types.INT8, Types::list).skip(64).findFirst().orElseThrow();
    assertThat(values(Ipc.stream(column(deepest, List.of()), pool))).containsExactly(List.of());
    assertThatThrownBy(() -> Ipc.stream(column(Types.list(deepest)), pool))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void slicesOfViewsWriteOnlyTheirOwnPayloadAndSharedPayloadOnce() {
    Batch whole =
        column(Types.STRING_VIEW, IntStream.range(0, 1000).mapToObj("%0100d"::formatted).toArray());
    List<Batch> slices = owned.keep(Owned.create(100, i -> whole.slice(10 * i, 10)));
    assertThat(Ipc.write(false, WriteOptions.DEFAULTS, slices, pool).length)
        .isBetween(116_000, 140_000);

    Array repeated =
        owned.keep(
            Take.take(
                whole.column(0), owned.keep(FixedWidthArray.copyOf(new int[5000], pool)), pool));
    assertThat(Ipc.stream(owned.keep(Batch.of(List.of("c"), repeated)), pool).length)
        .isBetween(80_100, 81_000);
  }

  @Test
  void aFieldThatIsNotNullStaysSoUnderANullParent() {
    Batch structs = column(Types.struct(Field.notNull("x", Types.INT32)), List.of(7), null);
    assertThat(read(Ipc.stream(structs, pool)).getFirst().column(0).children().getFirst().toList())
        .containsExactly(7, 0);
  }

  @Test
  void eachColumnIsFreedOnItsOwnAndOneThatIsNotChosenIsNotRead(@TempDir Path dir) {
    Array longs = owned.keep(FixedWidthArray.copyOf(new long[1 << 14], pool));
    Batch batch = owned.keep(Batch.of(List.of("a", "b", "c"), longs, longs, longs));
    Path path = dir.resolve("wide");
    ArrowIpc.write(path, owned.keep(BatchReader.of(batch)), pool);

    ReadOptions one = ReadOptions.DEFAULTS.columns(List.of("b"));
    assertThat(Work.bytesAllocated(counted -> drain(ArrowIpc.open(path, counted, one))))
        .isEqualTo(8 << 14);
    assertThat(Work.bytesAllocated(counted -> drain(ArrowIpc.map(path, counted)))).isZero();
    MemoryPool child = owned.keep(pool.child("reader"));
    for (IpcReader opened : List.of(ArrowIpc.open(path, child), ArrowIpc.map(path, child))) {
      try (IpcReader reader = opened;
          Batch read = reader.next()) {
        owned.add(read.column(2).share());
      }
      assertThat(owned.getLast()).isEqualTo(longs);
    }
    assertThat(child.used()).isEqualTo(8 << 14);
  }

  @Test
  void aStreamLeavesWhatFollowsItInTheChannel() {
    InputStream both =
        new ByteArrayInputStream(
            join(
                Ipc.stream(column(Types.INT8, 1), pool),
                Ipc.stream(column(Types.STRING, "x"), pool)));
    assertThat(Values.rows(owned.keep(ArrowIpc.open(both, pool))))
        .containsExactly(List.of((byte) 1));
    assertThat(Values.rows(owned.keep(ArrowIpc.open(both, pool)))).containsExactly(List.of("x"));
  }

  @Test
  void aFileMergesDictionariesAsFarAsItsKeysReach() {
    DataType bytes = Types.dictionary(Types.UINT8, Types.INT32);
    List<Batch> thirds =
        IntStream.range(0, 3)
            .mapToObj(i -> column(bytes, IntStream.range(128 * i, 128 * i + 128).boxed().toArray()))
            .toList();
    assertThat(read(Ipc.write(true, WriteOptions.DEFAULTS, thirds.subList(0, 2), pool)))
        .isEqualTo(thirds.subList(0, 2));
    assertThatThrownBy(() -> Ipc.write(true, WriteOptions.DEFAULTS, thirds, pool))
        .isInstanceOf(ArithmeticException.class)
        .hasMessageContaining("uint8");

    DataType ordered = new DictionaryType(Types.INT8, Types.STRING, true);
    List<Batch> ranks =
        List.of(column(ordered, "low"), column(ordered, "low", "high"), column(ordered, "high"));
    assertThat(read(Ipc.write(true, WriteOptions.DEFAULTS, ranks.subList(0, 2), pool)))
        .isEqualTo(ranks.subList(0, 2));
    assertThatThrownBy(() -> Ipc.write(true, WriteOptions.DEFAULTS, ranks, pool))
        .hasMessageContaining("ordered");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWrappedDictionaryMayChangeBetweenWrites(boolean file) {
    int[] memory = {1};
    Array values = owned.keep(FixedWidthArray.wrap(Types.INT32, MemorySegment.ofArray(memory)));
    FixedWidthArray keys = owned.keep(FixedWidthArray.copyOf(new int[1], pool));
    Batch batch = owned.keep(Batch.of(List.of("c"), owned.keep(DictionaryArray.of(keys, values))));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (IpcWriter writer =
        file
            ? IpcWriter.file(Channels.newChannel(bytes), batch.schema(), pool)
            : IpcWriter.stream(Channels.newChannel(bytes), batch.schema(), pool)) {
      for (; memory[0] < 4; memory[0]++) {
        writer.write(batch);
      }
      writer.finish();
    }
    assertThat(values(bytes.toByteArray())).containsExactly(1, 2, 3);
  }

  @Test
  void aFooterCannotListOneDeltaOverAndOver() {
    WriteOptions deltas = WriteOptions.DEFAULTS.withDictionaryDeltas();
    List<Batch> batches = List.of(column(WORDS, "a"), column(WORDS, "a", "b".repeat(10_000)));
    byte[] stream = Ipc.write(false, deltas, batches, pool);
    List<byte[]> messages = messages(stream);
    byte[] delta = messages.get(3);
    int header = 8 + MessageReader.allocate(8).put(delta, 0, 8).getInt(4);
    Longs blocks = new Longs(0);
    for (int i = 0; i < 1000; i++) {
      blocks.add(8).add(header).add(delta.length - header);
    }
    Table schema = SchemaEncoder.encode(batches.getFirst().schema());
    ByteBuffer footer = new FlatWriter().encode(table(Message.V5, schema, new Structs(blocks, 3)));
    int size = footer.remaining();
    byte[] rest = new byte[size + Integer.BYTES];
    ByteBuffer.wrap(rest).put(footer).putInt(Integer.reverseBytes(size));
    byte[] magic = HexFormat.of().parseHex("4152524f5731");
    assertThatThrownBy(() -> read(join(magic, new byte[2], delta, rest, magic)))
        .hasMessageContaining("more dictionary bytes than the file has");
  }

  /** Decoding every key would make 400 GB of strings. */
  @Test
  void anOldMessageMayReferToOneLongKeyManyTimes() {
    int count = 100_000;
    List<Table> pairs = new ArrayList<>(Collections.nCopies(count, table()));
    pairs.add(table("k".repeat(4 << 20)));
    Table batch = batch(0, null, 0, 0, 0, 0);
    ByteBuffer bytes = new FlatWriter().encode(table(Message.V4, Message.BATCH, batch, 0L, pairs));
    int start = FlatTable.root(bytes).getTables(4).start();
    for (int i = 0; i < count; i++) {
      bytes.putInt(start + 4 * i, bytes.getInt(start + 4 * count) + 4 * (count - i));
    }
    Message message = new Message(FlatTable.root(bytes), 0, 0);
    assertThat(message.compression(message.header(Message.BATCH))).isEqualTo(Compression.NONE);
  }

  static List<DataType> growingTypes() {
    return List.of(
        Types.STRING,
        Types.STRING_VIEW,
        Types.list(Types.INT64),
        Types.BOOLEAN,
        Types.list(Types.STRING_VIEW),
        new DataType.ListType(Field.of("item", Types.INT32), DataType.Addressing.VIEWS),
        Types.union(true, Field.of("n", Types.INT32), Field.of("s", Types.STRING)),
        Types.struct(Field.of("r", Types.runEnd(Types.INT32, Types.INT8))));
  }

  @ParameterizedTest
  @MethodSource("growingTypes")
  void deltasCostLinearMemoryAndEarlierBatchesStayRight(DataType type) {
    int count = 2000;
    Array all = column(type, new RandomData(3).values(type, 10 * count).toArray()).column(0);
    List<Batch> batches =
        owned.keep(
            Owned.create(
                count,
                i -> {
                  try (Array values = all.slice(0, 10 * i + 10);
                      FixedWidthArray keys =
                          FixedWidthArray.copyOf(new int[] {10 * i + 9, i}, pool);
                      Array encoded = DictionaryArray.of(keys, values)) {
                    return Batch.of(List.of("c"), encoded);
                  }
                }));
    byte[] bytes = Ipc.write(false, WriteOptions.DEFAULTS.withDictionaryDeltas(), batches, pool);
    assertThat(bytes.length).isLessThan(1000 * count);
    long allocated =
        Work.bytesAllocated(counted -> {
          try (Owned<Batch> read = Ipc.read(bytes, counted)) {
            assertThat(read).isEqualTo(batches);
          }
        });
    assertThat(allocated).isLessThan(4000L * count);
  }

  @Test
  void aGrowingArrayOfAnyTypeHasItsPartsInOrder() {
    for (int seed = 0; seed < 300; seed++) {
      try (Owned<Batch> parts = Ipc.randomBatches(new RandomData(seed), pool)) {
        for (int column = 0; column < parts.getFirst().columns().size(); column++) {
          assertGrows(parts, column);
        }
      }
    }
  }

  private void assertGrows(List<Batch> parts, int column) {
    List<Object> expected = new ArrayList<>();
    try (GrowingArray grown = new GrowingArray(parts.getFirst().column(column).type(), pool)) {
      for (Batch part : parts) {
        grown.append(part.column(column));
        expected.addAll((List<?>) Values.of(part.column(column)));
        try (Array all = grown.share()) {
          all.validate();
          assertThat(Values.of(all)).isEqualTo(expected);
        }
      }
    }
  }

  @Tag("large")
  @ParameterizedTest
  @EnumSource(Compression.class)
  void aBatchAndABufferMayPass2GiB(Compression compression, @TempDir Path dir) {
    int rows = 300 << 20;
    Buffer bytes = owned.keep(pool.allocateZeroed(8L * rows));
    for (long row = 0; row < rows; row += 4099) {
      bytes.segment().setAtIndex(LONG, row, row);
    }
    Array longs = owned.keep(FixedWidthArray.of(Types.INT64, rows, null, bytes));
    Batch batch = owned.keep(Batch.of(List.of("c"), longs));
    Path path = dir.resolve("large");
    ArrowIpc.write(
        path,
        owned.keep(BatchReader.of(batch)),
        pool,
        WriteOptions.DEFAULTS.withCompression(compression));
    for (IpcReader opened : List.of(ArrowIpc.open(path, pool), ArrowIpc.map(path, pool))) {
      try (IpcReader reader = opened;
          Batch read = reader.next()) {
        assertThat(((FixedWidthArray) read.column(0)).segment().mismatch(bytes.segment()))
            .isEqualTo(-1);
      }
    }
  }

  private void assertRefused(byte[] bytes, ReadOptions options, String cause) {
    long allocated =
        Work.bytesAllocated(counted ->
            assertThatThrownBy(
                    () -> drain(ArrowIpc.open(new ByteArrayInputStream(bytes), counted, options)))
                .isInstanceOf(InvalidDataException.class)
                .hasMessageContaining(cause));
    assertThat(allocated).isLessThan(100_000);
  }

  private static void drain(BatchReader opened) {
    try (BatchReader reader = opened) {
      reader.forEach(_ -> {});
    }
  }

  private Batch column(DataType type, Object... values) {
    return owned.keep(Ipc.column(type, pool, values));
  }

  private List<Batch> read(byte[] bytes) {
    return read(bytes, ReadOptions.DEFAULTS);
  }

  private List<Batch> read(byte[] bytes, ReadOptions options) {
    return owned.keep(
        owned.keep(ArrowIpc.open(MemorySegment.ofArray(bytes), pool, options)).readAll());
  }

  private List<Object> values(byte[] bytes) {
    return read(bytes).stream().flatMap(batch -> batch.column(0).toList().stream()).toList();
  }

  /** Returns the messages of a stream of one batch. */
  private List<byte[]> messages(Batch batch) {
    return messages(Ipc.stream(batch, pool));
  }

  private List<byte[]> messages(byte[] bytes) {
    Source source = owned.keep(new MemorySource(Buffer.wrap(MemorySegment.ofArray(bytes))));
    MessageReader reader = new MessageReader(source, 1 << 20);
    List<byte[]> messages = new ArrayList<>();
    for (int at = 0; reader.read(at) != null; at += messages.getLast().length) {
      messages.add(Arrays.copyOfRange(bytes, at, (int) reader.read(at).end()));
    }
    return messages;
  }

  /** Returns a stream of one column without nulls, made of the given buffers. */
  private static byte[] stream(DataType type, long rows, Table codec, byte[]... buffers) {
    byte[] body = {};
    LongStream.Builder places = LongStream.builder();
    for (byte[] buffer : buffers) {
      places.add(body.length).add(buffer.length);
      body = join(body, Arrays.copyOf(buffer, (int) Sink.padded(buffer.length)));
    }
    return join(
        schema(type),
        message(Message.BATCH, batch(rows, codec, places.build().toArray()), body.length),
        body);
  }

  private static Table batch(long rows, Table codec, long... places) {
    Longs buffers = new Longs(0);
    Arrays.stream(places).forEach(buffers::add);
    return table(
        rows, new Structs(new Longs(2).add(rows).add(0), 2), new Structs(buffers, 2), codec);
  }

  private static byte[] schema(DataType type) {
    return message(Message.SCHEMA, SchemaEncoder.encode(Schema.of(Field.of("c", type))), 0);
  }

  private static byte[] message(int kind, Table header, long bodyLength) {
    ByteBuffer metadata = new FlatWriter().encode(table(Message.V5, kind, header, bodyLength));
    int size = metadata.remaining();
    return MessageReader.allocate(8 + size).putInt(-1).putInt(size).put(metadata).array();
  }

  private static byte[] join(byte[]... parts) {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    Arrays.stream(parts).forEach(joined::writeBytes);
    return joined.toByteArray();
  }
}

package dev.ashlar.format.cdata;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.LONG;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.InvalidDataException;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.format.cdata.Struct.Kind;
import dev.ashlar.format.ipc.ArrowIpc;
import dev.ashlar.format.ipc.Compression;
import dev.ashlar.format.ipc.Ipc;
import dev.ashlar.format.ipc.WriteOptions;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.testing.Disguise;
import dev.ashlar.testing.Faults;
import dev.ashlar.testing.RandomData;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterTry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

@SuppressWarnings("restricted")
class ArrowCTest {
  private static final AtomicInteger RELEASES = new AtomicInteger();
  private static final long COUNTING_RELEASE =
      Abi.callback(MethodHandles.lookup(), "countRelease", Abi.RELEASE);

  private final Arena foreign = Arena.ofAuto();
  private final Owned<AutoCloseable> owned = new Owned<>();
  private final MemoryPool pool = MemoryPool.unlimited();

  @AfterEach
  @AfterTry
  void nothingLeaks() {
    owned.close();
    assertThat(pool.used()).isZero();
    RELEASES.set(0);
  }

  static void countRelease(long array) {
    RELEASES.incrementAndGet();
    Struct.at(Kind.ARRAY, array).set(Struct.RELEASE, 0);
  }

  @Property(seed = "1", tries = 300)
  void everyTypeCrossesEqualAndAnOffsetOnTheStructSlicesIt(@ForAll long seed) {
    RandomData data = new RandomData(seed);
    Field field = Field.of("é", data.type(3)).withMetadata(Map.of("key", "value", "", "\udcff"));
    Array array =
        owned.keep(new Disguise(data, pool).array(field.type(), data.values(field.type(), 30)));
    CStruct schema = owned.keep(CStruct.schema(pool));
    ArrowC.exportField(field, schema.address(), pool);
    assertThat(ArrowC.importField(schema.address())).isEqualTo(field);
    assertThat(schema.isReleased()).isTrue();

    int offset = data.random().nextInt(10);
    Struct struct = exported(array).struct();
    for (int i = 0; i < struct.get(Struct.N_BUFFERS); i++) {
      assertThat(Abi.element(struct.get(Struct.BUFFERS), i) % 16).isZero();
    }
    struct.set(Struct.OFFSET, offset);
    struct.set(Struct.LENGTH, 17);
    struct.set(Struct.NULL_COUNT, -1);
    assertThat(imported(struct.address(), field.type()))
        .isEqualTo(owned.keep(array.slice(offset, 17)));
  }

  @Property(seed = "2", tries = 12)
  void aRefusalAnywhereInAStreamLeaksNothing(@ForAll long seed) {
    List<Batch> batches = owned.keep(Ipc.randomBatches(new RandomData(seed), pool));
    Faults.refuseEachAllocation(faulty -> {
      try (CStruct stream = CStruct.stream(faulty)) {
        ArrowC.exportStream(
            BatchReader.of(batches.getFirst().schema(), batches), stream.address(), faulty);
        try (BatchReader reader = ArrowC.importStream(stream.address(), faulty);
            Owned<Batch> read = reader.readAll()) {
          assertThat(read).isEqualTo(batches);
        }
      }
    });
  }

  @Test
  void offsetsCountAtEveryLevel() {
    long ints = array(3, 5, 0, bytes(IntStream.range(100, 112).toArray()));
    assertThat(imported(ints, Types.INT32).toList()).containsExactly(105, 106, 107);

    long booleans = array(7, 3, 0, bytes(1 << 3 | 1 << 9));
    assertThat(imported(booleans, Types.BOOLEAN).toList())
        .containsExactly(true, false, false, false, false, false, true);

    long strings = array(2, 0, 0, bytes(3, 6, 9), foreign.allocateFrom("oakelmfir").address());
    OffsetBytesArray trees = (OffsetBytesArray) imported(strings, Types.STRING);
    assertThat(trees.toList()).containsExactly("elm", "fir");
    assertThat(trees.data().size()).isEqualTo(9);

    Struct parent = Struct.at(Kind.ARRAY, array(2, 2, 0));
    parent.set(Struct.N_CHILDREN, 1);
    parent.set(Struct.CHILDREN, pointers(array(4, 1, 0, bytes(10, 20, 30, 40, 50))));
    assertThat(imported(parent.address(), Types.struct(Field.of("x", Types.INT32))).toList())
        .containsExactly(Map.of("x", 40), Map.of("x", 50));

    Struct keys = Struct.at(Kind.ARRAY, array(3, 1, bytes(0b0110), bytes(9, 0, 1, 9)));
    keys.set(Struct.DICTIONARY, array(2, 1, 0, bytes(0, 7, 8)));
    assertThat(imported(keys.address(), Types.dictionary(Types.INT32, Types.INT32)).toList())
        .containsExactly(7, 8, null);
  }

  @Test
  void underAlignedBuffersAreReadInPlaceChargedAndReleasedAfterTheirLastUse() {
    long address = bytes(0, 1, 0, 2, 0) + 4;
    Array longs = ArrowC.importArray(array(2, 0, 0, address), Types.INT64, pool);
    MemorySegment stale = ((FixedWidthArray) longs).segment();
    assertThat(stale.address()).isEqualTo(address);
    assertThat(pool.used() % 64).as("the 16 imported bytes, beside whole slots").isEqualTo(16);
    try (Array last = longs.slice(1, 1)) {
      longs.close();
      assertThat(last.toList()).containsExactly(2L);
      assertThat(RELEASES).hasValue(0);
    }
    assertThat(RELEASES).hasValue(1);
    assertThatThrownBy(() -> stale.get(BYTE, 0)).isInstanceOf(IllegalStateException.class);
    assertThat(
            imported(array(1, 0, 0, bytes(0, 0, 125, 0, 0, 0) + 8), Types.decimal(5, 2)).toList())
        .containsExactly(new BigDecimal("1.25"));
  }

  @Test
  void inlineViewsHaveThreeBuffersAndTheirSizesAreNeverRead() {
    Struct struct = exported(column(Types.STRING_VIEW, "hi", "yo")).struct();
    assertThat(struct.get(Struct.N_BUFFERS)).isEqualTo(3);
    Abi.at(struct.get(Struct.BUFFERS), 24).setAtIndex(LONG, 2, 0);
    assertThat(imported(struct.address(), Types.STRING_VIEW).toList()).containsExactly("hi", "yo");
  }

  @Test
  void aChildThatIsMovedOutOutlivesItsParent() {
    DataType words = Types.dictionary(Types.INT8, Types.STRING);
    CStruct parent =
        exported(
            column(
                Types.struct(Field.of("n", Types.INT32), Field.of("w", words)), List.of(1, "ash")));
    try (CStruct child = CStruct.take(parent.struct().child(1), pool)) {
      owned.close();
      assertThat(imported(child.address(), words).toList()).containsExactly("ash");
    }
  }

  @Test
  void aFreshStructFromReusedMemoryCallsNothing() {
    try (Buffer used = pool.allocate(Kind.SCHEMA.size())) {
      used.segment().fill((byte) 0x5A);
    }
    try (CStruct fresh = CStruct.schema(pool)) {
      assertThat(fresh.isReleased()).isTrue();
      assertThatThrownBy(() -> ArrowC.importField(fresh.address()))
          .hasMessageContaining("already released");
    }
  }

  @Test
  void aFailedImportReleasesBothStructsOnce() {
    Array words = column(Types.dictionary(Types.INT8, Types.STRING), "ash");
    Batch batch = owned.keep(Batch.of(List.of("a", "b", "c"), words, words, words));
    CStruct schema = owned.keep(CStruct.schema(pool));
    ArrowC.exportSchema(batch.schema(), schema.address(), pool);
    schema.struct().child(2).set(Struct.FORMAT, foreign.allocateFrom("?").address());
    assertThatThrownBy(() -> ArrowC.importBatch(array(1, 0, 0), schema.address(), pool))
        .hasMessage("field 'c': the format '?' is unknown");
    assertThat(schema.isReleased()).isTrue();
    assertThat(RELEASES).hasValue(1);

    CStruct rows = owned.keep(CStruct.array(pool));
    ArrowC.exportBatch(batch, rows.address(), pool);
    rows.struct().child(2).set(Struct.N_BUFFERS, 1);
    assertThatThrownBy(() -> ArrowC.importBatch(rows.address(), batch.schema(), pool))
        .hasMessageContainingAll("field 'c'", "1 buffers");
    assertThat(rows.isReleased()).isTrue();
  }

  @Test
  void wrongContentsAreRefused() {
    Map<String, Long> faults =
        Map.of(
            "not valid UTF-8", array(2, 0, 0, bytes(0, 1, 2), bytes(0xB1C3)),
            "a size of -1", array(1, 0, 0, bytes(0, -1), bytes(0)),
            "is null", array(1, 0, 0, bytes(0, 1), 0),
            "a length of -1", array(-1, 0, 0, 0, 0));
    faults.forEach((cause, array) ->
        assertThatThrownBy(() -> imported(array, Types.STRING))
            .isInstanceOf(InvalidDataException.class)
            .hasMessageContaining(cause));
    assertThat(RELEASES).hasValue(faults.size());
  }

  @Test
  void aStreamCarriesItsReadersError() {
    byte[] whole = Ipc.stream(owned.keep(Ipc.column(Types.INT8, pool, 1)), pool);
    CStruct stream = owned.keep(CStruct.stream(pool));
    MemorySegment cut = MemorySegment.ofArray(whole).asSlice(0, whole.length - 12);
    ArrowC.exportStream(ArrowIpc.open(cut, pool), stream.address(), pool);
    BatchReader reader = owned.keep(ArrowC.importStream(stream.address(), pool));
    assertThatThrownBy(reader::next)
        .isInstanceOf(InvalidDataException.class)
        .hasMessageContaining("cut short");
  }

  @Test
  void aNativeThreadMayRelease() throws Throwable {
    Linker linker = Linker.nativeLinker();
    MemorySegment create = linker.defaultLookup().find("pthread_create").orElse(null);
    assumeTrue(create != null, "needs POSIX threads");
    Struct struct = new Struct(Kind.ARRAY, foreign.allocate(Kind.ARRAY.size()));
    ArrowC.exportArray(column(Types.list(Types.STRING), List.of("ash")), struct.address(), pool);
    owned.close();
    assertThat(pool.used()).isPositive();

    MemorySegment thread = foreign.allocate(JAVA_LONG);
    var start =
        linker.downcallHandle(
            create, FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
    var join =
        linker.downcallHandle(linker.defaultLookup().find("pthread_join").orElseThrow(), Abi.FETCH);
    assertThat(
            (int)
                start.invokeExact(
                    thread.address(), 0L, struct.get(Struct.RELEASE), struct.address()))
        .isZero();
    assertThat((int) join.invokeExact(thread.get(JAVA_LONG, 0), 0L)).isZero();
    assertThat(struct.isReleased()).isTrue();
  }

  @Test
  void withoutNativeAccessLz4StillWorksAndCDataNamesTheFlag() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process process =
        new ProcessBuilder(
                java, "-cp", System.getProperty("java.class.path"), WithoutFlags.class.getName())
            .redirectErrorStream(true)
            .start();
    assertThat(process.inputReader(UTF_8).lines())
        .containsExactly(
            "true",
            "the Arrow C Data Interface needs the JVM flag --enable-native-access=ALL-UNNAMED");
  }

  static final class WithoutFlags {
    public static void main(String[] arguments) {
      WriteOptions lz4 = WriteOptions.DEFAULTS.withCompression(Compression.LZ4);
      try (MemoryPool pool = MemoryPool.unlimited();
          Batch batch = Ipc.column(Types.STRING, pool, "ash".repeat(100));
          Owned<Batch> read = Ipc.read(Ipc.write(true, lz4, List.of(batch), pool), pool);
          CStruct struct = CStruct.array(pool)) {
        System.out.println(read.equals(List.of(batch)));
        ArrowC.exportBatch(batch, struct.address(), pool);
      } catch (UnsupportedOperationException e) {
        System.out.println(e.getMessage());
      }
    }
  }

  /** Returns the struct of a producer that counts its releases. */
  private long array(long length, long offset, long... buffers) {
    Struct struct = new Struct(Kind.ARRAY, foreign.allocate(Kind.ARRAY.size()));
    struct.set(Struct.LENGTH, length);
    struct.set(Struct.OFFSET, offset);
    struct.set(Struct.NULL_COUNT, -1);
    struct.set(Struct.N_BUFFERS, buffers.length);
    struct.set(Struct.BUFFERS, pointers(buffers));
    struct.set(Struct.RELEASE, COUNTING_RELEASE);
    return struct.address();
  }

  private long bytes(int... values) {
    return foreign.allocateFrom(JAVA_INT, values).address();
  }

  private long pointers(long... values) {
    return foreign.allocateFrom(JAVA_LONG, values).address();
  }

  private Array column(DataType type, Object... values) {
    return owned.keep(Array.from(type, Arrays.asList(values), pool));
  }

  private CStruct exported(Array array) {
    CStruct struct = owned.keep(CStruct.array(pool));
    ArrowC.exportArray(array, struct.address(), pool);
    return struct;
  }

  private Array imported(long address, DataType type) {
    return owned.keep(ArrowC.importArray(address, type, pool));
  }
}

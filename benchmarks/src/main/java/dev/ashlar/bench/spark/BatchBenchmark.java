package dev.ashlar.bench.spark;

import static dev.ashlar.bench.spark.SparkFormatsSuite.requireSame;
import static java.util.stream.Collectors.joining;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.format.spark.RowDecoder;
import dev.ashlar.format.spark.RowEncoder;
import dev.ashlar.format.spark.ShuffleReader;
import dev.ashlar.format.spark.ShuffleWriter;
import dev.ashlar.format.spark.SparkHasher;
import dev.ashlar.format.spark.SparkSchema;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType.DateType;
import dev.ashlar.type.DataType.DecimalType;
import dev.ashlar.type.DataType.FloatType;
import dev.ashlar.type.DataType.IntType;
import dev.ashlar.type.DataType.ListType;
import dev.ashlar.type.DataType.MapType;
import dev.ashlar.type.DataType.StructType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Murmur3Hash;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/**
 * Whole batches. Both sides give and take Spark's own rows, one at a time, as an operator does.
 * Spark reuses its vectors, while Ashlar allocates each batch. Nullable values are a tenth null.
 */
@State(Scope.Thread)
public class BatchBenchmark {
  private static final List<String> WIDE_TYPES =
      List.of(
          "bigint not null",
          "int not null",
          "double",
          "int",
          "bigint not null",
          "double not null",
          "date not null",
          "decimal(12,2)");
  private static final Map<String, String> SCHEMAS =
      Map.of(
          "narrow", "id bigint not null, key int not null, day date not null, value double",
          "wide",
              IntStream.range(0, 64)
                  .mapToObj(i -> "c" + i + " " + WIDE_TYPES.get(i % 8))
                  .collect(joining(", ")),
          "string", "id bigint not null, code string not null, name string, text string",
          "nested",
              "id bigint not null, items array<int>, place struct<x: double, name: string>, tags map<string, bigint>");

  @Param({"narrow", "wide", "string", "nested"})
  public String columns;

  @Param({"32", "512", "8192"})
  public int rows;

  private final MemoryPool pool = MemoryPool.unlimited();
  private final Random random = new Random(1);
  private Batch batch;
  private RowEncoder encoder;
  private RowDecoder decoder;
  private SparkHasher hasher;
  private int[] hashes;
  private UnsafeRow current;
  private UnsafeRow[] unsafeRows;
  private OnHeapColumnVector[] vectors;
  private ColumnarBatch sparkBatch;
  private UnsafeProjection projection;
  private UnsafeProjection hashProjection;
  private RowToColumnConverter converter;
  private final ByteArrayOutputStream written = new ByteArrayOutputStream();
  private ShuffleWriter shuffleWriter;
  private SerializerInstance serializer;
  private byte[] stream;

  @Setup
  public void prepare() {
    String ddl = Objects.requireNonNull(SCHEMAS.get(columns));
    Schema schema = SparkSchema.parse(ddl);
    try (Owned<Array> arrays =
        Owned.create(
            schema.size(),
            c -> Array.from(schema.field(c).type(), values(schema.field(c), rows), pool))) {
      batch = Batch.of(schema, rows, arrays);
    }
    encoder = new RowEncoder(schema);
    decoder = new RowDecoder(schema, pool);
    hasher = new SparkHasher(schema);
    hashes = new int[rows];
    current = new UnsafeRow(schema.size());

    var sparkSchema = org.apache.spark.sql.types.StructType.fromDDL(ddl);
    List<Expression> references = new ArrayList<>();
    for (StructField field : sparkSchema.fields()) {
      references.add(new BoundReference(references.size(), field.dataType(), field.nullable()));
    }
    var all = CollectionConverters.asScala(references).toList();
    projection = UnsafeProjection.create(all);
    hashProjection = UnsafeProjection.create(new Murmur3Hash(all, 42));
    converter = new RowToColumnConverter(sparkSchema);
    vectors = OnHeapColumnVector.allocateColumns(rows, sparkSchema);
    sparkBatch = new ColumnarBatch(vectors, rows);

    unsafeRows = new UnsafeRow[rows];
    encoder.open(batch);
    for (int i = 0; encoder.next(); i++) {
      unsafeRows[i] = pointAtEncoded().copy();
    }
    shuffleWriter = new ShuffleWriter(written, schema);
    serializer = new UnsafeRowSerializer(schema.size(), null).newInstance();
    stream = write_ashlar().toByteArray();
    compareAnswers();
  }

  private void compareAnswers() {
    for (Runnable toColumns : List.<Runnable>of(this::decode_spark, this::read_spark)) {
      toColumns.run();
      for (int i = 0; i < rows; i++) {
        requireSame(unsafeRows[i], projection.apply(sparkBatch.getRow(i)));
      }
    }
    try (Batch decoded = decode();
        Batch read = read()) {
      requireSame(decoded, batch);
      requireSame(read, batch);
    }
    requireSame(stream, write_spark().toByteArray());
    requireSame(hash_ashlar().clone(), hash_spark());
  }

  @TearDown
  public void free() {
    decoder.close();
    batch.close();
    pool.close();
  }

  @Benchmark
  public long encode_ashlar() {
    long sum = 0;
    encoder.open(batch);
    while (encoder.next()) {
      sum += pointAtEncoded().getLong(0);
    }
    return sum;
  }

  private UnsafeRow pointAtEncoded() {
    current.pointTo(encoder.array(), Platform.BYTE_ARRAY_OFFSET + encoder.offset(), encoder.size());
    return current;
  }

  @Benchmark
  public long encode_spark() {
    long sum = 0;
    for (int i = 0; i < rows; i++) {
      sum += projection.apply(sparkBatch.getRow(i)).getLong(0);
    }
    return sum;
  }

  @Benchmark
  public int decode_ashlar() {
    try (Batch decoded = decode()) {
      return decoded.rowCount();
    }
  }

  private Batch decode() {
    for (UnsafeRow row : unsafeRows) {
      int offset = (int) row.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET;
      decoder.append((byte[]) row.getBaseObject(), offset, row.getSizeInBytes());
    }
    return decoder.build();
  }

  @Benchmark
  public ColumnarBatch decode_spark() {
    resetVectors();
    for (UnsafeRow row : unsafeRows) {
      converter.convert(row, vectors);
    }
    return sparkBatch;
  }

  private void resetVectors() {
    for (OnHeapColumnVector vector : vectors) {
      vector.reset();
    }
  }

  @Benchmark
  public ByteArrayOutputStream write_ashlar() {
    written.reset();
    shuffleWriter.write(batch);
    return written;
  }

  @Benchmark
  public ByteArrayOutputStream write_spark() {
    written.reset();
    SerializationStream out = serializer.serializeStream(written);
    for (int i = 0; i < rows; i++) {
      out.<Object>writeValue(projection.apply(sparkBatch.getRow(i)), ClassTag.Any());
    }
    out.close();
    return written;
  }

  @Benchmark
  public int read_ashlar() {
    try (Batch read = read()) {
      return read.rowCount();
    }
  }

  private Batch read() {
    try (BatchReader in =
        new ShuffleReader(new ByteArrayInputStream(stream), batch.schema(), pool)) {
      return Objects.requireNonNull(in.next());
    }
  }

  @Benchmark
  public ColumnarBatch read_spark() {
    resetVectors();
    var in = serializer.deserializeStream(new ByteArrayInputStream(stream)).asKeyValueIterator();
    while (in.hasNext()) {
      converter.convert((UnsafeRow) in.next()._2(), vectors);
    }
    return sparkBatch;
  }

  @Benchmark
  public int[] hash_ashlar() {
    hasher.hash(batch, hashes);
    return hashes;
  }

  @Benchmark
  public int[] hash_spark() {
    for (int i = 0; i < rows; i++) {
      hashes[i] = hashProjection.apply(unsafeRows[i]).getInt(0);
    }
    return hashes;
  }

  private List<@Nullable Object> values(Field field, int count) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      values.add(field.nullable() && random.nextInt(10) == 0 ? null : value(field));
    }
    return values;
  }

  private Object value(Field field) {
    return switch (field.type()) {
      case IntType integer -> random.nextLong(integer.max());
      case FloatType _ -> random.nextDouble();
      case DateType _ -> LocalDate.ofEpochDay(random.nextInt(20_000));
      case DecimalType decimal -> BigDecimal.valueOf(random.nextInt(), decimal.scale());
      case StructType struct -> {
        List<@Nullable Object> fields = new ArrayList<>();
        struct.children().forEach(child -> fields.addAll(values(child, 1)));
        yield fields;
      }
      case ListType list -> values(list.element(), random.nextInt(16));
      case MapType map -> {
        Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
        values(map.value(), random.nextInt(6))
            .forEach(value -> entries.put(value(map.key()), value));
        yield entries;
      }
      default -> {
        int longest = Map.of("text", 80, "name", 24).getOrDefault(field.name(), 10);
        yield random
            .ints(random.nextInt(longest / 4, longest + 1), 'a', 'z')
            .mapToObj(Character::toString)
            .collect(joining());
      }
    };
  }
}

package dev.ashlar.spark;

import static dev.ashlar.spark.Scala.seq;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.testing.RandomData;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import scala.reflect.ClassTag;

/** Random tables and queries give the same answers with the plug-in on and off. */
class RandomQueryTest {
  private static final List<String> EXACT =
      List.of("tinyint", "smallint", "int", "decimal(7,2)", "decimal(15,4)", "decimal(25,3)");
  private static final List<String> FLOATS = List.of("float", "double");
  private static final List<String> OTHERS =
      List.of(
          "bigint",
          "boolean",
          "string",
          "binary",
          "date",
          "timestamp",
          "timestamp_ntz",
          "interval year to month",
          "interval day to second",
          "array<string>",
          "struct<a: int, b: array<smallint>>");
  private static final List<String> TYPES =
      Stream.of(EXACT, FLOATS, OTHERS).flatMap(List::stream).toList();
  private static final int QUERIES_A_TABLE = 4;

  @Property(tries = 8, seed = "8", edgeCases = net.jqwik.api.EdgeCasesMode.NONE)
  void sameAnswers(@ForAll long seed) {
    RandomData data = new RandomData(seed);
    SparkSession spark = Sessions.local();
    createTable(spark, data);
    for (int i = 0; i < QUERIES_A_TABLE; i++) {
      spark.conf().set("spark.sql.ansi.enabled", i % 2 == 0);
      spark.conf().set("spark.sql.adaptive.enabled", data.random().nextBoolean());
      spark.conf().set("spark.sql.columnVector.offheap.enabled", data.random().nextBoolean());
      spark.conf().set("spark.sql.parquet.columnarReaderBatchSize", data.pick(List.of(37, 4096)));
      assertThat(Outcome.sameAsSpark(spark, query(data, i % 2 == 0)).assertAllOnAshlar().error())
          .isNull();
    }
  }

  /** Writes a column of each type. Small pages make dictionaries come and go within a file. */
  private static void createTable(SparkSession spark, RandomData data) {
    StructType type =
        StructType.fromDDL(
            TYPES.stream().map(one -> column(one) + " " + one).collect(joining(", ")));
    Schema schema = SparkBatches.schema(type);
    int rowCount = data.pick(List.of(3, 300, 300, 2000));
    List<InternalRow> rows = new ArrayList<>();
    try (MemoryPool pool = MemoryPool.unlimited();
        Owned<Array> columns = new Owned<>()) {
      for (Field field : schema.fields()) {
        columns.add(Array.from(field.type(), data.values(field.type(), rowCount), pool));
      }
      try (Batch batch = Batch.of(schema, rowCount, columns);
          BatchReader reader = BatchReader.of(batch);
          var cursor = SparkBatches.toRows(reader)) {
        cursor.forEachRemaining(row -> rows.add(row.copy()));
      }
    }
    String files = Sessions.SCRATCH.resolve("random").toString();
    ((org.apache.spark.sql.classic.SparkSession) spark)
        .internalCreateDataFrame(
            spark.sparkContext().parallelize(seq(rows), 2, ClassTag.apply(InternalRow.class)),
            type,
            false)
        .write()
        .mode("overwrite")
        .option("parquet.page.row.count.limit", 100)
        .option("parquet.block.row.count.limit", 400)
        .option("parquet.dictionary.page.size", data.pick(List.of(1200, 1 << 20)))
        .parquet(files);
    spark.read().schema(type).parquet(files).createOrReplaceTempView("t");
  }

  /** Half of the queries compute nothing from the rows, so that they read the scan's columns. */
  private static String query(RandomData data, boolean ansi) {
    boolean computes = data.random().nextBoolean();
    List<String> keys =
        Stream.generate(() -> data.pick(computes ? TYPES : data.pick(List.of(EXACT, OTHERS))))
            .limit(data.pick(List.of(0, 1, 1, 2, 3)))
            .map(RandomQueryTest::column)
            .toList();
    Stream<String> calls =
        Stream.generate(() -> call(data, ansi, computes))
            .limit(6)
            .map(call -> computes && data.random().nextInt(3) == 0 ? call : call.replace("#", ""))
            .map(call -> call.replace("#", " filter (where %s > 0)".formatted(column("int"))));
    return "select %s from t%s"
        .formatted(
            Stream.concat(keys.stream(), calls).collect(joining(", ")),
            keys.isEmpty() ? "" : " group by " + String.join(", ", keys));
  }

  /** Returns a call, with a {@code #} where a filter can go. */
  private static String call(RandomData data, boolean ansi, boolean computes) {
    String any = column(data.pick(TYPES));
    String whole = column(data.pick(List.of("tinyint", "smallint")));
    String real = column(data.pick(FLOATS));
    // Which zero is least depends on the order in which files are read.
    String ordered = column(data.pick(data.pick(List.of(EXACT, OTHERS))));
    String number = computes ? column(data.pick(EXACT)) : column("decimal(25,3)");
    return switch (data.random().nextInt(12)) {
      case 0 ->
          data.pick(List.of("count(*)#", "count(%s)#", "count(%s, %s)#")).formatted(any, real);
      case 1 -> "sum(%s)#".formatted(data.pick(List.of(number, real, column("decimal(15,4)"))));
      case 2 -> "sum(%s)#".formatted(column(ansi ? "int" : "bigint"));
      case 3 -> "avg(%s)#".formatted(data.pick(List.of(number, real, whole)));
      case 4, 5 -> "%s(%s)#".formatted(data.pick(List.of("min", "max")), ordered);
      case 6 -> "%s(%s)# + 0".formatted(data.pick(List.of("min", "max", "median")), real);
      case 7 ->
          "%s(%s)#"
              .formatted(
                  data.pick(List.of("var_pop", "var_samp", "stddev_pop", "stddev_samp")),
                  data.pick(List.of(whole, real)));
      case 8 ->
          "%s(%s, %s)#"
              .formatted(
                  data.pick(List.of("covar_pop", "covar_samp", "corr")), column("tinyint"), real);
      case 9 -> "%s(%s)#".formatted(data.pick(List.of("bit_and", "bit_or", "bit_xor")), whole);
      case 10 -> "%s(%s)#".formatted(data.pick(List.of("bool_and", "bool_or")), column("boolean"));
      default -> "sort_array(collect_list(%s)#)".formatted(ordered);
    };
  }

  private static String column(String type) {
    return "c" + TYPES.indexOf(type);
  }
}

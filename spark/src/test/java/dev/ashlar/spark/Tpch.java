package dev.ashlar.spark;

import static dev.ashlar.memory.Layouts.DOUBLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** The TPC-H tables and queries of Trino's generator, for Spark. The benchmarks use them too. */
public final class Tpch {
  public static final int QUERIES = 22;

  private Tpch() {}

  /** Makes each table a view of Parquet files in {@code directory}, written first if missing. */
  public static void register(SparkSession spark, double scale, Path directory) {
    for (TpchTable<?> table : TpchTable.getTables()) {
      String name = table.getTableName();
      Path files = directory.resolve(name);
      StructType type = type(table);
      if (!Files.exists(files.resolve("_SUCCESS"))) {
        var rows =
            JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(List.of(1, 2), 2)
                .flatMap(part -> rows(TpchTable.getTable(name), scale, part));
        spark.createDataFrame(rows, type).write().mode("overwrite").parquet(files.toString());
      }
      spark.read().schema(type).parquet(files.toString()).createOrReplaceTempView(name);
    }
  }

  /** Returns a query, from 1 to 22, as one statement in Spark's dialect. */
  public static String query(int number) {
    try (InputStream text = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
      return new String(text.readAllBytes(), UTF_8)
          .replaceAll("decimal '([0-9.]+)'", "$1")
          .replaceAll("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);", "WITH $1 AS ($2)");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static StructType type(TpchTable<?> table) {
    StructType type = new StructType();
    for (TpchColumn<?> column : table.getColumns()) {
      type =
          type.add(
              column.getColumnName(),
              switch (column.getType().getBase()) {
                case IDENTIFIER -> "bigint";
                case INTEGER -> "int";
                case DATE -> "date";
                case DOUBLE -> "decimal(12,2)";
                case VARCHAR -> "string";
              });
    }
    return type;
  }

  private static <E extends TpchEntity> Iterator<Row> rows(
      TpchTable<E> table, double scale, int part) {
    return StreamSupport.stream(table.createGenerator(scale, part, 2).spliterator(), false)
        .map(
            row -> RowFactory.create(table.getColumns().stream().map(c -> value(c, row)).toArray()))
        .iterator();
  }

  private static <E extends TpchEntity> Object value(TpchColumn<E> column, E row) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> column.getIdentifier(row);
      case INTEGER -> column.getInteger(row);
      case DATE -> LocalDate.ofEpochDay(column.getDate(row));
      case DOUBLE -> BigDecimal.valueOf(Math.round(100 * column.getDouble(row)), 2);
      case VARCHAR -> column.getString(row);
    };
  }
}

package dev.ashlar.aggregate;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ashlar.array.Array;
import dev.ashlar.array.ArrayBuilder;
import dev.ashlar.array.Batch;
import dev.ashlar.array.Columns;
import dev.ashlar.array.FixedWidthBuilder;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.testing.Disguise;
import dev.ashlar.testing.RandomData;
import dev.ashlar.testing.Values;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import dev.ashlar.type.Types;
import io.trino.tpch.LineItem;
import io.trino.tpch.TpchTable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.junit.jupiter.api.Test;

/** Answers from elsewhere: DuckDB's, and the one that TPC-H publishes. */
class PeersTest {
  private static final Schema SCHEMA =
      Schema.of(
          Field.of("i", Types.INT32),
          Field.of("s", Types.STRING),
          Field.of("b", Types.BOOLEAN),
          Field.of("x", Types.INT32),
          Field.of("y", Types.INT16));

  private static final Map<String, Aggregate> CALLS = new TreeMap<>();

  static {
    for (String name :
        "count sum avg min max var_samp var_pop stddev_samp stddev_pop median bit_and bit_or bit_xor"
            .split(" ", -1)) {
      CALLS.put(name + "(x)", Aggregate.call(name, "x"));
      CALLS.put(name + "(distinct y) filter (b)", Aggregate.call(name, "y").distinct().filter("b"));
    }
    List.of("covar_samp", "covar_pop")
        .forEach(name -> CALLS.put(name + "(y, y)", Aggregate.call(name, "y", "y")));
    List.of("bool_and", "bool_or")
        .forEach(name -> CALLS.put(name + "(b)", Aggregate.call(name, "b")));
    CALLS.put("nullif(corr(x, y), 'nan')", Aggregate.call("corr", "x", "y"));
    CALLS.put("quantile_cont(x, 0.3)", Aggregate.percentile("x", 0.3));
    CALLS.put("max(s)", Aggregate.max("s"));
    CALLS.put("first(s order by rowid)", Aggregate.call("first", "s"));
    CALLS.put("last(x order by rowid)", Aggregate.call("last", "x"));
  }

  @Property(seed = "1", tries = 25)
  void duckDbGivesTheSameAnswers(@ForAll long seed) throws SQLException {
    RandomData data = new RandomData(seed);
    int rows = data.random().nextInt(400);
    List<List<Object>> columns =
        SCHEMA.fields().stream().map(field -> data.values(field.type(), rows)).toList();
    List<String> keys =
        data.pick(List.of(List.of("i"), List.of("s"), List.of("b", "i"), List.of("s", "i", "b")));
    GroupBy query = GroupBy.keys(keys).aggregate(List.copyOf(CALLS.values()));
    Map<List<?>, List<?>> ours = new HashMap<>();
    try (MemoryPool pool = MemoryPool.unlimited();
        Batch table = new Disguise(data, pool).batch(SCHEMA, rows, columns);
        Owned<Batch> halves = Owned.create(2, i -> table.slice(i * (rows / 2), (rows + i) / 2))) {
      new Schedule(data)
          .run(query, SCHEMA, halves, pool)
          .forEach(row -> ours.put(row.subList(0, keys.size()), row));
    }
    List<List<Object>> theirs =
        duckDb(
            columns,
            "select %s, %s from t group by all"
                .formatted(String.join(", ", keys), String.join(", ", CALLS.keySet())));
    assertThat(ours).hasSameSizeAs(theirs);
    List<String> names = Stream.concat(keys.stream(), CALLS.keySet().stream()).toList();
    for (List<Object> expected : theirs) {
      List<?> actual = ours.get(expected.subList(0, keys.size()));
      for (int i = 0; i < expected.size(); i++) {
        if (expected.get(i) instanceof Number number && actual.get(i) instanceof Number mine) {
          assertThat(mine.doubleValue())
              .as(names.get(i))
              .isCloseTo(number.doubleValue(), within(1e-6 * (1 + Math.abs(number.doubleValue()))));
        } else {
          assertThat(actual.get(i)).as(names.get(i)).isEqualTo(expected.get(i));
        }
      }
    }
  }

  private static List<List<Object>> duckDb(List<List<Object>> columns, String sql)
      throws SQLException {
    try (DuckDBConnection connection =
            (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      statement.execute("create table t (i int, s varchar, b boolean, x int, y smallint)");
      try (DuckDBAppender table = connection.createAppender("t")) {
        for (int row = 0; row < columns.getFirst().size(); row++) {
          table
              .beginRow()
              .append((Integer) columns.get(0).get(row))
              .append((String) columns.get(1).get(row));
          table.append((Boolean) columns.get(2).get(row)).append((Integer) columns.get(3).get(row));
          table.append((Short) columns.get(4).get(row)).endRow();
        }
      }
      List<List<Object>> rows = new ArrayList<>();
      try (ResultSet result = statement.executeQuery(sql)) {
        while (result.next()) {
          rows.add(new ArrayList<>());
          for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            rows.getLast().add(result.getObject(i));
          }
        }
      }
      return rows;
    }
  }

  @Test
  void tpchQ1AtScaleOneGivesThePublishedAnswer() {
    Schema schema =
        Schema.of(
            Field.of("flag", Types.STRING),
            Field.of("status", Types.STRING),
            Field.of("quantity", Types.decimal(15, 2)),
            Field.of("price", Types.decimal(15, 2)),
            Field.of("discounted", Types.decimal(32, 4)),
            Field.of("charge", Types.decimal(38, 6)),
            Field.of("discount", Types.decimal(15, 2)));
    GroupBy q1 =
        GroupBy.keys("flag", "status")
            .aggregate(
                Stream.of("quantity", "price", "discounted", "charge").map(Aggregate::sum).toList())
            .aggregate(Stream.of("quantity", "price", "discount").map(Aggregate::avg).toList())
            .aggregate(Aggregate.count());
    try (MemoryPool pool = MemoryPool.unlimited();
        Columns rows = Columns.of(schema.fields(), pool);
        Aggregation operator = q1.open(schema, Stage.SINGLE, pool)) {
      for (Iterator<LineItem> items = TpchTable.LINE_ITEM.createGenerator(1, 1, 1).iterator();
          items.hasNext(); ) {
        append(items.next(), rows.builders());
        if (rows.length() == 8192 || !items.hasNext()) {
          try (Owned<Array> columns = rows.buildFirst(rows.length());
              Batch batch = Batch.of(schema, columns.getFirst().length(), columns)) {
            operator.push(batch);
          }
        }
      }
      operator.finish();
      Function<Object, String> print =
          value ->
              (value instanceof BigDecimal exact ? exact.setScale(2, RoundingMode.HALF_UP) : value)
                  .toString();
      assertThat(
              Values.rows(operator).stream()
                  .map(row -> row.stream().map(print).collect(joining("|"))))
          .containsExactlyInAnyOrder(
              "A|F|37734107.00|56586554400.73|53758257134.87|55909065222.83|25.52|38273.13|0.05|1478493",
              "N|F|991417.00|1487504710.38|1413082168.05|1469649223.19|25.52|38284.47|0.05|38854",
              "N|O|74476040.00|111701729697.74|106118230307.61|110367043872.50|25.50|38249.12|0.05|2920374",
              "R|F|37719753.00|56568041380.90|53741292684.60|55889619119.83|25.51|38250.85|0.05|1478870");
    }
  }

  private static void append(LineItem item, List<ArrayBuilder> columns) {
    if (item.shipDate() <= LocalDate.of(1998, 9, 2).toEpochDay()) {
      columns.get(0).append(item.returnFlag());
      columns.get(1).append(item.status());
      long discounted = item.extendedPriceInCents() * (100 - item.discountPercent());
      long[] unscaled = {
        100 * item.quantity(),
        item.extendedPriceInCents(),
        discounted,
        discounted * (100 + item.taxPercent()),
        item.discountPercent()
      };
      for (int i = 0; i < unscaled.length; i++) {
        ((FixedWidthBuilder) columns.get(2 + i)).appendLong(unscaled[i]);
      }
    }
  }
}

package dev.ashlar.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.CollectionConverters;

/**
 * How a query ended.
 *
 * @param rows the result as lists, in order of their text; none after an error
 * @param error Spark's name for the error, or null
 */
record Outcome(List<Object> rows, String error, StructType type, SparkPlan plan) {
  static Outcome of(SparkSession spark, String sql, boolean onAshlar) {
    spark.conf().set(AshlarExtensions.ENABLED, onAshlar);
    Dataset<Row> query = spark.sql(sql);
    List<Object> rows = List.of();
    String error = null;
    try {
      rows =
          query.collectAsList().stream()
              .map(Outcome::plain)
              .sorted(Comparator.comparing(String::valueOf))
              .toList();
    } catch (RuntimeException e) {
      if (!(e instanceof SparkThrowable named)) {
        throw e;
      }
      error = named.getCondition();
    }
    SparkPlan plan = query.queryExecution().executedPlan();
    return new Outcome(rows, error, plan.schema(), plan);
  }

  /** Runs a query with the plug-in off and on, and returns the latter if the two agree. */
  static Outcome sameAsSpark(SparkSession spark, String sql) {
    Outcome expected = of(spark, sql, false);
    Outcome actual = of(spark, sql, true);
    assertThat(expected.ashlarOperators()).isEmpty();
    assertThat(actual.error).as(sql).isEqualTo(expected.error);
    assertThat(actual.type).as(sql).isEqualTo(expected.type);
    assertThat(actual.rows).as(sql).hasSameSizeAs(expected.rows);
    for (int i = 0; i < actual.rows.size(); i++) {
      if (!alike(actual.rows.get(i), expected.rows.get(i))) {
        assertThat(actual.rows.get(i)).as(sql).isEqualTo(expected.rows.get(i));
      }
    }
    return actual;
  }

  <T> List<T> operators(Class<T> kind) {
    return AshlarExplain.operators(plan).filter(kind::isInstance).map(kind::cast).toList();
  }

  List<AshlarAggregateExec> ashlarOperators() {
    return operators(AshlarAggregateExec.class);
  }

  Outcome assertAllOnAshlar() {
    assertThat(operators(BaseAggregateExec.class)).as(reasons()).isEmpty();
    assertThat(ashlarOperators()).isNotEmpty();
    return this;
  }

  String reasons() {
    return new AshlarExplain().generateExtendedInfo(plan);
  }

  /** Returns a metric's total over Ashlar's operators. */
  long metric(String name) {
    return ashlarOperators().stream().mapToLong(one -> one.longMetric(name).value()).sum();
  }

  private static Object plain(Object value) {
    return switch (value) {
      case null -> null;
      case Row row -> plain(row.toSeq());
      case byte[] bytes -> HexFormat.of().formatHex(bytes);
      case scala.collection.Seq<?> list ->
          CollectionConverters.asJava(list).stream().map(Outcome::plain).toList();
      case scala.collection.Map<?, ?> map ->
          CollectionConverters.asJava(map).entrySet().stream()
              .map(entry -> plain(entry.getKey()) + "=" + plain(entry.getValue()))
              .sorted()
              .toList();
      default -> value;
    };
  }

  /** Doubles may differ by the rounding of sums in another order. */
  private static boolean alike(Object left, Object right) {
    if (left instanceof List<?> lefts && right instanceof List<?> rights) {
      return lefts.size() == rights.size()
          && IntStream.range(0, lefts.size()).allMatch(i -> alike(lefts.get(i), rights.get(i)));
    }
    return Objects.equals(left, right)
        || (left instanceof Double x
            && right instanceof Double y
            && Double.isFinite(y)
            && Math.abs(x - y) <= 1e-9 * (1 + Math.abs(y)));
  }
}

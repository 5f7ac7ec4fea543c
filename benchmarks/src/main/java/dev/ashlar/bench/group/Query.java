package dev.ashlar.bench.group;

import static java.util.stream.Collectors.joining;

import dev.ashlar.aggregate.Aggregate;
import dev.ashlar.aggregate.GroupBy;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One grouping, in the form that each engine takes.
 *
 * @param top if positive, only this many rows, by the first aggregate descending
 */
record Query(String name, List<String> keys, List<Call> calls, int top) {
  /** One aggregate: Ashlar's, and its text for DuckDB, DataFusion and Polars. */
  record Call(
      Aggregate ours, List<String> columns, String duckDb, String dataFusion, String polars) {}

  static Query of(String name, String keys, Call... calls) {
    return new Query(name, List.of(keys.split(" ")), List.of(calls), 0);
  }

  Query top(int rows) {
    return new Query(name, keys, calls, rows);
  }

  static Call call(String function, String column) {
    String sql = function + "(" + column + ")";
    String method = Map.of("avg", "mean", "stddev", "std").getOrDefault(function, function);
    // Polars would sum 32-bit integers in 32 bits; these totals fit.
    return new Call(
        Aggregate.call(function, column),
        List.of(column),
        sql,
        sql,
        "pl.col('%s').%s()".formatted(column, method));
  }

  static Call count() {
    return new Call(Aggregate.count(), List.of(), "count(*)", "count(*)", "pl.len()");
  }

  static Call countDistinct(String column) {
    String sql = "count(distinct " + column + ")";
    return new Call(
        Aggregate.count(column).distinct(),
        List.of(column),
        sql,
        sql,
        "pl.col('%s').drop_nulls().n_unique()".formatted(column));
  }

  static Call corr(String x, String y) {
    String sql = "corr(%s, %s)".formatted(x, y);
    return new Call(
        Aggregate.call("corr", x, y),
        List.of(x, y),
        sql,
        sql,
        "pl.corr('%s', '%s')".formatted(x, y));
  }

  /** DataFusion has no such aggregate, and gets the window query of the h2o benchmark instead. */
  static Call topK(String column, int k) {
    return new Call(
        Aggregate.topK(column, k),
        List.of(column),
        "max(%s, %d)".formatted(column, k),
        "top " + k,
        "pl.col('%s').drop_nulls().top_k(%d)".formatted(column, k));
  }

  List<String> columns() {
    return Stream.concat(keys.stream(), calls.stream().flatMap(call -> call.columns().stream()))
        .distinct()
        .toList();
  }

  GroupBy ours() {
    return GroupBy.keys(keys)
        .aggregate(
            IntStream.range(0, calls.size())
                .mapToObj(i -> calls.get(i).ours().as("a" + i))
                .toList());
  }

  /** Returns the query over table {@code t}, with aggregates named a0, a1 and so on. */
  String sql(Function<Call, String> dialect) {
    String grouping = String.join(", ", keys);
    String first = dialect.apply(calls.getFirst());
    if (first.startsWith("top ")) {
      return "select %1$s, %2$s as a0 from (select %1$s, %2$s, row_number() over (partition by %1$s order by %2$s desc) as n from t where %2$s is not null) where n <= %3$s"
          .formatted(grouping, calls.getFirst().columns().getFirst(), first.substring(4));
    }
    return "select %s, %s from t group by %s%s"
        .formatted(
            grouping,
            aliased(i -> dialect.apply(calls.get(i)) + " as a" + i),
            grouping,
            top > 0 ? " order by a0 desc limit " + top : "");
  }

  String polars() {
    return "t.lazy().group_by('%s').agg(%s)%s.collect()"
        .formatted(
            String.join("', '", keys),
            aliased(i -> calls.get(i).polars() + ".alias('a" + i + "')"),
            top > 0 ? ".top_k(" + top + ", by='a0')" : "");
  }

  private String aliased(IntFunction<String> text) {
    return IntStream.range(0, calls.size()).mapToObj(text).collect(joining(", "));
  }
}

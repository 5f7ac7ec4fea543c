package dev.ashlar.spark;

import dev.ashlar.aggregate.Aggregate;
import dev.ashlar.aggregate.GroupBy;
import dev.ashlar.aggregate.function.AggregateFunction;
import dev.ashlar.aggregate.function.Functions;
import dev.ashlar.type.Schema;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;

/**
 * A group-by in a form that travels to executors. It names columns by position, so that equal work
 * compares equal and Spark can reuse its shuffle.
 *
 * @param columns the {@linkplain SparkTypes#stored stored} types of the input; keys come first
 */
record Grouping(int keyCount, List<DataType> columns, List<Call> calls) implements Serializable {
  static final String PERCENTILE = "percentile";
  static final int NO_FILTER = -1;

  /**
   * One of Ashlar's functions, by name.
   *
   * @param fraction a percentile's; otherwise zero
   */
  record Call(String function, double fraction, List<Integer> arguments, int filter)
      implements Serializable {
    private Aggregate bind() {
      AggregateFunction bound =
          function.equals(PERCENTILE)
              ? Functions.percentile(fraction, (low, high, share) -> low + share * (high - low))
              : Functions.named(function);
      Aggregate aggregate =
          Aggregate.of(
              function, bound, arguments.stream().map(Grouping::name).toArray(String[]::new));
      return filter == NO_FILTER ? aggregate : aggregate.filter(name(filter));
    }
  }

  /** Returns the schema of the original rows. */
  Schema input() {
    return Schema.of(
        IntStream.range(0, columns.size())
            .mapToObj(i -> SparkTypes.field(name(i), columns.get(i)))
            .toList());
  }

  /** Returns the query. Each aggregate is named by its position. */
  GroupBy query() {
    return GroupBy.keys(IntStream.range(0, keyCount).mapToObj(Grouping::name).toList())
        .aggregate(
            IntStream.range(0, calls.size())
                .mapToObj(i -> calls.get(i).bind().as(Integer.toString(i)))
                .toList());
  }

  /** Whether a total that does not fit is an error. */
  boolean hasCheckedSum() {
    return calls.stream().anyMatch(call -> call.function().equals("sum"));
  }

  private static String name(int column) {
    return "c" + column;
  }
}

package dev.ashlar.bench.group;

import static dev.ashlar.bench.group.Query.call;

import dev.ashlar.type.DataType;
import dev.ashlar.type.Types;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntToLongFunction;

/** The data and the queries of the h2o group-by benchmark. */
final class H2o {
  static final List<Query> QUERIES =
      List.of(
          Query.of("q1", "id1", call("sum", "v1")),
          Query.of("q2", "id1 id2", call("sum", "v1")),
          Query.of("q3", "id3", call("sum", "v1"), call("avg", "v3")),
          Query.of("q4", "id4", call("avg", "v1"), call("avg", "v2"), call("avg", "v3")),
          Query.of("q5", "id6", call("sum", "v1"), call("sum", "v2"), call("sum", "v3")),
          Query.of("q6", "id4 id5", call("median", "v3"), call("stddev", "v3")),
          Query.of("q7", "id3", call("max", "v1"), call("min", "v2")),
          Query.of("q8", "id6", Query.topK("v3", 2)),
          Query.of("q9", "id2 id4", Query.corr("v1", "v2")),
          Query.of("q10", "id1 id2 id3 id4 id5 id6", call("sum", "v3"), Query.count()));

  private H2o() {}

  /**
   * Returns the table for this many rows.
   *
   * @param k the distinct values of the small ids, and the rows for each value of the large ones
   * @param nulls whether 5% of each id's distinct values and of each v's rows are null
   */
  static Table table(int rows, int k, DataType strings, boolean nulls) {
    int many = Math.max(1, rows / k);
    BiFunction<Integer, Integer, IntToLongFunction> id =
        (salt, bound) ->
            row -> {
              long value = Table.uniform(row, salt, bound);
              return nulls && value % 20 == 19 ? Long.MIN_VALUE : value + 1;
            };
    BiFunction<Integer, Integer, IntToLongFunction> v =
        (salt, bound) ->
            row ->
                nulls && Table.uniform(row, -salt, 20) == 0
                    ? Long.MIN_VALUE
                    : Table.uniform(row, salt, bound) + 1;
    return new Table(
        rows,
        List.of(
            Table.strings("id1", strings, k + 1, "id%03d"::formatted, id.apply(1, k)),
            Table.strings("id2", strings, k + 1, "id%03d"::formatted, id.apply(2, k)),
            Table.strings("id3", strings, many + 1, "id%010d"::formatted, id.apply(3, many)),
            Table.longs("id4", Types.INT32, id.apply(4, k)),
            Table.longs("id5", Types.INT32, id.apply(5, k)),
            Table.longs("id6", Types.INT32, id.apply(6, many)),
            Table.longs("v1", Types.INT32, v.apply(7, 5)),
            Table.longs("v2", Types.INT32, v.apply(8, 15)),
            Table.longs("v3", Types.FLOAT64, v.apply(9, 100_000_000))));
  }

  static Path file(int rows) throws IOException {
    return Table.file("h2o-" + rows, () -> table(rows, 100, Types.STRING, false), List.of());
  }
}

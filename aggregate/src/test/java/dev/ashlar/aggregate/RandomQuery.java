package dev.ashlar.aggregate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ashlar.aggregate.Oracle.Call;
import dev.ashlar.array.Batch;
import dev.ashlar.kernel.RowOrder;
import dev.ashlar.testing.Disguise;
import dev.ashlar.testing.RandomData;
import dev.ashlar.testing.Values;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.DecimalType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import dev.ashlar.type.Types;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A random table, a random query over it, and the oracle's answer. */
final class RandomQuery {
  /** A result that is right to within rounding. */
  private record About(double value) {}

  /** A result that is right up to the equality of group keys. */
  private record Equivalent(Object value) {}

  final List<Field> fields = new ArrayList<>();
  final Map<String, List<Object>> columns = new LinkedHashMap<>();
  final List<String> keys = new ArrayList<>();
  final int rowCount;
  private final List<Call> calls = new ArrayList<>();
  private final RandomData data;
  private final Random random;

  RandomQuery(RandomData data, int mostRows) {
    this.data = data;
    this.random = data.random();
    this.rowCount = random.nextInt(data.pick(List.of(3, mostRows, mostRows, mostRows)));
    for (int i = random.nextInt(4); i > 0; i--) {
      keys.add(column(data.type(data.pick(List.of(0, 0, 1, 2)))));
    }
    for (int i = random.nextInt(keys.isEmpty() ? 1 : 0, 5); i > 0; i--) {
      addCall();
    }
  }

  Schema schema() {
    return Schema.of(fields);
  }

  GroupBy groupBy() {
    return GroupBy.keys(keys).aggregate(calls.stream().map(Call::aggregate).toList());
  }

  /** Sorts the rows on the keys, if they have an order. */
  boolean sortRows() {
    if (!keys.stream()
        .allMatch(key -> RowOrder.isOrdered(schema().field(schema().indexOf(key)).type()))) {
      return false;
    }
    Function<Integer, Object> key =
        row -> keys.stream().map(name -> columns.get(name).get(row)).toList();
    List<Integer> order =
        IntStream.range(0, rowCount)
            .boxed()
            .sorted(Comparator.comparing(key, Oracle::compare))
            .toList();
    columns.replaceAll((_, values) -> order.stream().map(values::get).toList());
    return true;
  }

  /** Returns the table in batches of random sizes and, if asked, encodings. */
  List<Batch> batches(Disguise disguise, boolean reencode) {
    List<Batch> batches = new ArrayList<>();
    int most = data.pick(List.of(8, 100, rowCount + 1));
    for (int from = 0, to; from < rowCount; from = to) {
      to = Math.min(rowCount, from + random.nextInt(most + 1));
      List<List<Object>> part = new ArrayList<>();
      for (List<Object> column : columns.values()) {
        part.add(column.subList(from, to));
      }
      UnaryOperator<Field> change =
          field ->
              reencode && !field.type().equals(Types.BOOLEAN) && random.nextInt(4) == 0
                  ? field.withType(disguise.reencode(field.type()))
                  : field;
      batches.add(disguise.batch(Schema.of(fields.stream().map(change).toList()), to - from, part));
    }
    return batches;
  }

  void check(List<List<?>> rows) {
    Map<Object, List<Object>> expected = Oracle.groupBy(columns, rowCount, keys, calls);
    for (List<?> row : rows) {
      List<Object> values = expected.remove(Oracle.key(row.subList(0, keys.size())));
      assertThat(values)
          .as("the group of %s, once, in %s over %s", row, groupBy(), schema())
          .isNotNull();
      for (int i = 0; i < calls.size(); i++) {
        checkValue(
            row.get(keys.size() + i),
            values.get(i),
            calls.get(i).aggregate() + " over " + schema());
      }
    }
    assertThat(expected).as("missing groups").isEmpty();
  }

  private static void checkValue(Object actual, Object expected, String what) {
    switch (expected) {
      case About(double value) when Double.isFinite(value) ->
          assertThat((Double) actual)
              .as(what)
              .isCloseTo(value, within(1e-7 * (1 + Math.abs(value))));
      case About(double value) -> assertThat(actual).as(what).isEqualTo(value);
      case Equivalent(Object value) ->
          assertThat(Oracle.key(actual)).as(what).isEqualTo(Oracle.key(value));
      case null, default -> assertThat(actual).as(what).isEqualTo(Values.comparable(expected));
    }
  }

  private String column(DataType type) {
    String name = "c" + fields.size();
    fields.add(Field.of(name, type));
    columns.put(name, data.values(type, rowCount));
    return name;
  }

  private void addCall() {
    DataType any = data.type(data.pick(List.of(0, 0, 2)));
    DataType ordered = RowOrder.isOrdered(any) ? any : Types.STRING_VIEW;
    DataType small =
        data.pick(
            List.of(
                Types.INT8,
                Types.UINT16,
                Types.decimal(5, 1),
                Types.dictionary(Types.INT8, Types.INT16)));
    DataType real = data.pick(List.of(Types.FLOAT16, Types.FLOAT32, Types.FLOAT64));
    int k = data.pick(List.of(1, 3, 20));
    double fraction = data.pick(List.of(0.0, 0.5, 0.9, 1.0));
    switch (random.nextInt(24)) {
      case 0 -> add(Aggregate::count, false, rows -> (long) rows.size());
      case 1 -> add(Aggregate::count, false, rows -> (long) rows.size(), any, small);
      case 2 -> add(Aggregate::count, false, rows -> (long) rows.size(), any);
      case 3 ->
          unary(
              "sum",
              data.pick(List.of(Types.INT8, Types.INT32, Types.UINT32)),
              v -> Oracle.exactSum(v).longValueExact());
      case 4 ->
          unary("wrapping_sum", Types.INT64, v -> Oracle.exactSum(v).toBigInteger().longValue());
      case 5 ->
          unary(
              "sum",
              data.pick(
                  List.of(
                      Types.UINT64,
                      new DecimalType(18, 0, 64),
                      Types.decimal(28, 3),
                      Types.decimal(60, 5))),
              Oracle::exactSum);
      case 6 ->
          unary(
              "sum",
              real,
              v -> v.stream().mapToDouble(x -> ((Number) x).doubleValue()).reduce(0, Double::sum));
      case 7 ->
          numeric(
              "avg",
              1,
              rows -> Oracle.mean(Oracle.doubles(rows, 0)),
              data.pick(List.of(real, Types.INT16)));
      case 8 ->
          unary(
              "avg",
              data.pick(List.of(Types.decimal(5, 1), Types.decimal(30, 1))),
              v ->
                  Oracle.exactSum(v).divide(BigDecimal.valueOf(v.size()), 5, RoundingMode.HALF_UP));
      case 9 ->
          unary(
              "min",
              random.nextBoolean() ? real : ordered,
              v -> Collections.min(v, Oracle::compare));
      case 10 -> unary("max", ordered, v -> Collections.max(v, Oracle::compare));
      case 11 ->
          add(
              named("first"),
              true,
              rows -> rows.isEmpty() ? null : rows.getFirst().getFirst(),
              any);
      case 12 ->
          add(named("last"), true, rows -> rows.isEmpty() ? null : rows.getLast().getFirst(), any);
      case 13 -> unary("last_not_null", any, List::getLast);
      case 14 ->
          numeric("var_samp", 2, rows -> Oracle.coMoment(rows, 0, 0) / (rows.size() - 1), small);
      case 15 ->
          numeric(
              "covar_pop", 1, rows -> Oracle.coMoment(rows, 0, 1) / rows.size(), small, Types.INT8);
      case 16 -> unary("bool_and", Types.BOOLEAN, v -> !v.contains(false));
      case 17 ->
          unary(
              "bit_and",
              Types.INT32,
              v -> v.stream().mapToInt(x -> (Integer) x).reduce(-1, (a, b) -> a & b));
      case 18 ->
          unary(
              "bit_xor",
              Types.INT64,
              v -> v.stream().mapToLong(x -> (Long) x).reduce(0, (a, b) -> a ^ b));
      case 19 ->
          add(
              c -> Aggregate.percentile(c[0], fraction),
              false,
              rows ->
                  rows.isEmpty()
                      ? null
                      : new About(Oracle.percentile(Oracle.doubles(rows, 0), fraction)),
              random.nextBoolean() ? real : small);
      case 20 ->
          add(
              c -> Aggregate.topK(c[0], k),
              false,
              rows ->
                  new Equivalent(
                      firsts(rows).stream()
                          .sorted((a, b) -> Oracle.compare(b, a))
                          .limit(k)
                          .toList()),
              ordered);
      case 21 -> add(named("collect_list"), false, RandomQuery::firsts, any);
      case 22 ->
          add(
              c -> Aggregate.of("objects", Examples.OBJECT_SUM, c),
              false,
              rows -> Oracle.exactSum(firsts(rows)).longValue(),
              Types.INT32);
      default ->
          add(
              c -> Aggregate.of("flat", Examples.FLAT_SUM, c),
              false,
              rows -> Oracle.exactSum(firsts(rows)).longValue(),
              Types.INT32);
    }
  }

  private static Function<String[], Aggregate> named(String function) {
    return arguments -> Aggregate.call(function, arguments);
  }

  private static List<Object> firsts(List<List<Object>> rows) {
    return rows.stream().map(List::getFirst).toList();
  }

  private void unary(String function, DataType type, Function<List<Object>, Object> compute) {
    add(named(function), false, rows -> rows.isEmpty() ? null : compute.apply(firsts(rows)), type);
  }

  private void numeric(
      String function,
      int leastRows,
      Function<List<List<Object>>, Double> compute,
      DataType... types) {
    add(
        named(function),
        false,
        rows -> rows.size() < leastRows ? null : new About(compute.apply(rows)),
        types);
  }

  private void add(
      Function<String[], Aggregate> make,
      boolean keepsNulls,
      Function<List<List<Object>>, Object> compute,
      DataType... types) {
    List<String> arguments = Arrays.stream(types).map(this::column).toList();
    boolean distinct = types.length > 0 && random.nextInt(4) == 0;
    String filter = random.nextInt(4) == 0 ? column(Types.BOOLEAN) : null;
    Aggregate aggregate = make.apply(arguments.toArray(String[]::new));
    aggregate = distinct ? aggregate.distinct() : aggregate;
    Function<List<List<Object>>, Object> expected =
        rows -> {
          Object value = compute.apply(rows);
          return !distinct || value instanceof About || value instanceof Equivalent
              ? value
              : new Equivalent(value);
        };
    calls.add(
        new Call(
            filter == null ? aggregate : aggregate.filter(filter),
            arguments,
            keepsNulls,
            distinct,
            filter,
            expected));
  }
}

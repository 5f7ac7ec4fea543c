package dev.ashlar.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ashlar.array.Interval;
import dev.ashlar.array.UnionValue;
import dev.ashlar.testing.Values;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Grouping by maps and lists of Java values, as plainly as it can be written. */
public final class Oracle {
  /** An aggregate, and the same thing in plain Java over one group's rows of arguments. */
  record Call(
      Aggregate aggregate,
      List<String> arguments,
      boolean keepsNulls,
      boolean distinct,
      String filter,
      Function<List<List<Object>>, Object> compute) {}

  private Oracle() {}

  /** Returns the aggregates' values by normalised key. */
  static Map<Object, List<Object>> groupBy(
      Map<String, List<Object>> columns, int rowCount, List<String> keys, List<Call> calls) {
    Map<Object, List<Integer>> groups =
        new HashMap<>(keys.isEmpty() ? Map.of(List.of(), new ArrayList<>()) : Map.of());
    for (int row = 0; row < rowCount; row++) {
      groups.computeIfAbsent(key(row(columns, keys, row)), _ -> new ArrayList<>()).add(row);
    }
    Map<Object, List<Object>> result = new HashMap<>();
    groups.forEach((key, rows) ->
        result.put(key, calls.stream().map(call -> evaluate(call, columns, rows)).toList()));
    return result;
  }

  private static Object evaluate(Call call, Map<String, List<Object>> columns, List<Integer> rows) {
    Set<Object> seen = new HashSet<>();
    return call.compute()
        .apply(
            rows.stream()
                .filter(row ->
                    call.filter() == null
                        || Objects.equals(columns.get(call.filter()).get(row), true))
                .map(row -> row(columns, call.arguments(), row))
                .filter(values -> call.keepsNulls() || !values.contains(null))
                .filter(values -> !call.distinct() || seen.add(key(values)))
                .toList());
  }

  private static List<Object> row(Map<String, List<Object>> columns, List<String> names, int row) {
    return names.stream().map(name -> columns.get(name).get(row)).toList();
  }

  /** Returns a value that equals another exactly when the two are the same group key. */
  public static Object key(Object value) {
    return switch (value) {
      case Double real -> real + 0.0;
      case Float real -> real + 0.0f;
      case List<?> list when !list.isEmpty() && list.getFirst() instanceof Map.Entry ->
          list.stream().collect(Collectors.groupingBy(Oracle::key, Collectors.counting()));
      case List<?> list -> list.stream().map(Oracle::key).toList();
      case Map.Entry<?, ?> entry -> Arrays.asList(key(entry.getKey()), key(entry.getValue()));
      case Map<?, ?> struct -> struct.values().stream().map(Oracle::key).toList();
      case UnionValue union -> new UnionValue(union.child(), key(union.value()));
      case null, default -> Values.comparable(value);
    };
  }

  @SuppressWarnings("unchecked")
  static int compare(Object left, Object right) {
    if (left == null || right == null) {
      return Boolean.compare(left != null, right != null);
    }
    return switch (left) {
      case Double _, Float _ ->
          Double.compare(((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
      case String text -> compare(text.getBytes(UTF_8), ((String) right).getBytes(UTF_8));
      case byte[] bytes -> Arrays.compareUnsigned(bytes, (byte[]) right);
      case List<?> list ->
          Arrays.compare(list.toArray(), ((List<?>) right).toArray(), Oracle::compare);
      case Map<?, ?> struct ->
          compare(new ArrayList<>(struct.values()), new ArrayList<>(((Map<?, ?>) right).values()));
      case UnionValue union ->
          compare(
              List.of(union.child(), union.value()),
              List.of(((UnionValue) right).child(), ((UnionValue) right).value()));
      case Interval months -> Integer.compare(months.months(), ((Interval) right).months());
      default -> ((Comparable<Object>) left).compareTo(right);
    };
  }

  static BigDecimal exactSum(List<Object> values) {
    return values.stream()
        .map(value -> new BigDecimal(value.toString()))
        .reduce(BigDecimal.ZERO, BigDecimal::add);
  }

  static double[] doubles(List<List<Object>> rows, int column) {
    return rows.stream().mapToDouble(row -> ((Number) row.get(column)).doubleValue()).toArray();
  }

  static double mean(double[] values) {
    return Arrays.stream(values).reduce(0, Double::sum) / values.length;
  }

  /** Returns the sum of the products of two columns' deviations from their means. */
  static double coMoment(List<List<Object>> rows, int left, int right) {
    double[] xs = doubles(rows, left);
    double[] ys = doubles(rows, right);
    double xMean = mean(xs);
    double yMean = mean(ys);
    return IntStream.range(0, xs.length).mapToDouble(i -> (xs[i] - xMean) * (ys[i] - yMean)).sum();
  }

  static double percentile(double[] values, double fraction) {
    double[] sorted = Arrays.stream(values).map(value -> value + 0.0).sorted().toArray();
    double rank = fraction * (sorted.length - 1);
    double low = sorted[(int) Math.floor(rank)];
    double high = sorted[(int) Math.ceil(rank)];
    return Double.compare(low, high) == 0
        ? low
        : (Math.ceil(rank) - rank) * low + (rank - Math.floor(rank)) * high;
  }
}

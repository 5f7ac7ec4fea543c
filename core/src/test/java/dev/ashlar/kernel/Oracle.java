package dev.ashlar.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ashlar.array.Array;
import dev.ashlar.array.Interval;
import dev.ashlar.array.UnionValue;
import dev.ashlar.testing.RandomData;
import dev.ashlar.testing.Values;
import dev.ashlar.type.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the kernels should give, worked out on plain Java values. */
final class Oracle {
  private Oracle() {}

  static void assertHolds(Array array, DataType type, List<?> values) {
    array.validate();
    assertThat(array.type()).isEqualTo(type);
    assertThat(Values.of(array)).isEqualTo(Values.comparable(values));
  }

  static void assertRefused(String cause, Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  static List<Object> list(Object... values) {
    return Arrays.asList(values);
  }

  static DataType orderedType(RandomData data, int depth) {
    return Stream.generate(() -> data.type(depth))
        .filter(RowOrder::isOrdered)
        .findFirst()
        .orElseThrow();
  }

  @SuppressWarnings("unchecked")
  static int compare(Object left, Object right) {
    if (left == null || right == null) {
      return Boolean.compare(right == null, left == null);
    }
    return switch (left) {
      case String text -> compare(text.getBytes(UTF_8), ((String) right).getBytes(UTF_8));
      case byte[] bytes -> Arrays.compareUnsigned(bytes, (byte[]) right);
      case Float _, Double _ ->
          Double.compare(((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
      case Interval interval -> Integer.compare(interval.months(), ((Interval) right).months());
      case List<?> list ->
          Arrays.compare(list.toArray(), ((List<?>) right).toArray(), Oracle::compare);
      case Map<?, ?> struct ->
          compare(new ArrayList<>(struct.values()), new ArrayList<>(((Map<?, ?>) right).values()));
      case UnionValue(int child, Object value) ->
          compare(
              list(child, value), list(((UnionValue) right).child(), ((UnionValue) right).value()));
      default -> ((Comparable<Object>) left).compareTo(right);
    };
  }
}

package dev.ashlar.testing;

import dev.ashlar.array.Array;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.UnionValue;
import java.nio.ByteBuffer;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Makes the Java values of arrays comparable by {@code equals}, for plain oracles. */
public final class Values {
  private Values() {}

  /** Returns the values of an array, as {@link #comparable} gives them. */
  public static Object of(Array array) {
    return comparable(array.toList());
  }

  /** Returns every row of a reader, as {@link #comparable} gives them. */
  public static List<List<?>> rows(BatchReader reader) {
    List<List<?>> rows = new ArrayList<>();
    reader.forEach(batch -> {
      for (int row = 0; row < batch.rowCount(); row++) {
        rows.add((List<?>) comparable(batch.row(row)));
      }
    });
    return rows;
  }

  /** Returns the value with each {@code byte[]} in it, at any depth, wrapped in a ByteBuffer. */
  public static Object comparable(Object value) {
    return switch (value) {
      case null -> null;
      case byte[] bytes -> ByteBuffer.wrap(bytes);
      case List<?> list -> list.stream().map(Values::comparable).toList();
      case Map.Entry<?, ?> entry ->
          new AbstractMap.SimpleImmutableEntry<>(
              comparable(entry.getKey()), comparable(entry.getValue()));
      case Map<?, ?> struct -> {
        Map<Object, Object> fields = new LinkedHashMap<>();
        struct.forEach((name, field) -> fields.put(name, comparable(field)));
        yield fields;
      }
      case UnionValue union -> new UnionValue(union.child(), comparable(union.value()));
      default -> value;
    };
  }
}

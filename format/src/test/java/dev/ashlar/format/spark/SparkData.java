package dev.ashlar.format.spark;

import static java.util.stream.Collectors.joining;

import dev.ashlar.array.Batch;
import dev.ashlar.array.Interval;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.testing.Disguise;
import dev.ashlar.testing.RandomData;
import dev.ashlar.type.DataType.Repeated;
import dev.ashlar.type.DataType.StructType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import java.time.LocalTime;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Random Spark types, and values that they hold exactly. */
final class SparkData {
  private static final List<String> LEAVES =
      List.of(
          "boolean",
          "tinyint",
          "smallint",
          "int",
          "bigint",
          "float",
          "double",
          "date",
          "timestamp",
          "timestamp_ntz",
          "timestamp_ntz(9)",
          "timestamp_ltz(9)",
          "time(9)",
          "time(6)",
          "interval year to month",
          "interval day to second",
          "interval",
          "decimal(7,2)",
          "decimal(18,0)",
          "decimal(19,4)",
          "decimal(38,10)",
          "string",
          "string",
          "string",
          "binary",
          "variant",
          "void");

  final RandomData data;
  final String ddl;
  final Schema schema;
  final int rowCount;
  final List<List<Object>> columns = new ArrayList<>();

  SparkData(long seed) {
    data = new RandomData(seed);
    int width = data.pick(List.of(1, 2, 3, 5, 5, 5, 70));
    ddl = fields(width, width > 5 ? 0 : 3, " ");
    schema = SparkSchema.parse(ddl);
    rowCount = data.pick(List.of(0, 1, 3, 20, 20, 70, width > 2 ? 9 : 600));
    for (Field field : schema.fields()) {
      List<Object> values = new ArrayList<>(data.values(field.type(), rowCount));
      values.replaceAll(value -> exact(field, value));
      columns.add(values);
    }
  }

  List<Object> row(int row) {
    return columns.stream().map(column -> column.get(row)).toList();
  }

  /** Returns the values in other encodings, sliced and with garbage under their nulls. */
  Batch disguised(MemoryPool pool) {
    Disguise disguise = new Disguise(data, pool);
    Schema other =
        Schema.of(
            schema.fields().stream().map(f -> f.withType(disguise.reencode(f.type()))).toList());
    return disguise.batch(other, rowCount, columns);
  }

  private String fields(int count, int depth, String separator) {
    return IntStream.range(0, count)
        .mapToObj(i -> "f" + i + separator + type(depth))
        .collect(joining(", "));
  }

  private String type(int depth) {
    return switch (depth == 0 ? -1 : data.random().nextInt(7)) {
      case 0, 1 -> "array<" + type(depth - 1) + ">";
      case 2 -> {
        String key = type(depth - 1);
        yield "map<%s, %s>".formatted(key.equals("void") ? "int" : key, type(depth - 1));
      }
      case 3 -> "struct<" + fields(data.random().nextInt(4), depth - 1, ": ") + ">";
      default -> data.pick(LEAVES);
    };
  }

  private static Object exact(Field field, Object value) {
    String declared = field.metadata().get(SparkSchema.TYPE_KEY);
    return switch (value) {
      case null -> null;
      case LocalTime time when declared != null ->
          time.truncatedTo(java.time.temporal.ChronoUnit.MICROS);
      case Interval span -> new Interval(span.months(), span.days(), span.nanos() / 1000 * 1000);
      case Map<?, ?> struct -> {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (Field child : ((StructType) field.type()).children()) {
          Object part = struct.get(child.name());
          fields.put(
              child.name(), part == null && !child.nullable() ? new byte[0] : exact(child, part));
        }
        yield fields;
      }
      case Map.Entry<?, ?> entry -> {
        List<Field> parts = ((StructType) field.type()).children();
        yield new AbstractMap.SimpleImmutableEntry<>(
            exact(parts.get(0), entry.getKey()), exact(parts.get(1), entry.getValue()));
      }
      case List<?> list ->
          list.stream().map(e -> exact(((Repeated) field.type()).element(), e)).toList();
      default -> value;
    };
  }
}

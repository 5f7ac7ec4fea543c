package dev.ashlar.format.ipc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.array.BytesArray;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.Interval;
import dev.ashlar.array.NullArray;
import dev.ashlar.array.RepeatedArray;
import dev.ashlar.array.RunEndArray;
import dev.ashlar.array.StructArray;
import dev.ashlar.array.UnionArray;
import dev.ashlar.array.ViewArray;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.Addressing;
import dev.ashlar.type.DataType.BytesType;
import dev.ashlar.type.DataType.DecimalType;
import dev.ashlar.type.DataType.DictionaryType;
import dev.ashlar.type.DataType.FixedBinaryType;
import dev.ashlar.type.DataType.FixedListType;
import dev.ashlar.type.DataType.FloatType;
import dev.ashlar.type.DataType.IntType;
import dev.ashlar.type.DataType.IntervalType;
import dev.ashlar.type.DataType.ListType;
import dev.ashlar.type.DataType.MapType;
import dev.ashlar.type.DataType.RunEndType;
import dev.ashlar.type.DataType.StructType;
import dev.ashlar.type.DataType.UnionType;
import dev.ashlar.type.DataType.Unit;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import dev.ashlar.type.Types;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import java.util.zip.GZIPInputStream;

/** The expected contents of one of Arrow's integration cases, from its JSON. */
final class GoldJson {
  private final JsonNode root;
  private final Map<Long, JsonNode> dictionaries = new HashMap<>();

  GoldJson(Path data) throws IOException {
    Path gzip = Path.of(data.toString().replaceAll("\\.\\w+$", ".json.gz"));
    try (InputStream in = new GZIPInputStream(Files.newInputStream(gzip))) {
      String json = new String(in.readAllBytes(), UTF_8);
      // This stream's bytes have the usual names for a map's children; its file has the JSON's.
      boolean renamed = data.endsWith("generated_map_non_canonical.stream");
      root = new ObjectMapper().readTree(renamed ? json.replace("\"some_", "\"") : json);
    }
    root.path("dictionaries")
        .forEach(entry -> dictionaries.put(entry.get("id").asLong(), entry.at("/data/columns/0")));
  }

  void assertEquals(Schema schema, List<Batch> batches) {
    JsonNode fields = root.at("/schema/fields");
    assertThat(schema).isEqualTo(new Schema(fields(fields), metadata(root.get("schema"))));
    assertThat(batches).hasSize(root.get("batches").size());
    for (int b = 0; b < batches.size(); b++) {
      Batch batch = batches.get(b);
      JsonNode expected = root.get("batches").get(b);
      assertThat(batch.rowCount()).isEqualTo(expected.get("count").asInt());
      for (int c = 0; c < schema.size(); c++) {
        for (int row = 0; row < batch.rowCount(); row++) {
          assertValue(batch.column(c), row, fields.get(c), expected.get("columns").get(c), row);
        }
      }
    }
  }

  private void assertValue(Array array, int row, JsonNode field, JsonNode column, int at) {
    if (array instanceof NullArray || column.path("VALIDITY").path(at).asInt(1) == 0) {
      assertThat(array.isNull(row)).isTrue();
      return;
    }
    assertThat(array.validity() == null || array.validity().get(row)).isTrue();
    JsonNode data = column.path("DATA").path(at);
    JsonNode fields = field.path("children");
    JsonNode children = column.path("children");
    switch (array) {
      case NullArray _ -> throw new AssertionError();
      case BooleanArray bits -> assertThat(bits.getBoolean(row)).isEqualTo(data.asBoolean());
      case FixedWidthArray fixed -> assertFixed(fixed, row, data);
      case ViewArray views -> assertThat(views.getBytes(row)).isEqualTo(view(views, column, at));
      case BytesArray bytes -> assertThat(bytes.getBytes(row)).isEqualTo(bytes(bytes, data));
      case DictionaryArray keys -> {
        JsonNode values = dictionaries.get(field.at("/dictionary/id").asLong());
        assertValue(keys.values(), keys.valueIndex(row), field, values, data.asInt());
      }
      case RunEndArray runs -> {
        int run = 0;
        while (children.get(0).get("DATA").get(run).asLong() <= at) {
          run++;
        }
        assertValue(runs.values(), runs.valueIndex(row), fields.get(1), children.get(1), run);
      }
      case StructArray struct -> {
        for (int i = 0; i < fields.size(); i++) {
          assertValue(struct.child(i), row, fields.get(i), children.get(i), at);
        }
      }
      case UnionArray union -> {
        int child = union.type().typeIds().indexOf(column.get("TYPE_ID").get(at).asInt());
        int slot = union.type().dense() ? column.get("OFFSET").get(at).asInt() : at;
        assertThat(union.childIndex(row)).isEqualTo(child);
        assertValue(
            union.childOf(row), union.childRow(row), fields.get(child), children.get(child), slot);
      }
      case RepeatedArray list -> {
        int size = field.at("/type/listSize").asInt();
        int start = column.path("OFFSET").path(at).asInt(at * size);
        int count = column.path("OFFSET").path(at + 1).asInt(start + size) - start;
        count = column.path("SIZE").path(at).asInt(count);
        assertThat(list.end(row) - list.start(row)).isEqualTo(count);
        for (int i = 0; i < count; i++) {
          assertValue(
              list.elements(), list.start(row) + i, fields.get(0), children.get(0), start + i);
        }
      }
    }
  }

  private static void assertFixed(FixedWidthArray array, int row, JsonNode data) {
    Object expected =
        switch (array.type()) {
          case FloatType t ->
              t.bits() == 64 ? (Object) data.asDouble() : (Object) data.floatValue();
          case DecimalType t -> new BigDecimal(new BigInteger(data.asText()), t.scale());
          case FixedBinaryType _ -> HexFormat.of().parseHex(data.asText());
          case IntervalType t when t.byteWidth() > 4 ->
              new Interval(
                  data.path("months").asInt(),
                  data.path("days").asInt(),
                  data.path("nanoseconds").asLong()
                      + 1_000_000 * data.path("milliseconds").asLong());
          default -> null;
        };
    if (expected == null) {
      assertThat(array.getLong(row)).isEqualTo(new BigInteger(data.asText()).longValue());
    } else {
      assertThat(array.get(row)).isEqualTo(expected);
    }
  }

  private static byte[] bytes(BytesArray array, JsonNode text) {
    return array.type().utf8()
        ? text.asText().getBytes(UTF_8)
        : HexFormat.of().parseHex(text.asText());
  }

  private static byte[] view(ViewArray array, JsonNode column, int at) {
    JsonNode view = column.get("VIEWS").get(at);
    if (view.has("INLINED")) {
      return bytes(array, view.get("INLINED"));
    }
    String hex = column.get("VARIADIC_DATA_BUFFERS").get(view.get("BUFFER_INDEX").asInt()).asText();
    int start = view.get("OFFSET").asInt();
    return HexFormat.of().parseHex(hex, 2 * start, 2 * (start + view.get("SIZE").asInt()));
  }

  private static List<Field> fields(JsonNode list) {
    return elements(list).map(GoldJson::field).toList();
  }

  private static Field field(JsonNode field) {
    DataType type = type(field.get("type"), fields(field.path("children")));
    JsonNode encoding = field.get("dictionary");
    if (encoding != null) {
      IntType keys = (IntType) type(encoding.get("indexType"), List.of());
      type = new DictionaryType(keys, type, encoding.get("isOrdered").asBoolean());
    }
    return new Field(
        field.get("name").asText(), type, field.get("nullable").asBoolean(), metadata(field));
  }

  private static DataType type(JsonNode type, List<Field> children) {
    String name = type.get("name").asText();
    String unit = type.path("unit").asText();
    Addressing addressing =
        Addressing.valueOf(
            (name.startsWith("large") ? "LARGE_" : "")
                + (name.endsWith("view") ? "VIEWS" : "OFFSETS"));
    return switch (name.replace("large", "").replace("view", "")) {
      case "null" -> Types.NULL;
      case "bool" -> Types.BOOLEAN;
      case "int" -> new IntType(type.get("bitWidth").asInt(), type.get("isSigned").asBoolean());
      case "floatingpoint" ->
          new FloatType(
              Map.of("HALF", 16, "SINGLE", 32, "DOUBLE", 64).get(type.get("precision").asText()));
      case "decimal" ->
          new DecimalType(
              type.get("precision").asInt(),
              type.get("scale").asInt(),
              type.path("bitWidth").asInt(128));
      case "date" -> unit.equals("DAY") ? Types.DATE32 : Types.DATE64;
      case "time" -> Types.time(Unit.valueOf(unit));
      case "timestamp" -> Types.timestamp(Unit.valueOf(unit), type.path("timezone").textValue());
      case "duration" -> Types.duration(Unit.valueOf(unit));
      case "interval" -> IntervalType.valueOf(unit);
      case "fixedsizebinary" -> Types.fixedBinary(type.get("byteWidth").asInt());
      case "utf8", "binary" -> new BytesType(name.contains("utf8"), addressing);
      case "list" -> new ListType(children.getFirst(), addressing);
      case "fixedsizelist" -> new FixedListType(children.getFirst(), type.get("listSize").asInt());
      case "map" -> new MapType(children.getFirst(), type.get("keysSorted").asBoolean());
      case "struct" -> new StructType(children);
      case "union" ->
          new UnionType(
              children,
              elements(type.get("typeIds")).map(JsonNode::asInt).toList(),
              type.get("mode").asText().equals("DENSE"));
      case "runendencoded" -> new RunEndType(children.get(0), children.get(1));
      default -> throw new AssertionError(name);
    };
  }

  private static Map<String, String> metadata(JsonNode owner) {
    return elements(owner.path("metadata"))
        .collect(
            Collectors.toMap(pair -> pair.get("key").asText(), pair -> pair.get("value").asText()));
  }

  private static Stream<JsonNode> elements(JsonNode list) {
    return StreamSupport.stream(list.spliterator(), false);
  }
}

package dev.ashlar.format.spark;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.DOUBLE;
import static dev.ashlar.memory.Layouts.FLOAT;
import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;
import static dev.ashlar.memory.Layouts.SHORT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ashlar.format.spark.SparkType.Kind;
import dev.ashlar.type.DataType.DecimalType;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;

/** Drives the writer and the readers by type, with values in the JSON form of the golden cases. */
final class Json {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final HexFormat HEX = HexFormat.of();

  private Json() {}

  static UnsafeWriter write(UnsafeWriter writer, SparkType type, JsonNode value) {
    if (type.field().type() instanceof DecimalType decimal) {
      BigDecimal number = value.isNull() ? null : new BigDecimal(value.asText());
      return writer.writeDecimal(number, decimal.precision(), decimal.scale());
    }
    if (value.isNull()) {
      return switch (type.kind()) {
        case INTERVAL -> writer.writeNullInterval();
        case NANO_TIMESTAMP -> writer.writeNanoTimestamp(null);
        default -> writer.writeNull();
      };
    }
    List<SparkType> children = type.children();
    return switch (type.kind()) {
      case VOID, WIDE_DECIMAL -> throw new AssertionError(type);
      case BOOLEAN -> writer.writeBoolean(value.asBoolean());
      case BYTE -> writer.writeByte((byte) value.asInt());
      case SHORT -> writer.writeShort((short) value.asInt());
      case INT -> writer.writeInt(value.asInt());
      case LONG -> writer.writeLong(Long.parseLong(value.asText()));
      case FLOAT -> writer.writeFloat(Float.intBitsToFloat((int) bits(value)));
      case DOUBLE -> writer.writeDouble(Double.longBitsToDouble(bits(value)));
      case INTERVAL ->
          writer.writeInterval(
              value.get("months").asInt(), value.get("days").asInt(), micros(value));
      case NANO_TIMESTAMP ->
          writer.writeNanoTimestamp(
              Instant.EPOCH.plusNanos(micros(value) * 1000 + value.get("nanos").asInt()));
      case BYTES ->
          type.ddl().equals("string") && value.isTextual()
              ? writer.writeString(value.asText())
              : writer.writeBytes(bytes(value.isObject() ? value.get("hex") : value));
      case VARIANT -> writer.writeVariant(bytes(value.get("value")), bytes(value.get("metadata")));
      case ARRAY -> writeArray(writer, children.getFirst(), value, element -> element);
      case MAP -> {
        writeArray(writer.beginMap(), children.get(0), value, entry -> entry.get(0));
        yield writeArray(writer, children.get(1), value, entry -> entry.get(1)).end();
      }
      case STRUCT -> {
        writer.beginRow(children.size());
        for (int i = 0; i < children.size(); i++) {
          write(writer, children.get(i), value.get(i));
        }
        yield writer.end();
      }
    };
  }

  private static UnsafeWriter writeArray(
      UnsafeWriter writer, SparkType type, JsonNode values, UnaryOperator<JsonNode> part) {
    writer.beginArray(slotType(type), values.size());
    values.forEach(value -> write(writer, type, part.apply(value)));
    return writer.end();
  }

  static UnsafeContainer view(SparkType type) {
    List<SparkType> children = type.children();
    return switch (type.kind()) {
      case ARRAY -> new UnsafeArray(slotType(children.getFirst()));
      case MAP -> new UnsafeMap(slotType(children.get(0)), slotType(children.get(1)));
      default -> new UnsafeRow(children.size());
    };
  }

  static JsonNode read(UnsafeContainer container, SparkType type) {
    List<SparkType> children = type.children();
    ArrayNode values = NODES.arrayNode();
    switch (container) {
      case UnsafeMap map -> {
        for (int i = 0; i < map.length(); i++) {
          values
              .addArray()
              .add(read(map.keys(), i, children.get(0)))
              .add(read(map.values(), i, children.get(1)));
        }
      }
      case UnsafeSlots slots -> {
        for (int i = 0; i < slots.length(); i++) {
          values.add(read(slots, i, children.get(slots instanceof UnsafeRow ? i : 0)));
        }
      }
    }
    return values;
  }

  private static JsonNode read(UnsafeSlots slots, int i, SparkType type) {
    if (slots.isNull(i) || type.kind() == Kind.VOID) {
      return NODES.nullNode();
    }
    if (type.field().type() instanceof DecimalType decimal) {
      return NODES.textNode(
          slots.getDecimal(i, decimal.precision(), decimal.scale()).toPlainString());
    }
    ObjectNode parts = NODES.objectNode();
    return switch (type.kind()) {
      case VOID, WIDE_DECIMAL -> throw new AssertionError(type);
      case BOOLEAN -> NODES.booleanNode(slots.getBoolean(i));
      case BYTE -> NODES.numberNode((int) slots.getByte(i));
      case SHORT -> NODES.numberNode((int) slots.getShort(i));
      case INT -> NODES.numberNode(slots.getInt(i));
      case LONG -> NODES.textNode(Long.toString(slots.getLong(i)));
      case FLOAT ->
          NODES.textNode("0x" + HEX.toHexDigits(Float.floatToRawIntBits(slots.getFloat(i))));
      case DOUBLE ->
          NODES.textNode("0x" + HEX.toHexDigits(Double.doubleToRawLongBits(slots.getDouble(i))));
      case INTERVAL ->
          parts
              .put("months", slots.getIntervalMonths(i))
              .put("days", slots.getIntervalDays(i))
              .put("micros", Long.toString(slots.getIntervalMicros(i)));
      case NANO_TIMESTAMP -> {
        Instant at = slots.getNanoTimestamp(i);
        long micros = at.getEpochSecond() * 1_000_000 + at.getNano() / 1000;
        yield parts.put("micros", Long.toString(micros)).put("nanos", at.getNano() % 1000);
      }
      case BYTES -> {
        byte[] bytes = slots.getBytes(i);
        if (type.ddl().equals("binary")) {
          yield NODES.textNode(HEX.formatHex(bytes));
        }
        boolean text = Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
        yield text ? NODES.textNode(slots.getString(i)) : parts.put("hex", HEX.formatHex(bytes));
      }
      case VARIANT ->
          parts
              .put("value", HEX.formatHex(slots.getVariantValue(i)))
              .put("metadata", HEX.formatHex(slots.getVariantMetadata(i)));
      case ARRAY, MAP, STRUCT -> read(slots.get(i, view(type)), type);
    };
  }

  private static SlotType slotType(SparkType type) {
    Kind kind = type.kind();
    return kind.referenced
        ? SlotType.REFERENCE
        : kind == Kind.VOID ? SlotType.LONG : SlotType.valueOf(kind.name());
  }

  private static long bits(JsonNode value) {
    return Long.parseUnsignedLong(value.asText().substring(2), 16);
  }

  private static long micros(JsonNode value) {
    return Long.parseLong(value.get("micros").asText());
  }

  private static byte[] bytes(JsonNode value) {
    return HEX.parseHex(value.asText());
  }
}

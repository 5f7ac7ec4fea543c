package dev.ashlar.array;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Renders the values of {@link Array#get} for people: on one line, and safe for a terminal. */
final class ValueText {
  private ValueText() {}

  /** Renders a table's cell, where a string needs no quotes. */
  static String cell(@Nullable Object value) {
    return value instanceof String text && !text.equals("null") ? escape(text) : of(value);
  }

  /** Renders a value for an error message. */
  static String brief(Object value) {
    String text = of(value);
    return text.length() <= 60 ? text : text.substring(0, 57) + "...";
  }

  static String of(@Nullable Object value) {
    return switch (value) {
      case null -> "null";
      case String text -> '"' + escape(text).replace("\"", "\\\"") + '"';
      case byte[] bytes -> "0x" + HexFormat.of().formatHex(bytes);
      case BigDecimal decimal -> decimal.toPlainString();
      case UnionValue union -> of(union.value());
      case Map.Entry<?, ?> entry -> of(entry.getKey()) + ": " + of(entry.getValue());
      case List<?> list -> list.stream().map(ValueText::of).collect(joining(", ", "[", "]"));
      case Map<?, ?> fields ->
          fields.entrySet().stream()
              .map(field -> cell(field.getKey()) + ": " + of(field.getValue()))
              .collect(joining(", ", "{", "}"));
      default -> value.toString();
    };
  }

  static String escape(String text) {
    StringBuilder out = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '\n' -> out.append("\\n");
        case '\r' -> out.append("\\r");
        case '\t' -> out.append("\\t");
        case '\\' -> out.append("\\\\");
        default -> out.append(isControl(c) ? "\\u%04x".formatted((int) c) : String.valueOf(c));
      }
    }
    return out.toString();
  }

  /** Line separators and changes of writing direction rearrange a table as controls do. */
  private static boolean isControl(char c) {
    return Character.isISOControl(c)
        || (c >= 0x2028 && c <= 0x202E)
        || (c >= 0x2066 && c <= 0x2069);
  }
}

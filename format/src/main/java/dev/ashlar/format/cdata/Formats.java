package dev.ashlar.format.cdata;

import static dev.ashlar.format.layout.ArrowLayout.invalid;
import static dev.ashlar.format.layout.ArrowLayout.onlyChild;
import static java.util.stream.Collectors.joining;

import dev.ashlar.array.InvalidDataException;
import dev.ashlar.format.layout.ArrowLayout;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.Addressing;
import dev.ashlar.type.DataType.DecimalType;
import dev.ashlar.type.DataType.DictionaryType;
import dev.ashlar.type.DataType.FixedBinaryType;
import dev.ashlar.type.DataType.FixedListType;
import dev.ashlar.type.DataType.IntervalType;
import dev.ashlar.type.DataType.ListType;
import dev.ashlar.type.DataType.MapType;
import dev.ashlar.type.DataType.RunEndType;
import dev.ashlar.type.DataType.StructType;
import dev.ashlar.type.DataType.TimestampType;
import dev.ashlar.type.DataType.UnionType;
import dev.ashlar.type.DataType.Unit;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The format strings of {@code ArrowSchema}, to and from types. */
final class Formats {
  private static final String UNITS = "smun";
  private static final Map<String, DataType> PLAIN = new HashMap<>();
  private static final Map<DataType, String> PLAIN_FORMATS = new HashMap<>();
  private static final Map<Addressing, String> LISTS =
      Map.of(
          Addressing.OFFSETS, "+l",
          Addressing.LARGE_OFFSETS, "+L",
          Addressing.VIEWS, "+vl",
          Addressing.LARGE_VIEWS, "+vL");

  static {
    plain("n b", Types.NULL, Types.BOOLEAN);
    plain("c s i l", Types.INT8, Types.INT16, Types.INT32, Types.INT64);
    plain("C S I L", Types.UINT8, Types.UINT16, Types.UINT32, Types.UINT64);
    plain("e f g", Types.FLOAT16, Types.FLOAT32, Types.FLOAT64);
    plain("z Z vz", Types.BINARY, Types.LARGE_BINARY, Types.BINARY_VIEW);
    plain("u U vu", Types.STRING, Types.LARGE_STRING, Types.STRING_VIEW);
    plain("tdD tdm", Types.DATE32, Types.DATE64);
    plain("tiM tiD tin", IntervalType.values());
    for (Unit unit : Unit.values()) {
      plain("tt" + letter(unit) + " tD" + letter(unit), Types.time(unit), Types.duration(unit));
    }
  }

  private Formats() {}

  private static void plain(String formats, DataType... types) {
    String[] each = formats.split(" ", -1);
    for (int i = 0; i < types.length; i++) {
      PLAIN.put(each[i], types[i]);
      PLAIN_FORMATS.put(types[i], each[i]);
    }
  }

  static String of(DataType type) {
    return switch (type) {
      case DictionaryType t -> of(t.keys());
      case DecimalType t ->
          "d:" + t.precision() + "," + t.scale() + (t.bits() == 128 ? "" : "," + t.bits());
      case FixedBinaryType t -> "w:" + t.byteWidth();
      case TimestampType t ->
          "ts" + letter(t.unit()) + ":" + Objects.requireNonNullElse(t.zone(), "");
      case ListType t -> Objects.requireNonNull(LISTS.get(t.addressing()));
      case FixedListType t -> "+w:" + t.size();
      case StructType _ -> "+s";
      case MapType _ -> "+m";
      case RunEndType _ -> "+r";
      case UnionType t ->
          t.typeIds().stream()
              .map(String::valueOf)
              .collect(joining(",", t.dense() ? "+ud:" : "+us:", ""));
      default -> Objects.requireNonNull(PLAIN_FORMATS.get(type));
    };
  }

  static DataType parse(String format, List<Field> children, boolean keysSorted) {
    try {
      DataType type = PLAIN.get(format);
      type = type != null ? type : parseWithDetails(format, children, keysSorted);
      ArrowLayout.requireChildren(children, ArrowLayout.children(type).size());
      return type;
    } catch (IllegalArgumentException e) {
      throw new InvalidDataException("the format '" + format + "' is wrong: " + e.getMessage(), e);
    }
  }

  @SuppressWarnings("EnumOrdinal") // The letters are in the order of the units.
  private static DataType parseWithDetails(String format, List<Field> children, boolean sorted) {
    int split = format.indexOf(':') + 1;
    String head = split == 0 ? format : format.substring(0, split);
    String details = format.substring(head.length());
    return switch (head) {
      case "d:" -> decimal(numbers(details));
      case "w:" -> Types.fixedBinary(Integer.parseInt(details));
      case "tss:", "tsm:", "tsu:", "tsn:" ->
          Types.timestamp(
              Unit.values()[UNITS.indexOf(head.charAt(2))], details.isEmpty() ? null : details);
      case "+w:" -> new FixedListType(onlyChild(children), Integer.parseInt(details));
      case "+s" -> new StructType(children);
      case "+m" -> new MapType(onlyChild(children), sorted);
      case "+ud:", "+us:" -> new UnionType(children, numbers(details), head.equals("+ud:"));
      case "+r" -> {
        ArrowLayout.requireChildren(children, 2);
        yield new RunEndType(children.get(0), children.get(1));
      }
      default ->
          LISTS.entrySet().stream()
              .filter(list -> list.getValue().equals(format))
              .map(list -> new ListType(onlyChild(children), list.getKey()))
              .findAny()
              .orElseThrow(() -> invalid("the format '%s' is unknown", format));
    };
  }

  private static DecimalType decimal(List<Integer> numbers) {
    if (numbers.size() != 2 && numbers.size() != 3) {
      throw new IllegalArgumentException("a decimal has a precision, a scale and perhaps a width");
    }
    return new DecimalType(
        numbers.get(0), numbers.get(1), numbers.size() > 2 ? numbers.get(2) : 128);
  }

  private static List<Integer> numbers(String list) {
    return list.isEmpty()
        ? List.of()
        : Arrays.stream(list.split(",", -1)).map(Integer::valueOf).toList();
  }

  @SuppressWarnings("EnumOrdinal")
  private static char letter(Unit unit) {
    return UNITS.charAt(unit.ordinal());
  }
}

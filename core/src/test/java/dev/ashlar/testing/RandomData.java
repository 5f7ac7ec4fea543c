package dev.ashlar.testing;

import static java.util.stream.Collectors.joining;

import dev.ashlar.array.Interval;
import dev.ashlar.array.RowHasher;
import dev.ashlar.array.UnionValue;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.Addressing;
import dev.ashlar.type.DataType.BooleanType;
import dev.ashlar.type.DataType.BytesType;
import dev.ashlar.type.DataType.DateType;
import dev.ashlar.type.DataType.DecimalType;
import dev.ashlar.type.DataType.DictionaryType;
import dev.ashlar.type.DataType.DurationType;
import dev.ashlar.type.DataType.FixedBinaryType;
import dev.ashlar.type.DataType.FixedListType;
import dev.ashlar.type.DataType.FixedWidth;
import dev.ashlar.type.DataType.FloatType;
import dev.ashlar.type.DataType.IntType;
import dev.ashlar.type.DataType.IntervalType;
import dev.ashlar.type.DataType.ListType;
import dev.ashlar.type.DataType.MapType;
import dev.ashlar.type.DataType.NullType;
import dev.ashlar.type.DataType.RunEndType;
import dev.ashlar.type.DataType.StructType;
import dev.ashlar.type.DataType.TimeType;
import dev.ashlar.type.DataType.TimestampType;
import dev.ashlar.type.DataType.UnionType;
import dev.ashlar.type.DataType.Unit;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random types and values, rich in nulls, repeats and extremes. A seed decides them all. */
public final class RandomData {
  private static final List<IntType> INTEGERS =
      List.of(
          Types.INT8,
          Types.INT16,
          Types.INT32,
          Types.INT64,
          Types.UINT8,
          Types.UINT16,
          Types.UINT32,
          Types.UINT64);
  private static final List<String> PIECES =
      List.of("a", "b", "\0", "id0", "é", "日本", "😀", "0123456789ab");
  private static final List<Double> SPECIAL_DOUBLES =
      List.of(0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);

  private final Random random;

  public RandomData(long seed) {
    this.random = new Random(RowHasher.mix(seed));
  }

  public Random random() {
    return random;
  }

  public <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Returns any type, nested at most {@code depth} levels. */
  public DataType type(int depth) {
    return switch (depth <= 0 ? -1 : random.nextInt(14)) {
      case 0, 1 ->
          new ListType(Field.of("item", type(depth - 1)), pick(List.of(Addressing.values())));
      case 2 -> Types.fixedList(type(depth - 1), random.nextInt(4));
      case 3 -> Types.map(keyType(depth - 1), type(depth - 1));
      case 4, 5 -> Types.struct(fields(random.nextInt(4), depth - 1));
      case 6 -> Types.union(random.nextBoolean(), fields(1 + random.nextInt(3), depth - 1));
      case 7, 8 -> Types.dictionary(pick(INTEGERS), Types.decoded(type(depth - 1)));
      case 9 ->
          Types.runEnd(pick(List.of(Types.INT32, Types.INT64)), Types.decoded(type(depth - 1)));
      default -> flatType();
    };
  }

  /** Returns any type without children. */
  public DataType flatType() {
    Unit unit = pick(List.of(Unit.values()));
    return switch (random.nextInt(12)) {
      case 0, 1, 2 -> pick(INTEGERS);
      case 3, 4, 5 ->
          new BytesType(random.nextBoolean(), pick(List.of(Addressing.values()).subList(0, 3)));
      case 6 -> pick(List.of(Types.FLOAT16, Types.FLOAT32, Types.FLOAT64));
      case 7 -> pick(List.of(Types.BOOLEAN, Types.BOOLEAN, Types.NULL));
      case 8 ->
          pick(
              List.of(
                  new DecimalType(9, 2, 32),
                  new DecimalType(18, 0, 64),
                  Types.decimal(5, 1),
                  Types.decimal(38, 10),
                  Types.decimal(76, 3)));
      case 9 -> pick(List.of(Types.DATE32, Types.DATE64, Types.time(unit), Types.duration(unit)));
      case 10 -> Types.timestamp(unit, random.nextBoolean() ? "UTC" : null);
      default ->
          random.nextBoolean()
              ? pick(List.of(IntervalType.values()))
              : Types.fixedBinary(1 + random.nextInt(20));
    };
  }

  public Field[] fields(int count, int depth) {
    return IntStream.range(0, count)
        .mapToObj(i -> Field.of("f" + i, type(depth)))
        .toArray(Field[]::new);
  }

  /** Returns {@code count} values, with a share of nulls that varies from call to call. */
  public List<Object> values(DataType type, int count) {
    double nulls = pick(List.of(0.0, 0.0, 0.1, 0.5, 0.95));
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      boolean repeat = i > 0 && random.nextInt(5) == 0;
      values.add(repeat ? values.getLast() : random.nextDouble() < nulls ? null : value(type));
    }
    return values;
  }

  /** Returns a value as {@code Array.get} would give it: not null, if the type has any other. */
  public Object value(DataType type) {
    return switch (type) {
      case NullType _ -> null;
      case BooleanType _ -> random.nextBoolean();
      case FixedWidth fixed -> fixedValue(fixed);
      case BytesType bytes ->
          bytes.utf8() ? string() : bytes(pick(List.of(0, 1, 7, 8, 12, 13, 17, 40)));
      case ListType list -> values(list.element().type(), random.nextInt(4));
      case FixedListType list -> values(list.element().type(), list.size());
      case MapType map ->
          values(map.value().type(), random.nextInt(4)).stream()
              .map(value -> new AbstractMap.SimpleImmutableEntry<>(value(map.key().type()), value))
              .toList();
      case StructType struct -> {
        Map<String, Object> fields = new LinkedHashMap<>();
        struct
            .children()
            .forEach(field -> fields.put(field.name(), values(field.type(), 1).getFirst()));
        yield fields;
      }
      case UnionType union -> {
        int child = random.nextInt(union.children().size());
        Object value = value(union.children().get(child).type());
        yield value == null ? null : new UnionValue(child, value);
      }
      // Few enough distinct values for keys of eight bits.
      case DictionaryType dictionary ->
          new RandomData(random.nextInt(30)).value(dictionary.values());
      case RunEndType runs -> value(runs.values());
    };
  }

  public byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  /** Returns any type that a map's keys can have. */
  public DataType keyType(int depth) {
    DataType type = type(depth);
    DataType decoded = Types.decoded(type);
    return decoded instanceof NullType || decoded instanceof UnionType ? Types.STRING : type;
  }

  private String string() {
    return Stream.generate(() -> pick(PIECES)).limit(random.nextInt(5)).collect(joining());
  }

  private Object fixedValue(FixedWidth type) {
    return switch (type) {
      case IntType integer -> integer(integer);
      case FloatType real -> {
        double value =
            random.nextInt(4) == 0 ? pick(SPECIAL_DOUBLES) : random.nextInt(-200, 200) / 8.0;
        yield real.bits() == 64 ? (Object) value : (Object) (float) value;
      }
      case DecimalType decimal -> {
        BigInteger bound = BigInteger.TEN.pow(pick(List.of(1, decimal.precision())));
        BigInteger size =
            random.nextInt(8) == 0
                ? bound.subtract(BigInteger.ONE)
                : new BigInteger(260, random).mod(bound);
        yield new BigDecimal(random.nextBoolean() ? size : size.negate(), decimal.scale());
      }
      case DateType _ -> LocalDate.ofEpochDay(random.nextInt(-30_000, 30_000));
      case TimeType time -> LocalTime.MIDNIGHT.plus(duration(time.unit()));
      case DurationType duration -> duration(duration.unit());
      case TimestampType timestamp -> {
        Instant instant = Instant.EPOCH.plus(duration(timestamp.unit()));
        yield timestamp.zone() == null ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC) : instant;
      }
      case IntervalType.YEAR_MONTH -> new Interval(random.nextInt(), 0, 0);
      case IntervalType.DAY_TIME ->
          new Interval(0, random.nextInt(), random.nextInt() * 1_000_000L);
      case IntervalType.MONTH_DAY_NANO ->
          new Interval(random.nextInt(), random.nextInt(), random.nextLong());
      case FixedBinaryType binary -> bytes(binary.byteWidth());
    };
  }

  private Object integer(IntType type) {
    long value =
        switch (random.nextInt(8)) {
          case 0 -> type.min();
          case 1 -> type.max();
          case 2 -> random.nextLong(type.min(), type.max());
          default -> random.nextLong(Math.max(type.min(), -3), 6);
        };
    return switch (type.signed() ? type.bits() : 2 * type.bits()) {
      case 8 -> (byte) value;
      case 16 -> (short) value;
      case 32 -> (int) value;
      case 64 -> value;
      default -> BigInteger.valueOf(value).shiftLeft(random.nextInt(2));
    };
  }

  private Duration duration(Unit unit) {
    long nanos = random.nextLong(unit.perSecond()) * (1_000_000_000 / unit.perSecond());
    return Duration.ofSeconds(random.nextInt(), nanos);
  }
}

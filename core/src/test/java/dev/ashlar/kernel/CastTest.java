package dev.ashlar.kernel;

import static dev.ashlar.kernel.Oracle.assertHolds;
import static dev.ashlar.kernel.Oracle.list;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.ashlar.array.Array;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.InvalidDataException;
import dev.ashlar.array.NullArray;
import dev.ashlar.array.RunEndArray;
import dev.ashlar.kernel.Cast.OnMisfit;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.testing.Disguise;
import dev.ashlar.testing.Faults;
import dev.ashlar.testing.RandomData;
import dev.ashlar.testing.Values;
import dev.ashlar.testing.Work;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.DecimalType;
import dev.ashlar.type.DataType.DictionaryType;
import dev.ashlar.type.DataType.FloatType;
import dev.ashlar.type.DataType.IntType;
import dev.ashlar.type.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Casts between encodings, between strings and bytes, and among numbers. */
class CastTest extends KernelFixture {
  @Property(seed = "1", tries = 300)
  void anotherEncodingKeepsTheValues(@ForAll long seed) {
    reencode(seed, pool);
  }

  @Property(seed = "2", tries = 900)
  void numbersFitExactlyOrNotAtAll(@ForAll long seed) {
    numbers(seed, pool);
  }

  @Property(seed = "3", tries = 20)
  void aRefusalLeaksNothing(@ForAll long seed) {
    Faults.refuseEachAllocation(failing -> reencode(seed, failing));
    Faults.refuseEachAllocation(failing -> numbers(seed, failing));
  }

  private void reencode(long seed, MemoryPool kernelPool) {
    RandomData data = new RandomData(seed);
    Disguise disguise = new Disguise(data, pool).sometimesOnTheHeap();
    DataType type = data.type(2);
    DataType other = disguise.reencode(type);
    List<Object> values = data.values(type, data.random().nextInt(80));
    Array source = disguise.array(type, values);
    try (Array cast = Cast.cast(source, other, kernelPool);
        Array decoded = Cast.decode(source, kernelPool);
        DictionaryArray encoded = Cast.encodeDictionary(source, kernelPool);
        Array nulls = Cast.cast(NullArray.of(2), type, kernelPool)) {
      assertHolds(cast, other, values);
      assertHolds(decoded, Types.decoded(type), values);
      assertThat(Values.of(encoded)).isEqualTo(Values.comparable(values));
      assertThat(encoded.values().length())
          .isEqualTo(
              values.stream().filter(Objects::nonNull).map(Values::comparable).distinct().count());
      assertHolds(nulls, type, list(null, null));
    }
  }

  private void numbers(long seed, MemoryPool kernelPool) {
    RandomData data = new RandomData(seed);
    Disguise disguise = new Disguise(data, pool).sometimesOnTheHeap();
    List<DataType> types =
        Stream.generate(data::flatType).filter(NumberCast::isNumber).limit(2).toList();
    DataType to = types.getLast();
    int count = data.random().nextInt(30) == 0 ? 1100 : data.pick(List.of(1, 2, 70));
    List<Object> values =
        data.random().nextBoolean()
            ? data.values(types.getFirst(), count)
            : Stream.generate(() -> convert(ordinary(data.random()), types.getFirst()))
                .limit(count)
                .toList();
    List<Object> expected =
        values.stream().map(v -> v == null ? null : convert((Number) v, to)).toList();
    Array source = disguise.array(disguise.reencode(types.getFirst()), values);
    DataType target = disguise.reencode(to);
    try (Array cast = Cast.cast(source, target, OnMisfit.NULL, kernelPool)) {
      assertHolds(cast, target, expected);
    }
    int misfit =
        IntStream.range(0, values.size())
            .filter(i -> values.get(i) != null && expected.get(i) == null)
            .findFirst()
            .orElse(-1);
    if (misfit >= 0) {
      assertThatThrownBy(() -> Cast.cast(source, target, pool))
          .isInstanceOf(ArithmeticException.class)
          .hasMessageStartingWith("row " + misfit + " holds " + values.get(misfit));
    }
  }

  /** Few digits, often ending in a tie or in zeros: what the loops over longs decide alone. */
  private static BigDecimal ordinary(Random random) {
    long digits = (random.nextLong() >> random.nextInt(64)) / 5 * 5;
    return BigDecimal.valueOf(digits, random.nextInt(-2, 6));
  }

  /** A builder holds a value exactly or refuses it, which makes it the oracle. */
  private Object convert(Number value, DataType type) {
    boolean real = value instanceof Float || value instanceof Double;
    try {
      Object given =
          switch (type) {
            case FloatType _ -> value;
            case DecimalType decimal when real ->
                new BigDecimal(value.toString()).setScale(decimal.scale(), RoundingMode.HALF_UP);
            case DecimalType _ -> value;
            case IntType _ when real -> new BigDecimal(value.doubleValue()).toBigIntegerExact();
            default -> new BigDecimal(value.toString()).toBigIntegerExact();
          };
      try (Array held = Array.from(type, List.of(given), pool)) {
        Number result = (Number) held.get(0);
        return Double.isInfinite(result.doubleValue()) && Double.isFinite(value.doubleValue())
            ? null
            : result;
      }
    } catch (IllegalArgumentException | ArithmeticException misfit) {
      return null;
    }
  }

  static Stream<Arguments> edges() {
    return Stream.of(
        arguments(Types.FLOAT64, 0x1p63, Types.INT64, null),
        arguments(Types.FLOAT64, -0x1p63, Types.INT64, Long.MIN_VALUE),
        arguments(Types.FLOAT64, 0x1.8p63, Types.UINT64, BigInteger.valueOf(3).shiftLeft(62)),
        arguments(Types.FLOAT64, 0x1p64, Types.UINT64, null),
        arguments(Types.FLOAT64, 1e300, Types.FLOAT32, null),
        // Just off a tie, which a first rounding on the way would make one.
        arguments(Types.FLOAT64, 65_519.9999, Types.FLOAT16, 65_504f),
        arguments(Types.FLOAT64, 2049.000001, Types.FLOAT16, 2050f),
        arguments(Types.FLOAT64, 2049.0, Types.FLOAT16, 2048f),
        arguments(Types.FLOAT64, 1e300, Types.FLOAT16, null),
        arguments(Types.FLOAT64, -1e-300, Types.FLOAT16, -0f),
        arguments(Types.INT64, (1L << 60) + (1L << 36) + 1, Types.FLOAT32, 0x1.000002p60f),
        arguments(
            Types.decimal(30, 20),
            new BigDecimal("16777217.00000000000000000001"),
            Types.FLOAT32,
            0x1.000002p24f),
        arguments(Types.FLOAT32, 0.1f, Types.decimal(20, 12), new BigDecimal("0.100000000000")),
        arguments(Types.FLOAT64, 1.005, Types.decimal(9, 2), new BigDecimal("1.01")),
        arguments(Types.FLOAT64, -2.5, Types.decimal(9, 0), new BigDecimal("-3")),
        arguments(Types.FLOAT64, 9.995, Types.decimal(3, 2), null),
        arguments(
            Types.INT64,
            Long.MIN_VALUE,
            Types.decimal(38, 18),
            new BigDecimal(Long.MIN_VALUE).setScale(18)),
        arguments(
            Types.decimal(38, 18), BigDecimal.valueOf(100).setScale(18), Types.INT8, (byte) 100),
        arguments(new DecimalType(1, -400, 32), new BigDecimal("1e400"), Types.FLOAT64, null),
        arguments(Types.BINARY, new byte[] {(byte) 0xC3}, Types.LARGE_STRING, null),
        arguments(Types.BINARY_VIEW, "ñ".getBytes(UTF_8), Types.STRING, "ñ"),
        arguments(Types.STRING, "ñ", Types.BINARY_VIEW, "ñ".getBytes(UTF_8)));
  }

  @ParameterizedTest(name = "{0} {1} to {2}")
  @MethodSource("edges")
  void edgesFitOrBecomeNull(DataType from, Object value, DataType to, Object expected) {
    try (Array source = Array.from(from, list(value), pool);
        Array cast = Cast.cast(source, to, OnMisfit.NULL, pool)) {
      assertHolds(cast, to, list(expected));
    }
  }

  @Test
  void runsMayCrossChunks() {
    List<Integer> steps =
        IntStream.range(0, 5000).mapToObj(row -> row / 1024 + row / 3001).toList();
    try (Array plain = Array.from(Types.INT32, steps, pool);
        RunEndArray runs =
            (RunEndArray) Cast.cast(plain, Types.runEnd(Types.INT32, Types.INT32), pool)) {
      assertThat(runs.runEnds().toIntArray()).containsExactly(1024, 2048, 3001, 3072, 4096, 5000);
      assertThat(runs.toList()).isEqualTo(steps);
    }
  }

  @Test
  void manyRunsAreDecodedFromWithinOne() {
    List<Long> steps =
        LongStream.range(0, 9000)
            .map(row -> row * row / 40_000)
            .mapToObj(step -> step % 7 == 3 ? null : -step)
            .toList();
    for (DataType type : List.of(Types.INT32, Types.INT64)) {
      try (Array runs = Array.from(Types.runEnd(Types.INT16, type), steps, pool);
          Array part = runs.slice(50, 8900);
          Array expected = Array.from(type, steps.subList(50, 8950), pool);
          Array decoded = Cast.decode(part, pool)) {
        assertThat(decoded).isEqualTo(expected);
      }
    }
  }

  @Test
  void eachValueMustBeUtf8ByItself() {
    try (Array halves =
        Array.from(Types.BINARY, list(new byte[] {(byte) 0xC3}, new byte[] {(byte) 0xB1}), pool)) {
      assertThatThrownBy(() -> Cast.cast(halves, Types.STRING, pool))
          .isInstanceOf(InvalidDataException.class)
          .hasMessage("row 0 is not valid UTF-8");
    }
  }

  @Test
  void anOrderedDictionaryKeepsItsOrder() {
    DictionaryType from = new DictionaryType(Types.INT32, Types.BINARY, true);
    DataType to = new DictionaryType(Types.INT8, Types.LARGE_STRING, true);
    try (Array levels =
            Array.from(Types.BINARY, list("low", new byte[] {(byte) 0xC3}, "high"), pool);
        FixedWidthArray keys = FixedWidthArray.copyOf(new int[] {2, 0, 1}, pool);
        Array all = DictionaryArray.of(from, keys, levels);
        Array valid = all.slice(0, 2);
        DictionaryArray cast = (DictionaryArray) Cast.cast(valid, to, pool)) {
      assertHolds(cast, to, list("high", "low"));
      assertHolds(cast.keys(), Types.INT8, list((byte) 2, (byte) 0));
      assertThatThrownBy(() -> Cast.cast(all, to, pool)).hasMessage("row 2 is not valid UTF-8");
    }
  }

  @Test
  void aDictionaryIsNotExpandedOnTheWayToAnotherType() {
    String text = "x".repeat(1 << 20);
    try (Array values = Array.from(Types.BINARY, list(text), pool);
        FixedWidthArray keys = FixedWidthArray.copyOf(new int[2100], pool);
        Array source = DictionaryArray.of(keys, values);
        Array few = source.slice(0, 4);
        MemoryPool small = pool.child("small", 1 << 20);
        DictionaryArray cast =
            (DictionaryArray)
                Cast.cast(source, Types.dictionary(Types.INT8, Types.STRING), small)) {
      assertThat(cast.get(2099)).isEqualTo(text);
      assertThat(
              Work.bytesAllocated(counted -> Cast.cast(few, Types.LARGE_STRING, counted).close()))
          .isLessThan(
              Work.bytesAllocated(counted -> {
                try (Array decoded = Cast.decode(few, counted)) {
                  Cast.cast(decoded, Types.LARGE_STRING, counted).close();
                }
              }));
    }
  }

  @Test
  void otherCastsAreRefusedWithoutRows() {
    try (Array none = Array.from(Types.STRING, List.of(), pool)) {
      Oracle.assertRefused("cannot cast string to int32", () -> Cast.cast(none, Types.INT32, pool));
    }
  }
}

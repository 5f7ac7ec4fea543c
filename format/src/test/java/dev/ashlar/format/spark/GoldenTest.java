package dev.ashlar.format.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BytesArray;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Bytes and hashes that Spark 4.3.0 produced. */
class GoldenTest {
  /** Spark's microseconds that a column's nanoseconds cannot hold. */
  private static final Set<String> BEYOND_COLUMNS =
      Set.of("row_interval", "array_interval", "array_interval_null");

  record Case(String name, String ddl, JsonNode value, String hex, JsonNode hash) {
    Field field() {
      return SparkSchema.parseField("c", ddl);
    }

    byte[] bytes() {
      return HexFormat.of().parseHex(hex);
    }

    @Override
    public String toString() {
      return name;
    }
  }

  static List<Case> cases() throws IOException {
    List<Case> cases = new ArrayList<>();
    try (InputStream in = GoldenTest.class.getResourceAsStream("spark-golden.jsonl");
        MappingIterator<JsonNode> lines =
            new ObjectMapper().readerFor(JsonNode.class).readValues(in)) {
      for (JsonNode line : lines.readAll()) {
        JsonNode hash = line.get(line.has("murmur3") ? "murmur3" : "murmur3_legacy");
        cases.add(
            new Case(
                line.get("name").asText(),
                line.get("type").asText(),
                line.get("value"),
                line.get("hex").asText(),
                hash));
      }
    }
    assertThat(cases).hasSize(158);
    return cases;
  }

  @ParameterizedTest
  @MethodSource("cases")
  void writerAndReadersAgreeWithSpark(Case golden) {
    SparkType type = SparkType.ofColumn(golden.field().type());
    MemorySegment dirty = Rows.misaligned(golden.bytes()).fill((byte) 0x5A);
    assertThat(Rows.hex(Rows.written(Json.write(UnsafeWriter.into(dirty), type, golden.value()))))
        .isEqualTo(golden.hex());

    UnsafeContainer view = Json.view(type).pointTo(dirty, 0, golden.bytes().length);
    assertThat(Json.read(view, type)).isEqualTo(golden.value());
    assertThat(view.copy()).isEqualTo(view).hasSameHashCodeAs(view);

    for (int room : new int[] {0, view.size() / 2, view.size() - 1}) {
      if (view.size() > 0) {
        UnsafeWriter cramped = UnsafeWriter.into(MemorySegment.ofArray(new byte[room]));
        assertThatThrownBy(() -> Json.write(cramped, type, golden.value()))
            .isInstanceOfSatisfying(
                NoRoomException.class, e -> assertThat(e.needed()).isEqualTo(view.size()));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void columnsGiveTheSameBytesAndHash(Case golden) {
    boolean text = !golden.name().equals("row_string_invalid_utf8");
    DataType type = text ? golden.field().type() : Types.struct(Field.of("a", Types.BINARY));
    try (MemoryPool pool = MemoryPool.unlimited();
        BytesArray given = (BytesArray) Array.from(Types.BINARY, List.of(golden.bytes()), pool)) {
      if (BEYOND_COLUMNS.contains(golden.name())) {
        assertThatThrownBy(() -> UnsafeColumns.decode(given, type, pool))
            .isInstanceOf(ArithmeticException.class)
            .hasMessageContaining("-9223372036854775808 microseconds");
        return;
      }
      try (Array column = UnsafeColumns.decode(given, type, pool);
          BytesArray encoded = UnsafeColumns.encode(column, pool);
          Batch batch = Batch.of(List.of("c"), column)) {
        column.validate();
        assertThat(Rows.hex(encoded.getBytes(0))).isEqualTo(golden.hex());
        if (golden.hash() != null) {
          assertThat(Rows.hashes(batch.schema(), batch)).containsExactly(golden.hash().asInt());
        }
      }
    }
  }
}

package dev.ashlar.format.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.InvalidDataException;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Schema;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Damaged rows end in an error that names the cause, or in a valid batch. */
class BadBytesTest {
  /** Rows are given as little-endian words, in hexadecimal; an underscore parts offset and size. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a int, b int | 0 1 | a row of 2 fields needs 24 bytes and has 16",
        "a int not null | 1 0 | field 'a': a value is null",
        "a string | 0 10_00000009 0 | field 'a': 9 bytes at offset 16 lie outside",
        "a string | 0 8_00000008 0 | field 'a': 8 bytes at offset 8 lie outside",
        "a string | 0 10_ffffffff 0 | field 'a': -1 bytes",
        "a string | 0 7fffffff_7fffffff 0 | field 'a': 2147483647 bytes",
        "a string | 0 10_00000001 c3 | field 'a': a string is not valid UTF-8",
        "a binary, b binary | 0 18_00000008 18_00000008 0 | field 'b': the payloads overlap",
        "a array<int> | 0 10_00000010 ffffffffffffffff 0 | cannot have -1 elements",
        "a array<bigint> | 0 10_00000010 2000000000000000 0 | field 'a': an array of 16 bytes cannot",
        "a array<int> | 0 10_00000000 | no room for its count",
        "a array<binary> | 0 10_00000028 2 0 20_00000008 20_00000008 0 | field 'a.item': the payloads overlap",
        "a map<int,int> | 0 10_00000018 20 0 0 | cannot have 32 bytes of keys",
        "a map<int,int> | 0 10_00000028 18 1 0 7 0 | 1 keys and 0 values",
        "a map<int,int> | 0 10_00000038 18 1 1 7 1 0 7 | field 'a.key': a value is null",
        "a struct<b: int> | 0 10_00000008 0 | field 'a': a row of 1 fields",
        "a decimal(1,0) | 0 a | more digits than decimal(1,0)",
        "a decimal(19,0) | 0 10_00000009 ffffffffffffff00 ff | more digits",
        "a decimal(19,0) | 0 10_00000000 0 0 | cannot have 0 bytes",
        "a interval | 0 10_00000008 0 0 | cannot have 8 bytes",
        "a timestamp_ntz(9) | 0 10_00000010 0 3e8 | cannot have 1000 nanoseconds",
        "a time | 0 ffffffffffffffff | not a time of day",
        "a variant | 0 10_00000008 5 | cannot have a value of 5",
        "a void | 0 0 | a void value is not null"
      })
  void eachFaultIsNamed(String ddl, String words, String message) {
    long[] row =
        Arrays.stream(words.replace("_", "").split(" "))
            .mapToLong(w -> Long.parseUnsignedLong(w, 16))
            .toArray();
    try (MemoryPool pool = MemoryPool.withLimit(1 << 20);
        RowDecoder decoder = new RowDecoder(SparkSchema.parse(ddl), pool)) {
      decoder.append(MemorySegment.ofArray(row), 0, 8 * row.length);
      assertThatThrownBy(decoder::build)
          .isInstanceOf(InvalidDataException.class)
          .hasMessageContaining(message);
      assertThat(decoder.rowCount()).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "0000, ends within its length",
    "fffffff8, length of -8",
    "00000009, length of 9",
    "7fff0000aa, ends after 1 of"
  })
  void aBrokenStreamIsNamed(String hex, String message) {
    InputStream in = new ByteArrayInputStream(HexFormat.of().parseHex(hex));
    try (MemoryPool pool = MemoryPool.withLimit(1 << 20);
        BatchReader reader = new ShuffleReader(in, SparkSchema.parse("a int"), pool)) {
      assertThatThrownBy(reader::next)
          .isInstanceOf(InvalidDataException.class)
          .hasMessageContaining("row 0", message);
    }
  }

  @Test
  void onlyTheFaultyRowsAreDropped() {
    Schema schema = SparkSchema.parse("id bigint, span interval, text string");
    List<Long> good = new ArrayList<>();
    List<String> faults = new ArrayList<>();
    try (MemoryPool pool = MemoryPool.unlimited();
        UnsafeWriter writer = UnsafeWriter.of(pool);
        RowDecoder decoder = new RowDecoder(schema, pool)) {
      for (long id = 0; id < 600; id++) {
        writer.beginRow(3).writeLong(id).writeInterval(0, 0, id == 300 ? Long.MAX_VALUE : id);
        writer.writeBytes(new byte[] {(byte) (id == 7 || id == 8 ? 0xc3 : 'a')}).end();
        if (id != 7 && id != 8 && id != 300) {
          good.add(id);
        }
        for (boolean appended = false; !appended; ) {
          try {
            decoder.append(writer.bytes(), 0, writer.size());
            appended = true;
          } catch (InvalidDataException | ArithmeticException fault) {
            faults.add(fault.getMessage().substring(0, fault.getMessage().indexOf("':") + 1));
          }
        }
      }
      assertThat(faults)
          .containsExactly("row 7: field 'text'", "row 7: field 'text'", "row 298: field 'span'");
      assertThat(decoder.byteCount()).isEqualTo(597L * writer.size());
      try (Batch batch = decoder.build();
          Array ids = Array.from(schema.field(0).type(), good, pool)) {
        batch.columns().forEach(Array::validate);
        assertThat(batch.column(0)).isEqualTo(ids);
      }
    }
  }

  @Test
  void theRowsBeforeABreakAreGivenOut() {
    String row = "00000010" + "00".repeat(8) + "07" + "00".repeat(7);
    InputStream in = new ByteArrayInputStream(HexFormat.of().parseHex(row + "00000009"));
    try (MemoryPool pool = MemoryPool.unlimited();
        BatchReader reader = new ShuffleReader(in, SparkSchema.parse("a bigint"), pool);
        Batch first = reader.next()) {
      assertThat(first.row(0)).containsExactly(7L);
      assertThatThrownBy(reader::next).hasMessageContaining("row 1: its length of 9");
    }
  }

  @Property(tries = 150, seed = "1")
  void randomDamageNeverEscapesAsAnotherError(@ForAll long seed) {
    SparkData table = new SparkData(seed);
    Random random = table.data.random();
    SparkType type = SparkType.ofRow(table.schema.fields());
    try (MemoryPool pool = MemoryPool.withLimit(16 << 20);
        Batch batch = table.disguised(pool)) {
      for (byte[] row : Rows.encode(table.schema, batch).stream().limit(20).toList()) {
        row[random.nextInt(row.length) & table.data.pick(List.of(-1, -4))] =
            (byte) random.nextInt(-2, 70);
        byte[] damaged =
            Arrays.copyOf(row, random.nextInt(8) == 0 ? random.nextInt(row.length) : row.length);
        failsCleanly(() ->
            Json.read(new UnsafeRow(table.schema.size()).pointTo(Rows.misaligned(damaged)), type));
        failsCleanly(() -> {
          try (Batch decoded = Rows.decode(table.schema, List.of(damaged), pool)) {
            org.junit.jupiter.api.Assertions.assertDoesNotThrow(
                () -> decoded.columns().forEach(Array::validate));
          }
        });
      }
    }
  }

  private static void failsCleanly(Runnable read) {
    try {
      read.run();
    } catch (InvalidDataException | ArithmeticException e) {
      assertThat(e.getMessage()).containsPattern("field|element|row");
    }
  }
}

package dev.ashlar.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.ashlar.format.spark.SparkSchema;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Schema;
import java.util.List;
import java.util.stream.Stream;

/** Spark's DDL. What is accepted must print as DDL that parses to the same. */
class DdlFuzzTest extends FuzzTarget {
  DdlFuzzTest() {
    super(IllegalArgumentException.class);
  }

  @Override
  List<byte[]> seeds(MemoryPool pool) {
    return Stream.of(
            "id bigint not null, tags array<string>, `a``b` decimal(38,10)",
            "m map<int, struct<a: varchar(3), b: timestamp_ntz(9)>>, v variant, t time(3)",
            "a interval year to month, b interval day to second, c interval, d void")
        .map(text -> text.getBytes(UTF_8))
        .toList();
  }

  @Override
  void parse(byte[] input, MemoryPool pool) {
    Schema schema = SparkSchema.parse(new String(input, UTF_8));
    assertDoesNotThrow(() -> {
      String ddl = SparkSchema.toDdl(schema);
      assertThat(SparkSchema.toDdl(SparkSchema.parse(ddl))).isEqualTo(ddl);
    });
  }
}

package dev.ashlar.cli;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.InvalidDataException;
import dev.ashlar.format.spark.ShuffleReader;
import dev.ashlar.format.spark.ShuffleWriter;
import dev.ashlar.format.spark.SparkSchema;
import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.testing.RandomData;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Schema;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A shuffle stream of unsafe rows, after a byte that picks the schema. */
class RowsFuzzTest extends FuzzTarget {
  private static final List<Schema> SCHEMAS =
      Stream.of(
              "boolean",
              "string",
              "decimal(9,2)",
              "decimal(30,2)",
              "variant",
              "array<array<string>>",
              "map<string, array<smallint>>",
              "struct<a: binary, b: struct<c: double, d: date>>")
          .map(type -> SparkSchema.parse("x " + type))
          .toList();

  RowsFuzzTest() {
    super(InvalidDataException.class, ArithmeticException.class, MemoryLimitException.class);
  }

  @Override
  List<byte[]> seeds(MemoryPool pool) {
    List<byte[]> seeds = new ArrayList<>();
    for (Schema schema : SCHEMAS) {
      DataType type = schema.field(0).type();
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      bytes.write(seeds.size());
      try (Array column = Array.from(type, values(type), pool);
          Batch batch = Batch.of(schema, 4, List.of(column))) {
        new ShuffleWriter(bytes, schema).write(batch);
      }
      seeds.add(bytes.toByteArray());
    }
    return seeds;
  }

  private static List<?> values(DataType type) {
    return type.equals(SparkSchema.parseField("x", "variant").type())
        ? Collections.nCopies(4, Map.of("value", new byte[] {12, 1}, "metadata", new byte[3]))
        : new RandomData(1).values(type, 4);
  }

  @Override
  void parse(byte[] input, MemoryPool pool) {
    Schema schema = SCHEMAS.get(Math.floorMod(input[0], SCHEMAS.size()));
    InputStream rows = new ByteArrayInputStream(input, 1, input.length - 1);
    try (BatchReader reader = new ShuffleReader(rows, schema, pool)) {
      reader.forEach(batch -> assertValid(batch.column(0)));
    }
  }
}

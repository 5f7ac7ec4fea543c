package dev.ashlar.format.spark;

import static dev.ashlar.memory.Layouts.BYTE;

import dev.ashlar.array.Batch;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Schema;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** Short forms of the converters. */
final class Rows {
  private Rows() {}

  static List<byte[]> encode(Schema schema, Batch batch) {
    List<byte[]> rows = new ArrayList<>();
    try (RowEncoder encoder = new RowEncoder(schema)) {
      encoder.open(batch);
      while (encoder.next()) {
        rows.add(
            Arrays.copyOfRange(
                encoder.array(), encoder.offset(), encoder.offset() + encoder.size()));
      }
    }
    return rows;
  }

  static Batch decode(Schema schema, List<byte[]> rows, MemoryPool pool) {
    try (RowDecoder decoder = new RowDecoder(schema, pool)) {
      rows.forEach(row -> decoder.append(row, 0, row.length));
      return decoder.build();
    }
  }

  static int[] hashes(Schema schema, Batch batch) {
    int[] hashes = new int[batch.rowCount()];
    new SparkHasher(schema).hash(batch, hashes);
    return hashes;
  }

  static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }

  static byte[] written(UnsafeWriter writer) {
    return writer.bytes().toArray(BYTE);
  }

  /** Returns the bytes at an odd address, among others. */
  static MemorySegment misaligned(byte[] bytes) {
    MemorySegment room = Arena.ofAuto().allocate(bytes.length + 12L, 8).fill((byte) -1);
    return room.asSlice(3, bytes.length).copyFrom(MemorySegment.ofArray(bytes));
  }
}

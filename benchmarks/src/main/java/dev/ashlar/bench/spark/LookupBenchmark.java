package dev.ashlar.bench.spark;

import static dev.ashlar.bench.spark.SparkFormatsSuite.requireSame;
import static dev.ashlar.memory.Layouts.BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ashlar.format.spark.SlotType;
import dev.ashlar.format.spark.UnsafeMap;
import dev.ashlar.format.spark.UnsafeRow;
import dev.ashlar.format.spark.UnsafeWriter;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetMapValue;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One key in maps whose entries are in random order. Both sides read the same byte array. */
@State(Scope.Thread)
public class LookupBenchmark {
  private static final int ROWS = 2048;
  private static final int ENTRIES = 32;
  private static final int KEY = 17;

  @Param({"int", "string"})
  public String keys;

  private final int[] offsets = new int[ROWS + 1];
  private final UnsafeRow row = new UnsafeRow(1);
  private final org.apache.spark.sql.catalyst.expressions.UnsafeRow sparkRow =
      new org.apache.spark.sql.catalyst.expressions.UnsafeRow(1);
  private final MemorySegment textKey = MemorySegment.ofArray(name(KEY).getBytes(UTF_8));
  private boolean text;
  private byte[] bytes;
  private MemorySegment segment;
  private UnsafeMap map;
  private UnsafeProjection lookup;

  private static String name(int key) {
    return List.of("color", "os", "campaign", "referrer_host").get(key % 4) + "_" + key;
  }

  @Setup
  public void prepare() {
    text = keys.equals("string");
    SlotType keyType = text ? SlotType.REFERENCE : SlotType.INT;
    List<Integer> order = new ArrayList<>(IntStream.range(0, ENTRIES).boxed().toList());
    Random random = new Random(1);
    ByteArrayOutputStream rows = new ByteArrayOutputStream();
    UnsafeWriter writer = UnsafeWriter.into(MemorySegment.ofArray(new byte[4096]));
    for (int i = 0; i < ROWS; i++) {
      Collections.shuffle(order, random);
      writer.beginRow(1).beginMap().beginArray(keyType, ENTRIES);
      order.forEach(text ? key -> writer.writeString(name(key)) : writer::writeInt);
      writer.end().writeArray(random.longs(ENTRIES).toArray()).end().end();
      rows.writeBytes(writer.bytes().toArray(BYTE));
      offsets[i + 1] = rows.size();
    }
    bytes = rows.toByteArray();
    segment = MemorySegment.ofArray(bytes);
    map = new UnsafeMap(keyType, SlotType.LONG);
    Expression column = new BoundReference(0, DataType.fromDDL("map<" + keys + ", bigint>"), false);
    Object key = text ? UTF8String.fromString(name(KEY)) : KEY;
    Expression literal = new Literal(key, DataType.fromDDL(keys));
    lookup = UnsafeProjection.create(new GetMapValue(column, literal));
    requireSame(lookup_ashlar(), lookup_spark());
  }

  @Benchmark
  @OperationsPerInvocation(ROWS)
  public long lookup_ashlar() {
    long sum = 0;
    for (int i = 0; i < ROWS; i++) {
      row.pointTo(segment, offsets[i], offsets[i + 1] - offsets[i]).get(0, map);
      int entry = text ? map.indexOf(textKey) : map.indexOf(KEY);
      sum += entry < 0 || map.values().isNull(entry) ? 0 : map.values().getLong(entry);
    }
    return sum;
  }

  @Benchmark
  @OperationsPerInvocation(ROWS)
  public long lookup_spark() {
    long sum = 0;
    for (int i = 0; i < ROWS; i++) {
      sparkRow.pointTo(bytes, Platform.BYTE_ARRAY_OFFSET + offsets[i], offsets[i + 1] - offsets[i]);
      sum += lookup.apply(sparkRow).getLong(0);
    }
    return sum;
  }
}

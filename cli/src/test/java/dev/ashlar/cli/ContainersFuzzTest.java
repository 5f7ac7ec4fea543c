package dev.ashlar.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ashlar.array.InvalidDataException;
import dev.ashlar.format.spark.SlotType;
import dev.ashlar.format.spark.UnsafeArray;
import dev.ashlar.format.spark.UnsafeMap;
import dev.ashlar.format.spark.UnsafeRow;
import dev.ashlar.format.spark.UnsafeWriter;
import dev.ashlar.kernel.Reduce;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.math.BigDecimal;
import java.util.List;

/** The views that read an unsafe row, its arrays and its maps in place. */
class ContainersFuzzTest extends FuzzTarget {
  ContainersFuzzTest() {
    super(InvalidDataException.class, ArithmeticException.class);
  }

  @Override
  List<byte[]> seeds(MemoryPool pool) {
    try (UnsafeWriter writer = UnsafeWriter.of(pool)) {
      writer.beginRow(3).writeArray(new long[] {1, 2, 3});
      writer.beginMap().writeArray(new int[] {3, 17}).writeArray(new float[] {1, 2}).end();
      writer
          .beginMap()
          .beginArray(SlotType.REFERENCE, 2)
          .writeString("ash")
          .writeString("elm")
          .end();
      writer
          .beginArray(SlotType.REFERENCE, 2)
          .writeDecimal(BigDecimal.TEN, 30, 0)
          .writeNull()
          .end();
      writer.end().end();
      return List.of(writer.bytes().toArray(ValueLayout.JAVA_BYTE));
    }
  }

  @Override
  void parse(byte[] input, MemoryPool pool) {
    UnsafeRow row = new UnsafeRow(3).pointTo(MemorySegment.ofArray(input));
    UnsafeArray longs = row.get(0, new UnsafeArray(SlotType.LONG));
    if (longs != null) {
      assertThat(longs.copy()).isEqualTo(longs);
      assertThat(longs.indexOf(2L)).isLessThan(longs.length());
      Reduce.sumLong(longs);
    }
    UnsafeMap floats = row.get(1, new UnsafeMap(SlotType.INT, SlotType.FLOAT));
    if (floats != null) {
      assertThat(floats.indexOf(17L)).isLessThan(floats.length());
      Reduce.dot(floats.values(), floats.values());
    }
    UnsafeMap decimals = row.get(2, new UnsafeMap(SlotType.REFERENCE, SlotType.REFERENCE));
    for (int i = 0; decimals != null && i < decimals.length(); i++) {
      byte[] key = decimals.keys().getBytes(i);
      if (key != null) {
        assertThat(decimals.indexOf(MemorySegment.ofArray(key))).isBetween(0, i);
      }
      decimals.keys().getString(i);
      decimals.values().getDecimal(i, 30, 0);
    }
  }
}

package dev.ashlar.bench.spark;

import dev.ashlar.format.spark.UnsafeArray;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.unsafe.Platform;

/** One array twice: off the heap for Ashlar, and on the heap, its default, for Spark. */
record ArrayPair(UnsafeArray ours, UnsafeArrayData theirs) {
  static ArrayPair of(UnsafeArray source) {
    byte[] bytes = source.toByteArray();
    UnsafeArrayData theirs = new UnsafeArrayData();
    theirs.pointTo(bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length);
    MemorySegment copy =
        Arena.ofAuto().allocate(bytes.length, 64).copyFrom(MemorySegment.ofArray(bytes));
    return new ArrayPair(new UnsafeArray(source.slotType()).pointTo(copy), theirs);
  }

  static int[] ints(int count) {
    return new Random(1).ints(count).toArray();
  }

  /** Whole numbers, so that sums are the same in any order. */
  static double[] doubles(int count) {
    return new Random(2).ints(count, 1, 1000).asDoubleStream().toArray();
  }

  ArrayPair withEveryTenthNull() {
    for (int i = 3; i < ours.length(); i += 10) {
      ours.setNull(i);
    }
    return of(ours);
  }

  /** Shows the JDK's accessors several kinds of segment, as a real program would have. */
  static void mixSegmentKinds() {
    UnsafeArray words = UnsafeArray.copyOf(new int[64]);
    List<UnsafeArray> kinds = List.of(words, words.copy(), of(words).ours);
    for (int i = 0; i < 3000; i++) {
      UnsafeArray array = kinds.get(i % kinds.size());
      array.setInt(i % 64, array.isNull(i % 64) ? 0 : array.getInt(i % 64) + 1);
    }
  }
}

package dev.ashlar.bench.spark;

import static dev.ashlar.bench.spark.SparkFormatsSuite.requireSame;
import static dev.ashlar.memory.Layouts.BYTE;

import dev.ashlar.format.spark.SlotType;
import dev.ashlar.format.spark.UnsafeArray;
import dev.ashlar.format.spark.UnsafeWriter;
import dev.ashlar.memory.MemoryPool;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeArrayWriter;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Loops over getters, setters and writers. A tenth of the nullable values are null. */
@State(Scope.Thread)
public class ElementBenchmark {
  @Param({"8", "1024", "1000000"})
  public int elements;

  private final UnsafeWriter writer = UnsafeWriter.of(MemoryPool.unlimited());
  private final UnsafeRowWriter sparkRow = new UnsafeRowWriter(0);
  private final UnsafeArrayWriter sparkInts = new UnsafeArrayWriter(sparkRow, Integer.BYTES);
  private final UnsafeArrayWriter sparkDoubles = new UnsafeArrayWriter(sparkRow, Double.BYTES);
  private int[] intValues;
  private double[] doubleValues;
  private ArrayPair ints;
  private ArrayPair doubles;
  private ArrayPair nullableInts;
  private ArrayPair nullableDoubles;

  @Setup
  public void prepare() {
    ArrayPair.mixSegmentKinds();
    intValues = ArrayPair.ints(elements);
    doubleValues = ArrayPair.doubles(elements);
    ints = ArrayPair.of(UnsafeArray.copyOf(intValues));
    doubles = ArrayPair.of(UnsafeArray.copyOf(doubleValues));
    nullableInts = ArrayPair.of(ints.ours()).withEveryTenthNull();
    nullableDoubles = ArrayPair.of(doubles.ours()).withEveryTenthNull();
  }

  /** Runs last, so that the other contenders leave no mark on the timed one's compilation. */
  @TearDown
  public void compareAnswers() {
    requireSame(readInt_ashlar(), readInt_spark());
    requireSame(readDouble_ashlar(), readDouble_spark());
    requireSame(readNullableInt_ashlar(), readNullableInt_spark());
    requireSame(readNullableDouble_ashlar(), readNullableDouble_spark());
    requireSame(writeInt_ashlar(), writeInt_spark());
    requireSame(writer.bytes().toArray(BYTE), sparkRow.getRow().getBytes());
    requireSame(writeNullableDouble_ashlar(), writeNullableDouble_spark());
    requireSame(writer.bytes().toArray(BYTE), sparkRow.getRow().getBytes());
  }

  @Benchmark
  public int readInt_ashlar() {
    UnsafeArray array = ints.ours();
    int sum = 0;
    for (int i = 0, n = array.length(); i < n; i++) {
      sum += array.getInt(i);
    }
    return sum;
  }

  @Benchmark
  public int readInt_spark() {
    UnsafeArrayData array = ints.theirs();
    int sum = 0;
    for (int i = 0, n = array.numElements(); i < n; i++) {
      sum += array.getInt(i);
    }
    return sum;
  }

  @Benchmark
  public double readDouble_ashlar() {
    UnsafeArray array = doubles.ours();
    double sum = 0;
    for (int i = 0, n = array.length(); i < n; i++) {
      sum += array.getDouble(i);
    }
    return sum;
  }

  @Benchmark
  public double readDouble_spark() {
    UnsafeArrayData array = doubles.theirs();
    double sum = 0;
    for (int i = 0, n = array.numElements(); i < n; i++) {
      sum += array.getDouble(i);
    }
    return sum;
  }

  @Benchmark
  public int readNullableInt_ashlar() {
    UnsafeArray array = nullableInts.ours();
    int sum = 0;
    for (int i = 0, n = array.length(); i < n; i++) {
      if (!array.isNull(i)) {
        sum += array.getInt(i);
      }
    }
    return sum;
  }

  @Benchmark
  public int readNullableInt_spark() {
    UnsafeArrayData array = nullableInts.theirs();
    int sum = 0;
    for (int i = 0, n = array.numElements(); i < n; i++) {
      if (!array.isNullAt(i)) {
        sum += array.getInt(i);
      }
    }
    return sum;
  }

  @Benchmark
  public double readNullableDouble_ashlar() {
    UnsafeArray array = nullableDoubles.ours();
    double sum = 0;
    for (int i = 0, n = array.length(); i < n; i++) {
      if (!array.isNull(i)) {
        sum += array.getDouble(i);
      }
    }
    return sum;
  }

  @Benchmark
  public double readNullableDouble_spark() {
    UnsafeArrayData array = nullableDoubles.theirs();
    double sum = 0;
    for (int i = 0, n = array.numElements(); i < n; i++) {
      if (!array.isNullAt(i)) {
        sum += array.getDouble(i);
      }
    }
    return sum;
  }

  @Benchmark
  public int writeInt_ashlar() {
    int[] values = intValues;
    UnsafeWriter out = writer.beginArray(SlotType.INT, values.length);
    for (int value : values) {
      out.writeInt(value);
    }
    return out.end().size();
  }

  @Benchmark
  public int writeInt_spark() {
    int[] values = intValues;
    UnsafeArrayWriter out = sparkInts;
    sparkRow.reset();
    out.initialize(values.length);
    for (int i = 0; i < values.length; i++) {
      out.write(i, values[i]);
    }
    return out.totalSize();
  }

  @Benchmark
  public int writeNullableDouble_ashlar() {
    double[] values = doubleValues;
    UnsafeWriter out = writer.beginArray(SlotType.DOUBLE, values.length);
    for (double value : values) {
      if (value < 100) {
        out.writeNull();
      } else {
        out.writeDouble(value);
      }
    }
    return out.end().size();
  }

  @Benchmark
  public int writeNullableDouble_spark() {
    double[] values = doubleValues;
    UnsafeArrayWriter out = sparkDoubles;
    sparkRow.reset();
    out.initialize(values.length);
    for (int i = 0; i < values.length; i++) {
      if (values[i] < 100) {
        out.setNull8Bytes(i);
      } else {
        out.write(i, values[i]);
      }
    }
    return out.totalSize();
  }
}

package dev.ashlar.bench.spark;

import static dev.ashlar.bench.spark.SparkFormatsSuite.requireSame;
import static dev.ashlar.memory.Layouts.BYTE;

import dev.ashlar.format.spark.UnsafeArray;
import dev.ashlar.format.spark.UnsafeVector;
import dev.ashlar.format.spark.UnsafeWriter;
import dev.ashlar.memory.MemoryPool;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Whole arrays of doubles. Spark always allocates; "ashlar" reuses its memory, "ashlarAllocating"
 * does not, and "bareCopy" is {@code System.arraycopy}.
 */
@State(Scope.Thread)
@Fork(
    jvmArgsAppend = {
      "-Xms128m",
      "-Xmx128m",
      "-XX:+AlwaysPreTouch"
    }) // Or allocation times page faults.
public class BulkBenchmark {
  @Param({"8", "1024", "1000000"})
  public int elements;

  private final UnsafeWriter writer = UnsafeWriter.of(MemoryPool.unlimited());
  private final UnsafeRowWriter sparkVector = new UnsafeRowWriter(4);
  private double[] values;
  private double[] target;
  private ArrayPair array;

  @Setup
  public void prepare() {
    ArrayPair.mixSegmentKinds();
    values = ArrayPair.doubles(elements);
    target = new double[elements];
    array = ArrayPair.of(UnsafeArray.copyOf(values));
  }

  @TearDown
  public void compareAnswers() {
    requireSame(
        fromDoubles_ashlar().bytes().toArray(BYTE), fromDoubles_ashlarAllocating().toByteArray());
    requireSame(fromDoubles_ashlarAllocating().hashCode(), fromDoubles_spark().hashCode());
    requireSame(toDoubles_ashlar(), toDoubles_spark());
    requireSame(toDoubles_ashlarAllocating(), toDoubles_spark());
    requireSame(
        denseVector_ashlar().bytes().toArray(BYTE), denseVector_spark().getRow().getBytes());
  }

  @Benchmark
  public UnsafeWriter fromDoubles_ashlar() {
    return writer.writeArray(values);
  }

  @Benchmark
  public UnsafeArray fromDoubles_ashlarAllocating() {
    return UnsafeArray.copyOf(values);
  }

  @Benchmark
  public UnsafeArrayData fromDoubles_spark() {
    return UnsafeArrayData.fromPrimitiveArray(values);
  }

  @Benchmark
  public double[] fromDoubles_bareCopy() {
    System.arraycopy(values, 0, target, 0, values.length);
    return target;
  }

  @Benchmark
  public double[] toDoubles_ashlar() {
    return array.ours().copyTo(target, 0);
  }

  @Benchmark
  public double[] toDoubles_ashlarAllocating() {
    return array.ours().toDoubles();
  }

  @Benchmark
  public double[] toDoubles_spark() {
    return array.theirs().toDoubleArray();
  }

  @Benchmark
  public UnsafeWriter denseVector_ashlar() {
    return UnsafeVector.writeDense(writer, values);
  }

  /** What {@code VectorUDT.serialize} and the projection after it do, less the generic row. */
  @Benchmark
  public UnsafeRowWriter denseVector_spark() {
    sparkVector.reset();
    sparkVector.zeroOutNullBytes();
    sparkVector.write(0, (byte) 1);
    sparkVector.setNullAt(1);
    sparkVector.setNullAt(2);
    int start = sparkVector.cursor();
    sparkVector.write(UnsafeArrayData.fromPrimitiveArray(values));
    sparkVector.setOffsetAndSizeFromPreviousCursor(3, start);
    return sparkVector;
  }
}

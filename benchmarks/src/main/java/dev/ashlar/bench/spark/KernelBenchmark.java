package dev.ashlar.bench.spark;

import static dev.ashlar.bench.spark.SparkFormatsSuite.requireSame;

import dev.ashlar.format.spark.UnsafeArray;
import dev.ashlar.kernel.Reduce;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Kernels against loops over Spark's getters. Both sides skip nulls, of which there are none. */
@State(Scope.Thread)
public class KernelBenchmark {
  @Param({"8", "1024", "1000000"})
  public int elements;

  private ArrayPair ints;
  private ArrayPair doubles;
  private ArrayPair left;
  private ArrayPair right;
  private int last;

  @Setup
  public void prepare() {
    ArrayPair.mixSegmentKinds();
    double[] values = ArrayPair.doubles(elements);
    float[] floats = new float[elements];
    for (int i = 0; i < elements; i++) {
      floats[i] = (float) values[i];
    }
    ints = ArrayPair.of(UnsafeArray.copyOf(ArrayPair.ints(elements)));
    doubles = ArrayPair.of(UnsafeArray.copyOf(values));
    left = ArrayPair.of(UnsafeArray.copyOf(floats));
    right = ArrayPair.of(left.ours());
    last = ints.ours().getInt(elements - 1);
  }

  @TearDown
  public void compareAnswers() {
    requireSame(sumInt_ashlar(), sumInt_spark());
    requireSame(minInt_ashlar(), minInt_spark());
    requireSame(maxDouble_ashlar(), maxDouble_spark());
    requireSame(containsInt_ashlar(), containsInt_spark());
    requireSame(dotFloat_ashlar(), dotFloat_spark());
  }

  @Benchmark
  public long sumInt_ashlar() {
    return Reduce.sumLong(ints.ours());
  }

  @Benchmark
  public long sumInt_spark() {
    UnsafeArrayData array = ints.theirs();
    long sum = 0;
    for (int i = 0, n = array.numElements(); i < n; i++) {
      if (!array.isNullAt(i)) {
        sum += array.getInt(i);
      }
    }
    return sum;
  }

  @Benchmark
  public long minInt_ashlar() {
    return Reduce.minLong(ints.ours(), Integer.MAX_VALUE);
  }

  @Benchmark
  public long minInt_spark() {
    UnsafeArrayData array = ints.theirs();
    int min = Integer.MAX_VALUE;
    for (int i = 0, n = array.numElements(); i < n; i++) {
      if (!array.isNullAt(i)) {
        min = Math.min(min, array.getInt(i));
      }
    }
    return min;
  }

  @Benchmark
  public double maxDouble_ashlar() {
    return Reduce.maxDouble(doubles.ours(), Double.NEGATIVE_INFINITY);
  }

  @Benchmark
  public double maxDouble_spark() {
    UnsafeArrayData array = doubles.theirs();
    double max = Double.NEGATIVE_INFINITY;
    for (int i = 0, n = array.numElements(); i < n; i++) {
      if (!array.isNullAt(i) && !(array.getDouble(i) <= max) && !Double.isNaN(max)) {
        max = array.getDouble(i);
      }
    }
    return max;
  }

  @Benchmark
  public boolean containsInt_ashlar() {
    return ints.ours().contains(last);
  }

  @Benchmark
  public boolean containsInt_spark() {
    UnsafeArrayData array = ints.theirs();
    int key = last;
    for (int i = 0, n = array.numElements(); i < n; i++) {
      if (array.getInt(i) == key && !array.isNullAt(i)) {
        return true;
      }
    }
    return false;
  }

  @Benchmark
  public double dotFloat_ashlar() {
    return Reduce.dot(left.ours(), right.ours());
  }

  @Benchmark
  public double dotFloat_spark() {
    UnsafeArrayData a = left.theirs();
    UnsafeArrayData b = right.theirs();
    double sum = 0;
    for (int i = 0, n = a.numElements(); i < n; i++) {
      if (!a.isNullAt(i) && !b.isNullAt(i)) {
        sum += (double) a.getFloat(i) * b.getFloat(i);
      }
    }
    return sum;
  }
}

package dev.ashlar.spark;

import dev.ashlar.aggregate.Metrics;
import java.io.Serializable;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import scala.jdk.javaapi.CollectionConverters;

/** An operator's SQL metrics. Those that Spark's own aggregate has keep its names. */
record Gauges(
    SQLMetric rowsIn,
    SQLMetric rowsOut,
    SQLMetric rowsPassedThrough,
    SQLMetric time,
    SQLMetric peakMemory,
    SQLMetric spills,
    SQLMetric spilledBytes)
    implements Serializable {

  static Gauges create(SparkContext spark) {
    return new Gauges(
        SQLMetrics.createMetric(spark, "number of input rows"),
        SQLMetrics.createMetric(spark, "number of output rows"),
        SQLMetrics.createMetric(spark, "number of rows passed on ungrouped"),
        SQLMetrics.createNanoTimingMetric(spark, "time in aggregation", -1),
        SQLMetrics.createSizeMetric(spark, "peak memory", -1),
        SQLMetrics.createMetric(spark, "number of spills"),
        SQLMetrics.createSizeMetric(spark, "spill size", -1));
  }

  scala.collection.immutable.Map<String, SQLMetric> byName() {
    return scala.collection.immutable.Map.from(
        CollectionConverters.asScala(
            Map.of(
                "numInputRows", rowsIn,
                "numOutputRows", rowsOut,
                "numPassedThrough", rowsPassedThrough,
                "aggTime", time,
                "peakMemory", peakMemory,
                "numSpills", spills,
                "spillSize", spilledBytes)));
  }

  /** Adds what one task did, here and to the task's own figures. */
  void record(Metrics done, long nanos, long peakBytes, TaskMetrics task) {
    rowsIn.add(done.rowsIn());
    rowsOut.add(done.rowsOut());
    rowsPassedThrough.add(done.rowsPassedThrough());
    time.add(nanos);
    peakMemory.add(peakBytes);
    spills.add(done.spills());
    spilledBytes.add(done.spilledBytes());
    task.incPeakExecutionMemory(peakBytes);
    task.incDiskBytesSpilled(done.spilledBytes());
  }
}

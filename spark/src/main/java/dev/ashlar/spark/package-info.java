/**
 * Runs Spark's aggregations on Ashlar. {@link dev.ashlar.spark.AshlarExtensions} is the plug-in,
 * and {@link dev.ashlar.spark.SparkBatches} converts data for operators of your own.
 */
@NullMarked
package dev.ashlar.spark;

import org.jspecify.annotations.NullMarked;

/**
 * Spark's unsafe rows, arrays and maps, byte for byte and without Spark.
 *
 * <ul>
 *   <li>Whole batches: {@code RowEncoder}, {@code RowDecoder}, {@code UnsafeColumns} and {@code
 *       SparkHasher}, with {@code SparkSchema} for the types.
 *   <li>The shuffle stream: {@code ShuffleReader} and {@code ShuffleWriter}.
 *   <li>Single values: {@code UnsafeWriter}, and the readers {@code UnsafeArray}, {@code
 *       UnsafeMap}, {@code UnsafeRow} and {@code UnsafeVector}.
 * </ul>
 */
@NullMarked
package dev.ashlar.format.spark;

import org.jspecify.annotations.NullMarked;

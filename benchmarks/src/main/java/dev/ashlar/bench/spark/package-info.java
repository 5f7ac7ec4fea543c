/** Spark's unsafe formats, against Spark's own classes. */
@NullMarked
package dev.ashlar.bench.spark;

import org.jspecify.annotations.NullMarked;

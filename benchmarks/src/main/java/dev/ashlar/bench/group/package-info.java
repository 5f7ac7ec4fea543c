/** Grouping against DuckDB, Polars and DataFusion. */
@NullMarked
package dev.ashlar.bench.group;

import org.jspecify.annotations.NullMarked;

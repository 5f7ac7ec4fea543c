/** Map lookup beside Spark, DuckDB, pyarrow and DataFusion. */
@NullMarked
package dev.ashlar.bench.maps;

import org.jspecify.annotations.NullMarked;

/** Aggregate functions, the state they keep for each group, and how to write one. */
@NullMarked
package dev.ashlar.aggregate.function;

import org.jspecify.annotations.NullMarked;

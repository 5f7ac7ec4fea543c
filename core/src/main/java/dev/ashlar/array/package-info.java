/** Immutable arrays in Arrow's layouts, their builders, and batches. */
@NullMarked
package dev.ashlar.array;

import org.jspecify.annotations.NullMarked;

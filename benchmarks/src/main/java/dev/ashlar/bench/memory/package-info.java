/** Allocation, growth and random updates. */
@NullMarked
package dev.ashlar.bench.memory;

import org.jspecify.annotations.NullMarked;

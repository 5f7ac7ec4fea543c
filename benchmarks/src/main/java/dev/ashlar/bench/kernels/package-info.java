/** The suites {@code kernels} and {@code views}. */
@NullMarked
package dev.ashlar.bench.kernels;

import org.jspecify.annotations.NullMarked;

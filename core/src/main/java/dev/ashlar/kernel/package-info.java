/**
 * Functions from arrays to arrays. Each borrows its inputs, holds them while it runs, and returns a
 * result that the caller owns and that may share their memory. The static ones are thread-safe.
 */
@NullMarked
package dev.ashlar.kernel;

import org.jspecify.annotations.NullMarked;

/** The pool that accounts for every off-heap byte, and the buffers it hands out. */
@NullMarked
package dev.ashlar.memory;

import org.jspecify.annotations.NullMarked;

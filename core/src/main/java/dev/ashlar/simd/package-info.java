/** Whether the Vector API may be used. Not exported. */
@NullMarked
package dev.ashlar.simd;

import org.jspecify.annotations.NullMarked;

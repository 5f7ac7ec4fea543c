/** Growable vectors that are indexed flat and handed over block by block, without copying. */
@NullMarked
package dev.ashlar.blocked;

import org.jspecify.annotations.NullMarked;

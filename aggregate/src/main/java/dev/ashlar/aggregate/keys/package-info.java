/** Maps keys to dense group ids. */
@NullMarked
package dev.ashlar.aggregate.keys;

import org.jspecify.annotations.NullMarked;

/** The Arrow C Data and C Stream interfaces. Start at {@link dev.ashlar.format.cdata.ArrowC}. */
@NullMarked
package dev.ashlar.format.cdata;

import org.jspecify.annotations.NullMarked;

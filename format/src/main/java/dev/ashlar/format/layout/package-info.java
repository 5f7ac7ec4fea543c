/** What Arrow IPC and Arrow C Data have in common. Not exported. */
@NullMarked
package dev.ashlar.format.layout;

import org.jspecify.annotations.NullMarked;

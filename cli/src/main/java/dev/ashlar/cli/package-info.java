/** The {@code ashlar} command: a thin tool over the public API. */
@NullMarked
package dev.ashlar.cli;

import org.jspecify.annotations.NullMarked;

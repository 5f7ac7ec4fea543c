/** Batches in private, checksummed temporary files. Not exported. */
@NullMarked
package dev.ashlar.aggregate.spill;

import org.jspecify.annotations.NullMarked;

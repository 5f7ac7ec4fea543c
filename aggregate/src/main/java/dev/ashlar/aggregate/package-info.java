/** Group-by: the short form, and the operator that an engine embeds. */
@NullMarked
package dev.ashlar.aggregate;

import org.jspecify.annotations.NullMarked;

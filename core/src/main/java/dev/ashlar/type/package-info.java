/** Logical types, fields and schemas. */
@NullMarked
package dev.ashlar.type;

import org.jspecify.annotations.NullMarked;

/** Tables and writers over arrays that Ashlar's modules share. Not API. */
@NullMarked
package dev.ashlar.array.internal;

import org.jspecify.annotations.NullMarked;

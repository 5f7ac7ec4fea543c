/** Arrow IPC files and streams. Start at {@link dev.ashlar.format.ipc.ArrowIpc}. */
@NullMarked
package dev.ashlar.format.ipc;

import org.jspecify.annotations.NullMarked;

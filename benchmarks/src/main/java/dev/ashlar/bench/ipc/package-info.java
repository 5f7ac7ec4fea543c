/** Arrow IPC beside Arrow Java, pyarrow, a bare channel and the bare codecs. */
@NullMarked
package dev.ashlar.bench.ipc;

import org.jspecify.annotations.NullMarked;

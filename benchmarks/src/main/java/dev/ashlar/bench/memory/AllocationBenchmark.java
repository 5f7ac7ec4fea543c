package dev.ashlar.bench.memory;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Allocates 64 KiB, writes and reads one value, and frees it. */
@State(Scope.Thread)
public class AllocationBenchmark {
  private static final int SIZE = 64 << 10;

  private final MemoryPool pool = MemoryPool.withLimit(1 << 30);

  /** Arrow Java's allocator, of the kind that the fork's system property names. */
  @State(Scope.Thread)
  public static class Arrow {
    final BufferAllocator allocator = new RootAllocator(1 << 30);

    long allocate() {
      try (ArrowBuf buffer = allocator.buffer(SIZE)) {
        buffer.setLong(8, 7);
        return check(buffer.getLong(8));
      }
    }
  }

  @Benchmark
  public long allocate_ashlar() {
    try (Buffer buffer = pool.allocate(SIZE)) {
      return touch(buffer.segment());
    }
  }

  @Benchmark
  public long allocate_confinedArena() {
    try (Arena arena = Arena.ofConfined()) {
      return touch(arena.allocate(SIZE, 64));
    }
  }

  @Benchmark
  @Fork(jvmArgsAppend = "-Darrow.allocation.manager.type=Unsafe")
  public long allocate_arrowUnsafe(Arrow arrow) {
    return arrow.allocate();
  }

  @Benchmark
  @Fork(jvmArgsAppend = "-Darrow.allocation.manager.type=Netty")
  public long allocate_arrowNetty(Arrow arrow) {
    return arrow.allocate();
  }

  private static long touch(MemorySegment segment) {
    segment.set(LONG, 8, 7);
    return check(segment.get(LONG, 8));
  }

  private static long check(long read) {
    if (read != 7) {
      throw new IllegalStateException("read " + read + " where 7 was written");
    }
    return read;
  }
}

package dev.ashlar.kernel;

import dev.ashlar.memory.MemoryPool;
import net.jqwik.api.lifecycle.AfterProperty;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a pool, and fails it if anything is left there. */
abstract class KernelFixture {
  final MemoryPool pool = MemoryPool.unlimited();

  @AfterEach
  @AfterProperty
  void nothingLeaks() {
    pool.close();
  }
}

package dev.ashlar.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.ashlar.array.Array;
import dev.ashlar.memory.MemoryPool;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A parser that must answer any input with a valid result or a documented exception, and leak
 * nothing. {@code bin/fuzz} has Jazzer look for such input. An ordinary run mutates the seeds
 * blindly instead, because Jazzer's agent would instrument every later test in the JVM.
 */
@TestInstance(PER_CLASS)
abstract class FuzzTarget {
  private final List<Class<?>> documented;

  FuzzTarget(Class<?>... documented) {
    this.documented = List.of(documented);
  }

  /** Returns valid inputs. */
  abstract List<byte[]> seeds(MemoryPool pool);

  abstract void parse(byte[] input, MemoryPool pool);

  /** What a parser accepted must be valid: here even a documented exception is a finding. */
  static void assertValid(Array array) {
    Assertions.assertDoesNotThrow(array::validate);
  }

  @Test
  void mutatedSeeds() {
    Random random = new Random(1);
    try (MemoryPool pool = MemoryPool.unlimited()) {
      List<byte[]> seeds = seeds(pool);
      seeds.forEach(seed -> parse(seed, pool));
      for (int i = 0; i < 2000; i++) {
        byte[] input = mutate(seeds.get(i % seeds.size()), random);
        Assertions.assertDoesNotThrow(() -> fuzz(input), () -> HexFormat.of().formatHex(input));
      }
    }
  }

  @MethodSource("corpus")
  @EnabledIfEnvironmentVariable(named = "JAZZER_FUZZ", matches = "1")
  @FuzzTest // Jazzer wants this one last.
  void fuzz(byte[] input) {
    if (input == null || input.length == 0) {
      return;
    }
    try (MemoryPool pool = MemoryPool.withLimit(64 << 20)) {
      try {
        parse(input, pool);
      } catch (RuntimeException e) {
        if (!documented.contains(e.getClass())) {
          throw e;
        }
        assertThat(e.getMessage()).isNotBlank();
      }
    }
  }

  Stream<Arguments> corpus() {
    try (MemoryPool pool = MemoryPool.unlimited()) {
      return seeds(pool).stream().map(seed -> Arguments.of((Object) seed));
    }
  }

  private static byte[] mutate(byte[] seed, Random random) {
    byte[] input =
        Arrays.copyOf(seed, random.nextInt(8) == 0 ? 1 + random.nextInt(seed.length) : seed.length);
    for (int i = random.nextInt(3); i >= 0; i--) {
      input[random.nextInt(input.length)] =
          random.nextBoolean() ? (byte) random.nextInt() : seed[random.nextInt(seed.length)];
    }
    return input;
  }
}

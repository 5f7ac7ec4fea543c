package dev.ashlar.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReductionTest {
  @ParameterizedTest
  @CsvSource({
    "false, 300000, false",
    "false, 600000, false",
    "false, 1200000, false",
    "true, 500000, false",
    "true, 10000000, true",
    "true, 50000000, true"
  })
  void onlySkewedKeysThatKeepComingAreALongTail(boolean skewed, int keys, boolean expected) {
    Reduction reduction = new Reduction(Tuning.DEFAULT);
    Random random = new Random(1);
    BitSet seen = new BitSet();
    boolean found = false;
    for (int slice = 0; slice < 60; slice++) {
      random
          .doubles(1 << 16)
          .forEach(share -> seen.set((int) (skewed ? Math.pow(keys, share) : keys * share)));
      assertThat(reduction.shouldRetire(1 << 16, seen.cardinality())).isFalse();
      found |= reduction.hasLongTail();
    }
    assertThat(found).isEqualTo(expected);
  }
}

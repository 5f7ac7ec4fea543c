package dev.ashlar.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ashlar.array.Array;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.testing.Disguise;
import dev.ashlar.testing.RandomData;
import dev.ashlar.type.DataType;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The order of rows, and sorting by it. */
class OrderTest {
  @Property(seed = "1", tries = 400)
  void rowsAreOrderedAsTheirValuesInAnyEncodings(@ForAll long seed) {
    RandomData data = new RandomData(seed);
    DataType type = Oracle.orderedType(data, 2);
    List<Object> values = data.values(type, 20);
    try (MemoryPool pool = MemoryPool.unlimited()) {
      Disguise disguise = new Disguise(data, pool);
      Array left = disguise.array(type, values);
      Array right = disguise.array(disguise.reencode(type), values);
      for (int i = 0; i < 20; i++) {
        for (int j = 0; j < 20; j++) {
          assertThat(Integer.signum(RowOrder.compare(left, i, right, j)))
              .isEqualTo(Integer.signum(Oracle.compare(values.get(i), values.get(j))));
        }
      }
    }
  }
}

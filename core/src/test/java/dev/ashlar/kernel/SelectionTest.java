package dev.ashlar.kernel;

import static dev.ashlar.kernel.Oracle.assertHolds;

import dev.ashlar.array.Array;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.testing.Disguise;
import dev.ashlar.testing.RandomData;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Types;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The kernels that pick rows, on every type in awkward forms. */
class SelectionTest {
  @Property(seed = "1", tries = 500)
  void takePicksTheNamedRows(@ForAll long seed) {
    try (MemoryPool pool = MemoryPool.unlimited()) {
      take(seed, pool);
    }
  }

  private static void take(long seed, MemoryPool pool) {
    RandomData data = new RandomData(seed);
    Disguise disguise = new Disguise(data, pool);
    DataType type = data.type(2);
    List<Object> values = data.values(type, data.pick(List.of(0, 1, 9, 100)));
    int count = data.pick(List.of(0, 1, 64, 70, 70, 2200));
    int least = values.isEmpty() || data.random().nextBoolean() ? -1 : 0;
    int[] rows = data.random().ints(count, least, values.size()).toArray();
    List<Object> expected =
        Arrays.stream(rows).mapToObj(i -> i < 0 ? null : values.get(i)).toList();
    Array source = disguise.array(type, values);
    Array indices =
        disguise.array(
            data.pick(List.of(Types.INT8, Types.UINT16, Types.INT32, Types.UINT32, Types.INT64)),
            Arrays.stream(rows).mapToObj(i -> i < 0 ? null : i).toList());
    try (Array byArray = Take.take(source, (FixedWidthArray) indices, pool);
        Array byInts = Take.take(source, rows, pool)) {
      assertHolds(byArray, type, expected);
      assertHolds(byInts, type, expected);
    }
  }
}

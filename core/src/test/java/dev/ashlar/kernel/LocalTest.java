package dev.ashlar.kernel;

import static dev.ashlar.kernel.Oracle.assertHolds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ashlar.array.Array;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.testing.Disguise;
import dev.ashlar.testing.Faults;
import dev.ashlar.testing.RandomData;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Kernels copy heap input to native memory, but no more of it than the work repays. */
class LocalTest extends KernelFixture {
  @Property(seed = "1", tries = 200)
  void aCopyHasTheSameValuesAndLeaksNothing(@ForAll long seed) {
    RandomData data = new RandomData(seed);
    DataType type = data.type(2);
    List<Object> values = data.values(type, data.random().nextInt(80));
    Array source = new Disguise(data, pool).sometimesOnTheHeap().array(type, values);
    try (Local<Array> local = Local.of(source, pool);
        Local<Array> searched = Local.toSearch(source, pool)) {
      assertHolds(local.rows, type, values);
      assertHolds(searched.rows, type, values);
    }
    Faults.refuseEachAllocation(failing -> Local.of(source, failing).close());
  }

  @Test
  void aFewRowsOfALargeArrayCostLittle() {
    int[] numbers = new int[1 << 20];
    numbers[7] = 42;
    try (MemoryPool small = pool.child("small", 1 << 16);
        Array all = FixedWidthArray.wrap(Types.INT32, MemorySegment.ofArray(numbers));
        Array slice = all.slice(7, 1);
        Local<Array> local = Local.of(slice, small);
        Array taken = Take.take(all, new int[] {7, -1}, small)) {
      assertThat(slice.isForeign()).isTrue();
      assertThat(local.rows.isForeign()).isFalse();
      assertHolds(local.rows, Types.INT32, List.of(42));
      assertHolds(taken, Types.INT32, Oracle.list(42, null));
    }
  }

  @Test
  void aDictionaryOnTheHeapIsStillShared() {
    try (FixedWidthArray numbers =
            FixedWidthArray.wrap(Types.INT32, MemorySegment.ofArray(new int[] {1, 0}));
        Array encoded = DictionaryArray.of(numbers, numbers);
        DictionaryArray taken = (DictionaryArray) Take.take(encoded, numbers, pool)) {
      assertThat(taken.values()).isSameAs(numbers);
    }
  }
}

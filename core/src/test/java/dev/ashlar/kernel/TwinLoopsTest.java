package dev.ashlar.kernel;

import static dev.ashlar.memory.Layouts.BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ashlar.array.Array;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.kernel.Loops.Lane;
import dev.ashlar.kernel.Loops.Numbers;
import dev.ashlar.testing.Disguise;
import dev.ashlar.testing.RandomData;
import dev.ashlar.type.DataType.FixedWidth;
import dev.ashlar.type.DataType.FloatType;
import dev.ashlar.type.DataType.IntType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The loops that move and compare values give the same with the Vector API as without. */
class TwinLoopsTest extends KernelFixture {
  private static void assertTwinsAgree(Function<Loops, Object> loop) {
    assertThat(loop.apply(Loops.BEST)).isEqualTo(loop.apply(new Loops()));
  }

  @Property(seed = "1")
  void numbers(@ForAll long seed, @ForAll Lane lane, @ForAll boolean equality) {
    RandomData data = new RandomData(seed);
    int bits = 8 * lane.width;
    FixedWidth type =
        lane == Lane.INT32 || lane == Lane.INT64 ? new IntType(bits, true) : new FloatType(bits);
    Array array = new Disguise(data, pool).array(type, data.values(type, 129));
    MemorySegment values = ((FixedWidthArray) array).segment();
    Numbers left = new Numbers(values, 64L * lane.width);
    Numbers right = new Numbers(values.asSlice(lane.width), data.pick(List.of(0L, left.stride())));
    assertTwinsAgree(loops -> {
      long[] words = new long[3];
      loops.compare(lane, left, right, equality, words, 1, 2);
      return words;
    });
  }

  @Property(seed = "3")
  void moves(@ForAll long seed) {
    RandomData data = new RandomData(seed);
    Random random = data.random();
    MemorySegment source = Arena.ofAuto().allocateFrom(BYTE, data.bytes(1024));
    int width = data.pick(List.of(4, 8));
    long[] words = {random.nextLong(), data.pick(List.of(0L, -1L, random.nextLong()))};
    int[] rows = random.ints(5, 0, 64).toArray();
    long[] starts = random.longs(5, 0, 900).toArray();
    long[] bounds = new long[6];
    Arrays.setAll(bounds, i -> i == 0 ? 0 : bounds[i - 1] + random.nextInt(49));
    int packed = width * (Long.bitCount(words[0]) + Long.bitCount(words[1]));
    assertTwinsAgree(loops -> written(packed, to -> loops.compress(source, width, words, 2, to)));
    assertTwinsAgree(loops -> written(80, to -> loops.gather16(source, rows, 5, to)));
    assertTwinsAgree(loops ->
        written(
            bounds[5],
            to -> assertThat(loops.copyShortRuns(source, starts, to, bounds, 0, 5)).isEqualTo(5)));
  }

  private static byte[] written(long size, Consumer<MemorySegment> writer) {
    MemorySegment target = Arena.ofAuto().allocate(size + Loops.SLACK);
    writer.accept(target);
    return target.asSlice(0, size).toArray(BYTE);
  }
}

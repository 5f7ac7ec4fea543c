package dev.ashlar.blocked;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.MemoryPool.Backend;
import dev.ashlar.memory.Owned;
import dev.ashlar.testing.RandomData;
import dev.ashlar.testing.Work;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockedVectorTest {
  /** How to put the number {@code n} into one kind of vector, and read it from a block. */
  private record Kind<B extends AutoCloseable>(
      BlockedVector<B> vector,
      IntConsumer append,
      BiFunction<B, Integer, Object> read,
      IntFunction<Object> expected) {}

  private static List<Kind<?>> kinds(MemoryPool pool, int blockSize) {
    LongVector longs = new LongVector(pool, blockSize);
    BitVector bits = new BitVector(pool, blockSize);
    ValidityVector validity = new ValidityVector(pool, blockSize);
    OffsetVector offsets = new OffsetVector(pool, 4, blockSize);
    BytesVector rows = new BytesVector(pool, 8, blockSize);
    ObjectVector<String> objects = new ObjectVector<>(pool, String::length, blockSize);
    IntFunction<String> text = n -> ("#" + n).repeat(n % 40);
    return List.of(
        new Kind<>(longs, longs::append, (b, i) -> b.segment().getAtIndex(LONG, i), n -> (long) n),
        new Kind<>(bits, n -> bits.append(n % 3 == 0), Bitmap::get, n -> n % 3 == 0),
        new Kind<>(
            validity,
            n -> validity.append(n % 997 != 5),
            (b, i) -> b == null || b.get(i),
            n -> n % 997 != 5),
        new Kind<>(
            offsets,
            n -> offsets.append(n % 9),
            (b, i) -> b.segment().getAtIndex(INT, i + 1L) - b.segment().getAtIndex(INT, i),
            n -> n % 9),
        new Kind<>(
            rows,
            n -> rows.append(MemorySegment.ofArray(text.apply(n).getBytes(UTF_8))),
            BlockedVectorTest::string,
            text::apply),
        new Kind<>(
            objects, n -> objects.append(text.apply(n)), (b, i) -> b.values().get(i), text::apply));
  }

  private static String string(BytesVector.Block block, int index) {
    long start = block.offsets().segment().getAtIndex(LONG, index);
    long end = block.offsets().segment().getAtIndex(LONG, index + 1L);
    return new String(block.data().segment().asSlice(start, end - start).toArray(BYTE), UTF_8);
  }

  @Property(seed = "1", tries = 30)
  void everyKindIsAQueueWhoseBlocksSurviveInAnyOrder(@ForAll long seed) throws Exception {
    RandomData data = new RandomData(seed);
    Backend backend = data.pick(List.of(Backend.best(), Backend.PORTABLE));
    int blockSize = data.pick(List.of(7, 64, 1000, BlockedVector.UNBOUNDED));
    try (MemoryPool pool = MemoryPool.builder().backend(backend).build()) {
      for (Kind<?> kind : kinds(pool, blockSize)) {
        exercise(kind, blockSize, data);
      }
    }
  }

  private static <B extends AutoCloseable> void exercise(
      Kind<B> kind, int blockSize, RandomData data) throws Exception {
    record Taken<T>(T block, int first, int count) {}
    List<Taken<B>> taken = new ArrayList<>();
    Random random = data.random();
    try (BlockedVector<B> vector = kind.vector()) {
      assertThat(vector.allocatedBytes()).isZero();
      int first = 0;
      for (int step = 0; step < 12; step++) {
        int end = first + vector.size();
        IntStream.range(end, end + random.nextInt(data.pick(List.of(3, 200, 30_000))))
            .forEach(kind.append());
        int count = data.pick(List.of(vector.size(), random.nextInt(vector.size() + 1), -1));
        int size = count < 0 ? Math.min(blockSize, vector.size()) : count;
        taken.add(
            new Taken<>(count < 0 ? vector.takeBlock() : vector.takeFirst(count), first, size));
        first += size;
      }
    }
    Collections.shuffle(taken, random);
    for (Taken<B> part : taken) {
      try (B block = part.block()) {
        assertThat(
                IntStream.range(0, part.count())
                    .filter(i ->
                        !kind.read()
                            .apply(block, i)
                            .equals(kind.expected().apply(part.first() + i))))
            .isEmpty();
      }
    }
  }

  /** Under so small a limit, memory that a vector has outgrown is wiped or closed at once. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aVectorMayAppendItsOwnValues(boolean portable) {
    Backend backend = portable ? Backend.PORTABLE : Backend.best();
    try (MemoryPool pool = MemoryPool.builder().backend(backend).limit(1 << 20).build();
        LongVector longs = new LongVector(pool, BlockedVector.UNBOUNDED);
        BytesVector rows = new BytesVector(pool, 4, BlockedVector.UNBOUNDED)) {
      longs.append(7);
      while (longs.size() < 1 << 15) {
        longs.append(longs.segment());
      }
      assertThat(longs.segment().toArray(LONG)).containsOnly(7);
      rows.append("ash".repeat(1000).getBytes(UTF_8));
      while (rows.size() < 80) {
        rows.append(rows.get(rows.size() - 1));
      }
      assertThat(rows.get(79).toArray(BYTE)).isEqualTo("ash".repeat(1000).getBytes(UTF_8));
      assertThatThrownBy(() -> longs.append(longs.segment(), 0, 100_000_000))
          .isInstanceOf(IndexOutOfBoundsException.class);
    }
  }

  @Test
  void endsSetFromOutsideCutBlocksAndMayMakeEmptyOnes() {
    try (MemoryPool pool = MemoryPool.unlimited();
        FixedVector bytes = new FixedVector(pool, 1, 4);
        Owned<Buffer> blocks = new Owned<>()) {
      for (int size : new int[] {3, 0, 6}) {
        bytes.extend(size);
        bytes.endBlock();
      }
      bytes.extend(1);
      bytes.takeAll(blocks);
      assertThat(blocks).extracting(Buffer::size).containsExactly(3L, 0L, 4L, 2L, 1L);
    }
  }

  @Test
  void validityHasNoBitmapUntilTheFirstNull() {
    try (MemoryPool pool = MemoryPool.unlimited();
        ValidityVector validity = new ValidityVector(pool, 10)) {
      validity.append(true, 1_000_000);
      assertThat(validity.takeBlock()).isNull();
      assertThat(pool.peak()).isZero();
      validity.set(5, false);
      assertThat(List.of(validity.isValid(4), validity.isValid(5))).containsExactly(true, false);
    }
  }

  @Test
  void offsetsOfAnEndlessStreamWrapAroundUnseen() {
    try (MemoryPool pool = MemoryPool.unlimited();
        OffsetVector offsets = new OffsetVector(pool, 4, 1)) {
      offsets.append(1_000_000_000);
      for (int i = 0; i < 10; i++) {
        offsets.append(1_000_000_000);
        try (Buffer block = offsets.takeBlock()) {
          assertThat(block.segment().toArray(INT)).containsExactly(0, 1_000_000_000);
        }
      }
      assertThatThrownBy(() -> offsets.append(1_500_000_000)).hasMessageContaining("large");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {100_000, 5_000_000})
  void aVectorGrowsInPlaceAndMemoryFallsAsItDrains(int count) {
    assumeTrue(Backend.best() == Backend.MMAP);
    long data = 8L * count;
    long allocated =
        Work.bytesAllocated(pool -> {
          try (LongVector vector = new LongVector(pool, 100)) {
            LongStream.range(0, count).forEach(vector::append);
            while (vector.size() > count / 2) {
              vector.takeBlock().close();
            }
            assertThat(vector.get(0)).isEqualTo(count / 2);
            assertThat(pool.used()).isLessThan(data * 2 / 3);
          }
        });
    assertThat(allocated).isLessThan(data + data / 10 + (600 << 10));
  }

  @Test
  void manyLargeVectorsComeAndGoWithoutPilingUpMappings() {
    try (MemoryPool pool = MemoryPool.unlimited();
        LongVector kept = new LongVector(pool, 1)) {
      kept.extend(100_000);
      int before = Work.mappings();
      for (int i = 0; i < 2000; i++) {
        try (LongVector passing = new LongVector(pool, 1)) {
          passing.extend(100_000);
        }
      }
      assertThat(Work.mappings()).isLessThan(before + 50);
    }
  }

  @Test
  void tenThousandLargeVectorsLiveAtOnce() {
    assumeTrue(Backend.best() == Backend.MMAP);
    try (MemoryPool pool = MemoryPool.unlimited();
        Owned<LongVector> vectors = Owned.create(10_000, _ -> new LongVector(pool, 1))) {
      for (int i = 0; i < vectors.size(); i++) {
        vectors.get(i).extend(40_000);
        vectors.get(i).set(39_999, i);
      }
      assertThat(vectors.stream().mapToLong(vector -> vector.get(39_999)).sum())
          .isEqualTo(9_999L * 5_000);
    }
  }

  @Test
  void heapObjectsAreChargedUntilTheirBlockIsClosed() {
    try (MemoryPool pool = MemoryPool.withLimit(1000);
        ObjectVector<String> objects = new ObjectVector<>(pool, String::length, 1)) {
      objects.append("x".repeat(500));
      assertThatThrownBy(() -> objects.set(0, "x".repeat(2000)))
          .isInstanceOf(MemoryLimitException.class);
      try (var block = objects.takeBlock()) {
        assertThat(block.values().getFirst()).hasSize(500);
        assertThat(pool.used()).isGreaterThan(500);
      }
      assertThat(pool.used()).isZero();
    }
  }
}

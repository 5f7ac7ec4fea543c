package dev.ashlar.array;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ashlar.array.internal.RowIndex;
import dev.ashlar.array.internal.RowMatcher;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.testing.Disguise;
import dev.ashlar.testing.Faults;
import dev.ashlar.testing.RandomData;
import dev.ashlar.testing.Values;
import dev.ashlar.type.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Every layout and builder against plain lists of Java values. */
class ArrayPropertiesTest {
  @Property(seed = "1", tries = 500)
  void anyBytesForTheSameValuesReadCompareAndHashAlike(@ForAll long seed) {
    RandomData data = new RandomData(seed);
    DataType type = data.type(3);
    List<Object> values = data.values(type, data.random().nextInt(150));
    try (MemoryPool pool = MemoryPool.unlimited();
        Array tidy = Array.from(type, values, pool)) {
      Disguise disguise = new Disguise(data, pool);
      Array awkward = disguise.array(type, values);
      Array reencoded = disguise.array(disguise.reencode(type), values);
      for (Array array : List.of(tidy, awkward, reencoded)) {
        array.validate();
        assertThat(Values.of(array)).isEqualTo(Values.comparable(values));
        assertThat(array.nullCount()).isEqualTo(Collections.frequency(values, null));
        assertThat(hashes(array)).isEqualTo(hashes(tidy));
        assertThat(RowEquality.EXACT.equalRanges(array, 0, tidy, 0, values.size())).isTrue();
      }
      assertThat(awkward).isEqualTo(tidy).hasSameHashCodeAs(tidy).hasToString(tidy.toString());
    }
  }

  @Property(seed = "2")
  void rowsAreEqualExactlyWhenTheirValuesAre(@ForAll long seed) {
    RandomData data = new RandomData(seed);
    DataType type = data.type(2);
    List<Object> values = data.values(type, 40);
    try (MemoryPool pool = MemoryPool.unlimited()) {
      Disguise disguise = new Disguise(data, pool);
      Array left = disguise.array(type, values);
      Array right =
          data.random().nextBoolean() ? left : disguise.array(disguise.reencode(type), values);
      int[] leftRows = data.random().ints(300, 0, 40).toArray();
      int[] rightRows = data.random().ints(300, 0, 40).toArray();
      boolean[] differs = new boolean[300];
      new RowMatcher(RowEquality.EXACT)
          .markDifferences(left, leftRows, right, rightRows, 300, differs);
      List<?> plain = (List<?>) Values.comparable(values);
      for (int i = 0; i < 300; i++) {
        assertThat(!differs[i])
            .isEqualTo(Objects.equals(plain.get(leftRows[i]), plain.get(rightRows[i])));
      }
    }
  }

  @Property(seed = "3", tries = 500)
  void aBuilderIsAQueueOfValues(@ForAll long seed) {
    try (MemoryPool pool = MemoryPool.unlimited()) {
      exerciseBuilder(seed, pool);
    }
  }

  @Property(seed = "4", tries = 40)
  void aRefusedBuilderCallChangesNothingAndCanBeRetried(@ForAll long seed) {
    AtomicInteger finished = new AtomicInteger();
    int refusals =
        Faults.refuseEachAllocation(pool -> {
          exerciseBuilder(seed, pool);
          finished.incrementAndGet();
        });
    assertThat(finished).hasValue(refusals + 1);
  }

  @Property(seed = "5")
  void anIndexNumbersDistinctRowsEvenWhenHashesCollide(@ForAll long seed) {
    RandomData data = new RandomData(seed);
    DataType type = data.type(2);
    RowHasher hasher = RowHasher.withSeed(seed).weakened(data.pick(List.of(1, 6, 63)));
    Map<Object, Integer> oracle = new HashMap<>();
    try (MemoryPool pool = MemoryPool.unlimited();
        Columns stored = new Columns(List.of(RowIndex.storedType(type)), pool);
        RowIndex index = new RowIndex(stored, RowEquality.EXACT, hasher, pool)) {
      for (int round = 0; round < 4; round++) {
        List<Object> values = data.values(type, 60);
        int[] ids = new int[60];
        index.intern(List.of(new Disguise(data, pool).array(type, values)), 0, 60, ids);
        try (Owned<Array> known = stored.peek(stored.length())) {
          for (int i = 0; i < 60; i++) {
            Object value = Values.comparable(values.get(i));
            oracle.putIfAbsent(value, ids[i]);
            assertThat(ids[i]).isEqualTo(oracle.get(value));
            assertThat(Values.comparable(known.getFirst().get(ids[i]))).isEqualTo(value);
          }
        }
        if (data.random().nextBoolean()) {
          index.invalidate();
        }
      }
      assertThat(stored.length()).isEqualTo(oracle.size());
    }
  }

  /** Mixes every way in with every way out, and checks the built arrays only at the very end. */
  private static void exerciseBuilder(long seed, MemoryPool pool) {
    RandomData data = new RandomData(seed);
    Random random = data.random();
    DataType type = data.type(2);
    List<Object> expected = new ArrayList<>();
    try (MemoryPool inputs = MemoryPool.unlimited();
        ArrayBuilder builder = ArrayBuilder.of(type, pool);
        Owned<Array> built = new Owned<>()) {
      Disguise disguise = new Disguise(data, inputs);
      for (int step = 0; step < 8; step++) {
        List<Object> values = data.values(type, 1 + random.nextInt(90));
        Array source = disguise.array(disguise.reencode(type), values);
        int from = random.nextInt(values.size());
        int[] rows = random.ints(70, -random.nextInt(2), values.size()).toArray();
        int part = random.nextInt(builder.length() + 1);
        switch (random.nextInt(5)) {
          case 0 -> {
            values.forEach(value -> Faults.retry(() -> builder.append(value)));
            expected.addAll(values);
          }
          case 1 -> {
            Faults.retry(() -> builder.appendRange(source, from, values.size()));
            expected.addAll(values.subList(from, values.size()));
          }
          case 2 -> {
            Faults.retry(() -> builder.appendRows(source, rows, 3, rows.length));
            Arrays.stream(rows)
                .skip(3)
                .forEach(row -> expected.add(row < 0 ? null : values.get(row)));
          }
          case 3 -> built.add(Faults.retry(() -> builder.buildFirst(part)));
          default -> {
            expected.subList(expected.size() - builder.length() + part, expected.size()).clear();
            builder.truncate(part);
          }
        }
      }
      built.add(Faults.retry(builder::build));
      built.forEach(Array::validate);
      assertThat(built).allMatch(array -> array.type().equals(type));
      assertThat(
              Values.comparable(built.stream().flatMap(array -> array.toList().stream()).toList()))
          .isEqualTo(Values.comparable(expected));
    }
  }

  private static long[] hashes(Array array) {
    long[] hashes = new long[array.length()];
    RowHasher.RANDOM.hash(List.of(array), 0, array.length(), hashes);
    return hashes;
  }
}

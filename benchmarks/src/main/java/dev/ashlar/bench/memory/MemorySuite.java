package dev.ashlar.bench.memory;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Chunks;
import dev.ashlar.bench.Jmh;
import dev.ashlar.bench.Race;
import dev.ashlar.bench.Report;
import dev.ashlar.bench.Settings;
import dev.ashlar.bench.Suite;
import dev.ashlar.blocked.LongVector;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The pool and the blocked vectors, against the heap and other allocators. */
public final class MemorySuite implements Suite {
  private static final int APPENDS = 64 << 20;
  private static final int STEP = 4096;
  private static final int UPDATES = 4 << 20;

  @Override
  public void run(Settings settings, Report report) throws Exception {
    Jmh.run(AllocationBenchmark.class, settings, report.table("Allocate and free 64 KiB", "ns"));
    int rounds = settings.quick() ? 3 : 9;
    if (settings.selects("append")) {
      append(report, rounds);
    }
    Report.Table updates = report.table("Random updates of blocked state", "ns an update");
    for (int groups : new int[] {4, 1000, 10_000_000}) {
      if (settings.selects("update")) {
        updates.put(groups + " groups", update(groups, rounds));
      }
    }
  }

  private static void append(Report report, int rounds) throws Exception {
    Report.Table table = report.table("Append 64M longs", "ms");
    long[] stalls = new long[APPENDS / STEP];
    try (MemoryPool pool = MemoryPool.unlimited()) {
      for (boolean bulk : new boolean[] {false, true}) {
        Race race =
            new Race()
                .add(
                    Report.OURS,
                    () -> appendBlocked(pool, bulk, stalls),
                    () -> appendBlocked(pool, bulk, stalls))
                .add("doubling long[]", () -> appendDoubling(bulk), () -> appendDoubling(bulk));
        table.put(
            bulk ? "room for 4,096 at a time" : "one at a time",
            race.run(Duration.ofMillis(300), rounds, 1e6));
      }
      Arrays.sort(stalls);
      report.note(
          "With the %s back end, 4,096 appends take %.2f ms at the 99.9th percentile, and the peak is %.3fx the data."
              .formatted(
                  pool.backend(),
                  stalls[stalls.length * 999 / 1000] / 1e6,
                  pool.peak() / (8.0 * APPENDS)));
    }
  }

  private static long appendBlocked(MemoryPool pool, boolean bulk, long[] stalls) {
    try (LongVector vector = new LongVector(pool, 8192)) {
      long before = System.nanoTime();
      for (int step = 0; step < stalls.length; step++) {
        if (bulk) {
          fill(vector.extend(STEP), step * STEP);
        } else {
          appendEach(vector, step * STEP);
        }
        long now = System.nanoTime();
        stalls[step] = now - before;
        before = now;
      }
      return vector.size() + vector.get(12_345) + vector.get(APPENDS - 1);
    }
  }

  private static void appendEach(LongVector vector, int first) {
    for (int i = first; i < first + STEP; i++) {
      vector.append(3L * i);
    }
  }

  private static void fill(MemorySegment room, int first) {
    for (int i = 0; i < STEP; i++) {
      room.setAtIndex(LONG, i, 3L * (first + i));
    }
  }

  private static long appendDoubling(boolean bulk) {
    long[] values = new long[STEP];
    for (int first = 0; first < APPENDS; first += STEP) {
      values =
          bulk
              ? fill(first == values.length ? Arrays.copyOf(values, 2 * first) : values, first)
              : appendEach(values, first);
    }
    return APPENDS + values[12_345] + values[APPENDS - 1];
  }

  private static long[] appendEach(long[] start, int first) {
    long[] values = start;
    for (int i = first; i < first + STEP; i++) {
      if (i == values.length) {
        values = Arrays.copyOf(values, 2 * i);
      }
      values[i] = 3L * i;
    }
    return values;
  }

  private static long[] fill(long[] values, int first) {
    for (int i = first; i < first + STEP; i++) {
      values[i] = 3L * i;
    }
    return values;
  }

  private static Map<String, Double> update(int groups, int rounds) throws Exception {
    SplittableRandom random = new SplittableRandom(groups);
    int[][] chunks =
        Stream.generate(() -> random.ints(Chunks.SIZE, 0, groups).toArray())
            .limit(UPDATES / Chunks.SIZE)
            .toArray(int[][]::new);
    long[] deltas = random.longs(Chunks.SIZE, 0, 100).toArray();
    long[] flat = new long[groups];
    try (MemoryPool pool = MemoryPool.unlimited();
        LongVector blocked = new LongVector(pool, 8192)) {
      blocked.growTo(groups);
      Race.Job ours =
          () -> {
            for (int[] ids : chunks) {
              blocked.add(ids, deltas, ids.length);
            }
            return blocked.get(0);
          };
      Race.Job theirs =
          () -> {
            for (int[] ids : chunks) {
              add(flat, ids, deltas);
            }
            return flat[0];
          };
      return new Race()
          .add(
              Report.OURS,
              () -> ours.run() + Arrays.hashCode(blocked.segment().toArray(LONG)),
              ours)
          .add("flat long[]", () -> theirs.run() + Arrays.hashCode(flat), theirs)
          .run(Duration.ofMillis(300), 3 * rounds, UPDATES);
    }
  }

  private static void add(long[] state, int[] ids, long[] deltas) {
    for (int i = 0; i < ids.length; i++) {
      state[ids[i]] += deltas[i];
    }
  }
}

package dev.ashlar.aggregate;

import dev.ashlar.aggregate.Rows.Form;
import dev.ashlar.aggregate.spill.SpillFile;
import dev.ashlar.array.Array;
import dev.ashlar.array.ArrayBuilder;
import dev.ashlar.array.Batch;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.RowHasher;
import dev.ashlar.kernel.Take;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.Schema;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Scatters rows into partitions by the hash of their keys, so that each can later be grouped in a
 * table that fits the cache. The same partitions serve spilling and threads.
 */
final class Partitioner implements AutoCloseable {
  private static final int FIRST_BITS = 8;
  private static final int LATER_BITS = 4;
  private static final long LEAST_BYTES_A_PARTITION = 128 << 10;

  /**
   * Values up to this size are first put in order within the cache. The pages are far from it, and
   * take wide stores much faster than many narrow ones.
   */
  private static final int MOST_SORTED_BYTES = 32;

  /** Enough for a million tables and more; it also ends the recursion when hashes collide. */
  private static final int MOST_LEVELS = 6;

  private final Plan plan;
  private final MemoryPool pool;
  private final int level;
  private final int bits;
  private final Owned<Partition> partitions;
  private final Map<Form, Owned<PageWriter>> writers = new EnumMap<>(Form.class);
  private final Map<Form, Narrowing> narrowings = new EnumMap<>(Form.class);
  private final Compactor compactor;
  private long addedBytes;

  /** Together they tell whether all rows so far had one hash. */
  private long hashesOr;

  private long hashesAnd = -1;

  private final long[] hashes = new long[Chunks.SIZE];
  private byte[] targets = {};

  /** The rows in order of partition, and where each partition starts among them. */
  private int[] order = {};

  private final int[] starts;

  Partitioner(Plan plan, int level, MemoryPool pool) {
    this.plan = plan;
    this.pool = pool;
    this.level = level;
    // Under a small limit, fewer partitions keep the runs on disk long.
    int affordable = Long.SIZE - Long.numberOfLeadingZeros(pool.limit() / LEAST_BYTES_A_PARTITION);
    this.bits = level == 0 ? Math.clamp(affordable - 1, LATER_BITS, FIRST_BITS) : LATER_BITS;
    this.partitions = Owned.create(1 << bits, _ -> new Partition(level + 1));
    this.compactor = new Compactor(plan, partitions, pool);
    this.starts = new int[partitions.size() + 1];
  }

  /** Copies rows into their partitions: all of them or, if it fails, none. */
  void add(Rows rows) {
    Form form = rows.form();
    Narrowing narrowing =
        narrowings.computeIfAbsent(form, _ -> new Narrowing(plan.pages(form), pool));
    try (Batch narrow = narrowing.narrow(rows)) {
      // Keys hash alike in their narrow and their wide types.
      sortByPartition(narrow.columns().subList(0, plan.keyCount), rows.count());
      distribute(Rows.of(form, narrow), writersFor(form, narrow.schema()));
    }
  }

  private void distribute(Rows rows, List<PageWriter> pages) {
    List<Array> columns = rows.columns();
    double[] columnBytes =
        columns.stream()
            .mapToDouble(column -> Footprint.perRow(column, rows.from(), rows.to()))
            .toArray();
    double rowBytes = rows.bytesPerRow();
    addedBytes += (long) (rowBytes * rows.count());
    for (int p = 0; p < pages.size(); p++) {
      if (starts[p] < starts[p + 1]) {
        pages.get(p).makeRoom(starts[p + 1] - starts[p], columnBytes, rowBytes);
      }
    }
    MemorySegment ordered = MemorySegment.ofArray(order).asSlice(0, 4L * rows.count());
    try (FixedWidthArray indices = FixedWidthArray.copyOf(Types.INT32, ordered, pool)) {
      // A column at a time, so that its values stay in the cache while all partitions pick theirs.
      for (int c = 0; c < columns.size(); c++) {
        boolean small = columnBytes[c] <= MOST_SORTED_BYTES && rows.count() >= 2 * pages.size();
        try (Array sorted = small ? Take.take(columns.get(c), indices, pool) : null) {
          distribute(c, columns.get(c), sorted, pages);
        }
      }
    } catch (RuntimeException e) {
      pages.forEach(PageWriter::rollBack);
      throw e;
    }
    for (int p = 0; p < pages.size(); p++) {
      pages.get(p).commit(starts[p + 1] - starts[p]);
    }
  }

  private void distribute(int index, Array column, @Nullable Array sorted, List<PageWriter> pages) {
    for (int p = 0; p < pages.size(); p++) {
      ArrayBuilder page = pages.get(p).columns.builders().get(index);
      if (starts[p] == starts[p + 1]) {
        continue;
      }
      if (sorted != null) {
        page.appendRange(sorted, starts[p], starts[p + 1]);
      } else {
        page.appendRows(column, order, starts[p], starts[p + 1]);
      }
    }
  }

  /** Groups some partitions' pages early, if they have come to repeat their keys. */
  void compactSome() {
    compactor.keepUpWith(addedBytes);
    addedBytes = 0;
  }

  /** Moves all rows to disk, and returns whether there were any. */
  boolean spill(SpillFile file) {
    boolean any = false;
    for (int p = 0; p < partitions.size(); p++) {
      for (List<PageWriter> pages : writers.values()) {
        pages.get(p).sealAndShrink();
      }
      any |= partitions.get(p).spill(file);
    }
    compactor.reset();
    return any;
  }

  /** Hands over the partitions, empty ones too, so that those of several threads line up. */
  Owned<Partition> finish() {
    writers.values().forEach(pages -> pages.forEach(PageWriter::seal));
    // Another thread may have seen other keys, so only a later level can rule out a split.
    boolean splittable = level == 0 || (hashesOr != hashesAnd && level + 1 < MOST_LEVELS);
    partitions.forEach(partition -> partition.splittable = splittable);
    return partitions.handOver();
  }

  @Override
  public void close() {
    writers.values().forEach(Owned::close);
    partitions.close();
  }

  private List<PageWriter> writersFor(Form form, Schema schema) {
    Owned<PageWriter> pages = writers.get(form);
    if (pages != null && pages.getFirst().schema.equals(schema)) {
      return pages;
    }
    if (pages != null) {
      pages.forEach(PageWriter::seal);
      pages.close();
    }
    // The open pages together take a small share of the limit.
    long pageBytes = Math.min(pool.limit() / 16 / partitions.size(), 1 << 20);
    pages =
        Owned.create(
            partitions.size(),
            p -> new PageWriter(form, schema, partitions.get(p), pageBytes, pool));
    writers.put(form, pages);
    return pages;
  }

  private void sortByPartition(List<Array> keys, int count) {
    if (order.length < count) {
      order = new int[count];
      targets = new byte[count];
    }
    int[] next = new int[partitions.size()];

    for (int done = 0, step; done < count; done += step) {
      step = Math.min(Chunks.SIZE, count - done);
      plan.settings.tuning.hasher().hash(keys, done, step, hashes);
      assign(step, done, next);
    }
    for (int p = 0; p < next.length; p++) {
      starts[p + 1] = starts[p] + next[p];
      next[p] = starts[p];
    }
    place(count, next);
  }

  private void assign(int count, int at, int[] sizes) {
    long or = hashesOr;
    long and = hashesAnd;
    for (int i = 0; i < count; i++) {
      or |= hashes[i];
      and &= hashes[i];
      // Mixed again, and differently at each level, so as to share no bits with any table.
      int target =
          (int) (RowHasher.mix(hashes[i] ^ ((level + 1) * 0x5851_F42D_4C95_7F2DL)) >>> -bits);
      targets[at + i] = (byte) target;
      sizes[target]++;
    }
    hashesOr = or;
    hashesAnd = and;
  }

  private void place(int count, int[] next) {
    for (int i = 0; i < count; i++) {
      order[next[targets[i] & 0xFF]++] = i;
    }
  }
}

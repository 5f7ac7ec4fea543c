package dev.ashlar.aggregate;

import dev.ashlar.aggregate.Rows.Form;
import dev.ashlar.aggregate.spill.SpillFile;
import dev.ashlar.array.Array;
import dev.ashlar.array.ArrayBuilder;
import dev.ashlar.array.BytesBuilder;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.EncodedArray;
import dev.ashlar.array.RowHasher;
import dev.ashlar.array.ViewArray;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Schema;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Scatters rows into partitions by the hash of their keys, so that each can later be grouped in a
 * table that fits the cache. The same partitions serve spilling and threads.
 */
final class Partitioner implements AutoCloseable {
  private static final int FIRST_BITS = 8;
  private static final int LATER_BITS = 4;
  private static final long LEAST_BYTES_A_PARTITION = 128 << 10;

  /** Enough for a million tables and more; it also ends the recursion when hashes collide. */
  private static final int MOST_LEVELS = 6;

  private final Plan plan;
  private final MemoryPool pool;
  private final int level;
  private final int bits;
  private final Owned<Partition> partitions;
  private final Map<Form, Owned<PageWriter>> writers = new EnumMap<>(Form.class);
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
    // Hashing and picking go much faster over plain strings than decoding in order costs.
    if (rows.columns().stream().noneMatch(Partitioner::isIndirect)) {
      addPlain(rows);
      return;
    }
    Schema schema = plan.pages(rows.form());
    try (Owned<Array> plain =
        Owned.create(schema.size(), c -> plain(rows, c, schema.field(c).type()))) {
      addPlain(new Rows(rows.form(), plain, 0, rows.count()));
    }
  }

  private static boolean isIndirect(Array column) {
    return column instanceof EncodedArray || column instanceof ViewArray;
  }

  private Array plain(Rows rows, int index, DataType type) {
    Array column = rows.columns().get(index);
    if (!isIndirect(column)) {
      return column.slice(rows.from(), rows.count());
    }
    try (ArrayBuilder copy = ArrayBuilder.of(type, pool)) {
      if (copy instanceof BytesBuilder strings) {
        strings.reserve(
            rows.count(),
            (long) (1.25 * rows.count() * Footprint.perRow(column, rows.from(), rows.to())));
      }
      return copy.appendRange(column, rows.from(), rows.to()).build();
    }
  }

  private void addPlain(Rows rows) {
    sortByPartition(rows);
    List<PageWriter> pages = writers.computeIfAbsent(rows.form(), this::newWriters);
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
    try {
      // A column at a time, so that its values stay in the cache while all partitions pick theirs.
      for (int c = 0; c < columns.size(); c++) {
        for (int p = 0; p < pages.size(); p++) {
          if (starts[p] < starts[p + 1]) {
            pages
                .get(p)
                .columns
                .builders()
                .get(c)
                .appendRows(columns.get(c), order, starts[p], starts[p + 1]);
          }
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

  private Owned<PageWriter> newWriters(Form form) {
    // The open pages together take a small share of the limit.
    long pageBytes = Math.min(pool.limit() / 16 / partitions.size(), 1 << 20);
    return Owned.create(
        partitions.size(),
        p -> new PageWriter(form, plan.pages(form), partitions.get(p), pageBytes, pool));
  }

  private void sortByPartition(Rows rows) {
    int count = rows.count();
    if (order.length < count) {
      order = new int[count];
      targets = new byte[count];
    }
    int[] next = new int[partitions.size()];
    List<Array> keys = rows.columns().subList(0, plan.keyCount);
    for (int done = 0, step; done < count; done += step) {
      step = Math.min(Chunks.SIZE, count - done);
      plan.settings.tuning.hasher().hash(keys, rows.from() + done, step, hashes);
      assign(step, done, next);
    }
    for (int p = 0; p < next.length; p++) {
      starts[p + 1] = starts[p] + next[p];
      next[p] = starts[p];
    }
    place(rows.from(), count, next);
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

  private void place(int from, int count, int[] next) {
    for (int i = 0; i < count; i++) {
      order[next[targets[i] & 0xFF]++] = from + i;
    }
  }
}

package dev.ashlar.format.spark;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.memory.Resource.Hold;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Computes what Spark's {@code hash(...)} and hash partitioning do, for every row of a batch.
 * Columns are hashed as the Spark types that {@link RowEncoder} gives them. A map is hashed in
 * stored order, as under {@code spark.sql.legacy.allowHashOnMapType}. Batches are borrowed. Not
 * thread-safe.
 */
public final class SparkHasher {
  private static final int CHUNK_ROWS = 1024;

  private final SchemaCheck input;
  private final int[] keys;
  private final StructSource root;
  private final Chunker chunker;
  private final int[] chunk = new int[CHUNK_ROWS];

  /** Creates a hasher of all columns. */
  public SparkHasher(Schema schema) {
    this(schema, IntStream.range(0, schema.size()).toArray());
  }

  /**
   * Creates a hasher of the columns at the given positions, in that order.
   *
   * @throws IllegalArgumentException if one has a variant, or a type that Spark lacks
   */
  public SparkHasher(Schema schema, int[] keys) {
    this.input = new SchemaCheck(schema);
    this.keys = keys.clone();
    List<Field> fields = Arrays.stream(keys).mapToObj(schema::field).toList();
    this.root = new StructSource(SparkType.ofRow(fields), Source.Purpose.HASH);
    this.chunker = new Chunker(root, CHUNK_ROWS, 4 * Chunker.BYTES);
  }

  /** Writes each row's Murmur3 hash, with Spark's seed of 42, to the start of {@code hashes}. */
  public void hash(Batch batch, int[] hashes) {
    int rowCount = batch.rowCount();
    Objects.checkFromIndexSize(0, rowCount, hashes.length);
    try (Hold _ = batch.hold()) {
      List<Array> all = input.columnsOf(batch);
      List<Array> columns = new ArrayList<>(keys.length);
      for (int key : keys) {
        columns.add(all.get(key));
      }
      Chunker.Loader loader = (range, limit) -> root.loadRows(columns, range, limit);
      for (int from = 0, count; from < rowCount; from += count) {
        count = chunker.load(loader, from, rowCount);
        Arrays.fill(chunk, 0, count, Murmur3.SEED);
        root.hashEach(null, count, chunk);
        System.arraycopy(chunk, 0, hashes, from, count);
      }
    }
  }

  /** Writes the partition that Spark's shuffle sends each row to, to the start of {@code ids}. */
  public void partition(Batch batch, int partitions, int[] ids) {
    if (partitions <= 0) {
      throw new IllegalArgumentException(
          "the number of partitions must be positive: " + partitions);
    }
    hash(batch, ids);
    for (int row = 0; row < batch.rowCount(); row++) {
      ids[row] = Math.floorMod(ids[row], partitions);
    }
  }
}

package dev.ashlar.aggregate.keys;

import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Chunks;
import dev.ashlar.array.RowHasher;
import dev.ashlar.internal.Bytes;
import dev.ashlar.internal.Jit;
import dev.ashlar.internal.Prefetch;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;

/**
 * A hash table of packed keys. The keys lie in the order of their ids, and buckets of half a cache
 * line point at them. A full bucket overflows into the next.
 *
 * <pre>
 * | a tag for each id, 6 bytes | unused | count | 6 ids of 4 bytes |
 * </pre>
 *
 * <p>A tag is a byte of the hash. The tags nearly always name the one key to compare with, or show
 * that a key is new, so both kinds of row go through loops with no branch to mispredict.
 */
final class WordIndex implements PackedIndex {
  private static final int BUCKET_BYTES = 32;
  private static final int BUCKET_IDS = 6;
  private static final long ONES = 0x0101_0101_0101L;

  /** With three keys a bucket, one key in sixty overflows. */
  private static final int MEAN_IDS = 3;

  /** Up to here there is a bucket for each key, so that hardly any shares a tag or overflows. */
  private static final int SPARSE_BUCKETS = 1 << 10;

  /** Beyond this a table is out of the near caches, and is fetched ahead of its use. */
  private static final int CACHED_BYTES = 1 << 21;

  /** The buckets of this many rows stay in the first-level cache once fetched. */
  private static final int BLOCK_ROWS = 256;

  private final int keyBytes;
  private final RowHasher hasher;
  private final MemoryPool pool;
  private Buffer buckets = Buffer.empty();
  private Buffer keys = Buffer.empty();
  private int size;

  /** The buckets, and the other keys, that were looked at for rows. */
  long probes;

  /** Whether the last block's keys were nearly all new, so that looking them up was wasted. */
  private boolean mostlyNew = true;

  private long[] hashes = {};
  private final long[] places = new long[BLOCK_ROWS];
  private final int[] pending = new int[BLOCK_ROWS];

  WordIndex(int keyBytes, int groups, RowHasher hasher, MemoryPool pool) {
    this.keyBytes = keyBytes;
    this.hasher = hasher;
    this.pool = pool;
    try {
      // The slack is for a chunk, which needs room even if its keys turn out to be known.
      resize((long) groups + Math.min(groups / 4, Chunks.SIZE));
    } catch (RuntimeException refusal) {
      close();
      throw refusal;
    }
  }

  @Override
  public int find(KeyPacker chunk, int count, int[] ids, int[] newRows) {
    long room = keys.size() / keyBytes;
    if ((long) size + count > room) {
      resize(Math.max(2 * room, (long) size + count));
    }
    hashes = hashes.length < count ? new long[count] : hashes;
    hasher.hashPacked(chunk.low, isWide() ? chunk.high : null, count, hashes);
    probes += count;
    int first = size;
    for (int from = 0, to; from < count; from = to) {
      to = Math.min(from + BLOCK_ROWS, count);
      int before = size;
      int unknown = lookUp(chunk, from, to, ids);
      if (unknown > 0) {
        Jit.apart(() -> settle(chunk, unknown, ids, newRows, first));
      }
      mostlyNew = size - before >= (to - from) * 7 / 8;
    }
    return size - first;
  }

  /** Lists as {@link #pending} the rows of a block that are still unknown, and counts them. */
  private int lookUp(KeyPacker chunk, int from, int to, int[] ids) {
    int count = to - from;
    boolean cached = allocatedBytes() <= CACHED_BYTES;
    if (!cached || mostlyNew) {
      fetchHomes(hashes, from, count);
    }
    if (mostlyNew) {
      for (int k = 0; k < count; k++) {
        pending[k] = from + k;
      }
      return count;
    }
    Jit.apart(() -> findLikelyIds(from, to, ids));
    if (!cached) {
      for (int k = 0; k < count; k++) {
        places[k] = (long) Math.max(ids[from + k], 0) * keyBytes;
      }
      Prefetch.bytes(keys.segment(), places, 0, count, 0);
    }
    int signs = Jit.intApart(() -> compareKeys(chunk.low, chunk.high, from, to, ids));
    int unknown = 0;
    for (int i = from; signs < 0 && i < to; i++) {
      pending[unknown] = i;
      unknown += ids[i] >>> 31;
    }
    return unknown;
  }

  private void fetchHomes(long[] hashes, int from, int count) {
    long bytes = buckets.size();
    for (int k = 0; k < count; k++) {
      places[k] = home(hashes[from + k], bytes);
    }
    Prefetch.bytes(buckets.segment(), places, 0, count, 0);
  }

  /** Gives each row the first id of its bucket that has its tag, or else -1. */
  private void findLikelyIds(int from, int to, int[] ids) {
    MemorySegment table = buckets.segment();
    for (int i = from; i < to; i++) {
      long bucket = home(hashes[i], table.byteSize());
      int bit = Long.numberOfTrailingZeros(matches(table.get(LONG, bucket), tag(hashes[i])));
      ids[i] = table.get(INT, idOffset(bucket, (bit >>> 3) & 7)) | -(bit >>> 6);
    }
  }

  /**
   * Takes their ids from the rows that have another key, and returns a negative if any has none.
   */
  private int compareKeys(long[] low, long[] high, int from, int to, int[] ids) {
    MemorySegment known = keys.segment();
    int signs = 0;
    for (int i = from; i < to; i++) {
      long difference = difference(known, Math.max(ids[i], 0), low[i], high[i]);
      ids[i] |= (int) ((difference | -difference) >> 63);
      signs |= ids[i];
    }
    return signs;
  }

  /** Goes through the pending rows in order, since two of them may have the same new key. */
  private void settle(KeyPacker chunk, int rows, int[] ids, int[] newRows, int firstId) {
    long[] low = chunk.low;
    long[] high = chunk.high;
    for (int k = 0; k < rows; k++) {
      int from = k;
      int to = claimWhileNew(from, rows);
      if (to > from) {
        addClaimed(low, high, from, to, ids);
        System.arraycopy(pending, from, newRows, size - firstId, to - from);
        size += to - from;
      }
      k = to;
      if (k < rows) {
        int i = pending[k];
        ids[i] = probe(hashes[i], low[i], high[i], size);
        if (ids[i] == size) {
          storeKey(keys.segment(), size, low[i], high[i]);
          newRows[size++ - firstId] = i;
        }
      }
    }
  }

  /**
   * Adds the tags of pending rows, up to the first whose bucket is full or has its tag, and returns
   * that index. The ids follow later: a store whose place depends on a load holds up the next
   * loads.
   */
  private int claimWhileNew(int from, int to) {
    MemorySegment table = buckets.segment();
    for (int k = from; k < to; k++) {
      long hash = hashes[pending[k]];
      long bucket = home(hash, table.byteSize());
      long tags = table.get(LONG, bucket);
      if (matches(tags, tag(hash)) != 0 || isFull(tags)) {
        return k;
      }
      places[k] = claim(table, bucket, tags, tag(hash));
    }
    return to;
  }

  private void addClaimed(long[] low, long[] high, int from, int to, int[] ids) {
    MemorySegment table = buckets.segment();
    MemorySegment known = keys.segment();
    int toId = size - from;
    for (int k = from; k < to; k++) {
      int i = pending[k];
      ids[i] = toId + k;
      table.set(INT, places[k], toId + k);
      storeKey(known, toId + k, low[i], high[i]);
    }
  }

  /** Returns a key's id, or puts {@code newId} in a bucket for it and returns that. */
  private int probe(long hash, long low, long high, int newId) {
    MemorySegment table = buckets.segment();
    for (long bucket = home(hash, table.byteSize()); ; probes++) {
      long tags = table.get(LONG, bucket);
      for (long left = matches(tags, tag(hash)); left != 0; left &= left - 1, probes++) {
        int id = table.get(INT, idOffset(bucket, Long.numberOfTrailingZeros(left) >>> 3));
        if (difference(keys.segment(), id, low, high) == 0) {
          return id;
        }
      }
      if (!isFull(tags)) {
        table.set(INT, claim(table, bucket, tags, tag(hash)), newId);
        return newId;
      }
      bucket = bucket + BUCKET_BYTES == table.byteSize() ? 0 : bucket + BUCKET_BYTES;
    }
  }

  private static long home(long hash, long tableBytes) {
    return (((hash >>> 32) * (tableBytes >>> 5)) >>> 32) << 5;
  }

  /** At least two, so that no free place {@link #matches}. */
  private static long tag(long hash) {
    return (((hash & 0xFFFF_FFFFL) * 254) >>> 32) + 2;
  }

  /** Sets the top bit of each byte that is the tag, and at times of a byte that follows one. */
  private static long matches(long tags, long tag) {
    long differences = tags ^ (tag * ONES);
    return (differences - ONES) & ~differences & (0x80 * ONES);
  }

  private static boolean isFull(long tags) {
    return tags >>> 56 == BUCKET_IDS;
  }

  private static long idOffset(long bucket, long index) {
    return bucket + Long.BYTES + Integer.BYTES * index;
  }

  /** Adds a tag to a bucket that has room, and returns the offset at which its id belongs. */
  private static long claim(MemorySegment table, long bucket, long tags, long tag) {
    long count = tags >>> 56;
    table.set(LONG, bucket, tags + (1L << 56) + (tag << (8 * count)));
    return idOffset(bucket, count);
  }

  private boolean isWide() {
    return keyBytes > Long.BYTES;
  }

  /** Returns zero if this is the key of {@code id}. */
  private long difference(MemorySegment known, long id, long low, long high) {
    return isWide()
        ? (known.get(LONG, 16 * id) ^ low) | (known.get(LONG, 16 * id + 8) ^ high)
        : known.get(LONG, 8 * id) ^ low;
  }

  private void storeKey(MemorySegment known, long id, long low, long high) {
    if (isWide()) {
      known.set(LONG, 16 * id, low);
      known.set(LONG, 16 * id + 8, high);
    } else {
      known.set(LONG, 8 * id, low);
    }
  }

  /** Makes room for this many keys. The old buckets go first, and a refusal ends the table. */
  private void resize(long room) {
    buckets.close();
    try (Buffer old = keys) {
      keys = pool.allocate(Math.max(room, 1) * keyBytes);
      MemorySegment.copy(old.segment(), 0, keys.segment(), 0, (long) size * keyBytes);
    }
    long count = Math.max(Math.clamp(room, 1, SPARSE_BUCKETS), room / MEAN_IDS);
    buckets = pool.allocateZeroed(count * BUCKET_BYTES);
    long[] low = new long[Math.min(size, BLOCK_ROWS)];
    long[] high = new long[low.length];
    long[] moved = new long[low.length];
    for (int first = 0, step; first < size; first += step) {
      step = Math.min(BLOCK_ROWS, size - first);
      reinsert(first, step, low, high, moved);
    }
  }

  private void reinsert(int first, int count, long[] low, long[] high, long[] moved) {
    long at = (long) first * keyBytes;
    Jit.apart(() -> Bytes.words(keys.segment(), at, keyBytes, 8, count, low));
    if (isWide()) {
      Jit.apart(() -> Bytes.words(keys.segment(), at + 8, keyBytes, 8, count, high));
    }
    hasher.hashPacked(low, isWide() ? high : null, count, moved);
    fetchHomes(moved, 0, count);
    for (int k = 0; k < count; k++) {
      int from = k;
      k = Jit.intApart(() -> storeAtHome(moved, first, from, count));
      if (k < count) {
        probe(moved[k], low[k], high[k], first + k);
      }
    }
  }

  /** Stops at the first key whose bucket is full, and returns its index. */
  private int storeAtHome(long[] moved, int firstId, int from, int count) {
    MemorySegment table = buckets.segment();
    for (int k = from; k < count; k++) {
      long bucket = home(moved[k], table.byteSize());
      long tags = table.get(LONG, bucket);
      if (isFull(tags)) {
        return k;
      }
      table.set(INT, claim(table, bucket, tags, tag(moved[k])), firstId + k);
    }
    return count;
  }

  @Override
  public long allocatedBytes() {
    return buckets.size() + keys.size();
  }

  @Override
  public void close() {
    buckets.close();
    keys.close();
  }
}

package dev.ashlar.aggregate.keys;

import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.RowHasher;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;

/**
 * A hash table with linear probing whose slots hold the packed key itself, so that a probe touches
 * one cache line. A slot is the id plus one, then the key's one or two words.
 */
final class WordIndex implements PackedIndex {
  /** Up to here a table is kept an eighth full, so that nearly every key is in its first slot. */
  private static final int SPARSE_SLOTS = 1 << 13;

  private final boolean wide;
  private final int slotBytes;
  private final RowHasher hasher;
  private final MemoryPool pool;
  private Buffer table;
  private int bits;
  private int[] misses = {};

  WordIndex(int words, int groups, RowHasher hasher, MemoryPool pool) {
    this.wide = words == 2;
    this.slotBytes = Integer.BYTES + words * Long.BYTES;
    this.hasher = hasher;
    this.pool = pool;
    this.bits = bitsFor(groups, 0);
    this.table = pool.allocateZeroed((long) slotBytes << bits);
  }

  private static int bitsFor(long groups, int incoming) {
    long slots = Math.max(Math.clamp(8 * groups, 16, SPARSE_SLOTS), 2 * groups + incoming);
    return Long.SIZE - Long.numberOfLeadingZeros(slots - 1);
  }

  @Override
  public int find(KeyPacker keys, int count, int nextId, int[] ids) {
    misses = misses.length < count ? new int[count] : misses;
    int missed = tryFirstSlots(keys.low, keys.high, count, ids);
    if (missed == 0) {
      return 0;
    }
    if (bitsFor(nextId, missed + missed / 4 + 1) > bits) {
      resize(bitsFor(nextId, missed + missed / 4 + 1));
    }
    MemorySegment slots = table.segment();
    int next = nextId;
    for (int k = 0; k < missed; k++) {
      int i = misses[k];
      ids[i] = findOrInsert(slots, keys.low[i], wide ? keys.high[i] : 0, next);
      next += ids[i] == next ? 1 : 0;
    }
    return next - nextId;
  }

  /** Has no branch on what it loads, so that the cache misses of a chunk overlap. */
  private int tryFirstSlots(long[] low, long[] high, int count, int[] ids) {
    MemorySegment slots = table.segment();
    for (int i = 0; i < count; i++) {
      long at = home(low[i], high[i]) * slotBytes;
      long difference =
          (slots.get(LONG, at + 4) ^ low[i]) | (wide ? slots.get(LONG, at + 12) ^ high[i] : 0);
      ids[i] = (slots.get(INT, at) - 1) | (int) ((difference | -difference) >> 63);
    }
    int missed = 0;
    for (int i = 0; i < count; i++) {
      misses[missed] = i;
      missed += ids[i] >>> 31;
    }
    return missed;
  }

  private int findOrInsert(MemorySegment slots, long low, long high, int newId) {
    for (long position = home(low, high); ; position = (position + 1) & ((1L << bits) - 1)) {
      long at = position * slotBytes;
      int slot = slots.get(INT, at);
      if (slot == 0) {
        slots.set(INT, at, newId + 1);
        slots.set(LONG, at + 4, low);
        if (wide) {
          slots.set(LONG, at + 12, high);
        }
        return newId;
      }
      if (slots.get(LONG, at + 4) == low && (!wide || slots.get(LONG, at + 12) == high)) {
        return slot - 1;
      }
    }
  }

  private long home(long low, long high) {
    return (wide ? hasher.hash(low, high) : hasher.hash(low)) >>> -bits;
  }

  private void resize(int newBits) {
    Buffer grown = pool.allocateZeroed((long) slotBytes << newBits);
    try (Buffer old = table) {
      table = grown;
      bits = newBits;
      MemorySegment slots = old.segment();
      for (long at = 0; at < slots.byteSize(); at += slotBytes) {
        int slot = slots.get(INT, at);
        if (slot != 0) {
          findOrInsert(
              grown.segment(),
              slots.get(LONG, at + 4),
              wide ? slots.get(LONG, at + 12) : 0,
              slot - 1);
        }
      }
    }
  }

  @Override
  public long allocatedBytes() {
    return table.size();
  }

  @Override
  public void close() {
    table.close();
  }
}

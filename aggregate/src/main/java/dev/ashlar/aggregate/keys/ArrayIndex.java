package dev.ashlar.aggregate.keys;

import static dev.ashlar.memory.Layouts.INT;

import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;

/** A slot for every possible packed key, holding its id plus one: no hashing, no comparing. */
final class ArrayIndex implements PackedIndex {
  private static final int ALWAYS_SLOTS = 4096;
  private static final int MOST_SLOTS = 1 << 23;

  /** Unused slots cost memory but hardly any cache, so a sparse array still beats a hash table. */
  private static final int MOST_SLOTS_A_GROUP = 64;

  private final Buffer table;
  private int size;

  ArrayIndex(int bits, MemoryPool pool) {
    this.table = pool.allocateZeroed((long) Integer.BYTES << bits);
  }

  static boolean pays(int bits, int groups, MemoryPool pool) {
    long slots = 1L << Math.min(bits, Integer.SIZE);
    return slots <= ALWAYS_SLOTS
        || (slots <= Math.min(MOST_SLOTS, (long) MOST_SLOTS_A_GROUP * groups)
            && slots * Integer.BYTES <= pool.limit() / 8);
  }

  @Override
  public int find(KeyPacker keys, int count, int[] ids, int[] newRows) {
    MemorySegment slots = table.segment();
    long[] codes = keys.low;
    if (lookUp(slots, codes, count, ids)) {
      return 0;
    }
    int first = size;
    int next = first;
    for (int i = 0; i < count; i++) {
      if (ids[i] < 0) {
        // An earlier row of this chunk may have added the key meanwhile.
        int slot = slots.get(INT, 4 * codes[i]);
        if (slot == 0) {
          newRows[next - first] = i;
          slot = ++next;
          slots.set(INT, 4 * codes[i], slot);
        }
        ids[i] = slot - 1;
      }
    }
    size = next;
    return next - first;
  }

  private static boolean lookUp(MemorySegment slots, long[] codes, int count, int[] ids) {
    for (int i = 0; i < count; i++) {
      ids[i] = slots.get(INT, 4 * Integer.toUnsignedLong((int) codes[i]));
    }
    // Apart, so that this half is vectorised.
    int signs = 0;
    for (int i = 0; i < count; i++) {
      ids[i]--;
      signs |= ids[i];
    }
    return signs >= 0;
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

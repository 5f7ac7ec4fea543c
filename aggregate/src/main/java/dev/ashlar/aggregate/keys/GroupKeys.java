package dev.ashlar.aggregate.keys;

import dev.ashlar.array.Array;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.RowEquality;
import dev.ashlar.array.RowHasher;
import dev.ashlar.array.internal.RowIndex;
import dev.ashlar.internal.Jit;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType;
import dev.ashlar.type.Types;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Maps rows of keys to dense group ids: a key not seen before gets the next free id. All nulls are
 * one key, as are all NaNs and both zeros, at any depth; maps are equal in any order.
 *
 * <p>It learns the keys as they come, and changes {@link Mode} when they outgrow one. The keys
 * themselves always lie in blocked columns, so any index can be rebuilt from them.
 *
 * <p>It borrows its arguments and keeps nothing of them; the caller owns its results. Not
 * thread-safe.
 */
public final class GroupKeys implements GroupBlocks, AutoCloseable {
  /** How keys are looked up, fastest first. */
  public enum Mode {
    /** One integer key has never fallen, so a row is in the last group or starts the next. */
    RISING,
    /** The keys pack into so few bits that they index an array of ids. */
    ARRAY,
    /** The keys pack into one or two words, which a hash table keeps beside its buckets. */
    PACKED,
    /** A table of hash tags points at the stored keys. Takes every type. */
    GENERAL
  }

  private final List<DataType> types;
  private final MemoryPool pool;
  private final RowHasher hasher;
  private final Mode fastest;
  private final KeyColumns stored;
  private final KeyPacker packer;
  private final RowIndex general;
  private final Blanks blanks;
  private final RisingKeys rising = new RisingKeys();

  /** Null when it has to be rebuilt, and once the keys have outgrown packing. */
  private @Nullable PackedIndex packed;

  private boolean inOrder;
  private int size;
  private int expectedSize;
  private long earlierProbes;
  private int[] chunkIds = {};
  private int[] newRows = {};

  /** Creates a table for keys of these types. There may be none: then all rows are one group. */
  public GroupKeys(List<DataType> types, MemoryPool pool) {
    this(types, Mode.RISING, RowHasher.RANDOM, pool);
  }

  /** Creates a table that uses no mode before {@code fastest}, and hashes as told: for tests. */
  public GroupKeys(List<DataType> types, Mode fastest, RowHasher hasher, MemoryPool pool) {
    this.types = List.copyOf(types);
    this.pool = pool;
    this.hasher = hasher;
    this.fastest = types.isEmpty() ? Mode.ARRAY : fastest;
    this.inOrder = this.fastest == Mode.RISING;
    this.stored = new KeyColumns(types, pool);
    this.packer = new KeyPacker(types, pool);
    this.general = new RowIndex(stored.columns(), RowEquality.GROUPING, hasher, pool);
    this.blanks = new Blanks(general, pool);
  }

  /** Returns the types of the keys that come out: those that go in, decoded. */
  public List<DataType> outputTypes() {
    return types.stream().map(Types::decoded).toList();
  }

  /** Returns the mode that the keys so far call for. */
  public Mode mode() {
    if (inOrder) {
      return Mode.RISING;
    }
    if (fastest == Mode.GENERAL || !packer.isUsable()) {
      return Mode.GENERAL;
    }
    boolean array =
        fastest != Mode.PACKED
            && ArrayIndex.pays(packer.bits(), Math.max(size, expectedSize), pool);
    return array ? Mode.ARRAY : Mode.PACKED;
  }

  /**
   * Writes the group ids of {@code count} rows to {@code ids}. The columns may have any encoding of
   * the key types. New keys need not get their ids in the order of their rows. If memory is
   * refused, some of the keys may have been added, and the call can be repeated.
   */
  public void map(List<Array> keys, int from, int count, int[] ids) {
    Objects.checkFromToIndex(0, count, ids.length);
    stored.check(keys, from, count);
    if (count <= Chunks.SIZE) {
      mapChunk(keys, from, count, ids);
      return;
    }
    for (int done = 0, step; done < count; done += step) {
      step = Math.min(Chunks.SIZE, count - done);
      mapChunk(keys, from + done, step, chunkIds(step));
      System.arraycopy(chunkIds, 0, ids, done, step);
    }
  }

  /** Whether the mode would be {@link Mode#RISING} after these rows, which it does not add. */
  public boolean staysRising(List<Array> keys, int from, int count) {
    return inOrder && rising.accepts(keys, from, count, size);
  }

  /** Returns rows of keys as they would come out of this table, without adding them. */
  public Owned<Array> toOutput(List<Array> keys, int from, int count) {
    stored.check(keys, from, count);
    return stored.copy(keys, from, count);
  }

  /** Makes room at once for about as many groups in all, in a table that is empty. */
  public void expect(int groups) {
    if (size == 0) {
      stored.reserve(groups);
      expectedSize = groups;
    }
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public Owned<Array> read(int[] groups) {
    Arrays.stream(groups).forEach(group -> Objects.checkIndex(group, size));
    return stored.read(groups);
  }

  @Override
  public Owned<Array> peek(int count) {
    Objects.checkFromToIndex(0, count, size);
    return stored.peek(count);
  }

  /** The index goes too, and is rebuilt if more keys come: so drop in bulk between inputs. */
  @Override
  public void drop(int count) {
    Objects.checkFromToIndex(0, count, size);
    stored.drop(count);
    size -= count;
    expectedSize = 0;
    inOrder |= size == 0 && fastest == Mode.RISING;
    discardPacked();
    general.invalidate();
    packer.forgetValues();
  }

  /** Returns the bytes of memory that the keys and their index hold. */
  public long allocatedBytes() {
    return stored.allocatedBytes()
        + packer.allocatedBytes()
        + general.allocatedBytes()
        + (packed == null ? 0 : packed.allocatedBytes());
  }

  /** Returns the slots of hash tables that were looked at: the work, whatever the machine. */
  public long probes() {
    return general.probes()
        + earlierProbes
        + (packed instanceof WordIndex words ? words.probes : 0);
  }

  @Override
  public void close() {
    discardPacked();
    general.close();
    packer.close();
    stored.close();
  }

  private void mapChunk(List<Array> keys, int from, int count, int[] ids) {
    if (count == 0) {
      return;
    }
    newRows = newRows.length < count ? new int[count] : newRows;
    inOrder = staysRising(keys, from, count);
    if (inOrder) {
      storeNewKeys(keys, from, count, rising.find(count, size, ids, newRows));
      rising.commit(count);
      return;
    }
    try {
      while (mode() != Mode.GENERAL) {
        PackedIndex index = packedIndex();
        if (index != null && packer.pack(keys, from, count)) {
          storeNewKeys(
              keys, from, count, Jit.intApart(() -> index.find(packer, count, ids, newRows)));
          return;
        }
        discardPacked();
      }
    } catch (RuntimeException e) {
      discardPacked();
      throw e;
    }
    packer.forgetValues();
    general.reserve(Math.max(expectedSize - size, 0));
    if (!blanks.internAround(keys, from, count, ids)) {
      general.intern(keys, from, count, ids);
    }
    size = stored.columns().length();
  }

  private void storeNewKeys(List<Array> keys, int from, int count, int added) {
    if (added == count) {
      stored.columns().appendRange(keys, from, from + count);
    } else if (added > 0) {
      for (int i = 0; i < added; i++) {
        newRows[i] += from;
      }
      stored.columns().appendRows(keys, newRows, 0, added);
    }
    size = Math.addExact(size, added);
  }

  /** Returns an index of the right mode over all stored keys, or null if the packing changed. */
  private @Nullable PackedIndex packedIndex() {
    boolean array = mode() == Mode.ARRAY;
    if (packed != null && array == packed instanceof ArrayIndex) {
      return packed;
    }
    discardPacked();
    PackedIndex index =
        array
            ? new ArrayIndex(packer.bits(), pool)
            : new WordIndex(packer.bytes(), Math.max(size, expectedSize), hasher, pool);
    packed = index;
    int[] ignored = new int[Math.min(size, Chunks.SIZE)];
    try (Owned<Array> known = stored.columns().peek(stored.columns().length())) {
      for (int from = 0, count; from < size; from += count) {
        count = Math.min(Chunks.SIZE, size - from);
        if (!packer.pack(known, from, count)) {
          return null;
        }
        index.find(packer, count, ignored, ignored);
      }
    }
    return index;
  }

  private void discardPacked() {
    if (packed != null) {
      earlierProbes += packed instanceof WordIndex words ? words.probes : 0;
      packed.close();
      packed = null;
    }
  }

  private int[] chunkIds(int count) {
    chunkIds = chunkIds.length < count ? new int[count] : chunkIds;
    return chunkIds;
  }
}

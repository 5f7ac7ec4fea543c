package dev.ashlar.array.internal;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Array;
import dev.ashlar.array.Chunks;
import dev.ashlar.array.Columns;
import dev.ashlar.array.RowEquality;
import dev.ashlar.array.RowHasher;
import dev.ashlar.internal.Jit;
import dev.ashlar.internal.Prefetch;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.Addressing;
import dev.ashlar.type.DataType.BytesType;
import dev.ashlar.type.DataType.Encoded;
import dev.ashlar.type.DataType.ListType;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * A hash table that numbers distinct rows of any types: a row's id is its position in the {@link
 * Columns} that the index appends it to. Dictionary encoding and grouping both stand on it.
 *
 * <p>A slot is 32 bits of a hash and an id. A chunk is probed in stages, so that its cache misses
 * overlap and its keys are compared a column at a time. Not thread-safe; closing it frees the table
 * and leaves the columns.
 */
public final class RowIndex implements AutoCloseable {
  private static final int LEAST_BITS = 6;
  private static final long TAG = -1L << 32;

  private final Columns stored;
  private final RowMatcher matcher;
  private final RowHasher hasher;
  private final MemoryPool pool;

  private Buffer table = Buffer.empty();
  private int bits;

  /** The stored rows that the table has; any after them are added before the next probe. */
  private int indexed;

  private long probes;
  private Scratch scratch = new Scratch(0);

  /**
   * Creates an index over {@code stored}, which the caller owns and may append distinct rows to.
   */
  public RowIndex(Columns stored, RowEquality equality, RowHasher hasher, MemoryPool pool) {
    this.stored = stored;
    this.matcher = new RowMatcher(equality);
    this.hasher = hasher;
    this.pool = pool;
  }

  /** Returns the encoding of a type that is cheapest to append to and compare with. */
  public static DataType storedType(DataType type) {
    return switch (type) {
      case Encoded encoded -> storedType(encoded.values());
      case BytesType bytes when bytes.addressing().isView() ->
          new BytesType(bytes.utf8(), Addressing.LARGE_OFFSETS);
      case ListType list when list.addressing().isView() ->
          storedType(new ListType(list.element(), Addressing.OFFSETS));
      default -> Types.mapChildren(type, field -> field.withType(storedType(field.type())));
    };
  }

  /** Like {@link #storedType}, with large offsets for strings that together may pass 2 GiB. */
  public static DataType largeStoredType(DataType type) {
    DataType plain = storedType(type);
    return plain instanceof BytesType bytes
        ? new BytesType(bytes.utf8(), Addressing.LARGE_OFFSETS)
        : Types.mapChildren(plain, field -> field.withType(largeStoredType(field.type())));
  }

  /**
   * Writes the ids of {@code count} rows, at most a {@linkplain Chunks chunk}, and stores those not
   * seen before. If it fails, it stores none.
   */
  public void intern(List<Array> columns, int from, int count, int[] ids) {
    Objects.checkFromToIndex(0, count, Chunks.SIZE);
    int before = stored.length();
    reserve(count);
    Scratch work = scratch(count);
    hasher.hash(columns, from, count, work.hashes);
    start(work, count);
    try {
      for (int pending = count; pending > 0; ) {
        int probed = pending;
        int matched = Jit.intApart(() -> probe(work, probed, from, ids));
        if (pending - matched == count) {
          stored.appendRange(columns, from, from + count);
        } else if (pending > matched) {
          stored.appendRows(columns, work.newRows, 0, pending - matched);
        }
        pending = matched == 0 ? 0 : keepMismatches(work, columns, matched, from);
      }
    } catch (RuntimeException e) {
      stored.truncate(before);
      invalidate();
      throw e;
    }
  }

  /** Makes room for {@code count} more rows, so that the table does not grow by steps. */
  public void reserve(int count) {
    long rows = (long) stored.length() + count;
    if (rows > Integer.MAX_VALUE) {
      throw new ArithmeticException("a table holds at most 2^31 - 1 distinct rows");
    }
    if (2 * rows > table.size() / Long.BYTES) {
      resize(Math.max(LEAST_BITS, 64 - Long.numberOfLeadingZeros(2 * rows - 1)));
    }
    if (indexed < stored.length()) {
      indexStoredRows();
    }
  }

  /** Frees the table. Call it after removing stored rows; the next probe indexes the rest anew. */
  public void invalidate() {
    table.close();
    table = Buffer.empty();
    indexed = 0;
  }

  public long allocatedBytes() {
    return table.size();
  }

  /** Returns the slots that probes have looked at. */
  public long probes() {
    return probes;
  }

  @Override
  public void close() {
    table.close();
  }

  /** Finds each row's first slot, and fetches it. */
  private void start(Scratch work, int count) {
    for (int i = 0; i < count; i++) {
      work.pending[i] = i;
      work.positions[i] = Long.BYTES * (work.hashes[i] >>> -bits);
    }
    Prefetch.bytes(table.segment(), work.positions, 0, count, 0);
  }

  /** Moves each pending row to a slot with its tag or claims a free one. Returns the former. */
  private int probe(Scratch work, int pending, int from, int[] ids) {
    MemorySegment slots = table.segment();
    long mask = slots.byteSize() - 1;
    int known = indexed;
    int matched = 0;
    int fresh = 0;
    long steps = pending;
    for (int k = 0; k < pending; k++) {
      int i = work.pending[k];
      long tag = work.hashes[i] & TAG;
      long position = work.positions[i];
      long slot;
      while ((slot = slots.get(LONG, position)) != 0 && (slot & TAG) != tag) {
        position = (position + Long.BYTES) & mask;
        steps++;
      }
      if (slot == 0) {
        ids[i] = known + fresh;
        slots.set(LONG, position, tag | (ids[i] + 1L));
        work.newRows[fresh++] = from + i;
      } else {
        ids[i] = (int) slot - 1;
        work.positions[i] = (position + Long.BYTES) & mask;
        work.matchedRows[matched] = from + i;
        work.matchedIds[matched++] = ids[i];
      }
    }
    indexed += fresh;
    probes += steps;
    return matched;
  }

  private int keepMismatches(Scratch work, List<Array> columns, int matched, int from) {
    Arrays.fill(work.differs, 0, matched, false);
    try (Owned<Array> known = stored.peek(indexed)) {
      for (int c = 0; c < columns.size(); c++) {
        matcher.markDifferences(
            columns.get(c), work.matchedRows, known.get(c), work.matchedIds, matched, work.differs);
      }
    }
    int pending = 0;
    for (int k = 0; k < matched; k++) {
      if (work.differs[k]) {
        work.pending[pending++] = work.matchedRows[k] - from;
      }
    }
    return pending;
  }

  private void indexStoredRows() {
    int rows = stored.length();
    Scratch work = scratch(Math.min(rows, Chunks.SIZE));
    try (Owned<Array> known = stored.peek(rows)) {
      while (indexed < rows) {
        int count = Math.min(Chunks.SIZE, rows - indexed);
        hasher.hash(known, indexed, count, work.hashes);
        for (int i = 0; i < count; i++) {
          insert(table.segment(), (work.hashes[i] & TAG) | ++indexed);
        }
      }
    }
  }

  /** A position is the top bits of the tag, so slots move without their rows being hashed again. */
  private void resize(int newBits) {
    Buffer grown = pool.allocateZeroed((long) Long.BYTES << newBits);
    try (Buffer old = table) {
      table = grown;
      bits = newBits;
      MemorySegment slots = old.segment();
      for (long at = 0; at < slots.byteSize(); at += Long.BYTES) {
        long slot = slots.get(LONG, at);
        if (slot != 0) {
          insert(grown.segment(), slot);
        }
      }
    }
  }

  private void insert(MemorySegment slots, long slot) {
    long position = slot >>> -bits;
    while (slots.get(LONG, 8 * position) != 0) {
      position = (position + 1) & ((1L << bits) - 1);
    }
    slots.set(LONG, 8 * position, slot);
  }

  private Scratch scratch(int count) {
    if (scratch.pending.length < count) {
      scratch = new Scratch(Math.clamp(2L * scratch.pending.length, count, Chunks.SIZE));
    }
    return scratch;
  }

  private static final class Scratch {
    final long[] hashes;
    final long[] positions;
    final int[] pending;
    final int[] newRows;
    final int[] matchedRows;
    final int[] matchedIds;
    final boolean[] differs;

    Scratch(int size) {
      hashes = new long[size];
      positions = new long[size];
      pending = new int[size];
      newRows = new int[size];
      matchedRows = new int[size];
      matchedIds = new int[size];
      differs = new boolean[size];
    }
  }
}

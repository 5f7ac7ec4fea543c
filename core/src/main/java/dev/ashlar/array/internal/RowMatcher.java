package dev.ashlar.array.internal;

import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.Array;
import dev.ashlar.array.BytesArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.array.RowEquality;
import dev.ashlar.array.StructArray;
import dev.ashlar.internal.Bytes;
import dev.ashlar.internal.Jit;
import dev.ashlar.internal.Prefetch;
import dev.ashlar.type.DataType.FloatType;
import java.lang.foreign.MemorySegment;

/**
 * Compares many pairs of rows, a column at a time. Strings are compared in stages, so that the
 * cache misses of a chunk overlap. It borrows the arrays: the caller checks their types and holds
 * them. Not thread-safe.
 */
public final class RowMatcher {
  /** The strings of this many rows stay in the near caches once fetched. */
  private static final int BLOCK_ROWS = 128;

  private final RowEquality equality;
  private final Runs lefts = new Runs();
  private final Runs rights = new Runs();
  private int[] pending = {};
  private long[] wanted = {};
  private boolean[] unequal = {};

  /** Where some strings lie. */
  private static final class Runs {
    long[] starts = {};
    int[] sizes = {};

    void makeRoom(int count) {
      if (sizes.length < count) {
        starts = new long[Math.max(count, 2 * sizes.length)];
        sizes = new int[starts.length];
      }
    }

    void locate(OffsetBytesArray strings, int[] rows, int count) {
      makeRoom(count);
      Jit.apart(() -> strings.locate(rows, 0, count, starts, sizes));
    }
  }

  public RowMatcher(RowEquality equality) {
    this.equality = equality;
  }

  /**
   * Sets {@code differs[i]} where row {@code leftRows[i]} is not row {@code rightRows[i]}, and
   * leaves it alone elsewhere, so that calls for several columns add up. The right side is the one
   * that may be out of the cache.
   */
  public void markDifferences(
      Array left, int[] leftRows, Array right, int[] rightRows, int count, boolean[] differs) {
    if (pending.length < count) {
      pending = new int[Math.max(count, 2 * pending.length)];
      unequal = new boolean[pending.length];
      wanted = new long[3 * Math.min(pending.length, BLOCK_ROWS)];
    }
    boolean nulls = left.mayHaveNulls() || right.mayHaveNulls();
    if (!nulls && left instanceof StructArray a && right instanceof StructArray b) {
      for (int field = 0; field < a.children().size(); field++) {
        markDifferences(a.child(field), leftRows, b.child(field), rightRows, count, differs);
      }
    } else if (!compareInBulk(left, leftRows, right, rightRows, count)) {
      for (int i = 0; i < count; i++) {
        differs[i] = differs[i] || !equality.equal(left, leftRows[i], right, rightRows[i]);
      }
    } else if (nulls) {
      for (int i = 0; i < count; i++) {
        boolean leftNull = left.isNull(leftRows[i]);
        differs[i] |= leftNull != right.isNull(rightRows[i]) || (unequal[i] && !leftNull);
      }
    } else {
      for (int i = 0; i < count; i++) {
        differs[i] |= unequal[i];
      }
    }
  }

  /** Fills {@link #unequal} with no regard to nulls, or returns false for other layouts. */
  private boolean compareInBulk(
      Array left, int[] leftRows, Array right, int[] rightRows, int count) {
    if (left instanceof FixedWidthArray a
        && right instanceof FixedWidthArray b
        && !(a.type() instanceof FloatType)) {
      Jit.apart(() ->
          compareFixed(a.segment(), leftRows, b.segment(), rightRows, a.type().byteWidth(), count));
      return true;
    }
    if (!(left instanceof BytesArray any && right instanceof OffsetBytesArray b)) {
      return false;
    }
    rights.locate(b, rightRows, count);
    if (any instanceof OffsetBytesArray a) {
      lefts.locate(a, leftRows, count);
    } else {
      readSizes(any, leftRows, count);
    }
    MemorySegment stored = b.data().segment();
    for (int done = 0, undecided = compareSizes(count); done < undecided; done += BLOCK_ROWS) {
      int from = done;
      int to = Math.min(from + BLOCK_ROWS, undecided);
      fetch(stored, from, to);
      Jit.apart(
          any instanceof OffsetBytesArray a
              ? () -> compareRuns(a.data().segment(), stored, from, to)
              : () -> compareViews(any, leftRows, stored, from, to));
    }
    return true;
  }

  private void compareFixed(
      MemorySegment left,
      int[] leftRows,
      MemorySegment right,
      int[] rightRows,
      int width,
      int count) {
    if (width == Long.BYTES) {
      for (int i = 0; i < count; i++) {
        unequal[i] = left.get(LONG, 8L * leftRows[i]) != right.get(LONG, 8L * rightRows[i]);
      }
    } else if (width == Integer.BYTES) {
      for (int i = 0; i < count; i++) {
        unequal[i] = left.get(INT, 4L * leftRows[i]) != right.get(INT, 4L * rightRows[i]);
      }
    } else {
      for (int i = 0; i < count; i++) {
        unequal[i] =
            !Bytes.equal(
                left, (long) width * leftRows[i], right, (long) width * rightRows[i], width);
      }
    }
  }

  /** A view under a null may point anywhere, so it counts as empty. */
  private void readSizes(BytesArray views, int[] rows, int count) {
    lefts.makeRoom(count);
    for (int i = 0; i < count; i++) {
      lefts.sizes[i] = views.isNull(rows[i]) ? 0 : views.size(rows[i]);
    }
  }

  /** Lists in {@link #pending} the pairs that their sizes do not settle, and returns how many. */
  private int compareSizes(int count) {
    int[] leftSizes = lefts.sizes;
    int[] rightSizes = rights.sizes;
    int undecided = 0;
    for (int i = 0; i < count; i++) {
      unequal[i] = leftSizes[i] != rightSizes[i];
      pending[undecided] = i;
      undecided += (-leftSizes[i] & ((leftSizes[i] ^ rightSizes[i]) - 1)) >>> 31;
    }
    return undecided;
  }

  private void fetch(MemorySegment right, int from, int to) {
    for (int k = 0; k < to - from; k++) {
      long start = rights.starts[pending[from + k]];
      int last = rights.sizes[pending[from + k]] - 1;
      wanted[3 * k] = start;
      wanted[3 * k + 1] = start + (last >> 1);
      wanted[3 * k + 2] = start + last;
    }
    Prefetch.bytes(right, wanted, 0, 3 * (to - from), 0);
  }

  private void compareRuns(MemorySegment left, MemorySegment right, int from, int to) {
    for (int k = from; k < to; k++) {
      int i = pending[k];
      unequal[i] = !Bytes.equal(left, lefts.starts[i], right, rights.starts[i], rights.sizes[i]);
    }
  }

  private void compareViews(BytesArray left, int[] rows, MemorySegment right, int from, int to) {
    for (int k = from; k < to; k++) {
      int i = pending[k];
      unequal[i] =
          !Bytes.equal(
              left.segment(rows[i]),
              left.position(rows[i]),
              right,
              rights.starts[i],
              rights.sizes[i]);
    }
  }
}

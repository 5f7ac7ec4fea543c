package dev.ashlar.kernel;

import dev.ashlar.array.Array;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import java.util.ArrayList;
import java.util.List;

/**
 * A plan for taking rows from several arrays, made once for all columns: take from each array in
 * turn, join the pieces, and put them in the wanted order. Not thread-safe.
 */
final class Interleaving implements AutoCloseable {
  private final MemoryPool pool;
  private final Owned<FixedWidthArray> owned = new Owned<>();

  /** The arrays that give any rows, and the rows of each. */
  private final List<Piece> pieces = new ArrayList<>();

  /** Where each wanted row lies among the joined pieces. */
  private final FixedWidthArray order;

  private record Piece(int array, FixedWidthArray rows) {}

  Interleaving(int arrayCount, int[] arrays, int[] rows, int count, MemoryPool pool) {
    this.pool = pool;
    int[] ends = new int[arrayCount + 1];
    for (int i = 0; i < count; i++) {

      ends[arrays[i] + 1]++;
    }
    for (int array = 1; array < arrayCount; array++) {
      ends[array] += ends[array - 1];
    }
    // Each entry starts as its array's first position, and moves on to its last.
    int[] grouped = new int[count];
    int[] positions = new int[count];
    for (int i = 0; i < count; i++) {
      positions[i] = ends[arrays[i]]++;
      grouped[positions[i]] = rows[i];
    }
    try {
      order = owned.keep(FixedWidthArray.copyOf(positions, pool));
      for (int array = 0, start = 0; array < arrayCount; start = ends[array++]) {
        if (ends[array] > start) {
          pieces.add(
              new Piece(array, owned.keep(Indices.copyOf(grouped, start, ends[array], pool))));
        }
      }
    } catch (RuntimeException e) {
      owned.close();
      throw e;
    }
  }

  Array take(List<? extends Array> arrays) {
    if (pieces.isEmpty()) {
      return arrays.getFirst().slice(0, 0);
    }
    try (Array joined = join(arrays)) {
      return pieces.size() == 1 ? joined.share() : Take.take(joined, order, pool);
    }
  }

  private Array join(List<? extends Array> arrays) {
    try (Owned<Array> taken = new Owned<>()) {
      pieces.forEach(piece -> taken.add(Take.take(arrays.get(piece.array), piece.rows, pool)));
      return Concat.concat(taken, pool);
    }
  }

  @Override
  public void close() {
    owned.close();
  }
}

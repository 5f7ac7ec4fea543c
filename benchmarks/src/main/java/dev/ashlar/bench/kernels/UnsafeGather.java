package dev.ashlar.bench.kernels;

import dev.ashlar.array.Array;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.array.ViewArray;
import dev.ashlar.bench.Race;
import dev.ashlar.kernel.Cast;
import dev.ashlar.kernel.Logic;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Types;
import org.apache.spark.unsafe.Platform;

/**
 * The floor for the dense strategy: 16 bytes a row through Unsafe, from views made beforehand into
 * memory allocated beforehand, with no checks and no validity. Spark's {@link Platform} is Unsafe
 * under a name that compiles without a warning.
 */
final class UnsafeGather implements AutoCloseable {
  private final Dictionaries data;
  private final MemoryPool pool;
  private final ViewArray views;
  private final Buffer target;
  private final long keys;
  private final long from;
  private final long to;

  UnsafeGather(Dictionaries data, MemoryPool pool) {
    this.data = data;
    this.pool = pool;
    this.views = (ViewArray) Cast.cast(data.all.values(), Types.STRING_VIEW, pool);
    this.target = pool.allocate(16L * data.shape.rows());
    this.keys = data.all.keys().segment().address();
    this.from = views.views().segment().address();
    this.to = target.segment().address();
  }

  void enter(Race race, String name) {
    int rows = data.shape.rows();
    race.add(name, this::answer, () -> gather(keys + 4L * rows * data.next(), rows, from, to));
  }

  private static long gather(long keys, int rows, long from, long to) {
    for (int i = 0; i < rows; i++) {
      long view = from + 16L * Platform.getInt(null, keys + 4L * i);
      Platform.putLong(null, to + 16L * i, Platform.getLong(null, view));
      Platform.putLong(null, to + 16L * i + 8, Platform.getLong(null, view + 8));
    }
    return rows;
  }

  private long answer() {
    int rows = data.shape.rows();
    gather(keys, rows, from, to);
    try (BooleanArray valid = Logic.isNotNull(data.batch(0), pool);
        Array result = ViewArray.of(views.type(), rows, valid.values(), target, views.data())) {
      return Exchange.digest(result, pool);
    }
  }

  @Override
  public void close() {
    views.close();
    target.close();
  }
}

package dev.ashlar.aggregate;

import dev.ashlar.aggregate.spill.SpillFile;
import dev.ashlar.aggregate.spill.SpillSpace;
import dev.ashlar.memory.MemoryLimitException;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Reservation;
import java.util.function.Predicate;

/** One thread's memory and disk, and its ways of making room when memory is refused. */
final class Workspace implements AutoCloseable {
  /** What the thread can free beyond the grouper that is asking. */
  interface Neighbours {
    boolean spillWaitingWork();

    boolean spillOtherWorkers();
  }

  private static final long LEAST_ADVANCE = 8 << 10;

  /** Enough to spill a small table in a few steps. */
  private static final long AMPLE_BALLAST = 256 << 10;

  final MemoryPool pool;
  private final SpillFile file;
  private final Neighbours neighbours;

  /** This thread's part of the limit. */
  private final long share;

  /** Held back so that there is memory to spill with when there is none for anything else. */
  private final Reservation ballast;

  private long margin;

  Workspace(MemoryPool pool, int threads, SpillSpace disk, Neighbours neighbours) {
    this.pool = pool;
    this.share = pool.limit() / threads;
    this.file = disk.newFile(pool);
    this.neighbours = neighbours;
    this.ballast = pool.reserve(0);
    this.margin = pool.limit() / 6;
  }

  /** Returns about how many bytes of rows to take in one step. */
  long sliceBytes() {
    return Math.clamp(share / 16, 1, 4 << 20);
  }

  /** Returns about how many bytes of a table to emit as one batch. */
  long batchBytes() {
    return Math.clamp(share / 8, 1, 64 << 20);
  }

  /** Notes the size of an input batch, which may come from the same pool. */
  void expectInput(long bytes) {
    margin = Math.max(margin, Math.min(2 * bytes, pool.limit() / 2));
  }

  /** Whether so little is left that the input's own batches might be refused. */
  boolean isTight() {
    return pool.available() < margin && pool.used() > share / 4;
  }

  /**
   * Obtains memory for the next step. This is where the host is usually asked, so no lock may be
   * held: it may answer by asking for a spill.
   */
  void obtainAdvance() {
    long used = pool.used() - ballast.bytes();
    long wanted = Math.min(Math.max(used / 8, Math.min(used, AMPLE_BALLAST)), sliceBytes() / 2);
    pool.keepInAdvance(Math.max(LEAST_ADVANCE, 2 * wanted));
    if (ballast.bytes() < wanted / 2) {
      ballast.add(wanted - ballast.bytes());
    }
  }

  /** Turns the ballast into advance, where no other thread can take it. */
  boolean releaseBallast() {
    long held = ballast.bytes();
    ballast.add(-held);
    return held > 0;
  }

  /** Gives the host all that is not in use. */
  void returnSpare() {
    releaseBallast();
    pool.keepInAdvance(0);
  }

  /**
   * Runs something that writes to this thread's file, and returns whether it wrote. If even that is
   * refused memory, what was written is out of the way and the rest is as it was.
   */
  boolean spill(Predicate<SpillFile> writer) {
    try {
      boolean wrote = writer.test(file);
      if (wrote) {
        file.countSpill();
      }
      return wrote;
    } catch (MemoryLimitException _) {
      return releaseBallast() && spill(writer);
    }
  }

  boolean spillWaitingWork() {
    return neighbours.spillWaitingWork();
  }

  boolean spillOtherWorkers() {
    return neighbours.spillOtherWorkers();
  }

  @Override
  public void close() {
    ballast.close();
    file.close();
    pool.closeIntoParent();
  }
}

package dev.ashlar.aggregate;

import dev.ashlar.aggregate.Rows.Form;
import dev.ashlar.aggregate.spill.SpillFile;
import dev.ashlar.array.Batch;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows whose keys fall in one range of hashes: pages in memory and runs on disk, in no order.
 */
final class Partition implements AutoCloseable {
  /** Some rows, in the types that {@link Narrowing} chose unless {@link #widen} gave them. */
  record Page(Form form, Batch batch) implements AutoCloseable {
    Rows rows() {
      return Rows.of(form, batch);
    }

    Page widen(Plan plan, MemoryPool pool) {
      return new Page(form, Narrowing.widen(batch, plan.pages(form), pool));
    }

    boolean isLike(Page other) {
      return form == other.form && batch.schema().equals(other.batch.schema());
    }

    @Override
    public void close() {
      batch.close();
    }
  }

  private record Run(Form form, SpillFile.Run batches) implements AutoCloseable {
    @Override
    public void close() {
      batches.close();
    }
  }

  /** How many times these rows have been partitioned. */
  final int level;

  /** False if partitioning again would separate nothing. */
  boolean splittable = true;

  private final Owned<Page> pages = new Owned<>();
  private final Owned<Run> runs = new Owned<>();
  private long pageBytes;
  private long rowCount;

  Partition(int level) {
    this.level = level;
  }

  boolean isEmpty() {
    return pages.isEmpty() && runs.isEmpty();
  }

  /** Returns the rows that were added, which is at least the number of groups. */
  long rowCount() {
    return rowCount;
  }

  /** Returns the pages in memory, borrowed. */
  List<Page> pages() {
    return pages;
  }

  long pageBytes() {
    return pageBytes;
  }

  /** Takes over a page. */
  void add(Page page) {
    pages.add(page);
    rowCount += page.batch().rowCount();
    pageBytes += Rows.bytesIn(page.batch());
  }

  /** Takes over all that another partition has. */
  void absorb(Partition other) {
    pages.addAll(other.pages.handOver());
    runs.addAll(other.runs.handOver());
    pageBytes += other.pageBytes;
    rowCount += other.rowCount;
  }

  void dropPages() {
    pages.close();
    pageBytes = 0;
  }

  /** Moves the pages to disk, and returns whether there were any. */
  boolean spill(SpillFile file) {
    boolean any = !pages.isEmpty();
    while (!pages.isEmpty()) {
      Page first = pages.getFirst();
      List<Batch> batches = pages.stream().filter(first::isLike).map(Page::batch).toList();
      // Not last, where a run may be half read.
      runs.addFirst(new Run(first.form(), file.write(batches)));
      pages.removeIf(first::isLike);
      batches.forEach(Batch::close);
    }
    pageBytes = 0;
    return any;
  }

  /**
   * Removes a page and returns it widened, or null at the end. Can be repeated if memory is
   * refused.
   */
  @Nullable Page take(Plan plan, MemoryPool pool) {
    while (pages.isEmpty() && !runs.isEmpty()) {
      Batch batch = runs.getLast().batches().next(pool);
      if (batch != null) {
        pages.add(new Page(runs.getLast().form(), batch));
      } else {
        runs.removeLast().close();
      }
    }
    if (pages.isEmpty()) {
      return null;
    }
    Page wide = pages.getLast().widen(plan, pool);
    pages.removeLast().close();
    return wide;
  }

  @Override
  public void close() {
    pages.close();
    runs.close();
  }
}

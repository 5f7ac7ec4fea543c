package dev.ashlar.format.ipc;

import static dev.ashlar.memory.Layouts.INT;

import dev.ashlar.array.Array;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.FixedListArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.ListArray;
import dev.ashlar.array.ListViewArray;
import dev.ashlar.array.NullArray;
import dev.ashlar.array.OffsetBytesArray;
import dev.ashlar.array.RunEndArray;
import dev.ashlar.array.StructArray;
import dev.ashlar.array.UnionArray;
import dev.ashlar.array.ViewArray;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.type.DataType.ListType;
import dev.ashlar.type.DataType.Nested;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds arrays to a body, with nothing in it that their rows do not show: no bytes outside a slice,
 * and zeros or nothing under a null.
 *
 * <p>Two things travel down the tree: the {@link Ranges} of an array that its parent uses, and a
 * {@link Mask} over those rows that says which are visible, and not hidden under a parent's null.
 */
final class ArrayEncoder {
  private final Body body;
  private final Iterator<DictionaryWriter> dictionaries;

  /** Takes the writers of the dictionaries that the arrays have, in pre-order. */
  ArrayEncoder(Body body, List<DictionaryWriter> dictionaries) {
    this.body = body;
    this.dictionaries = dictionaries.iterator();
  }

  void add(Array array, boolean nullable, Ranges rows, @Nullable Mask visible) {
    switch (array) {
      case NullArray _ -> body.addNode((int) rows.total(), (int) rows.total());
      case UnionArray union -> addUnion(union, rows, visible);
      case RunEndArray runs -> addRuns(runs, rows, visible);
      default -> addValues(array, rows, addValidity(array, nullable, rows, visible));
    }
  }

  /** Returns the rows that have a value, or null if all do. */
  private @Nullable Mask addValidity(
      Array array, boolean nullable, Ranges rows, @Nullable Mask visible) {
    Bitmap own = array.validity();
    Mask valid = own == null ? visible : Mask.gather(own, rows).and(visible);
    // A field that is declared not null gets zeros where it is hidden, unless zero is a key.
    boolean zeros = !nullable && !(array instanceof DictionaryArray);
    Mask written = zeros && valid != null && visible != null ? valid.orNot(visible) : valid;
    int nulls = written == null ? 0 : written.clearCount();
    body.addNode((int) rows.total(), nulls);
    if (written != null && nulls > 0) {
      body.add(written.bytes());
      return valid;
    }
    body.addEmpty();
    return zeros && visible != null ? valid : null;
  }

  private void addValues(Array array, Ranges rows, @Nullable Mask valid) {
    switch (array) {
      case FixedWidthArray fixed ->
          body.add(Slots.cleaned(fixed.segment(), fixed.type().byteWidth(), rows, valid, body));
      case OffsetBytesArray bytes -> {
        int width = bytes.type().addressing().offsetWidth();
        Ranges used = addOffsets(bytes.offsets().segment(), width, rows, valid);
        body.add(body.gather(bytes.data().segment(), 1, used));
      }
      case ViewArray views -> ViewEncoder.add(views, rows, valid, body);
      case BooleanArray bits -> body.add(Mask.gather(bits.values(), rows).and(valid).bytes());
      case DictionaryArray encoded ->
          body.add(dictionaries.next().keys(encoded, rows, valid, body));
      case ListArray list -> {
        int width = list.type() instanceof ListType type ? type.addressing().offsetWidth() : 4;
        addChild(list, 0, addOffsets(list.offsets().segment(), width, rows, valid), null);
      }
      case StructArray struct -> {
        for (int i = 0; i < struct.children().size(); i++) {
          addChild(struct, i, rows, valid);
        }
      }
      case ListViewArray list -> addListViews(list, rows, valid);
      case FixedListArray list -> {
        int size = list.type().size();
        addChild(list, 0, rows.times(size), valid == null ? null : valid.times(size));
      }
      case NullArray _, UnionArray _, RunEndArray _ -> throw new AssertionError(array.type());
    }
  }

  private void addChild(Array parent, int index, Ranges rows, @Nullable Mask visible) {
    boolean nullable = ((Nested) parent.type()).children().get(index).nullable();
    add(parent.children().get(index), nullable, rows, visible);
  }

  /** Adds offsets that start at zero and give a null no length; returns what they cover. */
  private Ranges addOffsets(MemorySegment all, int width, Ranges rows, @Nullable Mask valid) {
    long count = rows.total();
    if (rows.count() == 1) {
      MemorySegment offsets = all.asSlice(rows.start(0) * width, (count + 1) * width);
      if (valid == null || Slots.emptyUnderNulls(offsets, width, valid)) {
        long first = Slots.get(offsets, width, 0);
        body.add(first == 0 ? offsets : rebased(offsets, width, first));
        return Ranges.of(first, Slots.get(offsets, width, count));
      }
    }
    MemorySegment starts = body.gather(all, width, rows);
    MemorySegment ends = body.gather(all.asSlice(width), width, rows);
    MemorySegment target = body.allocate((count + 1) * width);
    Ranges.Union used = new Ranges.Union();
    long total = 0;
    for (int row = 0; row < count; row++) {
      Slots.set(target, width, row, total);
      if (Mask.has(valid, row)) {
        used.add(Slots.get(starts, width, row), Slots.get(ends, width, row));
        total += Slots.get(ends, width, row) - Slots.get(starts, width, row);
      }
    }
    Slots.set(target, width, count, total);
    body.add(target);
    return used.build();
  }

  private MemorySegment rebased(MemorySegment offsets, int width, long first) {
    MemorySegment target = body.allocate(offsets.byteSize());
    for (long i = 0, count = offsets.byteSize() / width; i < count; i++) {
      Slots.set(target, width, i, Slots.get(offsets, width, i) - first);
    }
    return target;
  }

  private void addListViews(ListViewArray list, Ranges rows, @Nullable Mask valid) {
    int width = list.type().addressing().offsetWidth();
    MemorySegment offsets = body.copy(list.buffers().get(0).segment(), width, rows);
    MemorySegment sizes = Slots.cleaned(list.buffers().get(1).segment(), width, rows, valid, body);
    Ranges.Union union = new Ranges.Union();
    for (int row = 0; row < rows.total(); row++) {
      long start = Slots.get(offsets, width, row);
      union.add(start, start + Slots.get(sizes, width, row));
    }
    Ranges used = union.build();
    for (int row = 0; row < rows.total(); row++) {
      boolean empty = Slots.get(sizes, width, row) == 0;
      Slots.set(offsets, width, row, empty ? 0 : used.translate(Slots.get(offsets, width, row)));
    }
    body.add(offsets);
    body.add(sizes);
    addChild(list, 0, used, null);
  }

  /** A child's row is visible if a visible row of the union chooses it. */
  private void addUnion(UnionArray union, Ranges rows, @Nullable Mask visible) {
    int count = (int) rows.total();
    boolean dense = union.type().dense();
    int[] sources = rows.toRows();
    Ranges[] used = new Ranges[union.children().size()];
    if (dense) {
      Ranges.Union[] unions = new Ranges.Union[used.length];
      Arrays.setAll(unions, _ -> new Ranges.Union());
      for (int source : sources) {
        unions[union.childIndex(source)].add(union.childRow(source), union.childRow(source) + 1L);
      }
      Arrays.setAll(used, child -> unions[child].build());
    } else {
      Arrays.fill(used, rows);
    }
    Mask[] chosen = new Mask[used.length];
    Arrays.setAll(chosen, child -> new Mask((int) used[child].total()));
    MemorySegment offsets = body.allocate(dense ? (long) Integer.BYTES * count : 0);
    for (int row = 0; row < count; row++) {
      int child = union.childIndex(sources[row]);
      long position = dense ? used[child].translate(union.childRow(sources[row])) : row;
      chosen[child].set(position, Mask.has(visible, row) ? 1 : 0);
      if (dense) {
        offsets.setAtIndex(INT, row, (int) position);
      }
    }
    body.addNode(count, 0);
    body.add(body.gather(union.buffers().getFirst().segment(), 1, rows));
    if (dense) {
      body.add(offsets);
    }
    for (int child = 0; child < used.length; child++) {
      addChild(union, child, used[child], chosen[child]);
    }
  }

  /** Keeps the runs that the rows touch. A run is visible if one of its rows is. */
  private void addRuns(RunEndArray runs, Ranges rows, @Nullable Mask visible) {
    Longs ends = new Longs(4);
    Ranges.Union used = new Ranges.Union();
    int lastRun = -1;
    for (int range = 0; range < rows.count(); range++) {
      long start = rows.start(range);
      long size = rows.size(range);
      long done = 0;
      for (int run = runs.valueIndex((int) start); done < size; run++) {
        done = Math.min(size, runs.runEnds().getLong(run) - runs.offset() - start);
        if (run != lastRun) {
          ends.add(0);
          used.add(run, run + 1L);
          lastRun = run;
        }
        ends.set(ends.size() - 1, rows.position(range) + done);
      }
    }
    int width = runs.type().runEnds().byteWidth();
    MemorySegment target = body.allocate((long) width * ends.size());
    Mask shown = visible == null ? null : new Mask(ends.size());
    for (int run = 0, row = 0; run < ends.size(); run++) {
      Slots.set(target, width, run, ends.get(run));
      for (; shown != null && row < ends.get(run); row++) {
        shown.set(run, Mask.has(visible, row) ? 1 : 0);
      }
    }
    body.addNode((int) rows.total(), 0);
    body.addNode(ends.size(), 0);
    body.addEmpty();
    body.add(target);
    addChild(runs, 1, used.build(), shown);
  }
}

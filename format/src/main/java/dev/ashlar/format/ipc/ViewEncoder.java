package dev.ashlar.format.ipc;

import static dev.ashlar.memory.Layouts.INT;
import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.ViewArray;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes views with only the payload that they use. Bytes that several views share stay shared, so
 * the output is never larger than the array.
 */
final class ViewEncoder {
  private static final int STRIDE = ViewArray.VIEW_BYTES;

  private ViewEncoder() {}

  static void add(ViewArray array, Ranges rows, @Nullable Mask valid, Body body) {
    MemorySegment views = Slots.cleaned(array.views().segment(), STRIDE, rows, valid, body);
    Ranges used = usedBytes(views, (int) rows.total());

    // For each data buffer, its number in the output and where it starts among the used bytes.
    int[] renumbered = new int[array.data().size()];
    long[] origins = new long[renumbered.length];
    List<MemorySegment> payloads = new ArrayList<>();
    boolean moved = false;
    for (int range = 0; range < used.count(); ) {
      int buffer = (int) (used.start(range) >>> 32);
      renumbered[buffer] = payloads.size();
      origins[buffer] = used.position(range);
      Ranges.Union union = new Ranges.Union();
      for (; range < used.count() && used.start(range) >>> 32 == buffer; range++) {
        long offset = used.start(range) - ((long) buffer << 32);
        union.add(offset, offset + used.size(range));
      }
      Ranges own = union.build();
      moved |= buffer != payloads.size() || own.count() > 1 || own.start(0) > 0;
      payloads.add(body.gather(array.data().get(buffer).segment(), 1, own));
    }

    if (moved) {
      views = body.allocate(views.byteSize()).copyFrom(views);
      repoint(views, used, renumbered, origins);
    }
    body.add(views);
    payloads.forEach(body::add);
    body.addVariadicCount(payloads.size());
  }

  private static Ranges usedBytes(MemorySegment views, int count) {
    Ranges.Union used = new Ranges.Union();
    long start = 0;
    long end = 0;
    for (int row = 0; row < count; row++) {
      int size = views.get(INT, (long) STRIDE * row);
      if (size > ViewArray.MAX_INLINE) {
        long place = place(views, (long) STRIDE * row);
        if (place != end) {
          used.add(start, end);
          start = place;
        }
        end = place + size;
      }
    }
    used.add(start, end);
    return used.build();
  }

  private static void repoint(MemorySegment views, Ranges used, int[] renumbered, long[] origins) {
    for (long at = 0; at < views.byteSize(); at += STRIDE) {
      if (views.get(INT, at) > ViewArray.MAX_INLINE) {
        long place = place(views, at);
        int buffer = (int) (place >>> 32);
        views.set(INT, at + 8, renumbered[buffer]);
        views.set(INT, at + 12, (int) (used.translate(place) - origins[buffer]));
      }
    }
  }

  /** Returns a long value's buffer and offset as one number, which orders all the payload. */
  private static long place(MemorySegment views, long at) {
    return Long.rotateLeft(views.get(LONG, at + 8), 32);
  }
}

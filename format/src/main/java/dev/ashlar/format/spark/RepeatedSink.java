package dev.ashlar.format.spark;

import dev.ashlar.array.Array;
import dev.ashlar.array.ListArray;
import dev.ashlar.array.MapArray;
import dev.ashlar.array.StructArray;
import dev.ashlar.blocked.BlockedVector;
import dev.ashlar.blocked.OffsetVector;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType.ListType;
import dev.ashlar.type.DataType.MapType;
import dev.ashlar.type.DataType.StructType;
import org.jspecify.annotations.Nullable;

/** Arrays to lists, and maps to maps. */
final class RepeatedSink extends Sink {
  /** An element's word and null position, in arrays that may be twice the size needed. */
  private static final int SCRATCH_PER_WORD = 2 * (Long.BYTES + Integer.BYTES);

  private final Scratch scratch;
  private final long scratchPerElement;
  private final boolean isMap;

  /** The elements, or the keys and the values. */
  private final Sink[] parts;

  private final OffsetVector offsets;
  private final Slots elements = new Slots();

  /** Each item's array of the current part, as a word of {@link Slots}. */
  private long[] arrays = Heap.NO_LONGS;

  private int[] counts = Heap.NO_INTS;
  private int[] slotStarts = Heap.NO_INTS;
  private int lastBuilt;

  RepeatedSink(SparkType type, MemoryPool pool) {
    super(type, pool);
    this.isMap = type.kind() == SparkType.Kind.MAP;
    this.parts = ofChildren(type, pool);
    this.scratch = new Scratch(pool);
    this.scratchPerElement = SCRATCH_PER_WORD + scratchOfChildren(type);
    this.offsets = own(new OffsetVector(pool, Integer.BYTES, BlockedVector.UNBOUNDED));
  }

  /** Estimates what the sinks below keep for each of their values, down to the next array. */
  private static long scratchOfChildren(SparkType type) {
    long bytes = 0;
    for (SparkType child : type.children()) {
      bytes += child.kind().referenced ? 2 * SCRATCH_PER_WORD : 0;
      bytes += child.kind() == SparkType.Kind.STRUCT ? scratchOfChildren(child) : 0;
    }
    return bytes;
  }

  @Override
  public void close() {
    super.close();
    scratch.close();
  }

  @Override
  Sink[] children() {
    return parts;
  }

  @Override
  int childLength(int length) {
    return (int) offsets.offset(length);
  }

  @Override
  void appendValues(byte[] in, Slots slots) {
    int count = slots.count;
    counts = Heap.atLeast(counts, count);
    slotStarts = Heap.atLeast(slotStarts, count);
    for (int p = 0; p < parts.length; p++) {
      long[] located = isMap ? splitMaps(in, slots, p == 0) : slots.words;
      readHeaders(in, located, count, p);
      appendElements(in, located, count, parts[p]);
    }
    offsets.append(counts, count);
  }

  private long[] splitMaps(byte[] in, Slots maps, boolean keys) {
    arrays = Heap.atLeast(arrays, maps.count);
    for (int i = 0; i < maps.count; i++) {
      long map = maps.words[i];
      arrays[i] = 0;
      if (map != 0) {
        int start = Format.offsetOf(map) + Format.WORD;
        int rest = Format.sizeOf(map) - Format.WORD;
        long keySize = Heap.getLong(in, Format.offsetOf(map));
        if (keySize < 0 || keySize > rest) {
          throw type.invalid(Format.describeKeySize(keySize, Format.sizeOf(map)));
        }
        int split = (int) keySize;
        arrays[i] =
            keys ? Format.reference(start, split) : Format.reference(start + split, rest - split);
      }
    }
    return arrays;
  }

  /** Checks the counts, and finds the slots and the nulls. */
  private void readHeaders(byte[] in, long[] located, int items, int p) {
    int width = parts[p].type.kind().width;
    int total = 0;
    long nullBits = 0;
    for (int i = 0; i < items; i++) {
      int base = Format.offsetOf(located[i]);
      long count = 0;
      if (located[i] != 0) {
        count = Heap.getLong(in, base);
        if (!Format.arrayFits(count, width, Format.sizeOf(located[i]))) {
          throw type.invalid(Format.describeCount(count, Format.sizeOf(located[i])));
        }
      }
      if (p > 0 && count != counts[i]) {
        throw type.invalid(Format.describeUneven(counts[i], count));
      }
      counts[i] = (int) count;
      slotStarts[i] = base + Format.arrayHeader((int) count);
      total += (int) count;
      // The first word of null bits if there is one, and a set bit if there are more.
      nullBits |= (Heap.getLong(in, base + Format.WORD) & (-count >> 63)) | ((64 - count) >>> 63);
    }
    // Values that are copied in bulk need no words, only the positions of their nulls.
    scratch.cover(total * (isPacked(parts[p]) ? 2 * Integer.BYTES : scratchPerElement));
    elements.reset(total);
    for (int i = 0, first = 0; nullBits != 0 && i < items; first += counts[i++]) {
      findNulls(in, Format.offsetOf(located[i]) + Format.WORD, first, counts[i]);
    }
  }

  private void findNulls(byte[] in, int bitmap, int first, int count) {
    for (int base = 0; base < count; base += 64) {
      long bits = Heap.getLong(in, bitmap + base / 8) & (-1L >>> Math.max(64 - (count - base), 0));
      for (; bits != 0; bits &= bits - 1) {
        elements.addNull(first + base + Long.numberOfTrailingZeros(bits));
      }
    }
  }

  private static boolean isPacked(Sink part) {
    return part instanceof FixedSink fixed && fixed.takesAnyBytes();
  }

  private void appendElements(byte[] in, long[] located, int items, Sink part) {
    if (isPacked(part)) {
      ((FixedSink) part).appendPacked(in, slotStarts, counts, items, elements);
      return;
    }
    long[] words = elements.wordsToFill();
    int width = part.type.kind().width;
    for (int i = 0, first = 0; i < items; first += counts[i++]) {
      // A narrow value comes with its neighbours in the upper bytes, which sinks ignore.
      for (int e = 0; e < counts[i]; e++) {
        words[first + e] = Heap.getLong(in, slotStarts[i] + e * width);
      }
    }
    if (part.type.kind().referenced) {
      followReferences(located, items, part);
    }
    elements.fillNulls(0);
    part.append(in, elements);
  }

  private void followReferences(long[] located, int items, Sink part) {
    long[] words = elements.words;
    for (int i = 0, e = 0, n = 0; i < items; i++) {
      int base = Format.offsetOf(located[i]);
      int size = Format.sizeOf(located[i]);
      int payloadsStart = slotStarts[i] - base + Format.WORD * counts[i];
      long claimed = payloadsStart;
      for (int end = e + counts[i]; e < end; e++) {
        if (n < elements.nullCount && elements.nulls[n] == e) {
          n++;
        } else {
          words[e] = part.follow(words[e], base, payloadsStart, size);
          claimed += Format.sizeOf(words[e]);
        }
      }
      if (claimed > size && counts[i] > 0) {
        throw part.overlapping();
      }
    }
  }

  @Override
  void reserveAsBefore() {
    if (lastBuilt > 0) {
      offsets.reserve(lastBuilt);
    }
    super.reserveAsBefore();
  }

  @Override
  Array assemble(@Nullable Bitmap bits) {
    lastBuilt = length();
    try (Owned<Array> children = peekChildren();
        Buffer stored = offsets.peek(length())) {
      if (!(type.field().type() instanceof MapType map)) {
        ListType list = (ListType) type.field().type();
        return ListArray.ofUnchecked(list, length(), bits, stored, children.getFirst());
      }
      StructType entry = (StructType) map.element().type();
      try (StructArray entries = StructArray.of(entry, parts[0].length(), null, children)) {
        return MapArray.ofUnchecked(map, length(), bits, stored, entries);
      }
    }
  }
}

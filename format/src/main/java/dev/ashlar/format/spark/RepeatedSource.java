package dev.ashlar.format.spark;

import dev.ashlar.array.Array;
import dev.ashlar.array.RepeatedArray;
import java.util.Arrays;

/** Lists as arrays, and maps as two arrays of the same length. */
final class RepeatedSource extends Source {
  private final boolean isMap;

  /** The elements, or the keys and the values. */
  private final Source[] parts;

  /** The size of each item's array, for each part. */
  private final int[][] partSizes;

  private final Selection elements = new Selection();
  private int[] starts = Heap.NO_INTS;

  /** Item {@code i} has the elements from {@code firsts[i]} up to {@code firsts[i + 1]}. */
  private int[] firsts = Heap.NO_INTS;

  private int[] bases = Heap.NO_INTS;
  private int[] payloads = Heap.NO_INTS;

  RepeatedSource(SparkType type, Purpose purpose) {
    super(type);
    isMap = type.kind() == SparkType.Kind.MAP;
    parts = new Source[type.children().size()];
    for (int p = 0; p < parts.length; p++) {
      parts[p] = Source.of(type.children().get(p), purpose);
    }
    partSizes = new int[parts.length][0];
  }

  @Override
  long read(Array array, long limit) {
    RepeatedArray lists = (RepeatedArray) array;
    // Lists may share their elements, so they are counted before any is listed.
    long least = countElements(lists) * parts[0].type.kind().width;
    if (least > limit) {
      return least;
    }
    selectElements();
    long total = isMap ? (long) Format.WORD * (items.count - items.nullCount) : 0;
    Arrays.fill(sizes, 0, items.count, isMap ? Format.WORD : 0);
    for (int p = 0; p < parts.length && total <= limit; p++) {
      Array column = isMap ? lists.elements().children().get(p) : lists.elements();
      total += parts[p].load(column, elements, limit - total);
      total += total <= limit ? measure(p) : 0;
    }
    return total;
  }

  private long countElements(RepeatedArray lists) {
    int count = items.count;
    starts = Heap.atLeast(starts, count);
    firsts = Heap.atLeast(firsts, count + 1);
    int[] rows = items.rows();
    long total = 0;
    for (int i = 0; i < count; i++) {
      firsts[i] = (int) total;
      if (rows[i] >= 0) {
        starts[i] = lists.start(rows[i]);
        total += lists.end(rows[i]) - starts[i];
      }
    }
    firsts[count] = (int) total;
    return total;
  }

  private void selectElements() {
    int count = items.count;
    int from = -1;
    boolean adjoining = true;
    for (int i = 0; i < count; i++) {
      if (firsts[i + 1] > firsts[i]) {
        from = from < 0 ? starts[i] : from;
        adjoining &= starts[i] - firsts[i] == from;
      }
    }
    if (adjoining) {
      elements.setRange(Math.max(from, 0), firsts[count]);
      return;
    }
    int[] rows = elements.setRows(firsts[count]);
    for (int i = 0; i < count; i++) {
      for (int e = firsts[i]; e < firsts[i + 1]; e++) {
        rows[e] = starts[i] + (e - firsts[i]);
      }
    }
  }

  /** Sizes one part's arrays, and returns their total without the payloads. */
  private long measure(int p) {
    Source part = parts[p];
    SparkType.Kind kind = part.type.kind();
    int[] own = Heap.atLeast(partSizes[p], items.count);
    partSizes[p] = own;
    long total = 0;
    for (int i = 0; i < items.count; i++) {
      if (items.isNull(i)) {
        sizes[i] = 0;
        continue;
      }
      long size = Format.arraySize(firsts[i + 1] - firsts[i], kind.width);
      total += size;
      for (int e = firsts[i]; kind.referenced && e < firsts[i + 1]; e++) {
        size += Format.pad(part.sizes[e]);
      }
      own[i] = (int) size;
      sizes[i] += (int) size;
    }
    return total;
  }

  @Override
  void write(byte[] out, int[] positions) {
    if (!isMap) {
      writeArrays(parts[0], out, positions);
      return;
    }
    bases = Heap.atLeast(bases, items.count);
    for (int i = 0; i < items.count; i++) {
      if (!items.isNull(i)) {
        Heap.putLong(out, positions[i], partSizes[0][i]);
        bases[i] = positions[i] + Format.WORD;
      }
    }
    writeArrays(parts[0], out, bases);
    for (int i = 0; i < items.count; i++) {
      bases[i] += partSizes[0][i];
    }
    writeArrays(parts[1], out, bases);
  }

  private void writeArrays(Source part, byte[] out, int[] positions) {
    if (part instanceof SlotSource values) {
      for (int i = 0; i < items.count; i++) {
        if (!items.isNull(i)) {
          int count = firsts[i + 1] - firsts[i];
          Heap.putLong(out, positions[i], count);
          values.writeElements(out, positions[i] + Format.arrayHeader(count), firsts[i], count);
        }
      }
    } else {
      payloads = Heap.atLeast(payloads, elements.count);
      for (int i = 0; i < items.count; i++) {
        if (!items.isNull(i)) {
          writeReferences(part.sizes, out, positions[i], firsts[i], firsts[i + 1] - firsts[i]);
        }
      }
      part.write(out, payloads);
    }
    writeNulls(part, out, positions);
  }

  private void writeReferences(int[] sizes, byte[] out, int base, int first, int count) {
    int slots = base + Format.arrayHeader(count);
    int offset = (int) Format.arraySize(count, Format.WORD);
    Heap.putLong(out, base, count);
    for (int e = 0; e < count; e++) {
      Heap.putLong(out, slots + Format.WORD * e, Format.reference(offset, sizes[first + e]));
      payloads[first + e] = base + offset;
      offset += (int) Format.pad(sizes[first + e]);
    }
  }

  /** Elements have no null parent, so their nulls are listed in order. */
  private void writeNulls(Source part, byte[] out, int[] positions) {
    int width = part.type.kind().width;
    for (int n = 0, i = 0; n < part.items.nullCount; n++) {
      int element = part.items.nulls[n];
      while (firsts[i + 1] <= element) {
        i++;
      }
      int index = element - firsts[i];
      int slots = positions[i] + Format.arrayHeader(firsts[i + 1] - firsts[i]);
      Heap.setBit(out, positions[i] + Format.WORD, index);
      Heap.put(out, slots + index * width, width, 0);
    }
  }

  @Override
  int hash(int item, int seed) {
    if (!isMap) {
      return parts[0].hashRange(firsts[item], firsts[item + 1], seed);
    }
    int hash = seed;
    for (int entry = firsts[item]; entry < firsts[item + 1]; entry++) {
      hash = parts[1].hashOrSkip(entry, parts[0].hashOrSkip(entry, hash));
    }
    return hash;
  }
}

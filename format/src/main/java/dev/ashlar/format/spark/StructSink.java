package dev.ashlar.format.spark;

import dev.ashlar.array.Array;
import dev.ashlar.array.StructArray;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType.StructType;
import org.jspecify.annotations.Nullable;

/** Structs, and the rows of a batch. */
final class StructSink extends Sink {
  private final Sink[] fields;
  private final int slotsStart;
  private final int slotsEnd;
  private final Slots field = new Slots();
  private int[] bases = Heap.NO_INTS;

  /** Each struct's null bits for the 64 fields at hand. */
  private long[] nullWords = Heap.NO_LONGS;

  /** The bytes of each struct that its payloads have yet to claim. */
  private int[] unclaimed = Heap.NO_INTS;

  StructSink(SparkType type, MemoryPool pool) {
    super(type, pool);
    this.fields = ofChildren(type, pool);
    this.slotsStart = (int) Bitmap.bytesFor(fields.length);
    this.slotsEnd = Math.toIntExact(Format.rowSize(fields.length));
  }

  @Override
  Sink[] children() {
    return fields;
  }

  @Override
  void appendValues(byte[] in, Slots structs) {
    locate(structs);
    long anyNull = 0;
    for (int f = 0; f < fields.length; f++) {
      if (f % 64 == 0) {
        anyNull = readNullWords(in, f / 8, structs.count);
      }
      field.reset(structs.count);
      field.inheritedNulls = structs.nullCount;
      readSlots(in, slotsStart + Format.WORD * f);
      if (((anyNull >>> f) & 1) != 0) {
        findNulls(f);
      }
      if (fields[f].type.kind().referenced) {
        followReferences(fields[f], structs.words);
      }
      field.fillNulls(0);
      fields[f].append(in, field);
    }
  }

  private void locate(Slots structs) {
    int count = structs.count;
    long[] words = structs.words;
    bases = Heap.atLeast(bases, count);
    unclaimed = Heap.atLeast(unclaimed, count);
    for (int i = 0; i < count; i++) {
      bases[i] = Format.offsetOf(words[i]);
      unclaimed[i] = Math.max(Format.sizeOf(words[i]) - slotsEnd, 0);
      if (Format.sizeOf(words[i]) < slotsEnd && words[i] != 0) {
        throw type.invalid(Format.describeShortRow(fields.length, Format.sizeOf(words[i])));
      }
    }
  }

  private long readNullWords(byte[] in, int word, int count) {
    int[] bases = this.bases;
    long[] nullWords = Heap.atLeast(this.nullWords, count);
    this.nullWords = nullWords;
    long any = 0;
    for (int i = 0; i < count; i++) {
      nullWords[i] = Heap.getLong(in, bases[i] + word);
      any |= nullWords[i];
    }
    return any;
  }

  private void readSlots(byte[] in, int slot) {
    int[] bases = this.bases;
    long[] words = field.wordsToFill();
    for (int i = 0, count = field.count; i < count; i++) {
      words[i] = Heap.getLong(in, bases[i] + slot);
    }
  }

  private void findNulls(int index) {
    long[] nullWords = this.nullWords;
    int[] nulls = field.nullsToFill();
    int found = 0;
    for (int i = 0, count = field.count; i < count; i++) {
      nulls[found] = i;
      found += (int) (nullWords[i] >>> index) & 1;
    }
    field.nullCount = found;
  }

  private void followReferences(Sink sink, long[] structs) {
    long[] words = field.words;
    int[] bases = this.bases;
    int[] unclaimed = this.unclaimed;
    // An empty payload stands in for each null, which keeps a test out of the loop.
    field.fillNulls(Format.reference(slotsEnd, 0));
    for (int i = 0, count = field.count; i < count; i++) {
      int size = Math.max(Format.sizeOf(structs[i]), slotsEnd);
      words[i] = sink.follow(words[i], bases[i], slotsEnd, size);
      unclaimed[i] -= Format.sizeOf(words[i]);
      if (unclaimed[i] < 0) {
        throw sink.overlapping();
      }
    }
  }

  @Override
  Array assemble(@Nullable Bitmap bits) {
    try (Owned<Array> children = peekChildren()) {
      return StructArray.of((StructType) type.field().type(), length(), bits, children);
    }
  }
}

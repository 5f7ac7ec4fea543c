package dev.ashlar.format.spark;

import dev.ashlar.blocked.ValidityVector;
import java.util.Arrays;

/**
 * A chunk of one field's slots, on their way from a container's sink to the field's. The word of a
 * reference has been checked, and its offset counts from the start of the staged bytes.
 */
final class Slots {
  int count;
  long[] words = Heap.NO_LONGS;
  int[] nulls = Heap.NO_INTS;
  int nullCount;

  /** How many of the nulls only stand in for the field of a null struct. */
  int inheritedNulls;

  private long[] validBits = Heap.NO_LONGS;

  /** Starts a chunk without nulls. The words are not made ready, as a bulk copy needs none. */
  void reset(int count) {
    this.count = count;
    nullCount = 0;
    inheritedNulls = 0;
  }

  long[] wordsToFill() {
    words = Heap.atLeast(words, count);
    return words;
  }

  int[] nullsToFill() {
    nulls = Heap.atLeast(nulls, count);
    return nulls;
  }

  void addNull(int item) {
    nullsToFill()[nullCount++] = item;
  }

  /** Spark may leave anything in the slot of a null. */
  void fillNulls(long word) {
    for (int n = 0; n < nullCount; n++) {
      words[nulls[n]] = word;
    }
  }

  void appendTo(ValidityVector validity) {
    if (nullCount == 0) {
      validity.append(true, count);
      return;
    }
    int wordCount = Math.ceilDiv(count, 64);
    validBits = Heap.atLeast(validBits, wordCount);
    Arrays.fill(validBits, 0, wordCount, -1L);
    for (int n = 0; n < nullCount; n++) {
      validBits[nulls[n] >>> 6] &= ~(1L << nulls[n]);
    }
    for (int w = 0; w < wordCount; w++) {
      validity.appendWord(validBits[w], Math.min(64, count - 64 * w));
    }
  }
}

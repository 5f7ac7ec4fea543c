package dev.ashlar.format.spark;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.internal.Bytes;
import java.lang.foreign.MemorySegment;

/**
 * Spark's Murmur3. It is the x86 32-bit function, except that each byte of a tail gets a round of
 * its own, sign-extended.
 */
final class Murmur3 {
  static final int SEED = 42;

  static final int BLOCK_FIRST = 0xcc9e2d51;
  static final int BLOCK_SECOND = 0x1b873593;
  static final int ROUND_ADDEND = 0xe6546b64;
  static final int FINISH_FIRST = 0x85ebca6b;
  static final int FINISH_SECOND = 0xc2b2ae35;

  private Murmur3() {}

  static int ofInt(int value, int seed) {
    return finish(round(seed, value), Integer.BYTES);
  }

  static int ofLong(long value, int seed) {
    return finish(rounds(seed, value), Long.BYTES);
  }

  static int ofBytes(MemorySegment bytes, long at, int size, int seed) {
    int hash = seed;
    long last = at + (size & -8);
    for (long next = at; next < last; next += 8) {
      hash = rounds(hash, bytes.get(LONG, next));
    }
    return finish(rest(hash, Bytes.wordOfAnyKind(bytes, last, size & 7), size & 7), size);
  }

  /** Hashes up to 16 bytes that are held in two words. */
  static int ofWords(long first, long second, int size, int seed) {
    int hash = size >= 8 ? rounds(seed, first) : seed;
    hash = size == 16 ? rounds(hash, second) : rest(hash, size >= 8 ? second : first, size & 7);
    return finish(hash, size);
  }

  /**
   * Mixes in the last bytes, up to seven. All four rounds are computed and masks choose among them,
   * because branches on the length of a string are mispredicted.
   */
  private static int rest(int seed, long word, int size) {
    int hash = choose(size << 29, round(seed, (int) word), seed);
    int tail = (int) (word >>> (8 * (size & 4)));
    int one = round(hash, (byte) tail);
    int two = round(one, (byte) (tail >> 8));
    int three = round(two, (byte) (tail >> 16));
    return choose(size << 30, choose(size << 31, three, two), choose(size << 31, one, hash));
  }

  static int choose(int sign, int ifNegative, int otherwise) {
    return otherwise ^ ((ifNegative ^ otherwise) & (sign >> 31));
  }

  private static int rounds(int hash, long word) {
    return round(round(hash, (int) word), (int) (word >>> 32));
  }

  static int round(int hash, int block) {
    int mixed = Integer.rotateLeft(block * BLOCK_FIRST, 15) * BLOCK_SECOND;
    return Integer.rotateLeft(hash ^ mixed, 13) * 5 + ROUND_ADDEND;
  }

  static int finish(int hash, int size) {
    int h = hash ^ size;
    h = (h ^ (h >>> 16)) * FINISH_FIRST;
    h = (h ^ (h >>> 13)) * FINISH_SECOND;
    return h ^ (h >>> 16);
  }
}

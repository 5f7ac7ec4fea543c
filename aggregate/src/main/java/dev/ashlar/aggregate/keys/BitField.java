package dev.ashlar.aggregate.keys;

/**
 * What is known of one word of a key, and how that word is shortened to a code: subtract {@code
 * base}, then keep the bits of {@code mask}. Numbers are learnt as a range. Text and floats are
 * learnt as the bits that differ between values, which drops shared prefixes and the bits that a
 * small alphabet leaves constant.
 */
final class BitField {
  private final boolean numeric;
  private boolean learnt;
  private long base;
  private long mask;

  /** Where the code goes: which word of the packed key, and how far up. */
  int word;

  int shift;

  BitField(boolean numeric) {
    this.numeric = numeric;
  }

  /** Returns a field that has seen only zeros. */
  static BitField ofZeros(boolean numeric) {
    BitField field = new BitField(numeric);
    field.learnt = true;
    return field;
  }

  int bits() {
    return Long.bitCount(mask);
  }

  boolean isLearnt() {
    return learnt;
  }

  /** Returns a value whose code is zero, to stand where a row is null. */
  long filler() {
    return base;
  }

  /** Adds the codes of {@code values} to {@code keys}, or returns false if one has none. */
  boolean pack(long[] values, int count, long[] keys) {
    long base = this.base;
    long mask = this.mask;
    int shift = this.shift;
    long seen = 0;
    for (int i = 0; i < count; i++) {
      seen |= values[i] - base;
    }
    if ((mask & (mask + 1)) != 0) {
      for (int i = 0; i < count; i++) {
        keys[i] |= Long.compress(values[i] - base, mask) << shift;
      }
    } else if (mask != 0) {
      for (int i = 0; i < count; i++) {
        keys[i] |= (values[i] - base) << shift;
      }
    }
    return learnt && (seen & ~mask) == 0;
  }

  /** Widens the field, by a bit at least, to give all of {@code values} a code. */
  void learn(long[] values, int count) {
    if (!learnt) {
      base = values[0];
    }
    if (numeric) {
      learnRange(values, count);
    } else {
      for (int i = 0; i < count; i++) {
        mask |= values[i] ^ base;
      }
      base &= ~mask;
    }
    learnt = true;
  }

  private void learnRange(long[] values, int count) {
    long least = base;
    long most = base + mask;
    for (int i = 0; i < count; i++) {
      least = Math.min(least, values[i]);
      most = Math.max(most, values[i]);
    }
    mask = least == most ? 0 : -1L >>> Long.numberOfLeadingZeros(most - least);
    // The spare room goes to the side that overflowed, where rising or falling keys will need it.
    long spare = mask - (most - least);
    long below = !learnt ? spare >>> 1 : least < base ? spare : 0;
    base = Long.compareUnsigned(below, least - Long.MIN_VALUE) > 0 ? Long.MIN_VALUE : least - below;
    base = Math.min(base, Long.MAX_VALUE - mask);
  }
}

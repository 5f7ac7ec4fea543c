package dev.ashlar.kernel;

import dev.ashlar.array.Array;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Resource.Hold;
import java.util.function.IntToLongFunction;

/**
 * Boolean logic with SQL's three values, in which null means unknown. Thread-safe; arguments are
 * borrowed and results are owned.
 */
public final class Logic {
  private Logic() {}

  /** False where either side is false, even if the other is null. */
  public static BooleanArray and(BooleanArray left, BooleanArray right, MemoryPool pool) {
    return combine(
        left,
        right,
        row -> trueWord(left, row) & trueWord(right, row),
        row -> falseWord(left, row) | falseWord(right, row),
        pool);
  }

  /** True where either side is true, even if the other is null. */
  public static BooleanArray or(BooleanArray left, BooleanArray right, MemoryPool pool) {
    return combine(
        left,
        right,
        row -> trueWord(left, row) | trueWord(right, row),
        row -> falseWord(left, row) & falseWord(right, row),
        pool);
  }

  /** Null where either side is. */
  public static BooleanArray xor(BooleanArray left, BooleanArray right, MemoryPool pool) {
    return combine(
        left,
        right,
        row ->
            (trueWord(left, row) & falseWord(right, row))
                | (falseWord(left, row) & trueWord(right, row)),
        row ->
            (trueWord(left, row) & trueWord(right, row))
                | (falseWord(left, row) & falseWord(right, row)),
        pool);
  }

  /** Null stays null. */
  public static BooleanArray not(BooleanArray values, MemoryPool pool) {
    try (Hold _ = values.hold();
        Bitmap bits = Bits.of(values.length(), pool, row -> ~values.values().word(row))) {
      return BooleanArray.of(values.validity(), bits);
    }
  }

  /** True for each null of an array of any type, also one that lies in a dictionary's values. */
  public static BooleanArray isNull(Array values, MemoryPool pool) {
    return test(values, row -> ~values.validWord(row), pool);
  }

  /** The opposite of {@link #isNull}. */
  public static BooleanArray isNotNull(Array values, MemoryPool pool) {
    return test(values, values::validWord, pool);
  }

  /** Returns a bit for each of 64 rows, set if it is true. */
  static long trueWord(BooleanArray array, int row) {
    return array.values().word(row) & Bits.word(array.validity(), row);
  }

  private static long falseWord(BooleanArray array, int row) {
    return ~array.values().word(row) & Bits.word(array.validity(), row);
  }

  private static BooleanArray test(Array values, IntToLongFunction words, MemoryPool pool) {
    try (Hold _ = values.hold();
        Bitmap bits = Bits.of(values.length(), pool, words)) {
      return BooleanArray.of(null, bits);
    }
  }

  private static BooleanArray combine(
      BooleanArray left,
      BooleanArray right,
      IntToLongFunction trues,
      IntToLongFunction falses,
      MemoryPool pool) {
    int length = Compare.commonLength(left, right);
    try (Hold _ = left.hold();
        Hold _ = right.hold();
        Bitmap bits = Bits.of(length, pool, trues);
        Bitmap known =
            left.mayHaveNulls() || right.mayHaveNulls()
                ? Bits.of(length, pool, row -> bits.word(row) | falses.applyAsLong(row))
                : null) {
      return BooleanArray.of(known, bits);
    }
  }
}

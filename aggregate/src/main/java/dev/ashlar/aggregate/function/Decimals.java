package dev.ashlar.aggregate.function;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.type.DataType.DecimalType;
import dev.ashlar.type.Types;
import java.math.BigDecimal;
import java.util.Objects;

/** Reads integers of any width, unscaled decimals among them, as 64-bit limbs. */
final class Decimals {
  /** Up to here an integer, and up to 10^22 a power of ten, is exact as a double. */
  private static final long EXACT_DOUBLE = 1L << 53;

  private Decimals() {}

  /** Returns limb {@code index} of a value, lowest first; past its width, its sign. */
  static long limb(FixedWidthArray values, int row, int index) {
    int limbs = values.type().byteWidth() / Long.BYTES;
    if (limbs <= 1) {
      long value = values.getLong(row);
      return index == 0 ? value : values.type().equals(Types.UINT64) ? 0 : value >> 63;
    }
    long limb = values.segment().getAtIndex(LONG, (long) row * limbs + Math.min(index, limbs - 1));
    return index < limbs ? limb : limb >> 63;
  }

  static boolean fitsLong(FixedWidthArray values, int row) {
    long sign = limb(values, row, 0) >> 63;
    for (int i = Math.max(values.type().byteWidth() / Long.BYTES - 1, 1); i > 0; i--) {
      if (limb(values, row, i) != sign) {
        return false;
      }
    }
    return true;
  }

  /** Returns the double nearest to a decimal. */
  static double toDouble(FixedWidthArray values, int row) {
    int scale = ((DecimalType) values.type()).scale();
    long low = limb(values, row, 0);
    return scale >= 0
            && scale <= 22
            && low < EXACT_DOUBLE
            && low > -EXACT_DOUBLE
            && fitsLong(values, row)
        ? low / Math.pow(10, scale)
        : ((BigDecimal) Objects.requireNonNull(values.get(row))).doubleValue();
  }
}

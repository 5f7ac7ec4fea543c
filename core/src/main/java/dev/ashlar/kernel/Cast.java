package dev.ashlar.kernel;

import dev.ashlar.array.Array;
import dev.ashlar.array.BytesArray;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.EncodedArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.array.InvalidDataException;
import dev.ashlar.array.NullArray;
import dev.ashlar.array.RunEndArray;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Resource.Hold;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.Addressing;
import dev.ashlar.type.DataType.BytesType;
import dev.ashlar.type.DataType.DictionaryType;
import dev.ashlar.type.DataType.Encoded;
import dev.ashlar.type.DataType.FixedWidth;
import dev.ashlar.type.DataType.NullType;
import dev.ashlar.type.Types;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Changes the type of an array. The casts are:
 *
 * <ul>
 *   <li>between {@linkplain Types#sameValues encodings} of the same values, at any depth;
 *   <li>between strings and binary values, where a string must be UTF-8;
 *   <li>among integers, floats and decimals. To a float, and from a float to a decimal, the value
 *       is rounded; every other cast is exact. A finite value never becomes infinite;
 *   <li>from the null type to any other.
 * </ul>
 *
 * <p>Either side may be a dictionary or run-end encoded, and only values that a row uses can fail.
 * Any other pair of types throws {@link IllegalArgumentException}, whatever the rows. Thread-safe;
 * arguments are borrowed and results are owned.
 */
public final class Cast {
  /** What becomes of a value that the new type cannot hold. */
  public enum OnMisfit {
    /** {@link ArithmeticException} for a number, {@link InvalidDataException} for bytes. */
    FAIL,
    NULL
  }

  private Cast() {}

  /** Casts, and fails if a value does not fit. */
  public static Array cast(Array array, DataType type, MemoryPool pool) {
    return cast(array, type, OnMisfit.FAIL, pool);
  }

  public static Array cast(Array array, DataType type, OnMisfit onMisfit, MemoryPool pool) {
    if (!canCast(array.type(), type)) {
      throw new IllegalArgumentException("cannot cast " + array.type() + " to " + type);
    }
    try (Hold _ = array.hold()) {
      return convert(array, type, onMisfit, pool);
    }
  }

  public static boolean canCast(DataType from, DataType to) {
    DataType source = valueType(from);
    DataType target = valueType(to);
    return source instanceof NullType
        || (source instanceof BytesType && target instanceof BytesType)
        || (NumberCast.isNumber(source) && NumberCast.isNumber(target))
        || Types.sameValues(source, target);
  }

  /**
   * Returns a dictionary array with int32 keys, with each distinct value once. Nulls become null
   * keys.
   */
  public static DictionaryArray encodeDictionary(Array array, MemoryPool pool) {
    try (Hold _ = array.hold()) {
      DataType type = Types.dictionary(Types.INT32, valueType(array.type()));
      return (DictionaryArray) Concat.copy(List.of(array), type, pool);
    }
  }

  /** Returns the values without dictionary or run-end encoding, at any depth. */
  public static Array decode(Array array, MemoryPool pool) {
    return cast(array, Types.decoded(array.type()), pool);
  }

  private static DataType valueType(DataType type) {
    return type instanceof Encoded encoded ? valueType(encoded.values()) : type;
  }

  private static Array convert(Array array, DataType type, OnMisfit onMisfit, MemoryPool pool) {
    if (array.type().equals(type)) {
      return array.share();
    }
    if (array instanceof DictionaryArray dictionary) {
      if (dictionary.values() instanceof BytesArray && Views.isView(type)) {
        try (DictionaryViews views = new DictionaryViews((BytesType) type, onMisfit, pool)) {
          return views.cast(dictionary);
        }
      }
      if (dictionary.values().type().equals(type)) {
        return Take.take(dictionary.values(), dictionary.keys(), pool);
      }
      Array kept =
          type instanceof DictionaryType target
              ? keepKeys(dictionary, target, onMisfit, pool)
              : null;
      if (kept != null) {
        return kept;
      }
    }
    if (array instanceof RunEndArray runs && RunDecoder.decodes(runs, type)) {
      return RunDecoder.decode(runs, pool);
    }
    if (array instanceof BytesArray bytes && type instanceof BytesType target) {
      return BytesCast.cast(bytes, target, onMisfit, pool);
    }
    if (array instanceof NullArray || Types.sameValues(array.type(), type)) {
      return Concat.copy(List.of(array), type, pool);
    }
    if (array instanceof FixedWidthArray numbers && type instanceof FixedWidth target) {
      try (Local<FixedWidthArray> local = Local.of(numbers, pool)) {
        return NumberCast.cast(local.rows, target, onMisfit, pool);
      }
    }
    // What is left changes both the encoding and the values: decode, then convert, then encode.
    DataType step = valueType(array instanceof EncodedArray ? array.type() : type);
    if (step instanceof BytesType bytes) {
      // Views share their bytes, and have no offsets to outgrow on the way.
      step = new BytesType(bytes.utf8(), Addressing.VIEWS);
    }
    try (Array halfway = convert(array, step, onMisfit, pool)) {
      return convert(halfway, type, onMisfit, pool);
    }
  }

  /**
   * Casts a dictionary's keys and values apart, which keeps their order and converts each value
   * once. Returns null if that cannot or should not be done, and the rows are to be encoded anew.
   */
  private static @Nullable Array keepKeys(
      DictionaryArray array, DictionaryType type, OnMisfit onMisfit, MemoryPool pool) {
    Array source = array.values();
    boolean pays = source.length() <= array.length() || source.type().equals(type.values());
    if (!(pays || type.ordered()) || source.length() - 1 > type.keys().max()) {
      return null;
    }
    try (Array values = convert(source, type.values(), OnMisfit.NULL, pool);
        Array keys = convert(array.keys(), type.keys(), OnMisfit.FAIL, pool);
        Array cast = DictionaryArray.ofUnchecked(type, (FixedWidthArray) keys, values)) {
      // Going by rows names the one that does not fit.
      return onMisfit == OnMisfit.FAIL && cast.nullCount() > array.nullCount()
          ? null
          : cast.share();
    } catch (ArithmeticException outgrown) {
      return null; // The values that the rows use may still fit.
    }
  }
}

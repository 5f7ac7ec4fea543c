package dev.ashlar.array;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.INT;

import dev.ashlar.internal.Reads;
import dev.ashlar.memory.Bitmap;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.Owned;
import dev.ashlar.memory.Resource;
import dev.ashlar.type.DataType.UnionType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value of one of several children in each row. In a sparse union it lies at the same row of that
 * child; a dense one has an offset to it. A row is null if that value is. Thread-safe; its owner
 * closes it.
 */
public final class UnionArray extends Array {
  private final UnionType type;
  private final Buffer typeIds;
  private final @Nullable Buffer offsets;
  private final List<Array> children;
  private final byte[] childByTypeId = new byte[256];

  private UnionArray(
      UnionType type, int length, Buffer typeIds, @Nullable Buffer offsets, List<Array> children) {
    super(length, null, parts(typeIds, offsets, children));
    this.type = type;
    this.typeIds = typeIds;
    this.offsets = offsets;
    this.children = List.copyOf(children);
    Arrays.fill(childByTypeId, (byte) -1);
    for (int i = 0; i < children.size(); i++) {
      childByTypeId[type.typeIds().get(i)] = (byte) i;
    }
  }

  /** Assembles an array, checking the type ids and the offsets, which only a dense union has. */
  public static UnionArray of(
      UnionType type, int length, Buffer typeIds, @Nullable Buffer offsets, List<Array> children) {
    return checked(ofUnchecked(type, length, typeIds, offsets, children));
  }

  public static UnionArray ofUnchecked(
      UnionType type, int length, Buffer typeIds, @Nullable Buffer offsets, List<Array> children) {
    if (type.dense() != (offsets != null)) {
      throw new IllegalArgumentException("a union has offsets if and only if it is dense");
    }
    requireChildren(type.children(), children, type.dense() ? -1 : length);
    requireSize("type ids", typeIds, length);
    if (offsets != null) {
      requireSize("offsets", offsets, (long) length * Integer.BYTES);
    }
    return new UnionArray(type, length, typeIds, offsets, children);
  }

  @Override
  public UnionType type() {
    return type;
  }

  /** Returns the position of the child that holds a row's value. */
  public int childIndex(int row) {
    return childByTypeId[typeIds.segment().get(BYTE, checkRow(row)) & 0xFF];
  }

  /** Returns the child that holds a row's value, borrowed. */
  public Array childOf(int row) {
    return children.get(childIndex(row));
  }

  /** Returns where a row's value lies in its child. */
  public int childRow(int row) {
    checkRow(row);
    return offsets == null ? row : offsets.segment().getAtIndex(INT, row);
  }

  @Override
  public boolean isNull(int row) {
    return childOf(row).isNull(childRow(row));
  }

  @Override
  public long validWord(int row) {
    return validWordByRow(row);
  }

  @Override
  public boolean mayHaveNulls() {
    return children.stream().anyMatch(Array::mayHaveNulls);
  }

  @Override
  public List<Array> children() {
    ensureOpen();
    return children;
  }

  @Override
  public List<Buffer> buffers() {
    ensureOpen();
    return offsets == null ? List.of(typeIds) : List.of(typeIds, offsets);
  }

  @Override
  Object value(int row) {
    return new UnionValue(childIndex(row), childOf(row).value(childRow(row)));
  }

  @Override
  void checkContents() {
    // As a rule the type ids count from zero, and then their range tells.
    int counted = 0;
    while (childByTypeId[counted] >= 0) {
      counted++;
    }
    MemorySegment ids = typeIds.segment();
    if (!Checks.areWithin(ids, 1, length, counted - 1L)) {
      for (int row = 0; row < length; row++) {
        if (childByTypeId[Reads.getByte(ids, row) & 0xFF] < 0) {
          throw invalid("row %d has the unknown type id %d", row, ids.get(BYTE, row));
        }
      }
    }
    if (offsets != null) {
      checkOffsets(ids, offsets.segment());
    }
  }

  /** Arrow asks that the offsets into one child never fall. */
  private void checkOffsets(MemorySegment ids, MemorySegment rows) {
    int[] reached = new int[children.size()];
    int[] lengths = new int[reached.length];
    Arrays.setAll(lengths, child -> children.get(child).length);
    for (int row = 0; row < length; row++) {
      int child = childByTypeId[Reads.getByte(ids, row) & 0xFF];
      int at = Reads.getInt(rows, 4L * row);
      if (at < 0 || at >= lengths[child]) {
        throw invalid("row %d points at value %d of a child of %d", row, at, lengths[child]);
      }
      if (at < reached[child]) {
        throw invalid(
            "row %d goes back in its child, from value %d to %d", row, reached[child], at);
      }
      reached[child] = at;
    }
  }

  @Override
  Array slice(int from, int count, @Nullable Bitmap bits) {
    try (Buffer idPart = typeIds.slice(from, count);
        Buffer offsetPart = offsets == null ? null : offsets.slice(4L * from, 4L * count);
        Owned<Array> parts =
            Owned.create(
                type.dense() ? 0 : children.size(), i -> children.get(i).slice(from, count))) {
      return new UnionArray(type, count, idPart, offsetPart, type.dense() ? children : parts);
    }
  }

  private static @Nullable Resource[] parts(
      Buffer typeIds, @Nullable Buffer offsets, List<Array> children) {
    @Nullable Resource[] parts = children.toArray(new Resource[children.size() + 2]);
    parts[children.size()] = typeIds;
    parts[children.size() + 1] = offsets;
    return parts;
  }
}

package dev.ashlar.format.ipc;

import static dev.ashlar.format.layout.ArrowLayout.invalid;

import dev.ashlar.format.layout.MetadataText;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A FlatBuffers table in bytes that nobody vouches for: every access is checked. A field is named
 * by its position in the schema, where a union takes two, its tag and then its table.
 */
final class FlatTable {
  private final ByteBuffer bytes;
  private final int start;
  private final int vtable;
  private final int vtableSize;

  private FlatTable(ByteBuffer bytes, int reference) {
    this.bytes = bytes;
    this.start = follow(bytes, reference);
    this.vtable = inside(bytes, (long) start - bytes.getInt(start), Short.BYTES);
    this.vtableSize = bytes.getChar(vtable);
    inside(bytes, vtable, vtableSize);
  }

  /** Returns the root table of little-endian bytes. */
  static FlatTable root(ByteBuffer bytes) {
    return new FlatTable(bytes, inside(bytes, 0, Integer.BYTES));
  }

  int getByte(int field) {
    int at = find(field, Byte.BYTES);
    return at < 0 ? 0 : bytes.get(at);
  }

  boolean getBoolean(int field) {
    return getByte(field) != 0;
  }

  int getShort(int field, int absent) {
    int at = find(field, Short.BYTES);
    return at < 0 ? absent : bytes.getShort(at);
  }

  int getInt(int field, int absent) {
    int at = find(field, Integer.BYTES);
    return at < 0 ? absent : bytes.getInt(at);
  }

  long getLong(int field) {
    int at = find(field, Long.BYTES);
    return at < 0 ? 0 : bytes.getLong(at);
  }

  /** Returns an absent string as an empty one. */
  String getString(int field) {
    Vector text = getVector(field, 1);
    return MetadataText.decode(bytes.slice(text.start, text.size));
  }

  @Nullable FlatTable getTable(int field) {
    int at = find(field, Integer.BYTES);
    return at < 0 ? null : new FlatTable(bytes, at);
  }

  FlatTable requireTable(int field, String name) {
    FlatTable table = getTable(field);
    if (table == null) {
      throw invalid("the metadata lacks its %s", name);
    }
    return table;
  }

  /** Returns a vector of tables; an absent one is empty. */
  Vector getTables(int field) {
    return getVector(field, Integer.BYTES);
  }

  /** Returns a vector of scalars or structs of {@code stride} bytes; an absent one is empty. */
  Vector getVector(int field, int stride) {
    int at = find(field, Integer.BYTES);
    if (at < 0) {
      return new Vector(bytes, 0, 0, stride);
    }
    int head = follow(bytes, at);
    long size = Integer.toUnsignedLong(bytes.getInt(head));
    return new Vector(bytes, inside(bytes, head + 4L, size * stride), (int) size, stride);
  }

  /** Returns the position of a field in the bytes, or -1 if it is absent. */
  int find(int field, int width) {
    int slot = 4 + 2 * field;
    int offset = slot + 2 <= vtableSize ? bytes.getChar(vtable + slot) : 0;
    return offset == 0 ? -1 : inside(bytes, (long) start + offset, width);
  }

  private static int follow(ByteBuffer bytes, int reference) {
    return inside(bytes, reference + Integer.toUnsignedLong(bytes.getInt(reference)), 4);
  }

  private static int inside(ByteBuffer bytes, long at, long size) {
    if (at < 0 || size > bytes.limit() - at) {
      throw invalid("the metadata is damaged: it points outside its %d bytes", bytes.limit());
    }
    return (int) at;
  }

  /** Elements that are known to lie within the bytes. */
  record Vector(ByteBuffer bytes, int start, int size, int stride) {
    FlatTable table(int index) {
      return new FlatTable(bytes, at(index));
    }

    int getInt(int index, int offset) {
      return bytes.getInt(at(index) + offset);
    }

    long getLong(int index, int offset) {
      return bytes.getLong(at(index) + offset);
    }

    private int at(int index) {
      return start + Objects.checkIndex(index, size) * stride;
    }
  }
}

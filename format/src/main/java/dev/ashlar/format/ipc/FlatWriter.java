package dev.ashlar.format.ipc;

import dev.ashlar.format.layout.MetadataText;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes FlatBuffers front to back, each table before what it refers to. A scalar narrower than 32
 * bits gets a slot of 32: in little-endian order, its reader finds the same number there.
 */
final class FlatWriter {
  /** A table to write: its fields in the schema's order. */
  static final class Table {
    private final @Nullable Object[] fields;

    private Table(@Nullable Object[] fields) {
      this.fields = fields;
    }
  }

  /** A vector of structs that are {@code stride} longs each. */
  record Structs(Longs words, int stride) {}

  private ByteBuffer bytes = allocate(512);
  private int end;

  /**
   * Describes a table. A field is null if absent, a {@code Boolean}, {@code Integer} or {@code
   * Long}, a {@code String}, a table, a list of tables or of integers, or {@link Structs}.
   */
  static Table table(@Nullable Object... fields) {
    return new Table(fields);
  }

  /** Returns the encoding, padded to eight bytes and valid until the next call. */
  ByteBuffer encode(Table root) {
    Arrays.fill(bytes.array(), bytes.arrayOffset(), end, (byte) 0);
    bytes.clear();
    end = 0;
    put(claim(Integer.BYTES, 4, 0), root);
    claim(0, 8, 0);
    return bytes.limit(end);
  }

  private void put(int slot, Object value) {
    if (value instanceof Long number) {
      bytes.putLong(slot, number);
    } else if (value instanceof Integer number) {
      bytes.putInt(slot, number);
    } else if (value instanceof Boolean flag) {
      bytes.putInt(slot, flag ? 1 : 0);
    } else {
      int target =
          switch (value) {
            case Table table -> addTable(table.fields);
            case Structs structs -> addStructs(structs);
            case String text -> addString(MetadataText.encode(text));
            default -> addList((List<?>) value);
          };
      bytes.putInt(slot, target - slot);
    }
  }

  private int addTable(@Nullable Object[] fields) {
    int vtableSize = 4 + 2 * fields.length;
    int vtable = claim(vtableSize, 2, 0);
    int start = claim(Integer.BYTES, 4, 0);
    for (int i = 0; i < fields.length; i++) {
      if (fields[i] != null) {
        int width = fields[i] instanceof Long ? Long.BYTES : Integer.BYTES;
        int slot = claim(width, width, 0);
        bytes.putShort(vtable + 4 + 2 * i, (short) (slot - start));
      }
    }
    bytes.putShort(vtable, (short) vtableSize).putShort(vtable + 2, (short) (end - start));
    bytes.putInt(start, start - vtable);
    for (int i = 0; i < fields.length; i++) {
      Object field = fields[i];
      if (field != null) {
        put(start + bytes.getShort(vtable + 4 + 2 * i), field);
      }
    }
    return start;
  }

  private int addStructs(Structs structs) {
    Longs words = structs.words;
    int head = addVector(words.size() / structs.stride, 8L * words.size(), 8);
    words.copyTo(bytes, head + 4);
    return head;
  }

  private int addString(byte[] text) {
    int head = addVector(text.length, text.length + 1L, 4);
    bytes.put(head + 4, text);
    return head;
  }

  private int addList(List<?> elements) {
    int head = addVector(elements.size(), 4L * elements.size(), 4);
    for (int i = 0; i < elements.size(); i++) {
      put(head + 4 + 4 * i, elements.get(i));
    }
    return head;
  }

  private int addVector(int count, long size, int alignment) {
    int head = claim(4 + size, alignment, 4);
    bytes.putInt(head, count);
    return head;
  }

  /** Returns the start of {@code size} zero bytes, of which byte {@code anchor} is aligned. */
  private int claim(long size, int alignment, int anchor) {
    int start = end + (-(end + anchor) & (alignment - 1));
    int next = Math.toIntExact(start + size);
    if (next > bytes.capacity()) {
      bytes = allocate(Math.max(next, 2 * end)).put(0, bytes, 0, end);
    }
    end = next;
    return start;
  }

  private static ByteBuffer allocate(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }
}

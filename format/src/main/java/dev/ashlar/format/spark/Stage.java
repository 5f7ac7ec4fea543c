package dev.ashlar.format.spark;

import static dev.ashlar.memory.Layouts.BYTE;

import dev.ashlar.memory.MemoryLimitException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;

/** Collects containers in a byte array until there are enough to decode column by column. */
final class Stage implements AutoCloseable {
  private final Sink root;
  private final int start;
  private final Slots slots = new Slots();
  private final long[] words;
  private byte[] bytes;
  private int count;
  private int end;
  private long decodedBytes;

  Stage(Sink root) {
    this.root = root;
    this.start = Math.max(root.type.widestStruct(), Format.WORD);
    this.bytes = new byte[start + Format.PAIR];
    Arrays.fill(bytes, 0, start, (byte) -1);
    this.end = start;
    slots.reset(Chunker.ROWS);
    this.words = slots.wordsToFill();
  }

  int length() {
    return root.length() + count;
  }

  /** Returns the size of the containers that were added since the last {@link #drop}. */
  long byteCount() {
    return decodedBytes + end - start;
  }

  void add(byte[] source, int offset, int size) {
    Objects.checkFromIndexSize(offset, size, source.length);
    makeRoom(size);
    System.arraycopy(source, offset, bytes, end, size);
    added(size);
  }

  void add(MemorySegment source, long offset, int size) {
    Objects.checkFromIndexSize(offset, size, source.byteSize());
    makeRoom(size);
    MemorySegment.copy(source, BYTE, offset, bytes, end, size);
    added(size);
  }

  void addNull() {
    makeRoom(0);
    slots.addNull(count);
    words[count++] = 0;
  }

  private void added(int size) {
    words[count++] = Format.reference(end, size);
    end += size;
  }

  private void makeRoom(int size) {
    if (count == Chunker.ROWS || size > bytes.length - Format.PAIR - end) {
      decodeOrGrow(size);
    }
  }

  private void decodeOrGrow(int size) {
    if (count == Chunker.ROWS || (count > 0 && size > Chunker.BYTES - (end - start))) {
      if (root.length() == 0) {
        root.reserveAsBefore();
      }
      decode();
    }
    int needed = Format.checkSize((long) end + size + Format.PAIR);
    if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, Heap.grown(bytes.length, needed));
    }
  }

  /** Moves what is staged to the sinks. If memory is refused it stays, for another try. */
  void decode() {
    if (count == 0) {
      return;
    }
    int before = root.length();
    slots.count = count;
    try {
      root.append(bytes, slots);
    } catch (MemoryLimitException refused) {
      root.truncate(before);
      throw refused;
    } catch (RuntimeException fault) {
      drop();
      throw fault;
    } finally {
      slots.count = Chunker.ROWS;
    }
    decodedBytes = byteCount();
    unstage();
  }

  /** Forgets everything, staged or decoded. */
  void drop() {
    root.drop();
    decodedBytes = 0;
    unstage();
  }

  private void unstage() {
    count = 0;
    end = start;
    slots.reset(Chunker.ROWS);
  }

  @Override
  public void close() {
    root.close();
    unstage();
  }
}

package dev.ashlar.format.ipc;

import static dev.ashlar.format.layout.ArrowLayout.invalid;
import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.INT;

import dev.ashlar.array.InvalidDataException;
import dev.ashlar.memory.Buffer;
import dev.ashlar.memory.MemoryPool;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.xxhash.XXHash32;
import net.jpountz.xxhash.XXHashFactory;

/**
 * The LZ4 frame format around lz4-java's blocks. That library's own frame reader refuses linked
 * blocks, which is what Arrow C++ writes, and copies through the heap.
 *
 * <pre>
 * | magic | flags | block size | content size? | check | blocks... | 0 | content checksum? |
 * a block: | int32 size, with the top bit set if stored | bytes | checksum? |
 * </pre>
 */
final class Lz4Codec extends Codec {
  /** Loading the native library without native access would print a warning. */
  private static final LZ4Factory BLOCKS =
      LZ4Factory.class.getModule().isNativeAccessEnabled()
          ? LZ4Factory.fastestInstance()
          : LZ4Factory.safeInstance();

  private static final XXHash32 CHECKSUM = XXHashFactory.safeInstance().hash32();

  private static final int MAGIC = 0x184D2204;
  private static final int VERSION_AND_DICTIONARY = 0xC1;
  private static final int VERSION_1 = 0x40;
  private static final int INDEPENDENT = 0x20;
  private static final int BLOCK_CHECKSUMS = 0x10;
  private static final int CONTENT_SIZE = 0x08;
  private static final int CONTENT_CHECKSUM = 0x04;

  private static final int MAX_BLOCK = 4 << 20;
  private static final int MAX_BLOCK_CODE = 0x70;
  private static final int HEADER = 7;

  /** How far back a match reaches. */
  private static final int HISTORY = 64 << 10;

  private final MemoryPool pool;

  Lz4Codec(MemoryPool pool) {
    this.pool = pool;
  }

  @Override
  long bound(long size) {
    return HEADER + size + size / 255 + 24 * (size / MAX_BLOCK + 1);
  }

  @Override
  int maxRatio() {
    return 255;
  }

  @Override
  long compress(MemorySegment source, MemorySegment target) {
    target.set(INT, 0, MAGIC);
    target.set(BYTE, 4, (byte) (VERSION_1 | INDEPENDENT));
    target.set(BYTE, 5, (byte) MAX_BLOCK_CODE);
    target.set(BYTE, 6, (byte) (checksum(target.asSlice(4, 2)) >> 8));
    long at = HEADER;
    for (long done = 0; done < source.byteSize(); done += MAX_BLOCK) {
      int size = (int) Math.min(MAX_BLOCK, source.byteSize() - done);
      ByteBuffer room = ByteChannels.step(target, at + 4);
      int packed =
          BLOCKS
              .fastCompressor()
              .compress(ByteChannels.step(source, done), 0, size, room, 0, room.limit());
      if (packed >= size) {
        MemorySegment.copy(source, done, target, at + 4, size);
      }
      target.set(INT, at, packed < size ? packed : size | Integer.MIN_VALUE);
      at += 4L + Math.min(packed, size);
    }
    target.set(INT, at, 0);
    return at + 4;
  }

  @Override
  long decompress(MemorySegment source, MemorySegment target) {
    try {
      return decompressFrame(source, target);
    } catch (LZ4Exception | IndexOutOfBoundsException e) {
      throw new InvalidDataException("an LZ4 buffer is damaged", e);
    }
  }

  private long decompressFrame(MemorySegment source, MemorySegment target) {
    int flags = source.get(BYTE, 4);
    long at = HEADER + ((flags & CONTENT_SIZE) != 0 ? 8L : 0);
    if (source.get(INT, 0) != MAGIC
        || (flags & VERSION_AND_DICTIONARY) != VERSION_1
        || source.get(BYTE, at - 1) != (byte) (checksum(source.asSlice(4, at - 5)) >> 8)) {
      throw invalid("a buffer does not start with an LZ4 frame");
    }
    long done = 0;
    for (int header; (header = source.get(INT, at)) != 0; ) {
      MemorySegment block = source.asSlice(at + 4, header & Integer.MAX_VALUE);
      if (block.byteSize() > MAX_BLOCK) {
        throw invalid("an LZ4 block has %d bytes", block.byteSize());
      }
      at += 4 + block.byteSize();
      if ((flags & BLOCK_CHECKSUMS) != 0) {
        verify(block, source.get(INT, at));
        at += 4;
      }
      if (header < 0) {
        target.asSlice(done).copyFrom(block);
        done += block.byteSize();
      } else if ((flags & INDEPENDENT) != 0 || done == 0) {
        done += decompressBlock(block, target, done);
      } else {
        done += decompressLinkedBlock(block, target, done);
      }
    }
    if ((flags & CONTENT_CHECKSUM) != 0 && done <= ByteChannels.STEP) {
      verify(target.asSlice(0, done), source.get(INT, at + 4));
    }
    return done;
  }

  private static int decompressBlock(MemorySegment block, MemorySegment target, long at) {
    ByteBuffer room = ByteChannels.step(target, at);
    return BLOCKS
        .safeDecompressor()
        .decompress(block.asByteBuffer(), 0, (int) block.byteSize(), room, 0, room.limit());
  }

  /**
   * The library cannot be given earlier output to match against. So that output is put in front of
   * the block's first literals, and the longer block is decompressed over it.
   */
  private int decompressLinkedBlock(MemorySegment block, MemorySegment target, long at) {
    int history = (int) Math.min(at, HISTORY);
    int token = Byte.toUnsignedInt(block.get(BYTE, 0));
    int literals = token >> 4;
    int read = 1;
    for (int more = literals == 15 ? 255 : 0; more == 255; literals += more) {
      more = Byte.toUnsignedInt(block.get(BYTE, read++));
    }
    literals += history;
    int written = literals < 15 ? 1 : 2 + (literals - 15) / 255;
    try (Buffer joined = pool.allocate(written + history + block.byteSize() - read)) {
      MemorySegment bytes = joined.segment();
      bytes.asSlice(0, written).fill((byte) 255);
      bytes.set(BYTE, written - 1, (byte) ((literals - 15) % 255));
      bytes.set(BYTE, 0, (byte) (Math.min(literals, 15) << 4 | (token & 15)));
      MemorySegment.copy(target, at - history, bytes, written, history);
      bytes.asSlice(written + history).copyFrom(block.asSlice(read));
      return decompressBlock(bytes, target, at - history) - history;
    }
  }

  private static void verify(MemorySegment bytes, int expected) {
    if (checksum(bytes) != expected) {
      throw invalid("an LZ4 buffer fails its checksum");
    }
  }

  private static int checksum(MemorySegment bytes) {
    return CHECKSUM.hash(bytes.asByteBuffer(), 0);
  }

  @Override
  public void close() {}
}

package dev.ashlar.format.ipc;

import static dev.ashlar.format.layout.ArrowLayout.invalid;

import dev.ashlar.memory.MemoryPool;

/** How the buffers of a batch are compressed, each on its own. */
public enum Compression {
  NONE,
  /** The LZ4 frame format: fast, and the default of Feather files. */
  LZ4,
  /** Zstandard at level 1: smaller and slower. Its library needs native access. */
  ZSTD;

  /** Returns the member of {@code CompressionType} in Message.fbs. */
  int code() {
    return this == LZ4 ? 0 : 1;
  }

  static Compression ofCode(int code) {
    return switch (code) {
      case 0 -> LZ4;
      case 1 -> ZSTD;
      default -> throw invalid("the compression codec %d is unknown", code);
    };
  }

  Codec newCodec(MemoryPool pool) {
    return this == LZ4 ? new Lz4Codec(pool) : new ZstdCodec();
  }
}

package dev.ashlar.format.ipc;

import static dev.ashlar.format.layout.ArrowLayout.invalid;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Zstandard. Its reusable contexts take a ByteBuffer, so larger buffers go by their address. */
final class ZstdCodec extends Codec {
  private static final int LEVEL = 1;

  private @Nullable ZstdCompressCtx compressor;
  private @Nullable ZstdDecompressCtx decompressor;

  @Override
  long bound(long size) {
    return Zstd.compressBound(size);
  }

  /** A block of four bytes can repeat one byte 128 Ki times. */
  @Override
  int maxRatio() {
    return (128 << 10) / 4;
  }

  @Override
  long compress(MemorySegment source, MemorySegment target) {
    if (isHuge(source, target)) {
      return checked(
          Zstd.compressUnsafe(
              target.address(), target.byteSize(), source.address(), source.byteSize(), LEVEL));
    }
    if (compressor == null) {
      compressor = new ZstdCompressCtx().setLevel(LEVEL);
    }
    return compressor.compress(target.asByteBuffer(), source.asByteBuffer());
  }

  @Override
  long decompress(MemorySegment source, MemorySegment target) {
    try {
      if (isHuge(source, target)) {
        return checked(
            Zstd.decompressUnsafe(
                target.address(), target.byteSize(), source.address(), source.byteSize()));
      }
      if (decompressor == null) {
        decompressor = new ZstdDecompressCtx();
      }
      return decompressor.decompress(target.asByteBuffer(), source.asByteBuffer());
    } catch (ZstdException e) {
      throw invalid("a ZSTD buffer is damaged: %s", String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void close() {
    if (compressor != null) {
      compressor.close();
    }
    if (decompressor != null) {
      decompressor.close();
    }
  }

  private static boolean isHuge(MemorySegment source, MemorySegment target) {
    return Math.max(source.byteSize(), target.byteSize()) > ByteChannels.STEP;
  }

  private static long checked(long result) {
    if (Zstd.isError(result)) {
      throw new ZstdException(result);
    }
    return result;
  }
}

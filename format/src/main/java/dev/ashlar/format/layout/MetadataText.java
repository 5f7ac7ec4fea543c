package dev.ashlar.format.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;

/**
 * Names and metadata as Java strings, without loss. Extension types may store any bytes there, so a
 * byte that is not UTF-8 becomes the lone surrogate U+DC00 + byte, and turns back when written.
 */
public final class MetadataText {
  private static final int ESCAPE = 0xDC00;

  private MetadataText() {}

  public static String decode(ByteBuffer bytes) {
    CharsetDecoder decoder = UTF_8.newDecoder();
    CharBuffer text = CharBuffer.allocate(bytes.remaining());
    while (decoder.decode(bytes, text, true).isError()) {
      text.put((char) (ESCAPE | Byte.toUnsignedInt(bytes.get())));
    }
    return text.flip().toString();
  }

  public static byte[] encode(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.length());
    int done = 0;
    for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
      if ((text.codePointAt(i) & ~0xFF) == ESCAPE) {
        bytes.writeBytes(text.substring(done, i).getBytes(UTF_8));
        bytes.write(text.charAt(i));
        done = i + 1;
      }
    }
    bytes.writeBytes(text.substring(done).getBytes(UTF_8));
    return bytes.toByteArray();
  }
}

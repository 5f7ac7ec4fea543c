package dev.ashlar.array;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.ashlar.testing.RandomData;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class Utf8Test {
  /** The bytes on both sides of every boundary in the standard's table. */
  private static final byte[] EDGES =
      HexFormat.of().parseHex("007f808f909fa0bfc0c1c2dfe0e1ecedeeeff0f1f3f4f5f7f8ff");

  private final CharsetDecoder oracle = UTF_8.newDecoder();
  private final CharBuffer decoded = CharBuffer.allocate(20_000);

  @Test
  void everySequenceOfEdgeBytesAgreesWithTheJdkAtEveryPlaceInAWord() {
    int n = EDGES.length;
    for (int code = 0; code < n * n * n * n; code++) {
      byte[] text = new byte[4 + code % 11];
      for (int i = 0, rest = code; i < 4; i++, rest /= n) {
        text[text.length - 1 - i] = EDGES[rest % n];
      }
      assertAgrees(text, 0, text.length);
    }
  }

  @Property(seed = "1", tries = 2000)
  void longTextWithOneByteChangedAgreesWithTheJdk(@ForAll long seed) {
    RandomData data = new RandomData(seed);
    List<String> pieces = List.of("a", "é", "日", "😀", "plain words, for a while, ");
    int count = data.pick(List.of(10, 40, 1300));
    byte[] text =
        Stream.generate(() -> data.pick(pieces)).limit(count).collect(joining()).getBytes(UTF_8);
    assertAgrees(text, data.random().nextInt(3), text.length - data.random().nextInt(3));
    text[data.random().nextInt(text.length)] = EDGES[data.random().nextInt(EDGES.length)];
    assertAgrees(text, 0, text.length);
  }

  private void assertAgrees(byte[] text, int from, int to) {
    ByteBuffer range = ByteBuffer.wrap(text, from, to - from);
    boolean valid = !oracle.reset().decode(range, decoded.clear(), true).isError();
    if (Utf8.isValid(MemorySegment.ofArray(text), from, to) != valid) {
      throw new AssertionError(HexFormat.of().formatHex(text, from, to) + " is valid: " + valid);
    }
  }
}

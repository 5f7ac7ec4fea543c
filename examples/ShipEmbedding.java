import dev.ashlar.format.spark.SlotType;
import dev.ashlar.format.spark.UnsafeArray;
import dev.ashlar.format.spark.UnsafeMap;
import dev.ashlar.format.spark.UnsafeRow;
import dev.ashlar.format.spark.UnsafeWriter;
import dev.ashlar.kernel.Reduce;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * Ships a float[768] and a map of int to float from one process to another, as one unsafe row:
 * {@code java ShipEmbedding.java send | java ShipEmbedding.java receive}.
 */
public final class ShipEmbedding {
  public static void main(String[] args) throws IOException {
    switch (String.join(" ", args)) {
      case "send" -> send();
      case "receive" -> receive();
      default -> System.err.println("usage: ShipEmbedding send | ShipEmbedding receive");
    }
  }

  private static void send() {
    float[] embedding = new float[768];
    for (int i = 0; i < embedding.length; i++) {
      embedding[i] = i % 3 - 1;
    }
    int[] features = {3, 17, 42};
    float[] weights = {0.5f, 0.25f, 2f};

    ByteBuffer message = ByteBuffer.allocate(4096);
    UnsafeWriter writer = UnsafeWriter.into(message).beginRow(2);
    writer.writeArray(embedding);
    writer.beginMap().writeArray(features).writeArray(weights).end();
    writer.end();
    System.out.write(message.array(), 0, message.position());
    System.out.flush();
  }

  /** Nothing is parsed: the views work on the bytes as they arrived. */
  private static void receive() throws IOException {
    UnsafeRow row = new UnsafeRow(2).pointTo(MemorySegment.ofArray(System.in.readAllBytes()));
    UnsafeArray embedding = row.get(0, new UnsafeArray(SlotType.FLOAT));
    UnsafeMap weights = row.get(1, new UnsafeMap(SlotType.INT, SlotType.FLOAT));

    System.out.println(embedding.length() + " floats, squared norm " + Reduce.dot(embedding, embedding));
    System.out.println("feature 17 weighs " + weights.values().getFloat(weights.indexOf(17)));
  }
}

package dev.ashlar.cli;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.DictionaryArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.kernel.Take;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.MapType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import dev.ashlar.type.Types;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Generates the demo's web requests: the same ones on every run. */
final class Events implements BatchReader {
  private static final int BATCH_ROWS = 1 << 16;
  private static final List<String> COUNTRIES =
      List.of("Brazil", "Germany", "India", "Japan", "Kenya", "United States");
  private static final List<String> DEVICES = List.of("phone", "desktop", "tablet");
  private static final MapType ATTRIBUTES = Types.map(Types.STRING, Types.STRING);
  private static final Schema SCHEMA =
      Schema.of(
          Field.of("country", Types.dictionary(Types.INT32, Types.STRING)),
          Field.of("path", Types.STRING),
          Field.of("attrs", ATTRIBUTES),
          Field.of("bytes", Types.INT64),
          Field.of("ms", Types.FLOAT64));

  private final MemoryPool pool;
  private final SplittableRandom random = new SplittableRandom(1);
  private final Owned<Array> choices;
  private long left;

  Events(long rows, MemoryPool pool) {
    this.pool = pool;
    this.left = rows;
    List<String> paths = IntStream.range(0, 1000).mapToObj(i -> "/p/" + i).toList();
    List<Object> attributes =
        DEVICES.stream()
            .<Object>map(device -> List.of(Map.entry("os", "any"), Map.entry("device", device)))
            .toList();
    List<DataType> types = List.of(Types.STRING, Types.STRING, ATTRIBUTES);
    List<List<?>> values = List.of(COUNTRIES, paths, attributes);
    this.choices = Owned.create(types.size(), i -> Array.from(types.get(i), values.get(i), pool));
  }

  @Override
  public Schema schema() {
    return SCHEMA;
  }

  @Override
  public @Nullable Batch next() {
    int rows = (int) Math.min(left, BATCH_ROWS);
    left -= rows;
    if (rows == 0) {
      return null;
    }
    try (FixedWidthArray countries = FixedWidthArray.copyOf(pick(rows, choices.get(0)), pool);
        Owned<Array> columns = new Owned<>()) {
      columns.add(DictionaryArray.of(countries, choices.get(0)));
      columns.add(Take.take(choices.get(1), pick(rows, choices.get(1)), pool));
      columns.add(Take.take(choices.get(2), pick(rows, choices.get(2)), pool));
      columns.add(FixedWidthArray.copyOf(random.longs(rows, 200, 50_000).toArray(), pool));
      columns.add(FixedWidthArray.copyOf(random.doubles(rows, 1, 80).toArray(), pool));
      return Batch.of(SCHEMA, rows, columns);
    }
  }

  /** Favours the earlier choices, as real traffic favours some. */
  private int[] pick(int rows, Array from) {
    return random
        .ints(rows, 0, from.length())
        .map(first -> Math.min(first, random.nextInt(from.length())))
        .toArray();
  }

  @Override
  public void close() {
    choices.close();
  }
}

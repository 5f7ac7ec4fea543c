package dev.ashlar.bench.maps;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Maps as the ids of their keys, for each contender to load in its own form. A tenth are null. The
 * value of an entry is its row plus its id.
 */
record MapData(Cell.Keys keys, int entries, boolean shuffled) {
  static final int ROWS = 8192;

  /** The ids of a map's keys, and the id to look for when each row has its own. */
  record Row(int number, @Nullable List<Integer> ids, int sought) {}

  static MapData of(Cell cell) {
    return new MapData(cell.keys(), cell.entries(), cell.sought() == Cell.Sought.SHUFFLED);
  }

  List<Row> rows() {
    Random random = new Random(entries);
    List<Row> rows = new ArrayList<>();
    for (int row = 0; row < ROWS; row++) {
      List<Integer> ids = new ArrayList<>(IntStream.range(0, entries).boxed().toList());
      if (shuffled) {
        Collections.shuffle(ids, random);
      }
      rows.add(new Row(row, random.nextInt(10) == 0 ? null : ids, random.nextInt(entries)));
    }
    return rows;
  }

  /** Returns the list of all keys, by id, in SQL or Python. The last is in no map. */
  String keyLiterals() {
    return IntStream.rangeClosed(0, entries).mapToObj(keys::literal).toList().toString();
  }

  /** Writes a temporary file with a line of {@code number|ids|sought} for each row. */
  Path writeText() throws IOException {
    return Files.write(
        Files.createTempFile("maps", ".csv"),
        rows().stream()
            .map(row -> row.number + "|" + Objects.toString(row.ids, "") + "|" + row.sought)
            .toList());
  }
}

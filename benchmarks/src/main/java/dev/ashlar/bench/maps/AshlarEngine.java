package dev.ashlar.bench.maps;

import dev.ashlar.array.Array;
import dev.ashlar.array.ArrayBuilder;
import dev.ashlar.array.ListArray;
import dev.ashlar.array.ListBuilder;
import dev.ashlar.array.MapArray;
import dev.ashlar.array.StructBuilder;
import dev.ashlar.bench.Race;
import dev.ashlar.bench.Report;
import dev.ashlar.kernel.MapLookup;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.Types;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** {@link MapLookup}, with each result allocated and freed, and uniqueness unknown or known. */
final class AshlarEngine implements Engine, AutoCloseable {
  static final String UNIQUE = Report.OURS + ", unique keys";

  private final MemoryPool pool = MemoryPool.unlimited();
  private final Owned<Array> loaded = new Owned<>();
  private final Owned<Array> batches = new Owned<>();

  @Override
  public void load(MapData data) {
    loaded.close();
    try (ListBuilder maps = new ListBuilder(Types.map(data.keys().type(), Types.INT32), pool);
        ArrayBuilder sought = ArrayBuilder.of(data.keys().type(), pool)) {
      StructBuilder entries = (StructBuilder) maps.elements();
      for (MapData.Row row : data.rows()) {
        sought.append(data.keys().value(row.sought()));
        if (row.ids() == null) {
          maps.appendNull();
          continue;
        }
        for (int id : row.ids()) {
          entries.child(0).append(data.keys().value(id));
          entries.child(1).append(row.number() + id);
          entries.endStruct();
        }
        maps.endList();
      }
      MapArray unknown = (MapArray) loaded.keep(maps.build());
      MapArray known = (MapArray) loaded.keep(unknown.share());
      if (unknown.keysKnownUnique() || !known.checkUniqueKeys()) {
        throw new IllegalStateException("what is known of the keys is not what the cells say");
      }
      loaded.add(sought.build());
    }
  }

  @Override
  public void enter(Race race, Cell cell) {
    batches.close();
    Array[] keys = cut(loaded.get(2), cell);
    if (!cell.keyPerRow()) {
      List<Object> key = List.of(cell.keys().value(cell.id()));
      Arrays.fill(keys, batches.keep(Array.from(cell.keys().type(), key, pool)));
    }
    enter(race, Report.OURS, cut(loaded.get(0), cell), keys, cell.extract());
    enter(race, UNIQUE, cut(loaded.get(1), cell), keys, cell.extract());
  }

  private void enter(Race race, String name, Array[] maps, Array[] keys, boolean extract) {
    race.add(
        name,
        () -> answer(maps, keys, extract),
        () -> {
          long rows = 0;
          for (int i = 0; i < maps.length; i++) {
            try (Array result = lookUp(maps[i], keys[i], extract)) {
              rows += result.length();
            }
          }
          return rows;
        });
  }

  private Cell.Answer answer(Array[] maps, Array[] keys, boolean extract) {
    Cell.Answer answer = Cell.Answer.NONE;
    for (int i = 0; i < maps.length; i++) {
      try (Array result = lookUp(maps[i], keys[i], extract)) {
        for (Object value : (result instanceof ListArray l ? l.elements() : result).toList()) {
          answer = value == null ? answer : answer.plus((int) value);
        }
      }
    }
    return answer;
  }

  private Array lookUp(Array maps, Array keys, boolean extract) {
    return extract ? MapLookup.extract(maps, keys, pool) : MapLookup.get(maps, keys, pool);
  }

  private Array[] cut(Array whole, Cell cell) {
    return IntStream.range(0, cell.batches())
        .mapToObj(i -> batches.keep(whole.slice(i * cell.rows(), cell.rows())))
        .toArray(Array[]::new);
  }

  @Override
  public void close() {
    batches.close();
    loaded.close();
    pool.close();
  }
}

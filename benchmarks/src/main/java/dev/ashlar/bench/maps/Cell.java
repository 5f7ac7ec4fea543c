package dev.ashlar.bench.maps;

import static dev.ashlar.memory.Layouts.INT;

import dev.ashlar.type.DataType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** One piece of work: a lookup in the maps of a {@link MapData}, {@code rows} of them a call. */
record Cell(Keys keys, int entries, Sought sought, boolean extract, int rows) {
  private static final int MAX_BATCHES = 256;

  /** The type of the keys, and the key that each id stands for. */
  enum Keys {
    INT,
    VIEW,
    STRING,
    STRUCT;

    DataType type() {
      return switch (this) {
        case INT -> Types.INT32;
        case VIEW -> Types.STRING_VIEW;
        case STRING -> Types.STRING;
        case STRUCT -> Types.struct(Field.of("a", Types.INT32), Field.of("b", Types.INT32));
      };
    }

    /**
     * Strings begin alike and many have the same size; half are too long for a view to hold.
     * Neither field of a struct tells keys apart by itself.
     */
    Object value(int id) {
      return switch (this) {
        case INT -> 1000 + 7 * id;
        case VIEW, STRING -> (id % 2 == 0 ? "key_" : "attribute_key_") + id;
        case STRUCT -> List.of(id / 2, id % 2);
      };
    }

    /** Returns a key as SQL and Python both write it. */
    String literal(int id) {
      return switch (value(id)) {
        case String text -> "'" + text + "'";
        case List<?> fields -> "{'a': %s, 'b': %s}".formatted(fields.toArray());
        case Object number -> number.toString();
      };
    }
  }

  /** Where the key is. Only {@link #SHUFFLED} has maps whose order differs from row to row. */
  enum Sought {
    FIRST,
    LAST,
    MISSING,
    PER_ROW,
    SHUFFLED
  }

  /** What the contenders must agree on. They differ in how they write a miss as a list. */
  record Answer(long matches, long sum) {
    static final Answer NONE = new Answer(0, 0);

    Answer plus(int value) {
      return new Answer(matches + 1, sum + value);
    }
  }

  /** Returns every cell, with those that share their maps side by side. */
  static List<Cell> all() {
    List<Cell> cells = new ArrayList<>();
    for (Keys keys : Keys.values()) {
      for (int entries : List.of(4, 32)) {
        for (Sought sought : Sought.values()) {
          for (int rows : List.of(8192, 1024, 40, 1)) {
            cells.add(new Cell(keys, entries, sought, false, rows));
            cells.add(new Cell(keys, entries, sought, true, rows));
          }
        }
      }
    }
    return cells;
  }

  boolean keyPerRow() {
    return sought == Sought.PER_ROW;
  }

  /** Returns the id of the key, where there is one for all rows. */
  int id() {
    return switch (sought) {
      case FIRST, PER_ROW -> 0;
      case LAST, SHUFFLED -> entries - 1;
      case MISSING -> entries;
    };
  }

  /** Small batches differ from call to call, so that no branch predictor learns them. */
  int batches() {
    return Math.min(MapData.ROWS / rows, MAX_BATCHES);
  }

  int totalRows() {
    return rows * batches();
  }

  @Override
  public String toString() {
    return "%s, %s, %d entries, %s, %d rows"
        .formatted(extract ? "extract" : "get", keys, entries, sought, rows)
        .toLowerCase(Locale.ROOT)
        .replace('_', '-');
  }
}

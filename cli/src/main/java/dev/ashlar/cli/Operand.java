package dev.ashlar.cli;

import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * A key or an argument on the command line: a column, or lookups in a map column.
 *
 * @param lookups each a {@code String}, a {@code BigDecimal} or a {@code Boolean}
 */
record Operand(String column, List<Object> lookups) {
  /** Returns the name of the column that holds its values. */
  String name() {
    return column
        + lookups.stream()
            .map(key ->
                key instanceof String text
                    ? "['" + text.replace("'", "''") + "']"
                    : "[" + key + "]")
            .collect(joining());
  }
}

package dev.ashlar.bench.maps;

import dev.ashlar.bench.Race;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/**
 * DuckDB on one thread, by prepared statements over tables in memory. Results are only counted. Its
 * batch size cannot be set, so a small batch is a query of its own on a table that small.
 */
final class DuckDbEngine implements Engine, AutoCloseable {
  private final Connection connection = DriverManager.getConnection("jdbc:duckdb:");
  private @Nullable PreparedStatement prepared;

  DuckDbEngine() throws SQLException {
    execute("SET threads = 1");
  }

  @Override
  public void load(MapData data) throws IOException, SQLException {
    Path file = data.writeText();
    try {
      execute(
          """
          CREATE OR REPLACE TABLE maps AS
          SELECT map(list_transform(ids, lambda id: keys[id + 1]),
                     list_transform(ids, lambda id: number + id)) AS m,
                 keys[sought + 1] AS k
          FROM (SELECT %s AS keys), read_csv('%s', delim = '|', header = false, auto_detect = false,
               columns = {number: 'INT', ids: 'INT[]', sought: 'INT'})
          ORDER BY number
          """
              .formatted(data.keyLiterals(), file));
    } finally {
      Files.delete(file);
    }
    String copies =
        String.join(" UNION ALL ", Collections.nCopies(copies(data.entries()), "FROM maps"));
    execute("CREATE OR REPLACE TABLE copies AS " + copies);
  }

  /** Large batches are one long table, to hide the cost of starting a query. */
  private static int copies(int entries) {
    return entries < 32 ? 32 : 8;
  }

  @Override
  public void enter(Race race, Cell cell) throws SQLException {
    String key = cell.keyPerRow() ? "k" : cell.keys().literal(cell.id());
    String select =
        "SELECT %s AS v FROM "
            .formatted(cell.extract() ? "map_extract(m, " + key + ")" : "m[" + key + "]");
    boolean small = cell.rows() < 1024;
    if (small) {
      execute("CREATE OR REPLACE TABLE batch AS FROM maps LIMIT " + cell.rows());
    }
    String timed = select + (small ? "batch" : "copies");
    if (prepared != null) {
      prepared.close();
    }
    PreparedStatement count = connection.prepareStatement("SELECT count(v) FROM (" + timed + ")");
    prepared = count;
    String digest =
        "SELECT count(%1$s), coalesce(sum(%1$s), 0)::BIGINT FROM (%2$s maps LIMIT %3$d)"
            .formatted(cell.extract() ? "v[1]" : "v", select, cell.totalRows());
    Race.Contender contender =
        Race.contender(
            () -> answer(digest),
            () -> {
              try (ResultSet result = count.executeQuery()) {
                return result.next() ? result.getLong(1) : 0;
              }
            });
    race.add("DuckDB", contender.scaled(small ? 1.0 / cell.batches() : copies(cell.entries())));
  }

  private Cell.Answer answer(String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      result.next();
      return new Cell.Answer(result.getLong(1), result.getLong(2));
    }
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}

package dev.ashlar.bench.group;

import dev.ashlar.array.BatchReader;
import dev.ashlar.bench.Race;
import dev.ashlar.format.ipc.ArrowIpc;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType.DictionaryType;
import dev.ashlar.type.Field;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.duckdb.DuckDBConnection;

/**
 * DuckDB over JDBC, on a native table. A result goes to a temporary table, as in the h2o benchmark,
 * so that the driver's conversions are not timed.
 */
final class DuckDbEngine implements Engine {
  private final Connection connection;

  /** Opens a database in memory, or in a file so that its table can leave memory. */
  DuckDbEngine(String file) throws SQLException {
    connection = DriverManager.getConnection("jdbc:duckdb:" + file);
    execute("set preserve_insertion_order = false");
  }

  @Override
  public String name() {
    return "DuckDB";
  }

  @Override
  public void load(Path file) throws IOException, SQLException {
    execute("reset threads");
    execute("drop table if exists t");
    try (BufferAllocator allocator = new RootAllocator();
        ArrowFileReader reader = new ArrowFileReader(FileChannel.open(file), allocator);
        ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
      Data.exportArrayStream(allocator, reader, stream);
      connection.unwrap(DuckDBConnection.class).registerArrowStream("source", stream);
      execute("set preserve_insertion_order = true");
      execute("create table t as select * from source");
      execute("set preserve_insertion_order = false");
      execute("drop view source");
    }
    for (String column : dictionaryColumns(file)) {
      // An enum is DuckDB's dictionary.
      execute(
          "drop type if exists %1$s_values; create type %1$s_values as enum (select distinct %1$s from t where %1$s is not null)"
              .formatted(column));
      execute("alter table t alter %1$s type %1$s_values".formatted(column));
    }
  }

  private static List<String> dictionaryColumns(Path file) {
    try (MemoryPool pool = MemoryPool.unlimited();
        BatchReader reader = ArrowIpc.open(file, pool)) {
      return reader.schema().fields().stream()
          .filter(field -> field.type() instanceof DictionaryType)
          .map(Field::name)
          .toList();
    }
  }

  @Override
  public void useThreads(int threads) throws SQLException {
    execute("set threads = " + threads);
  }

  @Override
  public Race.Contender contender(Query query) {
    String create = "create temp table answer as " + query.sql(Query.Call::duckDb);
    return new Race.Contender() {
      @Override
      public Object answer() throws SQLException {
        execute(create);
        Digest digest = digest(query, "answer");
        execute("drop table answer");
        return digest;
      }

      @Override
      public long time(int times) throws SQLException {
        long nanos = 0;
        for (int i = 0; i < times; i++) {
          long start = System.nanoTime();
          execute(create);
          nanos += System.nanoTime() - start;
          execute("drop table answer");
        }
        return nanos;
      }
    };
  }

  /** Digests a table or a subquery in one pass. */
  Digest digest(Query query, String source) throws SQLException {
    StringBuilder figures = new StringBuilder("count(*)");
    for (int i = 0; i < query.calls().size(); i++) {
      figures.append(
          (query.calls().get(i).duckDb().matches("max\\(.*,.*")
                  ? ", fsum(list_sum(#)), fsum(list_dot_product(#, #))"
                  : ", fsum(#::double) filter (isfinite(#::double)), fsum(#::double * #) filter (isfinite(#::double))")
              .replace("#", "a" + i));
    }
    return Digest.parse(value("select concat_ws(' ', " + figures + ") from " + source));
  }

  /** Returns the most that DuckDB's buffer manager holds during a query, beyond its table. */
  long peakBytes(Query query) throws IOException, SQLException {
    long table = Long.parseLong(value("select sum(memory_usage_bytes) from duckdb_memory()"));
    Path profile = Files.createTempFile("duckdb", ".json");
    try {
      execute("set enable_profiling = 'json'; set profiling_output = '" + profile + "'");
      digest(query, "(" + query.sql(Query.Call::duckDb) + ")");
      Matcher peak =
          Pattern.compile("peak_buffer_memory\": *(\\d+)").matcher(Files.readString(profile));
      if (!peak.find()) {
        throw new IOException("DuckDB's profile has no peak: " + Files.readString(profile));
      }
      return Long.parseLong(peak.group(1)) - table;
    } finally {
      Files.delete(profile);
    }
  }

  String value(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      result.next();
      return result.getString(1);
    }
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}

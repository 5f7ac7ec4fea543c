package dev.ashlar.bench.maps;

import dev.ashlar.bench.PythonPeer;
import dev.ashlar.bench.Race;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A peer in a Python process. Its loop over the batches runs in native code. */
abstract sealed class PythonEngine implements Engine, AutoCloseable {
  private static final String SHARED =
      """
      import json, numpy as np, pyarrow as pa, pyarrow.compute as pc
      TYPES = dict(INT=pa.int32(), VIEW=pa.string_view(), STRING=pa.string(),
                   STRUCT=pa.struct([("a", pa.int32()), ("b", pa.int32())]))
      def load(path, kind, literals):
          global keys, table
          rows = [line.split("|") for line in open(path)]
          ids = pa.array([json.loads(row[1] or "null") for row in rows], pa.list_(pa.int32()))
          keys = pa.array(literals, TYPES[kind])
          def pick(ids):
              stored = pa.array(literals, TYPES["STRING" if kind == "VIEW" else kind])
              return stored.take(ids).cast(keys.type)
          values = pc.add(pc.list_parent_indices(ids).cast(pa.int32()), ids.values)
          maps = pa.MapArray.from_arrays(ids.offsets, pick(ids.values), values, mask=ids.is_null())
          table = pa.record_batch({"m": maps, "k": pick([int(row[2]) for row in rows])})
      def cut(rows, count):
          # Copies, because some kernels would go through all the entries behind a slice.
          def copy(batch):
              return pa.record_batch([pa.concat_arrays([c]) for c in batch.columns], batch.schema)
          return [copy(table.slice(i * rows, rows)) for i in range(count)]
      def digest(results):
          if pa.types.is_list(results.type):
              results = pc.list_flatten(results)
          return f"{pc.count(results).as_py()} {pc.sum(results).as_py() or 0}"
      """;

  /** The batches are gone through this many times in one call, to hide the cost of the call. */
  private static final int REPEATS = 4;

  final PythonPeer python;

  private PythonEngine(PythonPeer python, String setup) throws IOException {
    this.python = python;
    python.exec(SHARED + setup);
  }

  @Override
  public final void load(MapData data) throws IOException {
    Path file = data.writeText();
    try {
      python.exec("load(r'%s', '%s', %s)".formatted(file, data.keys(), data.keyLiterals()));
    } finally {
      Files.delete(file);
    }
  }

  final Race.Contender contender(int repeats, String work, String results) {
    return python
        .contender(
            work,
            () -> {
              String[] digest = python.eval("digest(" + results + ")").split(" ", 2);
              return new Cell.Answer(Long.parseLong(digest[0]), Long.parseLong(digest[1]));
            })
        .scaled(repeats);
  }

  @Override
  public final void close() {
    python.close();
  }

  /** {@code map_lookup} has no kernel for views, structs or a key a row. */
  static final class PyArrow extends PythonEngine {
    PyArrow() throws IOException {
      super(PythonPeer.pyarrowAndPolars(1), "");
    }

    @Override
    public void enter(Race race, Cell cell) throws IOException {
      if (cell.keyPerRow() || cell.keys() == Cell.Keys.VIEW || cell.keys() == Cell.Keys.STRUCT) {
        return;
      }
      python.exec(
          """
          maps = [batch["m"] for batch in cut(%d, %d)]
          once, repeated = pa.chunked_array(maps), pa.chunked_array(maps * %d)
          # With unique keys "last" gives the same as "first", and is often the faster.
          options = min((pc.MapLookupOptions(keys[%d], which) for which in %s), key=lambda options:
              min(nanos(lambda: pc.map_lookup(once, options=options), 1) for _ in range(2)))
          """
              .formatted(
                  cell.rows(),
                  cell.batches(),
                  REPEATS,
                  cell.id(),
                  cell.extract() ? "['all']" : "['first', 'last']"));
      String call = "pc.map_lookup(%s, options=options)";
      race.add("pyarrow", contender(REPEATS, call.formatted("repeated"), call.formatted("once")));
    }
  }

  /** Runs a plan made beforehand, whose results are only counted. */
  static final class DataFusion extends PythonEngine {
    DataFusion() throws IOException {
      super(
          PythonPeer.dataFusion(1),
          """
          import datafusion
          def query(batches, sql):
              context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(1))
              context.register_record_batches("t", [batches])
              return context, context.sql(sql)
          """);
    }

    @Override
    public void enter(Race race, Cell cell) throws IOException {
      String literal = cell.keys().literal(cell.id());
      String key =
          cell.keyPerRow()
              ? "k"
              : cell.keys().value(cell.id()) instanceof List<?> fields
                  ? "named_struct('a', %s::INT, 'b', %s::INT)".formatted(fields.toArray())
                  : literal;
      // Its m[key], by far the faster, takes only a constant plain string.
      boolean subscript = !cell.extract() && cell.keys() == Cell.Keys.STRING && !cell.keyPerRow();
      String lookup =
          subscript
              ? "m[" + key + "]"
              : "map_extract(m, " + key + ")" + (cell.extract() ? "" : "[1]");
      int repeats = subscript ? REPEATS : 1;
      python.exec(
          """
          batches, lookup = cut(%d, %d), "%s"
          context, counted = query(batches * %d, f"SELECT count({lookup}) FROM t")
          plan = counted.execution_plan()
          """
              .formatted(cell.rows(), cell.batches(), lookup, repeats));
      race.add(
          "DataFusion",
          contender(
              repeats,
              "list(context.execute(plan, 0))",
              "query(batches, f'SELECT {lookup} FROM t')[1].to_arrow_table()[0]"));
    }
  }
}

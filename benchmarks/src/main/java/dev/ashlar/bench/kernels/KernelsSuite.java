package dev.ashlar.bench.kernels;

import dev.ashlar.array.Array;
import dev.ashlar.array.ArrayBuilder;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.array.BooleanArray;
import dev.ashlar.array.FixedWidthArray;
import dev.ashlar.bench.PythonPeer;
import dev.ashlar.bench.Race;
import dev.ashlar.bench.Report;
import dev.ashlar.bench.Settings;
import dev.ashlar.kernel.Cast;
import dev.ashlar.kernel.Compare;
import dev.ashlar.kernel.Compare.Operator;
import dev.ashlar.kernel.Filter;
import dev.ashlar.kernel.Sort;
import dev.ashlar.kernel.SortKey;
import dev.ashlar.kernel.Take;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import dev.ashlar.type.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Take, filter, compare and sort beside pyarrow, on one thread, in nanoseconds an input row. */
public final class KernelsSuite extends KernelSuite {
  private static final int ROWS = 1 << 20;
  private static final int BATCH_ROWS = 8192;

  /** A piece of work, whose result is an array or a reader, and the same in Python. */
  private record Cell(String name, Supplier<AutoCloseable> ours, String python) {}

  @Override
  protected Map<String, Map<String, Double>> measure(Settings settings, boolean peers)
      throws Exception {
    Map<String, Map<String, Double>> costs = new LinkedHashMap<>();
    try (MemoryPool pool = MemoryPool.unlimited();
        Batch table = Exchange.throughFile(table(pool), pool);
        Exchange pyarrow = peers ? new Exchange(PythonPeer.pyarrowAndPolars(1), pool) : null) {
      if (pyarrow != null) {
        pyarrow.send("t", table);
        pyarrow.python.exec(
            """
            globals().update(zip(t.schema.names, t.columns))
            blocks = pa.Table.from_batches(pa.table(t).select(["int64", "float64", "code"]).to_batches(%d))
            """
                .formatted(BATCH_ROWS));
      }
      // Every cell runs first, so that the compiler cannot specialise for the one timed.
      try (Batch sample = table.slice(0, 2 * BATCH_ROWS)) {
        for (int round = 0; round < 200; round++) {
          for (Cell cell : cells(sample, pool)) {
            finish(cell);
          }
        }
      }
      for (Cell cell : cells(table, pool)) {
        if (settings.selects(cell.name)) {
          Race race = new Race().add(Report.OURS, () -> answer(cell, pool), () -> finish(cell));
          if (pyarrow != null) {
            // Row numbers are uint64 there, and int32 here.
            String answer =
                cell.python + (cell.python.contains("sort_indices") ? ".cast('int32')" : "");
            race.add(
                "pyarrow", pyarrow.python.contender(cell.python, () -> pyarrow.answer(answer)));
          }
          costs.put(cell.name, time(cell.name, race, settings, ROWS));
        }
      }
    }
    return costs;
  }

  @Override
  protected void report(Map<String, Map<String, Double>> costs, Report report) {
    report.note(
        "Columns: `nullable` is int64 with a tenth null, `few` is int32 of 1,000 values, `rising` is sorted int64, `code` is 1,000 strings of 6 bytes, and `text` is random strings of 8 to 40. The 30 bytes of a `url` start with the same 20.");
    Map<String, Report.Table> tables = new HashMap<>();
    costs.forEach((cell, cost) -> {
      Report.Table table =
          tables.computeIfAbsent(
              cell.substring(0, cell.indexOf(' ')),
              kernel -> report.table("Kernel " + kernel + ", 1M rows", "ns an input row"));
      cost.forEach((contender, nanos) -> table.put(cell, contender, nanos));
    });
  }

  private static List<Cell> cells(Batch t, MemoryPool pool) {
    List<Cell> cells = new ArrayList<>();
    for (String column :
        List.of("boolean", "int32", "int64", "nullable", "code", "text", "dictionary")) {
      cells.add(
          new Cell(
              "take " + column,
              () ->
                  Take.take(
                      t.column(column),
                      (FixedWidthArray) t.column(t.rowCount() == ROWS ? "anywhere" : "few"),
                      pool),
              "pc.take(%s, anywhere)".formatted(column)));
    }
    for (String column : List.of("int32", "int64", "nullable", "code", "text")) {
      for (int percent : new int[] {1, 50, 99}) {
        cells.add(
            new Cell(
                "filter %s, %d%% kept".formatted(column, percent),
                () ->
                    Filter.filter(
                        t.column(column), (BooleanArray) t.column("keep" + percent), pool),
                "pc.filter(%s, keep%d)".formatted(column, percent)));
      }
    }
    addComparisons(t, pool, cells);
    addSorts(t, pool, cells);
    return cells;
  }

  private static void addComparisons(Batch t, MemoryPool pool, List<Cell> cells) {
    record Test(String column, Operator operator, Object value) {}
    for (Test test :
        List.of(
            new Test("int16", Operator.GREATER, 0),
            new Test("int32", Operator.LESS, 0),
            new Test("int64", Operator.EQUAL, 7),
            new Test("nullable", Operator.GREATER, 0),
            new Test("float32", Operator.LESS, 0.5),
            new Test("float64", Operator.LESS, 0.5),
            new Test("code", Operator.EQUAL, "id0500"),
            new Test("code", Operator.LESS, "id0500"),
            new Test("text", Operator.EQUAL, "m".repeat(20)),
            new Test("text", Operator.LESS, "m".repeat(20)),
            new Test("url", Operator.LESS, "https://example.org/m"))) {
      String function = test.operator.name().toLowerCase(Locale.ROOT);
      String literal =
          test.value instanceof String ? "'" + test.value + "'" : test.value.toString();
      cells.add(
          new Cell(
              "compare %s %s a value".formatted(test.column, function),
              () ->
                  Compare.compareWithValue(t.column(test.column), test.operator, test.value, pool),
              "pc.%s(%s, pa.scalar(%s, %s.type))"
                  .formatted(function, test.column, literal, test.column)));
    }
    for (List<String> pair :
        List.of(
            List.of("int32", "anywhere"), List.of("int64", "nullable"), List.of("code", "text"))) {
      cells.add(
          new Cell(
              "compare %s less %s".formatted(pair.toArray()),
              () ->
                  Compare.compare(
                      t.column(pair.getFirst()), Operator.LESS, t.column(pair.getLast()), pool),
              "pc.less(%s, %s)".formatted(pair.toArray())));
    }
  }

  private static void addSorts(Batch t, MemoryPool pool, List<Cell> cells) {
    for (String columns :
        List.of("int64", "nullable", "few", "rising", "float64", "code", "text", "code, int32")) {
      List<String> names = List.of(columns.split(", ", -1));
      List<SortKey> keys =
          names.stream().map(name -> SortKey.ascending(name).withNullsLast()).toList();
      cells.add(
          new Cell(
              "sort indices by " + columns,
              () -> Sort.indices(t, keys, pool),
              names.size() == 1
                  ? "pc.array_sort_indices(%s)".formatted(columns)
                  : "pc.sort_indices(t, [('%s', 'ascending'), ('%s', 'ascending')])"
                      .formatted(names.toArray())));
    }
    List<SortKey> descending = List.of(SortKey.descending("int64"));
    cells.add(
        new Cell(
            "sort 3 columns in 128 batches",
            () -> onBlocks(t, blocks -> Sort.sort(blocks, descending, pool)),
            "blocks.sort_by([('int64', 'descending')])"));
    cells.add(
        new Cell(
            "sort top 100 of 128 batches",
            () -> onBlocks(t, blocks -> Sort.top(blocks, descending, 100, pool)),
            "blocks.take(pc.select_k_unstable(blocks, 100, [('int64', 'descending')]))"));
  }

  private static BatchReader onBlocks(Batch t, UnaryOperator<BatchReader> kernel) {
    List<String> names = List.of("int64", "float64", "code");
    try (Batch narrow = Batch.of(names, names.stream().map(t::column).toArray(Array[]::new));
        Owned<Batch> blocks =
            Owned.create(t.rowCount() / BATCH_ROWS, i -> narrow.slice(i * BATCH_ROWS, BATCH_ROWS));
        BatchReader input = BatchReader.of(narrow.schema(), blocks)) {
      return kernel.apply(input);
    }
  }

  private static long finish(Cell cell) throws Exception {
    try (AutoCloseable result = cell.ours.get()) {
      if (result instanceof BatchReader reader) {
        reader.forEach(_ -> {});
      }
      return System.identityHashCode(result);
    }
  }

  private static long answer(Cell cell, MemoryPool pool) throws Exception {
    try (AutoCloseable result = cell.ours.get()) {
      return result instanceof Array array
          ? Exchange.digest(array, pool)
          : Exchange.digest((BatchReader) result, pool);
    }
  }

  private static Batch table(MemoryPool pool) {
    Random random = new Random(1);
    String[] codes = IntStream.range(0, 1000).mapToObj("id%04d"::formatted).toArray(String[]::new);
    try (Owned<Array> arrays = new Owned<>()) {
      List<Field> fields = new ArrayList<>();
      BiConsumer<Field, IntFunction<@Nullable Object>> add =
          (field, value) -> {
            fields.add(field);
            try (ArrayBuilder builder = ArrayBuilder.of(field.type(), pool)) {
              IntStream.range(0, ROWS).forEach(row -> builder.append(value.apply(row)));
              arrays.add(builder.build());
            }
          };
      add.accept(Field.of("boolean", Types.BOOLEAN), _ -> random.nextBoolean());
      add.accept(Field.of("int16", Types.INT16), _ -> (short) random.nextInt());
      add.accept(Field.of("int32", Types.INT32), _ -> random.nextInt());
      add.accept(Field.of("int64", Types.INT64), _ -> random.nextLong());
      add.accept(
          Field.of("nullable", Types.INT64),
          _ -> random.nextInt(10) == 0 ? null : random.nextLong());
      add.accept(Field.of("few", Types.INT32), _ -> random.nextInt(1000));
      add.accept(Field.of("rising", Types.INT64), row -> 1000L * row + random.nextInt(1000));
      add.accept(Field.of("float32", Types.FLOAT32), _ -> random.nextFloat());
      add.accept(Field.of("float64", Types.FLOAT64), _ -> random.nextDouble());
      add.accept(Field.of("code", Types.STRING), _ -> codes[random.nextInt(codes.length)]);
      add.accept(Field.of("text", Types.STRING), _ -> letters(random, random.nextInt(8, 41)));
      add.accept(Field.of("url", Types.STRING), _ -> "https://example.org/" + letters(random, 10));
      add.accept(Field.of("anywhere", Types.INT32), _ -> random.nextInt(ROWS));
      for (int percent : new int[] {1, 50, 99}) {
        add.accept(Field.of("keep" + percent, Types.BOOLEAN), _ -> random.nextInt(100) < percent);
      }
      Array dictionary =
          arrays.keep(Cast.encodeDictionary(arrays.get(Schema.of(fields).indexOf("code")), pool));
      fields.add(Field.of("dictionary", dictionary.type()));
      return Batch.of(Schema.of(fields), ROWS, arrays);
    }
  }

  static String letters(Random random, int count) {
    char[] letters = new char[count];
    for (int i = 0; i < count; i++) {
      letters[i] = (char) random.nextInt('a', 'z' + 1);
    }
    return new String(letters);
  }
}

package dev.ashlar.bench.maps;

import static dev.ashlar.memory.Layouts.INT;

import dev.ashlar.bench.Race;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.GetMapValue;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Spark's generated code for {@code GetMapValue}, over unsafe rows. It has no batches: each result
 * overwrites the one before. For the list form it gets the cheapest thing it has, {@code
 * array(map[key])}.
 */
final class SparkEngine implements Engine {
  private static final long NANOS_TO_COMPILE = 150_000_000;

  private final Map<Expression, UnsafeProjection> compiled = new HashMap<>();
  private UnsafeRow[] rows = {};

  @Override
  public void load(MapData data) {
    compiled.clear();
    DataType key = type(data.keys());
    UnsafeProjection toUnsafe = UnsafeProjection.create(new DataType[] {mapType(key), key});
    rows =
        data.rows().stream()
            .map(row -> toUnsafe.apply(generic(data.keys(), row)).copy())
            .toArray(UnsafeRow[]::new);
  }

  @Override
  public void enter(Race race, Cell cell) {
    DataType type = type(cell.keys());
    Expression key =
        cell.keyPerRow()
            ? new BoundReference(1, type, false)
            : new Literal(key(cell.keys(), cell.id()), type);
    Expression value = new GetMapValue(new BoundReference(0, mapType(type), true), key);
    UnsafeProjection projection =
        compiled.computeIfAbsent(
            cell.extract()
                ? new CreateArray(CollectionConverters.asScala(List.of(value)).toSeq())
                : value,
            this::compile);
    race.add("Spark", () -> answer(projection, cell), () -> project(projection, cell.totalRows()));
  }

  /** New code, or old code on new maps, needs more warming than a race gives. */
  private UnsafeProjection compile(Expression expression) {
    UnsafeProjection projection = UnsafeProjection.create(expression);
    for (long start = System.nanoTime(); System.nanoTime() - start < NANOS_TO_COMPILE; ) {
      project(projection, rows.length);
    }
    return projection;
  }

  private long project(UnsafeProjection projection, int count) {
    long bytes = 0;
    for (int i = 0; i < count; i++) {
      bytes += projection.apply(rows[i]).getSizeInBytes();
    }
    return bytes;
  }

  private Cell.Answer answer(UnsafeProjection projection, Cell cell) {
    Cell.Answer answer = Cell.Answer.NONE;
    for (int i = 0; i < cell.totalRows(); i++) {
      UnsafeRow row = projection.apply(rows[i]);
      var holder = cell.extract() ? row.getArray(0) : row;
      answer = holder.isNullAt(0) ? answer : answer.plus(holder.getInt(0));
    }
    return answer;
  }

  private static InternalRow generic(Cell.Keys keys, MapData.Row row) {
    List<Integer> ids = row.ids();
    ArrayBasedMapData map =
        ids == null
            ? null
            : new ArrayBasedMapData(
                new GenericArrayData(ids.stream().map(id -> key(keys, id)).toArray()),
                new GenericArrayData(ids.stream().map(id -> row.number() + id).toArray()));
    return new GenericInternalRow(new @Nullable Object[] {map, key(keys, row.sought())});
  }

  private static Object key(Cell.Keys keys, int id) {
    return switch (keys.value(id)) {
      case String text -> UTF8String.fromString(text);
      case List<?> fields -> new GenericInternalRow(fields.toArray());
      case Object number -> number;
    };
  }

  private static DataType mapType(DataType key) {
    return DataTypes.createMapType(key, DataTypes.IntegerType, false);
  }

  private static DataType type(Cell.Keys keys) {
    return switch (keys) {
      case INT -> DataTypes.IntegerType;
      case VIEW, STRING -> DataTypes.StringType;
      case STRUCT ->
          new StructType().add("a", DataTypes.IntegerType).add("b", DataTypes.IntegerType);
    };
  }
}

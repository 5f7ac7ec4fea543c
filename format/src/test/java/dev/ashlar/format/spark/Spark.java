package dev.ashlar.format.spark;

import dev.ashlar.array.Interval;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.DecimalType;
import dev.ashlar.type.DataType.IntervalType;
import dev.ashlar.type.DataType.ListType;
import dev.ashlar.type.DataType.MapType;
import dev.ashlar.type.DataType.StructType;
import dev.ashlar.type.Field;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.InterpretedUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.Murmur3Hash;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.TimestampNanosVal;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The real Spark as an oracle, for values in the forms that {@code Array.get} gives. No session.
 */
final class Spark {
  private Spark() {}

  static org.apache.spark.sql.types.StructType schema(String ddl) {
    SQLConf.get().setConfString("spark.sql.timeType.enabled", "true");
    SQLConf.get().setConfString("spark.sql.timestampNanosTypes.enabled", "true");
    return (org.apache.spark.sql.types.StructType) org.apache.spark.sql.types.DataType.fromDDL(ddl);
  }

  /** Returns the row from a fresh writer, whose buffer has no leftovers. */
  static org.apache.spark.sql.catalyst.expressions.UnsafeRow project(
      org.apache.spark.sql.types.StructType schema, InternalRow row) {
    return InterpretedUnsafeProjection.createProjection(columns(schema)).apply(row);
  }

  static int hash(org.apache.spark.sql.types.StructType schema, InternalRow row) {
    return (Integer) new Murmur3Hash(columns(schema), 42).eval(row);
  }

  private static scala.collection.immutable.Seq<Expression> columns(
      org.apache.spark.sql.types.StructType schema) {
    List<Expression> columns = new ArrayList<>();
    for (int i = 0; i < schema.size(); i++) {
      columns.add(new BoundReference(i, schema.fields()[i].dataType(), true));
    }
    return CollectionConverters.asScala(columns).toList();
  }

  static InternalRow row(List<Field> fields, Collection<?> values) {
    Iterator<?> each = values.iterator();
    return new GenericInternalRow(fields.stream().map(f -> value(f, each.next())).toArray());
  }

  private static Object value(Field field, Object value) {
    DataType type = field.type();
    boolean declared = field.metadata().containsKey(SparkSchema.TYPE_KEY);
    return switch (value) {
      case null -> null;
      case String text -> UTF8String.fromString(text);
      case BigDecimal number ->
          Decimal.apply(number, ((DecimalType) type).precision(), number.scale());
      case LocalDate date -> (int) date.toEpochDay();
      case LocalTime time -> time.toNanoOfDay();
      case Duration length -> TimeUnit.MICROSECONDS.convert(length);
      case LocalDateTime wall -> value(field, wall.toInstant(ZoneOffset.UTC));
      case Instant at -> {
        long micros = at.getEpochSecond() * 1_000_000 + at.getNano() / 1000;
        yield declared
            ? new TimestampNanosVal(micros, (short) (at.getNano() % 1000))
            : (Object) micros;
      }
      case Interval span when type == IntervalType.YEAR_MONTH -> span.months();
      case Interval span -> new CalendarInterval(span.months(), span.days(), span.nanos() / 1000);
      case Map<?, ?> parts when declared ->
          new VariantVal((byte[]) parts.get("value"), (byte[]) parts.get("metadata"));
      case Map<?, ?> struct -> row(((StructType) type).children(), struct.values());
      case List<?> entries when type instanceof MapType map ->
          new ArrayBasedMapData(
              array(map.key(), entries.stream().map(e -> (Object) ((Map.Entry<?, ?>) e).getKey())),
              array(
                  map.value(),
                  entries.stream().map(e -> (Object) ((Map.Entry<?, ?>) e).getValue())));
      case List<?> list -> array(((ListType) type).element(), list.stream());
      default -> value;
    };
  }

  private static ArrayData array(Field element, Stream<?> values) {
    return new GenericArrayData(values.map(value -> value(element, value)).toArray());
  }
}

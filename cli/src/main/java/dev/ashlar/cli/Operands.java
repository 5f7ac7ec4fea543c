package dev.ashlar.cli;

import dev.ashlar.array.Array;
import dev.ashlar.array.Batch;
import dev.ashlar.array.BatchReader;
import dev.ashlar.kernel.MapLookup;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.memory.Owned;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.DateType;
import dev.ashlar.type.DataType.IntType;
import dev.ashlar.type.DataType.MapType;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import dev.ashlar.type.Types;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gives one column for each operand, looking keys up in maps as the batches pass. */
final class Operands implements BatchReader {
  private final BatchReader input;
  private final MemoryPool pool;
  private final Schema schema;
  private final List<Operand> operands;

  /** For each operand, its keys as arrays of one value. */
  private final List<List<Array>> keys = new ArrayList<>();

  private final Owned<Array> allKeys = new Owned<>();

  /** Borrows {@code input}. */
  Operands(BatchReader input, List<Operand> operands, MemoryPool pool) {
    this.input = input;
    this.pool = pool;
    this.operands =
        List.copyOf(
            operands.stream()
                .collect(
                    Collectors.toMap(
                        Operand::name, same -> same, (first, _) -> first, LinkedHashMap::new))
                .values());
    try {
      this.schema = Schema.of(this.operands.stream().map(this::resolve).toList());
    } catch (RuntimeException e) {
      allKeys.close();
      throw e;
    }
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public @Nullable Batch next() {
    try (Batch batch = input.next();
        Owned<Array> lookedUp = new Owned<>()) {
      if (batch == null) {
        return null;
      }
      List<Array> columns = new ArrayList<>();
      for (int i = 0; i < operands.size(); i++) {
        Array column = batch.column(operands.get(i).column());
        for (Array key : keys.get(i)) {
          column = lookedUp.keep(MapLookup.get(column, key, pool));
        }
        columns.add(column);
      }
      return Batch.of(schema, batch.rowCount(), columns);
    }
  }

  @Override
  public void close() {
    allKeys.close();
  }

  private Field resolve(Operand operand) {
    Field field = input.schema().field(input.schema().indexOf(operand.column()));
    List<Array> own = new ArrayList<>();
    for (Object literal : operand.lookups()) {
      if (!(Types.decoded(field.type()) instanceof MapType map)) {
        throw new IllegalArgumentException(
            "in %s: %s is not a map".formatted(operand.name(), field.type()));
      }
      try {
        own.add(
            allKeys.keep(
                Array.from(map.key().type(), List.of(convert(literal, map.key().type())), pool)));
      } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
        throw new IllegalArgumentException(
            "in %s: that is no key of %s".formatted(operand.name(), map), e);
      }
      field = Field.of(operand.name(), MapLookup.valueType(field.type(), map.key().type()));
    }
    keys.add(own);
    return field;
  }

  private static Object convert(Object literal, DataType type) {
    return switch (literal) {
      case BigDecimal number when type instanceof IntType -> number.toBigIntegerExact();
      case String text when type instanceof DateType -> LocalDate.parse(text);
      default -> literal;
    };
  }
}

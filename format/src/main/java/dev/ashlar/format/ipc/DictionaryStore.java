package dev.ashlar.format.ipc;

import dev.ashlar.array.Array;
import dev.ashlar.format.layout.ArrowLayout;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.DictionaryType;
import dev.ashlar.type.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A reader's dictionaries, as they stand after the messages read so far. */
final class DictionaryStore implements AutoCloseable {
  private final SchemaDecoder schema;
  private final MemoryPool pool;

  /** Only those that the chosen columns use. */
  private final Map<Long, GrowingDictionary> byId = new HashMap<>();

  DictionaryStore(SchemaDecoder schema, List<Field> columns, MemoryPool pool) {
    this.schema = schema;
    this.pool = pool;
    columns.forEach(column -> register(column.type()));
  }

  private void register(DataType type) {
    if (type instanceof DictionaryType dictionary) {
      byId.computeIfAbsent(id(dictionary), _ -> new GrowingDictionary(dictionary.values(), pool));
      register(dictionary.values());
    }
    ArrowLayout.children(type).forEach(child -> register(child.type()));
  }

  /** Returns the ids of the schema's dictionaries, each after those nested in it. */
  Set<Long> ids() {
    return schema.valueTypes.keySet();
  }

  /** Returns a dictionary of the schema, or null if no chosen column uses it. */
  @Nullable GrowingDictionary find(long id) {
    if (!ids().contains(id)) {
      throw ArrowLayout.invalid("no field uses the dictionary id %d", id);
    }
    return byId.get(id);
  }

  /** Returns a field's values, borrowed: none, if its dictionary has not come yet. */
  Array values(DictionaryType type) {
    return Objects.requireNonNull(byId.get(id(type))).values();
  }

  private Long id(DictionaryType type) {
    return Objects.requireNonNull(schema.dictionaryIds.get(type));
  }

  @Override
  public void close() {
    byId.values().forEach(GrowingDictionary::close);
  }
}

package dev.ashlar.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Field;
import dev.ashlar.type.Schema;
import dev.ashlar.type.Types;
import java.util.List;
import java.util.stream.Stream;

/** The keys, calls and orders of {@code group-by}, after a digit that says which. */
class ExpressionsFuzzTest extends FuzzTarget {
  private static final Schema SCHEMA =
      Schema.of(Field.of("a", Types.INT32), Field.of("sum(a)", Types.INT64));

  ExpressionsFuzzTest() {
    super(IllegalArgumentException.class);
  }

  @Override
  List<byte[]> seeds(MemoryPool pool) {
    return Stream.of(
            "0attrs['it''s'][-1.5][true]",
            "1count(distinct `a b`) filter (where m[\"k\"]) as n",
            "1percentile(a, 0.5) filter (where b)",
            "1top_k(a, 3)",
            "2sum(a) desc nulls first, count(*), a asc")
        .map(text -> text.getBytes(UTF_8))
        .toList();
  }

  @Override
  void parse(byte[] input, MemoryPool pool) {
    String text = new String(input, 1, input.length - 1, UTF_8);
    switch (Math.floorMod(input[0], 3)) {
      case 0 -> Expressions.key(text, SCHEMA).name();
      case 1 -> Expressions.call(text);
      default -> Expressions.order(text, SCHEMA);
    }
  }
}

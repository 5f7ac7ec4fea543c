package dev.ashlar.cli;

import dev.ashlar.aggregate.Aggregate;
import dev.ashlar.aggregate.function.AggregateFunction;
import dev.ashlar.aggregate.function.Functions;
import dev.ashlar.kernel.SortKey;
import dev.ashlar.type.Schema;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses the keys, calls and orders of {@code group-by}. Bad text is an {@link
 * IllegalArgumentException} that says where.
 *
 * <pre>
 * operand = name { "[" literal "]" }
 * call    = name "(" [ "distinct" ] [ "*" | operand { "," operand } [ "," number ] ] ")"
 *           [ "filter" "(" "where" operand ")" ] [ "as" name ]
 * order   = column [ "asc" | "desc" ] [ "nulls" ( "first" | "last" ) ] { "," order }
 * </pre>
 */
final class Expressions {
  /** An aggregate over the {@linkplain Operand#name names} of its operands. */
  record Call(Aggregate aggregate, List<Operand> operands) {}

  private static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{M}\\p{N}_.]*+");
  private static final Pattern NUMBER = Pattern.compile("[-+]?(\\d++\\.?\\d*+|\\.\\d++)");

  private final String text;
  private int at;

  private Expressions(String text) {
    this.text = text;
  }

  /** Parses a key. Text that is exactly a column's name needs no quotes. */
  static Operand key(String text, Schema input) {
    return input.names().contains(text)
        ? new Operand(text, List.of())
        : whole(text, Expressions::operand);
  }

  static Call call(String text) {
    return whole(text, Expressions::call);
  }

  /**
   * Parses an order over the result's columns, whose names, like {@code sum(x)}, need no quotes.
   */
  static List<SortKey> order(String text, Schema result) {
    return whole(
        text,
        parser -> {
          List<SortKey> keys = new ArrayList<>();
          do {
            keys.add(parser.sortKey(result));
          } while (parser.accept(","));
          return keys;
        });
  }

  private static <T> T whole(String text, Function<Expressions, T> rule) {
    Expressions parser = new Expressions(text);
    T parsed = rule.apply(parser);
    if (parser.skipSpaces() < text.length()) {
      throw parser.expected("the end");
    }
    return parsed;
  }

  private Call call() {
    String function = name().toLowerCase(Locale.ROOT);
    expect("(");
    boolean distinct = accept("distinct");
    List<Operand> operands = new ArrayList<>();
    String parameter = null;
    if (!accept("*") && !text.startsWith(")", at)) {
      operands.add(operand());
      while (parameter == null && accept(",")) {
        parameter = match(NUMBER);
        if (parameter == null) {
          operands.add(operand());
        }
      }
    }
    expect(")");
    Aggregate aggregate =
        Aggregate.of(
            function,
            function(function, parameter),
            operands.stream().map(Operand::name).toArray(String[]::new));
    aggregate = distinct ? aggregate.distinct() : aggregate;
    if (accept("filter")) {
      expect("(");
      expect("where");
      operands.add(operand());
      expect(")");
      aggregate = aggregate.filter(operands.getLast().name());
    }
    if (accept("as")) {
      aggregate = aggregate.as(name());
    } else if (parameter != null) {
      aggregate =
          aggregate.as(
              aggregate.name().replaceFirst("\\)( filter \\(where .*)?$", ", " + parameter + "$0"));
    }
    return new Call(aggregate, operands);
  }

  private AggregateFunction function(String name, @Nullable String parameter) {
    boolean takesNumber = name.equals("percentile") || name.equals("top_k");
    if (takesNumber != (parameter != null)) {
      throw new IllegalArgumentException(
          "in \"%s\": %s takes %s"
              .formatted(
                  text, name, takesNumber ? "a column and a number" : "columns, not a number"));
    }
    if (parameter == null) {
      return Functions.named(name);
    }
    double number = Double.parseDouble(parameter);
    if (name.equals("top_k") && number != (int) number) {
      throw new IllegalArgumentException("in \"%s\": top_k takes a whole number".formatted(text));
    }
    return name.equals("top_k") ? Functions.topK((int) number) : Functions.percentile(number);
  }

  private Operand operand() {
    String column = name();
    List<Object> lookups = new ArrayList<>();
    while (accept("[")) {
      lookups.add(literal());
      expect("]");
    }
    return new Operand(column, lookups);
  }

  private Object literal() {
    String number = match(NUMBER);
    if (number != null) {
      return new BigDecimal(number);
    }
    if (accept("true")) {
      return true;
    }
    if (accept("false")) {
      return false;
    }
    for (String quote : List.of("'", "\"")) {
      if (accept(quote)) {
        return quoted(quote);
      }
    }
    throw expected("a number or a quoted string");
  }

  private SortKey sortKey(Schema result) {
    int start = skipSpaces();
    String column =
        result.names().stream()
            .filter(name ->
                !name.isEmpty() && text.startsWith(name, start) && endsWord(start + name.length()))
            .max(Comparator.comparingInt(String::length))
            .orElse(null);
    if (column == null) {
      column = name();
      column = text.startsWith("(", at) ? rewind(start).call().aggregate().name() : column;
    } else {
      at += column.length();
    }
    SortKey key =
        !accept("asc") && accept("desc") ? SortKey.descending(column) : SortKey.ascending(column);
    if (!accept("nulls")) {
      return key;
    }
    boolean first = accept("first");
    if (!first) {
      expect("last");
    }
    return new SortKey(column, key.descending(), first);
  }

  private Expressions rewind(int position) {
    at = position;
    return this;
  }

  private String name() {
    String plain = match(NAME);
    if (plain != null) {
      return plain;
    }
    if (accept("`")) {
      return quoted("`");
    }
    throw expected("a name (quote an odd one in backticks)");
  }

  /** Reads up to the closing quote. A doubled quote stands for itself. */
  private String quoted(String quote) {
    StringBuilder value = new StringBuilder();
    while (true) {
      int end = text.indexOf(quote, at);
      if (end < 0) {
        throw rewind(text.length()).expected("a closing " + quote);
      }
      value.append(text, at, end);
      at = end + 1;
      if (!text.startsWith(quote, at)) {
        return value.toString();
      }
      value.append(quote);
      at++;
    }
  }

  private @Nullable String match(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(skipSpaces(), text.length());
    if (!matcher.lookingAt()) {
      return null;
    }
    at = matcher.end();
    return matcher.group();
  }

  /** Takes a symbol, or a whole word in any letter case. */
  private boolean accept(String token) {
    boolean found =
        text.regionMatches(true, skipSpaces(), token, 0, token.length())
            && (!Character.isLetter(token.charAt(0)) || endsWord(at + token.length()));
    at += found ? token.length() : 0;
    return found;
  }

  private boolean endsWord(int position) {
    return position == text.length()
        || !(Character.isLetterOrDigit(text.charAt(position)) || text.charAt(position) == '_');
  }

  private void expect(String token) {
    if (!accept(token)) {
      throw expected("'" + token + "'");
    }
  }

  private int skipSpaces() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
    return at;
  }

  private IllegalArgumentException expected(String what) {
    return new IllegalArgumentException(
        "in \"%s\": expected %s at character %d".formatted(text, what, at + 1));
  }
}

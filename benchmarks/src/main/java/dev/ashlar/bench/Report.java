package dev.ashlar.bench;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/** Tables of costs, where lower is better, each with Ashlar's lead over the best peer. */
public final class Report {
  /** The contender that ratios are taken for. Names that start with it are its variants. */
  public static final String OURS = "ashlar";

  private final List<Object> parts = new ArrayList<>();

  /** Starts a table whose figures are in {@code unit}. */
  public Table table(String title, String unit) {
    Table table = new Table(title + " (" + unit + ")");
    parts.add(table);
    return table;
  }

  /** Adds a line of text, such as a peer's version or a figure that has no peer. */
  public void note(String text) {
    parts.add(text + "\n\n");
  }

  @Override
  public String toString() {
    return parts.stream().map(Object::toString).collect(joining());
  }

  /** A row for each cell of work, and a column for each contender. */
  public static final class Table {
    private final String title;
    private final Map<String, Map<String, Double>> rows = new LinkedHashMap<>();

    private Table(String title) {
      this.title = title;
    }

    public void put(String cell, String contender, double cost) {
      rows.computeIfAbsent(cell, _ -> new LinkedHashMap<>()).put(contender, cost);
    }

    /** Adds a row, and shows it at once as progress. */
    public void put(String cell, Map<String, Double> costs) {
      costs.forEach((contender, cost) -> put(cell, contender, cost));
      System.err.println(
          cell
              + costs.entrySet().stream()
                  .map(e -> "  " + e.getKey() + " " + figure(e.getValue()))
                  .collect(joining()));
    }

    @Override
    public String toString() {
      if (rows.isEmpty()) {
        return "";
      }
      List<String> names =
          rows.values().stream()
              .flatMap(row -> row.keySet().stream())
              .distinct()
              .sorted(Comparator.comparing(name -> !name.startsWith(OURS)))
              .toList();
      StringBuilder text = new StringBuilder("### " + title + "\n\n");
      text.append("| | ").append(String.join(" | ", names)).append(" | lead over best peer |\n");
      text.append("|---").append("|--:".repeat(names.size() + 1)).append("|\n");
      rows.forEach((cell, costs) -> {
        text.append("| ").append(cell);
        names.forEach(
            name -> text.append(" | ").append(figure(costs.getOrDefault(name, Double.NaN))));
        text.append(" | ").append(ratio(lead(costs, _ -> true))).append(" |\n");
      });
      if (rows.size() > 1) {
        text.append("| **geometric mean of leads**");
        names.forEach(name -> text.append(" | ").append(ratio(meanLead(name::equals))));
        text.append(" | **").append(ratio(meanLead(_ -> true))).append("** |\n");
      }
      return text.append('\n').toString();
    }

    private double meanLead(Predicate<String> peers) {
      return Math.exp(
          rows.values().stream()
              .mapToDouble(costs -> Math.log(lead(costs, peers)))
              .filter(Double::isFinite)
              .average()
              .orElse(Double.NaN));
    }

    private static double lead(Map<String, Double> costs, Predicate<String> peers) {
      return best(costs, peers) / costs.getOrDefault(OURS, Double.NaN);
    }

    /** Returns the least cost among the chosen peers, or NaN if none has one. */
    public static double best(Map<String, Double> costs, Predicate<String> peers) {
      return costs.entrySet().stream()
          .filter(entry -> !entry.getKey().startsWith(OURS) && peers.test(entry.getKey()))
          .mapToDouble(Map.Entry::getValue)
          .min()
          .orElse(Double.NaN);
    }

    private static String ratio(double value) {
      return Double.isNaN(value) ? "" : String.format(Locale.ROOT, "%.2fx", value);
    }

    private static String figure(double value) {
      return Double.isFinite(value)
          ? new BigDecimal(value, new MathContext(3)).toPlainString()
          : "";
    }
  }
}

package dev.ashlar.bench.maps;

import dev.ashlar.bench.Report;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/** Sums hundreds of cells up in one table of leads over each cell's best peer. */
final class Leads {
  private static final double FLOOR = 1.5;

  private Leads() {}

  static String summary(Map<Cell, Map<String, Double>> costs) {
    List<String> ours =
        costs.values().stream()
            .flatMap(cost -> cost.keySet().stream())
            .filter(name -> name.startsWith(Report.OURS))
            .distinct()
            .toList();
    Map<String, Predicate<Cell>> groups = new LinkedHashMap<>();
    groups.put("all cells", _ -> true);
    costs.keySet().forEach(c -> groups.put("rows a call: " + c.rows(), o -> o.rows() == c.rows()));
    StringBuilder text =
        new StringBuilder("### Map lookup: lead over the best peer\n\n")
            .append("Geometric mean (least; cells under " + FLOOR + "x).\n\n")
            .append("| cells | peers | " + String.join(" | ", ours) + " |\n|---|---")
            .append("|--:".repeat(ours.size()) + "|");
    for (String peers : List.of("all", "native")) {
      Predicate<String> counts = name -> peers.equals("all") || !name.equals("Spark");
      groups.forEach((group, selects) -> {
        text.append("\n| " + group + " | " + peers + " |");
        for (String own : ours) {
          double[] leads =
              costs.entrySet().stream()
                  .filter(cell -> selects.test(cell.getKey()))
                  .mapToDouble(cell -> lead(cell.getValue(), own, counts))
                  .filter(Double::isFinite)
                  .toArray();
          text.append(" " + describe(leads) + " |");
        }
      });
    }
    return text.toString();
  }

  private static String describe(double[] leads) {
    DoubleSummaryStatistics logs = Arrays.stream(leads).map(Math::log).summaryStatistics();
    long under = Arrays.stream(leads).filter(lead -> lead < FLOOR).count();
    return leads.length == 0
        ? ""
        : String.format(
            Locale.ROOT,
            "%.2fx (%.2fx; %d of %d)",
            Math.exp(logs.getAverage()),
            Math.exp(logs.getMin()),
            under,
            leads.length);
  }

  private static double lead(Map<String, Double> costs, String own, Predicate<String> peers) {
    return Report.Table.best(costs, peers) / costs.getOrDefault(own, Double.NaN);
  }
}

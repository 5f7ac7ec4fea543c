package dev.ashlar.bench;

import static java.util.stream.Collectors.joining;

import java.awt.Color;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.CategoryChart;
import org.knowm.xchart.CategoryChartBuilder;
import org.knowm.xchart.style.Styler;

/**
 * Writes the benchmarks page of the docs: each suite that has a result replaces its section, and
 * the introduction and the other sections stay. The chart is drawn from the page's first h2o table.
 */
final class Page {
  private Page() {}

  static void write(Path docs, Path results, Collection<String> suites) throws IOException {
    Path page = docs.resolve("benchmarks.md");
    List<String> parts = List.of(Files.readString(page).split("(?m)^## ", -1));
    Map<String, String> sections = new LinkedHashMap<>();
    for (String part : parts.subList(1, parts.size())) {
      sections.put(
          part.substring(0, part.indexOf('\n')), part.substring(part.indexOf('\n')).strip());
    }
    for (String suite : suites) {
      Path result = results.resolve(suite + ".md");
      if (Files.exists(result)) {
        sections.put(suite, Files.readString(result).strip());
      }
    }
    Files.writeString(
        page,
        parts.getFirst()
            + sections.entrySet().stream()
                .map(section -> "## " + section.getKey() + "\n\n" + section.getValue() + "\n")
                .collect(joining("\n")));
    chart(
        Objects.requireNonNull(sections.get("h2o"), "the page has no h2o section"),
        docs.resolve("h2o.png"));
  }

  private static void chart(String section, Path file) throws IOException {
    List<List<String>> rows =
        section
            .lines()
            .dropWhile(line -> !line.startsWith("|"))
            .takeWhile(line -> !line.contains("geometric"))
            .map(line -> Stream.of(line.split("\\|")).skip(1).map(String::strip).toList())
            .toList();
    List<String> names = rows.getFirst();
    List<List<String>> cells = rows.subList(2, rows.size());
    CategoryChart chart =
        new CategoryChartBuilder()
            .width(900)
            .height(380)
            .title("h2o group-by, one thread")
            .yAxisTitle("time, as a multiple of Ashlar's (cut at 12)")
            .build();
    chart
        .getStyler()
        .setLegendPosition(Styler.LegendPosition.OutsideE)
        .setChartBackgroundColor(Color.WHITE);
    chart.getStyler().setYAxisMax(12.0).setPlotGridVerticalLinesVisible(false);
    for (int column = 1; column < names.size() - 1; column++) {
      int engine = column;
      chart.addSeries(
          names.get(engine),
          cells.stream().map(List::getFirst).toList(),
          cells.stream()
              .map(row -> Double.parseDouble(row.get(engine)) / Double.parseDouble(row.get(1)))
              .toList());
    }
    BitmapEncoder.saveBitmap(chart, file.toString(), BitmapEncoder.BitmapFormat.PNG);
  }
}

package dev.ashlar.bench.group;

import dev.ashlar.array.BatchReader;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the engines' results must agree on: the number of groups and, for each aggregate, the sums
 * of its finite values and of their squares, which change if a row goes to the wrong group.
 */
record Digest(List<Double> figures) {
  static Digest of(BatchReader result, int keyCount) {
    double[] figures = new double[1 + 2 * (result.schema().size() - keyCount)];
    result.forEach(batch -> {
      figures[0] += batch.rowCount();
      for (int c = keyCount; c < batch.schema().size(); c++) {
        for (int row = 0; row < batch.rowCount(); row++) {
          add(figures, 1 + 2 * (c - keyCount), batch.column(c).get(row));
        }
      }
    });
    return new Digest(Arrays.stream(figures).boxed().toList());
  }

  /** Parses figures that are separated by spaces. */
  static Digest parse(String figures) {
    return new Digest(Stream.of(figures.trim().split(" ")).map(Double::valueOf).toList());
  }

  static void add(double[] figures, int at, @Nullable Object value) {
    if (value instanceof List<?> list) {
      list.forEach(element -> add(figures, at, element));
    } else if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      figures[at] += number.doubleValue();
      figures[at + 1] += number.doubleValue() * number.doubleValue();
    }
  }

  /** Sums of floats may differ by rounding; counts are far too small for this to hide one. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Digest(List<Double> theirs)
        && theirs.size() == figures.size()
        && IntStream.range(0, theirs.size())
            .allMatch(i ->
                Math.abs(theirs.get(i) - figures.get(i)) <= 1e-9 * (1 + Math.abs(figures.get(i))));
  }

  @Override
  public int hashCode() {
    return figures.size();
  }
}

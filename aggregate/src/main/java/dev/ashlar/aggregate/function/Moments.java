package dev.ashlar.aggregate.function;

import static dev.ashlar.memory.Layouts.DOUBLE;

import dev.ashlar.blocked.FixedVector;
import dev.ashlar.memory.MemoryPool;
import dev.ashlar.type.Field;
import dev.ashlar.type.Types;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Variance, covariance and correlation by Welford's running moments, with Spark's state and order
 * of operations. A group's fields lie together, since a row touches them all.
 */
final class Moments extends GroupState {
  enum Statistic {
    VAR_POP,
    VAR_SAMP,
    STDDEV_POP,
    STDDEV_SAMP,
    COVAR_POP,
    COVAR_SAMP,
    CORR;

    boolean isPaired() {
      return this == COVAR_POP || this == COVAR_SAMP || this == CORR;
    }
  }

  private static final int N = 0;
  private static final int X_MEAN = 1;
  private static final int X_M2 = 2;
  private static final int Y_MEAN = 3;
  private static final int Y_M2 = 4;
  private static final int XY = 5;
  private static final List<String> NAMES = List.of("n", "x_mean", "x_m2", "y_mean", "y_m2", "xy");

  private final Statistic statistic;
  private final int fields;
  private final FixedVector moments;

  private Moments(Statistic statistic, int fields, MemoryPool pool) {
    super(pool);
    this.statistic = statistic;
    this.fields = fields;
    this.moments = fixed(fields * Double.BYTES);
  }

  static Signature signature(Statistic statistic) {
    int fields = statistic.isPaired() ? NAMES.size() : Y_MEAN;
    List<Field> state =
        NAMES.stream().limit(fields).map(name -> Field.of(name, Types.FLOAT64)).toList();
    return new Signature(Types.FLOAT64, state, pool -> new Moments(statistic, fields, pool));
  }

  @Override
  boolean isFlat() {
    return true;
  }

  @Override
  protected void update(GroupedRows rows) {
    if (statistic.isPaired()) {
      addPairs(moments.segment(), rows.groups(), rows.doubles(0), rows.doubles(1), rows.count());
    } else {
      addValues(moments.segment(), rows.groups(), rows.doubles(0), rows.count());
    }
  }

  // A slice of a constant size is checked once, not at each of a row's accesses.

  private static void addValues(MemorySegment state, int[] groups, double[] xs, int count) {
    for (int i = 0; i < count; i++) {
      MemorySegment group = state.asSlice(24 * Integer.toUnsignedLong(groups[i]), 24);
      double n = add(group, N, 1);
      double delta = xs[i] - group.get(DOUBLE, 8 * X_MEAN);
      double step = delta / n;
      add(group, X_MEAN, step);
      add(group, X_M2, delta * (delta - step));
    }
  }

  private static void addPairs(
      MemorySegment state, int[] groups, double[] xs, double[] ys, int count) {
    for (int i = 0; i < count; i++) {
      MemorySegment group = state.asSlice(48 * Integer.toUnsignedLong(groups[i]), 48);
      double n = add(group, N, 1);
      double dx = xs[i] - group.get(DOUBLE, 8 * X_MEAN);
      double dy = ys[i] - group.get(DOUBLE, 8 * Y_MEAN);
      double newDx = xs[i] - add(group, X_MEAN, dx / n);
      double newDy = ys[i] - add(group, Y_MEAN, dy / n);
      add(group, XY, dx * newDy);
      add(group, X_M2, dx * newDx);
      add(group, Y_M2, dy * newDy);
    }
  }

  @Override
  protected void merge(GroupedRows states) {
    MemorySegment state = moments.segment();
    double[][] given =
        IntStream.range(0, fields).mapToObj(states::doubles).toArray(double[][]::new);
    for (int i = 0; i < states.count(); i++) {
      long at = (long) fields * states.groups()[i];
      double n1 = state.getAtIndex(DOUBLE, at + N);
      double n2 = given[N][i];
      if (n1 == 0) {
        for (int field = 0; field < fields; field++) {
          state.setAtIndex(DOUBLE, at + field, given[field][i]);
        }
      } else if (n2 > 0) {
        double n = add(state, at + N, n2);
        double dx = given[X_MEAN][i] - state.getAtIndex(DOUBLE, at + X_MEAN);
        add(state, at + X_MEAN, dx / n * n2);
        add(state, at + X_M2, given[X_M2][i] + dx * (dx / n) * n1 * n2);
        if (statistic.isPaired()) {
          double dy = given[Y_MEAN][i] - state.getAtIndex(DOUBLE, at + Y_MEAN);
          add(state, at + Y_MEAN, dy / n * n2);
          add(state, at + Y_M2, given[Y_M2][i] + dy * (dy / n) * n1 * n2);
          add(state, at + XY, given[XY][i] + dx * (dy / n) * n1 * n2);
        }
      }
    }
  }

  @Override
  protected void writeState(GroupOutput out) {
    IntStream.range(0, fields).forEach(field -> out.copy(field, moments, fields, field));
  }

  @Override
  protected void writeResult(GroupOutput out) {
    out.doubles(0, this::result, this::isDefined);
  }

  private boolean isDefined(int group) {
    return switch (statistic) {
      case VAR_POP, STDDEV_POP, COVAR_POP -> get(group, N) > 0;
      case VAR_SAMP, STDDEV_SAMP, COVAR_SAMP -> get(group, N) > 1;
      case CORR -> get(group, N) > 1 && bothVary(get(group, X_M2), get(group, Y_M2));
    };
  }

  /** The product alone would not do: it is NaN where a constant meets a NaN. */
  private static boolean bothVary(double xM2, double yM2) {
    return xM2 != 0 && yM2 != 0 && xM2 * yM2 != 0;
  }

  private double result(int group) {
    double n = get(group, N);
    return switch (statistic) {
      case VAR_POP -> get(group, X_M2) / n;
      case VAR_SAMP -> get(group, X_M2) / (n - 1);
      case STDDEV_POP -> Math.sqrt(get(group, X_M2) / n);
      case STDDEV_SAMP -> Math.sqrt(get(group, X_M2) / (n - 1));
      case COVAR_POP -> get(group, XY) / n;
      case COVAR_SAMP -> get(group, XY) / (n - 1);
      case CORR -> get(group, XY) / Math.sqrt(get(group, X_M2) * get(group, Y_M2));
    };
  }

  private double get(int group, int field) {
    return moments.segment().getAtIndex(DOUBLE, (long) fields * group + field);
  }

  private static double add(MemorySegment state, long index, double delta) {
    double sum = state.get(DOUBLE, 8 * index) + delta;
    state.set(DOUBLE, 8 * index, sum);
    return sum;
  }
}

package dev.ashlar.spark;

import static dev.ashlar.spark.Scala.seq;

import java.util.List;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * An operator with one child, in the shape of a Scala case class. Spark copies, compares and prints
 * plans through that shape, so a subclass needs a public constructor that takes its {@link
 * #elements}.
 */
abstract class CaseOperator extends SparkPlan {
  private static final long serialVersionUID = 1;

  final SparkPlan child;

  CaseOperator(SparkPlan child) {
    this.child = child;
  }

  /** Returns the constructor's arguments. */
  abstract List<Object> elements();

  @Override
  public final Seq<SparkPlan> children() {
    return seq(List.of(child));
  }

  @Override
  public final int productArity() {
    return elements().size();
  }

  @Override
  public final Object productElement(int index) {
    return elements().get(index);
  }

  @Override
  public final boolean canEqual(Object other) {
    return other instanceof CaseOperator;
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof CaseOperator that && elements().equals(that.elements());
  }

  @Override
  public final int hashCode() {
    return elements().hashCode();
  }
}

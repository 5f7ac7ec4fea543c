package dev.ashlar.spark;

import static dev.ashlar.spark.Scala.seq;

import dev.ashlar.aggregate.Stage;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/** Removes the steps before an Ashlar operator that the finished plan shows to be needless. */
final class Shortcuts extends ColumnarRule {
  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return new Rewrite();
  }

  private static final class Rewrite extends Rule<SparkPlan> {
    @Override
    public SparkPlan apply(SparkPlan plan) {
      SparkPlan rewritten = plan.mapChildren(this::apply);
      return rewritten instanceof AshlarAggregateExec aggregate
          ? readColumns(mergeStages(aggregate))
          : rewritten;
    }
  }

  /** Input that needed no shuffle needs no partial stage either. */
  private static AshlarAggregateExec mergeStages(AshlarAggregateExec last) {
    if (!(last.child instanceof AshlarAggregateExec first) || first.stage != Stage.PARTIAL) {
      return last;
    }
    AshlarAggregateExec both =
        new AshlarAggregateExec(
            Stage.SINGLE, last.grouping, first.input, last.output(), first.child);
    both.copyTagsFrom(last);
    return both;
  }

  /** Takes a scan's columns as they are, or else has generated code write columns for rows. */
  private static SparkPlan readColumns(AshlarAggregateExec aggregate) {
    SparkPlan below = aggregate.child;
    while (below instanceof ProjectExec project
        && project.projectList().forall(column -> column instanceof Attribute)) {
      below = project.child();
    }
    SparkPlan source = below instanceof ColumnarToRowExec toRows ? toRows.child() : below;
    if (source.supportsColumnar()) {
      return aggregate.withNewChildren(seq(List.of(source)));
    }
    boolean collects =
        aggregate.child instanceof CodegenSupport
            && !(aggregate.child instanceof AshlarCollectExec)
            && aggregate.child.output().forall(column -> Collector.takes(column.dataType()));
    return collects ? aggregate.mapChildren(AshlarCollectExec::new) : aggregate;
  }
}

package dev.ashlar.bench;

/** A named set of comparisons. It throws if any contender's answer differs. */
public interface Suite {
  void run(Settings settings, Report report) throws Exception;
}

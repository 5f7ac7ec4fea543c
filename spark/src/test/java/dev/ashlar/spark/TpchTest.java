package dev.ashlar.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TpchTest {
  private static SparkSession spark;

  @BeforeAll
  static void load(@TempDir Path directory) {
    spark = Sessions.local();
    Tpch.register(spark, 0.01, directory);
  }

  static IntStream queries() {
    return IntStream.rangeClosed(1, Tpch.QUERIES);
  }

  @ParameterizedTest
  @MethodSource("queries")
  void everyAggregateRunsOnAshlarWithSparksAnswer(int number) {
    spark.conf().set("spark.sql.adaptive.enabled", number % 3 != 2);
    assertThat(Outcome.sameAsSpark(spark, Tpch.query(number)).assertAllOnAshlar().rows())
        .isNotEmpty();
  }
}

import org.jspecify.annotations.NullMarked;

/** Blocked group-by that stays within a memory limit by spilling. */
@NullMarked
module dev.ashlar.aggregate {
  requires transitive dev.ashlar.core;
  requires dev.ashlar.format;

  exports dev.ashlar.aggregate;
  exports dev.ashlar.aggregate.function;
  exports dev.ashlar.aggregate.keys;
}

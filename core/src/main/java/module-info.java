import org.jspecify.annotations.NullMarked;

/** Off-heap memory, growable vectors, columnar arrays and the kernels that work on them. */
@NullMarked
@SuppressWarnings("module") // The modules that see the internals are built after this one.
module dev.ashlar.core {
  requires static transitive org.jspecify;
  requires static jdk.incubator.vector;

  exports dev.ashlar.array;
  exports dev.ashlar.blocked;
  exports dev.ashlar.kernel;
  exports dev.ashlar.memory;
  exports dev.ashlar.type;
  exports dev.ashlar.array.internal to
      dev.ashlar.aggregate,
      dev.ashlar.format;
  exports dev.ashlar.internal to
      dev.ashlar.aggregate,
      dev.ashlar.format;
}

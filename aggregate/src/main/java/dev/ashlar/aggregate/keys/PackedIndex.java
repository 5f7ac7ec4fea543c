package dev.ashlar.aggregate.keys;

/** Finds the ids of packed keys. */
sealed interface PackedIndex extends AutoCloseable permits ArrayIndex, WordIndex {
  /**
   * Writes the id of each key in the packer's chunk. Unknown keys get the next ids, in the order of
   * their rows, which are listed in {@code newRows}. Returns how many there were.
   */
  int find(KeyPacker keys, int count, int[] ids, int[] newRows);

  long allocatedBytes();

  @Override
  void close();
}

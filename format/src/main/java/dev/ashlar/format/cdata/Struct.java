package dev.ashlar.format.cdata;

import static dev.ashlar.memory.Layouts.LONG;

import dev.ashlar.array.InvalidDataException;
import java.lang.foreign.MemorySegment;

/**
 * A view of one of the interface's three structs. Every member is eight bytes, and the last two are
 * {@code release} and {@code private_data}.
 */
record Struct(Kind kind, MemorySegment memory) {
  enum Kind {
    SCHEMA("ArrowSchema", 9),
    ARRAY("ArrowArray", 10),
    STREAM("ArrowArrayStream", 5);

    private final String cName;
    private final int members;

    Kind(String cName, int members) {
      this.cName = cName;
      this.members = members;
    }

    long size() {
      return (long) Long.BYTES * members;
    }
  }

  // The members of ArrowSchema.
  static final int FORMAT = 0;
  static final int NAME = 1;
  static final int METADATA = 2;
  static final int FLAGS = 3;

  // The members of ArrowArray.
  static final int LENGTH = 0;
  static final int NULL_COUNT = 1;
  static final int OFFSET = 2;
  static final int N_BUFFERS = 3;
  static final int BUFFERS = 5;

  // The members of ArrowArrayStream.
  static final int GET_SCHEMA = 0;
  static final int GET_NEXT = 1;
  static final int GET_LAST_ERROR = 2;

  // Schemas and arrays both have these. A negative member counts from the end.
  static final int N_CHILDREN = 4;
  static final int CHILDREN = -4;
  static final int DICTIONARY = -3;

  static final int RELEASE = -2;
  static final int PRIVATE_DATA = -1;

  // The bits of FLAGS.
  static final long DICTIONARY_ORDERED = 1;
  static final long NULLABLE = 2;
  static final long MAP_KEYS_SORTED = 4;

  static Struct at(Kind kind, long address) {
    return new Struct(kind, Abi.at(address, kind.size()));
  }

  long address() {
    return memory.address();
  }

  long get(int member) {
    return memory.getAtIndex(LONG, Math.floorMod(member, kind.members));
  }

  void set(int member, long value) {
    memory.setAtIndex(LONG, Math.floorMod(member, kind.members), value);
  }

  boolean isReleased() {
    return get(RELEASE) == 0;
  }

  Struct requireLive() {
    if (isReleased()) {
      throw new InvalidDataException("the " + kind.cName + " is already released");
    }
    return this;
  }

  Struct child(int index) {
    return at(kind, Abi.element(get(CHILDREN), index)).requireLive();
  }

  Struct dictionary() {
    return at(kind, get(DICTIONARY)).requireLive();
  }

  /** Calls the producer's callback, unless that has been done. */
  void release() {
    if (!isReleased()) {
      Abi.callRelease(get(RELEASE), address());
      set(RELEASE, 0);
    }
  }
}

package dev.ashlar.format.ipc;

/**
 * The members of the union {@code Type} in Arrow's Schema.fbs. An ordinal is the tag on the wire.
 */
enum TypeTag {
  NONE,
  NULL,
  INTEGER,
  FLOATING_POINT,
  BINARY,
  UTF8,
  BOOL,
  DECIMAL,
  DATE,
  TIME,
  TIMESTAMP,
  INTERVAL,
  LIST,
  STRUCT,
  UNION,
  FIXED_SIZE_BINARY,
  FIXED_SIZE_LIST,
  MAP,
  DURATION,
  LARGE_BINARY,
  LARGE_UTF8,
  LARGE_LIST,
  RUN_END_ENCODED,
  BINARY_VIEW,
  UTF8_VIEW,
  LIST_VIEW,
  LARGE_LIST_VIEW
}

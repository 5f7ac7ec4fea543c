package dev.ashlar.array;

/** The value of a union: the position of the child that holds it, and that child's value. */
public record UnionValue(int child, Object value) {}

package dev.ashlar.format.ipc;

import dev.ashlar.format.layout.ArrowLayout;
import dev.ashlar.type.DataType;
import dev.ashlar.type.DataType.UnionType;
import dev.ashlar.type.Field;
import java.util.List;

/** The columns of a batch message: what each takes of its flat lists, and which are wanted. */
final class BatchLayout {
  final List<Field> fields;

  /** The positions of the wanted columns, in the order wanted. */
  final int[] selection;

  final boolean[] wanted;

  /** For each column and one more, how many of each thing come before it. */
  final int[] nodes;

  final int[] buffers;
  final int[] views;
  final int[] unions;

  BatchLayout(List<Field> fields, int[] selection) {
    int count = fields.size();
    this.fields = fields;
    this.selection = selection;
    this.wanted = new boolean[count];
    this.nodes = new int[count + 1];
    this.buffers = new int[count + 1];
    this.views = new int[count + 1];
    this.unions = new int[count + 1];
    for (int column : selection) {
      wanted[column] = true;
    }
    for (int i = 0; i < count; i++) {
      for (int[] counts : List.of(nodes, buffers, views, unions)) {
        counts[i + 1] = counts[i];
      }
      count(fields.get(i).type(), i + 1);
    }
  }

  private void count(DataType type, int slot) {
    nodes[slot]++;
    buffers[slot] += ArrowLayout.bufferCount(type) + (ArrowLayout.hasValidity(type) ? 1 : 0);
    views[slot] += ArrowLayout.isVariadic(type) ? 1 : 0;
    unions[slot] += type instanceof UnionType ? 1 : 0;
    ArrowLayout.children(type).forEach(child -> count(child.type(), slot));
  }
}

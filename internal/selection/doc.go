// Package selection selects machine instructions for a DAG. It knows no target: the rules come from
// a compiled table, and the rest from a [Target]. Package isel has what users see of it.
//
// [Worker.Survey] comes first. It looks up the shape of each node, which is its operation and type
// and those of its operands. The rules that a shape leaves open are worked out once, and kept in a
// memo. For most shapes there is one, and it must match. Lowering need look only at the other nodes.
//
// [Worker.Select] takes three passes over the surveyed nodes, with the blocks in reverse post-order:
//
//   - label goes over the whole function from operands to users, and finds the bank of every uniform
//     value, which means matching its node. A divergent value is in vector registers whatever rule
//     computes it.
//   - cover goes over a block from users to operands, and marks the nodes that the chosen rules need.
//     It matches divergent nodes only then, so one that is folded into its users is never matched.
//   - emit goes forward over that block again, and runs each needed node's rule.
//
// An emitted instruction is final. The emitter meets each operand's constraints (register class,
// constant bus, literals, the flag register) as it writes the operand, by inserting the
// conversions that the rules define.
package selection

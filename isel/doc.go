// Package isel selects machine instructions for a DAG, and holds and prints the result. It knows
// no target: the rules come from a compiled table, and the rest from a [Target].
//
// Selection takes three passes, with the blocks in reverse post-order:
//
//   - label goes over the whole function from operands to users, and finds the bank of every uniform
//     value, which means matching its node. A divergent value is in vector registers whatever rule
//     computes it.
//   - cover goes over a block from users to operands, and marks the nodes that the chosen rules need.
//     It matches divergent nodes only then, so one that is folded into its users is never matched.
//   - emit goes forward over that block again, and runs each needed node's rule.
//
// Matching starts from a node's shape: its operation and type, and those of its operands. The rules
// that a shape leaves open are worked out once. For most shapes there is one, and it must match.
//
// An emitted instruction is final. The emitter meets each operand's constraints (register class,
// constant bus, literals, the flag register) as it writes the operand, by inserting the
// conversions that the rules define.
//
// Programs get a selector from a target's package, and use this one for the machine [Function]
// that comes out and for the [Hooks] that extend the rules.
package isel

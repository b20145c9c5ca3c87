// Package dag holds the selection DAG: typed multi-result nodes joined by value, chain and
// glue edges, grouped into the blocks of a [Function], and its text form.
//
// Nodes live in one flat slice and refer to each other by index. Two invariants let every
// later stage walk that slice once instead of searching it:
//
//   - A node's operands come before it, in the same block. Where that leaves a choice, the order
//     is source order, and nodes joined by glue have nothing but leaves between them.
//   - A chain operand comes first and a glue operand last. Among results, values come first,
//     then the chain, then the glue.
//
// The package knows LLVM's target-independent nodes. A target adds its own to an [OpSet].
package dag

// Package dag holds the selection DAG: typed multi-result nodes joined by value, chain and
// glue edges, grouped into the blocks of a [Function], and its text form.
//
// Nodes live in one flat slice and refer to each other by index. Three invariants let every
// later stage walk that slice once instead of searching it:
//
//   - A node's operands come before it, in the same block. Where that leaves a choice, the order
//     is source order, and nodes joined by glue have nothing but leaves between them.
//   - A chain operand comes first and a glue operand last. Among results, values come first,
//     then the chain, then the glue.
//   - A block's branches, or its return, come after all its other work.
//
// A function comes from [Parse] or from a [Builder]. Both end with the same checker and the same
// divergence analysis, so what reaches a selector is well formed, and is marked [Divergent] wherever
// lanes may differ.
//
// The package knows LLVM's target-independent nodes. A target adds its own to an [OpSet], with the
// [Conventions] that say what its registers, address spaces and branches are.
//
// The files parse*.go are the text reader, write*.go the writer, check*.go the checker, and
// divergence*.go the analysis.
package dag

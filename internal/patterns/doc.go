// Package patterns compiles TableGen records into a match table.
//
// A rule goes through these stages, each in its own file:
//
//	expand.go    reads its two dags and expands PatFrags, giving one tree for each alternative
//	infer.go     infers a set of types for every node of both trees
//	commute.go   adds a variant for each way to swap the operands of commutative nodes
//	order.go     ranks it: complexity, then the cost of the result, then source order
//	match.go     turns the source tree into steps
//	result.go    turns the result tree into new nodes and instructions
//
// The classes that give records their meaning are in prelude.td, with the target-independent
// nodes in nodes.td. Built-in rules and a user's go through the same compiler; [Extend] saves
// compiling the built-in ones again. docs/rules.md describes the dialect.
package patterns

// Package llvmtree reads a whole target description in LLVM's own dialect, such as AMDGPU.td, as
// LLVM's DAG selector sees it: each pattern with its PatFrags expanded, its types inferred, its default
// operands filled in and its rank worked out.
//
// What it gives is plain data that needs no records, so that it can be stored. C++ stays text.
// Nothing here knows a target.
//
// It shares little with package patterns, on purpose: rules diff and check must judge a tree as LLVM would,
// whatever our own dialect does.
package llvmtree

import (
	"cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// Tree is a target description.
type Tree struct {
	Patterns []*Pattern // in the order in which LLVM tries them
	// Faults are the patterns that could not be read.
	Faults       []Fault
	Operations   map[string]*Operation   // by record name, those that patterns name
	Complex      map[string]string       // by record name, how each ComplexPattern is declared
	Transforms   map[string]string       // by record name, the code of each SDNodeXForm
	Predicates   map[string]Formula      // by record name
	Instructions map[string]*Instruction // those that a selector can emit
	Processors   []Processor
	Declarations []Declaration
	// FeatureOf has the name of each subtarget feature by that of its C++ field, in lower case.
	FeatureOf map[string]string
}

// Origin says which record something came from.
type Origin struct {
	Record    string
	Anonymous bool
	Pos       tablegen.Pos
	Trail     []tablegen.Pos // the defms that made it, innermost first
}

// Fault is a pattern that could not be read, or that cannot be used.
type Fault struct {
	Origin
	Cause     string
	Text      string // the pattern as it was written
	IllFormed bool   // it could not be read
}

// Pattern is one alternative of a Pattern record, or of the Pattern field of an instruction.
type Pattern struct {
	Origin
	Alternative    int
	Source, Result *Node
	Predicates     []string
	// Patterns are tried by higher Complexity, then lower Cost, then lower Size, then source order.
	Complexity, Cost, Size int
	Added                  int // the part of Complexity that is AddedComplexity
	// NamesPointerType says that it was written with a type such as p3, which the DAG has as an integer.
	NamesPointerType bool
}

// Node is a node of a pattern's source or result.
type Node struct {
	Kind     Kind
	Record   string
	Value    int64         // of an Int, or the complexity of a Complex
	Types    table.TypeSet // of its first result
	Names    []string      // what a source binds it to; a Variable of a result refers to its one name
	Operand  string        // the name of the input that it is, if its parent is an instruction
	Children []*Node
	Tests    Tests
	// Fragments are the named PatFrags whose top node this is, outermost last.
	Fragments []string

	transform string          // of the PatLeaf that annotates it
	others    []table.TypeSet // of its further results
}

// Kind says what a [Node] is.
type Kind uint8

// The kinds of node.
const (
	Variable Kind = iota
	Int
	Op       // an SDNode or an intrinsic
	Complex  // its children name its outputs
	Symbol   // a condition code, a type as an operand, a register class or a sub-register index
	Register // a physical one
	Instr
	Transform
)

// Tests are the predicates on one node of a source.
type Tests struct {
	// Counted says that a PatFrag has a predicate here, even one that tests nothing. LLVM ranks by that.
	Counted            bool
	Memory             *table.MemoryTest
	MemoryType         dag.Type // NoType for any
	OneUse, NoUse      bool
	Uniform, Divergent bool
	Code               []Code
}

// Code is a C++ predicate.
type Code struct {
	Text string // without comments or spacing
	// Names are that of its PatFrag, unless that is anonymous, and then those of its classes, nearest first.
	Names []string
}

// Operation describes an SDNode or an intrinsic.
type Operation struct {
	Opcode            string // "ISD::ADD", "llvm.amdgcn.rcp"
	Results, Operands int    // Operands is -1 for any number
	Properties        []string
	Commutative       bool
	IsIntrinsic       bool

	constraints []dag.Constraint
}

// Instruction describes an instruction.
type Instruction struct {
	Origin
	Results, Inputs []Operand
	Variadic        bool
	Constraints     string
	Defs, Uses      []string
	// Properties are the bits that are set among those that every target's instructions have. Traits are
	// the target's own, for an instruction that a pattern gives.
	Properties, Traits []string
	TargetFlags        string

	codeSize int
}

// Operand is a result or an input of an instruction.
type Operand struct {
	Name   string
	Record string // that declares its type
	Class  string // the register class, if it has one
	// Accepts says what it holds, in words that do not depend on the name of its record.
	Accepts string

	types        table.TypeSet
	defaultValue tablegen.Value
}

// Processor is a processor with all the features that its own imply.
type Processor struct {
	Name     string
	Features []string
}

// Walk calls visit on the node and then on its descendants, left to right.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}

func (n *Node) with(children []*Node) *Node {
	twin := *n
	twin.Children = children
	return &twin
}

func (n *Node) clone() *Node {
	children := make([]*Node, len(n.Children))
	for i, child := range n.Children {
		children[i] = child.clone()
	}
	return n.with(children)
}

// Name returns the name of the pattern's record or, for an anonymous one, that of what it gives.
func (p *Pattern) Name() string {
	if !p.Anonymous {
		return p.Record
	}
	var first, firstOfTarget string
	p.Result.Walk(func(n *Node) {
		switch {
		case n.Kind != Instr:
		case !IsStandard(n.Record) && firstOfTarget == "":
			firstOfTarget = n.Record
		case first == "":
			first = n.Record
		}
	})
	return cmp.Or(firstOfTarget, first, p.Source.Record)
}

// IsStandard reports whether an instruction is one of those with which every target moves registers.
func IsStandard(instruction string) bool {
	switch instruction {
	case "COPY", "COPY_TO_REGCLASS", "IMPLICIT_DEF", "EXTRACT_SUBREG", "INSERT_SUBREG", "REG_SEQUENCE":
		return true
	}
	return false
}

package patterns

import (
	"slices"
	"strconv"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// Tree is a node of a rule's source or result, with PatFrags expanded.
type Tree struct {
	Kind     TreeKind
	Op       dag.Op // of an Operation
	Def      *tablegen.Record
	Value    int64 // of an Int
	Children []*Tree
	// Names are what the node is bound to. A Variable in a result refers to its one name.
	Names []string
	// Types holds the types that the node's value may have.
	Types table.TypeSet
	Tests Tests

	stated    bool             // Types was narrowed by an annotation, and so must be checked
	second    *table.TypeSet   // the types of a second result
	transform *tablegen.Record // of the PatLeaf that annotates the node; it applies in a result
}

// TreeKind says what a [Tree] node is.
type TreeKind uint8

// The kinds of node. Those from Instruction on occur only in results.
const (
	Variable  TreeKind = iota // any value
	Int                       // a constant; for a float type, its raw bits
	Operation                 // a DAG node
	Complex                   // a ComplexPattern; its children name its outputs
	Rest                      // all remaining operands
	Instruction
	Transform // an SDNodeXForm
	Builtin   // an operator that the emitter provides, such as REG_SEQUENCE
	Named     // a physical register, a register class or a sub-register index
)

// Tests are the predicates on one node of a source.
type Tests struct {
	Hooks  []*tablegen.Record // PatFrags with code, each bound to a Go function by its name
	Memory *table.MemoryTest
	Flags  dag.Flags
	Bank   table.Bank // where the value must live
	Facts  Facts

	inOrder bool
}

// Facts are the yes-or-no tests on a node.
type Facts uint8

// The facts that a rule can require of a node.
const (
	OneUse   Facts = 1 << iota // only its parent uses it
	Unused                     // nothing uses its first result
	Used                       // something does
	IsScalar                   // it is uniform, and its operands are in scalar registers
	IsVector                   // it is not
)

func (t *Tests) any() bool {
	return len(t.Hooks) > 0 || t.Memory != nil || t.Flags != 0 || t.Bank != table.NoBank || t.Facts != 0
}

// merge adds the tests of o, without changing what t shares with other trees.
func (t *Tests) merge(o *Tests) {
	t.Hooks = append(slices.Clip(t.Hooks), o.Hooks...)
	t.Flags |= o.Flags
	t.Facts |= o.Facts
	t.inOrder = t.inOrder || o.inOrder
	t.Bank = max(t.Bank, o.Bank)
	if t.Memory == nil {
		t.Memory = o.Memory
	} else if o.Memory != nil {
		both := BothMemoryTests(*t.Memory, *o.Memory)
		t.Memory = &both
	}
}

// BothMemoryTests returns the test that a memory operand passes if it passes a and b.
func BothMemoryTests(a, b table.MemoryTest) table.MemoryTest {
	both := table.MemoryTest{
		Spaces: a.Spaces & b.Spaces, Extensions: a.Extensions & b.Extensions,
		MinAlign: max(a.MinAlign, b.MinAlign), Bits: max(a.Bits, b.Bits),
	}
	if a.Bits != 0 && b.Bits != 0 && a.Bits != b.Bits {
		both.Spaces = 0
	}
	return both
}

func (t *Tests) equal(o *Tests) bool {
	return slices.Equal(t.Hooks, o.Hooks) && t.Flags == o.Flags && t.Bank == o.Bank && t.Facts == o.Facts &&
		(t.Memory == o.Memory || t.Memory != nil && o.Memory != nil && *t.Memory == *o.Memory)
}

// Walk calls visit on the node and then on its descendants, left to right.
func (t *Tree) Walk(visit func(*Tree)) {
	visit(t)
	for _, child := range t.Children {
		child.Walk(visit)
	}
}

func (t *Tree) with(children []*Tree) *Tree {
	twin := *t
	twin.Children = children
	return &twin
}

func (t *Tree) clone() *Tree {
	children := make([]*Tree, len(t.Children))
	for i, child := range t.Children {
		children[i] = child.clone()
	}
	return t.with(children)
}

// label names the node in a message.
func (t *Tree) label() string {
	switch {
	case t.Kind == Int:
		return strconv.FormatInt(t.Value, 10)
	case t.Kind == Variable && len(t.Names) > 0:
		return "$" + t.Names[0]
	case t.Def != nil:
		return t.Def.Name()
	}
	return "srcvalue"
}

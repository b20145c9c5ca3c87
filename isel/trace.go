package isel

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Trace records which rule was chosen for each node of a function, and why.
type Trace struct {
	// Nodes is indexed by the source's dag.NodeID.
	Nodes []NodeTrace
	// Code is what was selected. If selection failed it is incomplete, and only for reading.
	Code *Function
	// Stopped says that an error other than a missing rule ended the selection. There is then no
	// code, and the blocks that were not reached have no choices.
	Stopped bool
}

// NodeTrace says what became of one node of the source. A node may be both folded into some users
// and selected by itself for the others. Leaves, copies and dead nodes are neither.
type NodeTrace struct {
	// Choices has the node's own choice, then one for each node that rules added in its place.
	// It is empty if the node needed no rule.
	Choices []Choice
	// FoldedInto lists the nodes whose rules cover this one too.
	FoldedInto []dag.NodeID
}

// Choice is the outcome of matching one node.
type Choice struct {
	Node     string // its name; the nodes that rules add are n1, n2 and so on
	Text     string // the node with its operands
	Rule     Rule   // the winner, if Err is nil
	Bindings []Bound
	// Notes say why the winner's hooks folded less than they might have.
	Notes []string
	// Rivals are the other rules for the node's operation, in rule order, if they were asked for.
	Rivals []Rival
	Err    *Error // no rule matches
}

// Bound is what a name in a rule's source stood for.
type Bound struct {
	Name  string // without the $
	Text  string
	Value dag.Value // dag.NoValue unless it is a value of the source
}

// Rule identifies a rule.
type Rule struct {
	// Index is the rule's place in the order in which rules are tried.
	Index int
	// Name is its record's name or, if that has none, the name of the instruction that it gives.
	Name string
	File string
	Line int
}

func (r Rule) String() string { return fmt.Sprintf("%s (%s:%d)", r.Name, r.File, r.Line) }

// Rival is a rule for a node's operation, and the first reason why it does not apply.
type Rival struct {
	Rule   Rule
	Reason string // empty if it matches
	// Distance grows with how much would have to change for the rule to match. It is 0 if it does.
	Distance int
	// Remote says that the rule is for other types or another kind of access, or that it suits
	// neither the node nor the processor.
	Remote bool
}

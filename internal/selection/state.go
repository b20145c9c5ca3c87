package selection

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// nodeState is what selection knows of a node. That of a leaf starts as zeros.
type nodeState struct {
	choice
	// places says where the results are, once the node has been emitted. Until then the first is
	// the register that a CopyToReg wants the value in.
	places [2]place
	// operands are the first value operands. Where the node has fewer, some are repeated. A copy has its
	// register first, and then any value that it writes.
	operands [table.FilteredOperands]dag.Value
	captures int32 // where its rule's captures start
}

// choice says how a node is selected. It starts as a copy of the one in the node's memo.
type choice struct {
	memo  memoID
	rule  programID
	marks nodeMarks
	banks banks // of a uniform node
}

type nodeMarks uint8

const (
	chained    nodeMarks = 1 << iota // it has a chain
	inVector                         // it is divergent, or reads a vector register
	plain                            // it has no captures: its rule reads the node's own operands
	inFull                           // it takes no short cut: its rule added nodes, or its results leave the graph
	leavesLoop                       // lanes that leave a loop at different times may each take its value along
	needed
	waiting // it is no leaf, and has been neither emitted nor folded into its user
	emitted

	due = needed | waiting
)

func (c *choice) isDue() bool { return c.marks&due == due }

func (c *choice) setEmitted() { c.marks = c.marks&^waiting | emitted }

// indexOf returns the index of a value's node. Having no sign, it takes one check of its bounds.
func indexOf(v dag.Value) uint { return uint(uint32(v) / dag.MaxResults) }

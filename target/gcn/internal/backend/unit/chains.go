package unit

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// Chains knows which accesses a DAG's chains leave in no order, as LLVM's do once it has proved that two
// cannot overlap. The zero Chains knows of none.
type Chains struct {
	turns  []Turn       // by index in Function.Memory
	latest []dag.NodeID // by node: the last access among it and all that it depends on
}

// Turn is the place of an access, or of several, among the nodes. An access is taken to depend on
// all the nodes up to the last access that it does depend on, which makes the test one comparison.
type Turn struct{ first, follows dag.NodeID }

// anyTurn is that of an access which is ordered with every other.
var anyTurn = Turn{first: dag.NoNode, follows: 1<<31 - 1}

// NoTurn is that of no access at all, from which to start a [Turn.With].
var NoTurn = Turn{first: anyTurn.follows, follows: anyTurn.first}

// With returns the turn of the accesses of both.
func (t Turn) With(other Turn) Turn {
	return Turn{min(t.first, other.first), max(t.follows, other.follows)}
}

// MayPass reports whether no access of either depends on one of the other.
func (t Turn) MayPass(other Turn) bool {
	return t.first > other.follows && other.first > t.follows && t.first != other.first
}

// Read takes the chains of the function that the code was selected from.
func (c *Chains) Read(f *dag.Function) {
	isStore := func(m dag.MemOperand) bool { return m.Flags&dag.Writes != 0 }
	if len(f.Memory) < 2 || !slices.ContainsFunc(f.Memory, isStore) {
		return
	}
	nodes := f.Nodes()
	c.turns, c.latest = reuse.Filled(c.turns, len(f.Memory), NoTurn), reuse.Resized(c.latest, len(nodes))
	for b := range f.Blocks {
		block := &f.Blocks[b]
		for id := block.First; id < block.End; id++ {
			n, follows := &nodes[id], block.First-1
			if n.NumOperands() == 0 {
				c.latest[id] = dag.NoNode
				continue
			}
			for _, v := range f.Operands(n) {
				follows = max(follows, c.latest[v.Node()])
			}
			if c.latest[id] = follows; n.Flags&dag.HasMemory != 0 {
				c.latest[id], c.turns[n.Detail()] = id, c.turns[n.Detail()].With(Turn{id, follows})
			}
		}
	}
}

// TurnOf returns the turn of an instruction's access.
func (c *Chains) TurnOf(in *machine.Instr) Turn {
	if at := uint(in.Memory - 1); at < uint(len(c.turns)) && c.turns[at] != NoTurn {
		return c.turns[at]
	}
	return anyTurn
}

// SetTurn gives a turn to a memory operand that has been added to the function.
func (c *Chains) SetTurn(added machine.MemoryRef, t Turn) {
	for len(c.turns) < int(added) {
		c.turns = append(c.turns, anyTurn)
	}
	c.turns[added-1] = t
}

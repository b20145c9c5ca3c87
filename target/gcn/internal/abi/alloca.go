package abi

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/hooks"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// Allocas is the pass that makes the result of a dynamic alloca a lane's address.
//
// Where scratch is a buffer, the stack pointer counts bytes for the whole wave. LLVM 22 gives that very number as
// the pointer, and allows for it only in an access at a constant offset, so p[0] and p[i] differ for i = 0.
type Allocas struct {
	rewrite.Rewriter
	chip *chip.Chip

	// starts has the values of the open block of In at which an allocation starts, each with its unscaled copy.
	starts    map[dag.Value]dag.Value
	isAligned bool // one of them was rounded up
}

// NewAllocas returns the pass for a processor.
func NewAllocas(c *chip.Chip) *Allocas { return &Allocas{chip: c} }

// Applies reports whether f has such an alloca.
func (a *Allocas) Applies(f *dag.Function) bool {
	isDynamic := func(object dag.StackObject) bool { return object.Size == dag.VariableSize }
	return slices.ContainsFunc(f.Stack, isDynamic) && !a.chip.FlatScratch()
}

// Lower makes out from f. Lowering out again changes nothing.
func (a *Allocas) Lower(f, out *dag.Function) *rewrite.Refusal {
	a.Begin(f, out)
	for _, b := range f.Blocks {
		a.OpenBlock(b)
		a.findStarts(b)
		for id := b.First; id < b.End; id++ {
			a.lowerNode(id)
		}
	}
	return a.Done()
}

// findStarts finds what each write of the stack pointer adds its size to: the old one, or that rounded up.
func (a *Allocas) findStarts(b dag.Block) {
	a.starts, a.isAligned = map[dag.Value]dag.Value{}, false
	for id := b.First; id < b.End; id++ {
		path := a.pathOf(a.In.Node(id))
		if len(path) == 0 {
			continue
		}
		start := path[len(path)-1]
		if at := slices.IndexFunc(path, func(v dag.Value) bool { return a.In.Def(v).Op == dag.And }); at >= 0 {
			start, a.isAligned = path[at], true
		}
		a.starts[start] = dag.NoValue
	}
}

// pathOf returns the values by which a write of the stack pointer comes from a read of it, the read last.
// It returns nil for any other node.
func (a *Allocas) pathOf(n *dag.Node) []dag.Value {
	const longest = 6 // the read, two steps to align it, the sum and the read back, and one to spare
	if n.Op != dag.CopyToReg || !hooks.CopiesStackPointer(a.In, n) {
		return nil
	}
	return a.pathFrom(a.In.Operand(n, 2), longest)
}

func (a *Allocas) pathFrom(v dag.Value, steps int) []dag.Value {
	n := a.In.Def(v)
	if n.Op == dag.CopyFromReg && hooks.CopiesStackPointer(a.In, n) {
		return []dag.Value{v}
	}
	isStep := n.Op == dag.Add || n.Op == dag.Or || n.Op == dag.And || a.In.OpName(n.Op) == "llvm.amdgcn.readfirstlane"
	for i := 0; isStep && steps > 1 && i < n.NumOperands(); i++ {
		if rest := a.pathFrom(a.In.Operand(n, i), steps-1); rest != nil {
			return append([]dag.Value{v}, rest...)
		}
	}
	return nil
}

func (a *Allocas) lowerNode(id dag.NodeID) {
	n, forLane := a.In.Node(id), a.Ops.Lookup("AMDGPUISD::WAVE_ADDRESS")
	switch path := a.pathOf(n); {
	case path != nil:
		a.copyWith(id, path[0], a.unscaled(path))
	case n.Op == forLane:
		operand := a.In.Operand(n, 0)
		a.copyWith(id, operand, a.unscaled([]dag.Value{operand}))
	default:
		a.CopyNode(id, a.Value)
	}
	// LLVM took the low bits of an aligned start for zeros, and a lane's address has fewer of those.
	if a.isAligned && n.Op == dag.Or && n.Flags&dag.Disjoint != 0 {
		sum := a.Def(a.Value(id.Value(0)))
		sum.Op, sum.Flags = dag.Add, sum.Flags&^dag.Disjoint
	}
	if _, isStart := a.starts[id.Value(0)]; isStart {
		a.starts[id.Value(0)] = a.Value(id.Value(0))
		a.Define(id.Value(0), a.Op(forLane, dag.I32, a.Value(id.Value(0))))
	}
}

// unscaled computes the first value of a path anew, from the start as the stack pointer counts.
func (a *Allocas) unscaled(path []dag.Value) dag.Value {
	if start, isStart := a.starts[path[0]]; isStart {
		return start
	}
	scaled := a.Value(path[0])
	if len(path) == 1 {
		return scaled
	}
	a.copyWith(path[0].Node(), path[1], a.unscaled(path[1:]))
	anew := a.Value(path[0])
	a.Define(path[0], scaled) // a pointer may be the same sum
	return anew
}

// copyWith copies a node with one operand replaced.
func (a *Allocas) copyWith(id dag.NodeID, operand, replacement dag.Value) {
	a.CopyNode(id, func(v dag.Value) dag.Value {
		if v == operand {
			return replacement
		}
		return a.Value(v)
	})
}

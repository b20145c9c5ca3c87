// Package rewrite holds what the lowering passes share: a dag.Builder that knows which new value
// stands for each value of the function being rewritten.
package rewrite

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// Refusal says why a pass cannot lower a function.
type Refusal struct {
	Node  dag.NodeID // of the pass's input; dag.NoNode if the cause is not in one node
	Cause string
}

// Rewriter makes one function from another. The zero Rewriter is ready for [Rewriter.Begin], and
// reuses its memory each time.
type Rewriter struct {
	dag.Builder
	In *dag.Function

	at       dag.NodeID
	values   []dag.Value // by value of In
	operands []dag.Value
	refusal  *Refusal
}

// Begin starts to make out from in.
func (r *Rewriter) Begin(in, out *dag.Function) {
	r.Rewrite(in, out)
	r.In, r.at, r.refusal = in, dag.NoNode, nil
	r.values = reuse.Resized(r.values, in.Len()*dag.MaxResults)
}

// Done ends the rewrite. If it returns a refusal, the result must be dropped.
func (r *Rewriter) Done() *Refusal {
	r.End()
	r.In = nil
	return r.refusal
}

// At says which node of In is being rewritten. New nodes get its name and its place in the text.
func (r *Rewriter) At(id dag.NodeID) {
	r.at = id
	r.From(id)
}

// Refuse notes that the node being rewritten cannot be. The pass may go on: the first refusal is kept.
func (r *Rewriter) Refuse(format string, args ...any) {
	if r.refusal == nil {
		r.refusal = &Refusal{r.at, fmt.Sprintf(format, args...)}
	}
}

// Refused reports whether [Rewriter.Refuse] has been called.
func (r *Rewriter) Refused() bool { return r.refusal != nil }

// Value returns what stands for a value of In in the open block.
func (r *Rewriter) Value(v dag.Value) dag.Value {
	switch n := r.In.Def(v); {
	case n.Op.IsLeaf():
		return r.Leaf(n.Op, n.Types[0], n.Bits())
	case n.Op == dag.EntryToken:
		return r.Entry().Node().Value(v.Result())
	}
	return r.values[v]
}

// Define says what stands for a value of In.
func (r *Rewriter) Define(v, as dag.Value) { r.values[v] = as }

// Defined returns what [Rewriter.Define] was given for a value, even for a leaf.
func (r *Rewriter) Defined(v dag.Value) dag.Value { return r.values[v] }

// Replace says what stands for the first result of a node of In, and lets it leave the graph if that did.
func (r *Rewriter) Replace(id dag.NodeID, as dag.Value) {
	if r.In.Node(id).Flags&dag.Escapes != 0 {
		as = r.Add(dag.Node{Op: dag.Freeze, Flags: dag.Escapes, Types: dag.Types{r.Type(as)}}, 0, as).Value(0)
	}
	r.Define(id.Value(0), as)
}

// IsImplied reports whether [Rewriter.Value] makes a node when it is needed, so that it is not copied.
func IsImplied(n *dag.Node) bool { return n.Op <= dag.EntryToken }

// Keep copies a node of In, with the operands that stand for its own. Every node of the block must be kept or
// defined, in order. What the open block has done before In's entry token is kept comes before all the rest.
func (r *Rewriter) Keep(id dag.NodeID) {
	n := &r.In.Nodes()[id]
	switch {
	case n.Op.IsLeaf():
	case n.Op == dag.EntryToken:
		r.Define(id.Value(0), r.LastEffect())
		r.Define(id.Value(1), r.Entry().Node().Value(1))
	default:
		r.at = id
		r.continueChain(n, r.CopyMapped(id, r.values))
	}
}

// continueChain notes the side effect, if any, of the copy of a node.
func (r *Rewriter) continueChain(n *dag.Node, copied dag.NodeID) {
	for result := 0; result < dag.MaxResults && n.Types[result] != dag.NoType; result++ {
		// A plain read of a register waits for no side effect, so it does not stand for them all.
		if n.Types[result] == dag.Chain && (n.Op != dag.CopyFromReg || n.Uses(result) > 0) {
			r.Chain = copied.Value(result)
		}
	}
}

// CopyNode is [Rewriter.Keep] for a pass that may have to make the operands. value gives what stands for
// each, and must give the same each time.
func (r *Rewriter) CopyNode(id dag.NodeID, value func(dag.Value) dag.Value) {
	n := r.In.Node(id)
	if IsImplied(n) {
		return
	}
	r.At(id)
	if n.Types[1] == dag.Glue || n.Types[2] == dag.Glue {
		r.prepareGlued(id, value)
	}
	r.operands = r.operands[:0]
	for _, v := range r.In.Operands(n) {
		r.operands = append(r.operands, value(v))
	}
	copied := r.Copy(id, r.operands...)
	for result := range dag.MaxResults {
		r.Define(id.Value(result), copied.Value(result))
	}
	r.continueChain(n, copied)
}

// prepareGlued gets the operands of a glued run that starts at a node, so that no new node comes within it.
func (r *Rewriter) prepareGlued(id dag.NodeID, value func(dag.Value) dag.Value) {
	if r.gluedTo(id) != dag.NoNode {
		return
	}
	_, last := r.GluedRun(id)
	for member := id + 1; member <= last; member++ {
		if n := r.In.Node(member); !n.Op.IsLeaf() {
			for _, v := range r.In.Operands(n) {
				if v.Node() < id || r.In.Def(v).Op.IsLeaf() {
					value(v)
				}
			}
		}
	}
}

// gluedTo returns the node of In whose glue a node takes, or NoNode.
func (r *Rewriter) gluedTo(id dag.NodeID) dag.NodeID {
	n := r.In.Node(id)
	if n.NumOperands() == 0 {
		return dag.NoNode
	}
	if v := r.In.Operand(n, n.NumOperands()-1); r.In.Type(v) == dag.Glue && r.In.Def(v).Op != dag.EntryToken {
		return v.Node()
	}
	return dag.NoNode
}

// GluedRun returns the first and the last of the nodes of In that glue joins to one.
func (r *Rewriter) GluedRun(id dag.NodeID) (first, last dag.NodeID) {
	first, last = id, id
	for r.gluedTo(first) != dag.NoNode {
		first = r.gluedTo(first)
	}
	for next := id + 1; int(next) < r.In.Len(); next++ {
		if r.In.Node(next).Op.IsLeaf() {
			continue
		}
		if r.gluedTo(next) != last {
			break
		}
		last = next
	}
	return first, last
}

// Save puts a value in a new register, after the open block's side effects.
func (r *Rewriter) Save(v dag.Value) dag.Reg {
	reg := r.NewReg(r.Type(v), r.Def(v).Divergent())
	r.Chain = r.Write(r.LastEffect(), reg, v)
	return reg
}

// With applies an integer operation to a value and a constant.
func (r *Rewriter) With(op dag.Op, v dag.Value, n int64) dag.Value {
	t := r.Type(v)
	return r.Op(op, t, v, r.Int(t, n))
}

// Compare returns the i1 that says whether two scalars meet a condition code.
func (r *Rewriter) Compare(a dag.Value, code dag.Op, b dag.Value) dag.Value {
	return r.Op(dag.SetCC, dag.I1, a, b, r.Leaf(code, dag.Chain, 0))
}

// Label returns the leaf that names a block of the result.
func (r *Rewriter) Label(block dag.BlockID) dag.Value {
	return r.Leaf(dag.BasicBlock, dag.Chain, int64(block))
}

// Register returns the register that a CopyFromReg or a CopyToReg names.
func Register(f *dag.Function, n *dag.Node) dag.Reg { return dag.Reg(f.Def(f.Operand(n, 1)).Bits()) }

// The low bits of a condition code's number, which say on which outcomes of a comparison it holds.
const (
	IfEqual = 1 << iota
	IfGreater
	IfLess
	IfUnordered
)

// Inverse returns the condition code that holds just where another does not.
func Inverse(code dag.Op, compared dag.Type) dag.Op {
	flipped := dag.Op(IfEqual | IfGreater | IfLess)
	if compared.IsFloat() {
		flipped |= IfUnordered
	}
	return dag.SetFalse + ((code - dag.SetFalse) ^ flipped)
}

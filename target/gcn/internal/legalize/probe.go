package legalize

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/selection"
)

// shape is all that decides whether the rules select a generic node.
type shape struct {
	op       dag.Op
	results  dag.Types
	count    int             // of value operands; those past the last in the array are like it
	operands [4]operandShape // without the chain
	memory   dag.MemOperand  // without its strings
	flags    dag.Flags
	mode     dag.Mode
	unused   bool
}

// shapingFlags are the flags for which an operation may have rules of its own.
const shapingFlags = dag.ApproxFunc | dag.AllowReciprocal

// operandShape is a leaf that the rules look into, or else any value of a type.
type operandShape struct {
	t    dag.Type
	leaf dag.Op
	bits int64
}

// operandShapeOf returns the shape of an operand of op.
func operandShapeOf(f *dag.Function, op dag.Op, v dag.Value, isLast bool) operandShape {
	switch def := f.Def(v); {
	case def.Op >= dag.ValueType && def.Op.IsLeaf(): // which takes in the condition codes
		return operandShape{dag.Chain, def.Op, def.Bits()}
	case isLast && def.Op.IsConstant() && takesIndex(op):
		return operandShape{t: def.Types[0], leaf: dag.Constant}
	}
	return operandShape{t: f.Type(v)}
}

func takesIndex(op dag.Op) bool {
	return op == dag.ExtractElement || op == dag.InsertElement || op == dag.ExtractSubvector ||
		op == dag.InsertSubvector
}

// add appends an operand, and reports whether a legal node can have it.
func (s *shape) add(o operandShape) bool {
	at := min(s.count, len(s.operands)-1)
	fits := isCarrier[o.t] && (at == s.count || o == s.operands[at])
	s.operands[at] = o
	s.count++
	return fits
}

// selectsNode reports whether the rules select a generic node of f on its own.
func (p *Pass) selectsNode(f *dag.Function, n *dag.Node) bool {
	s := shape{op: n.Op, results: n.Types, flags: n.Flags & shapingFlags, mode: f.Mode}
	operands, fits := f.Operands(n), isCarrier[n.Types[0]]
	if m := f.MemOperand(n); m != nil {
		s.memory, s.flags, s.unused = *m, n.Flags&dag.Divergent, n.Types[0].IsValue() && n.Uses(0) == 0
		operands = operands[1:]
	}
	for i, v := range operands {
		fits = s.add(operandShapeOf(f, n.Op, v, i == len(operands)-1)) && fits
	}
	return fits && (isTied(f, n) || s.memory.Flags != 0 && p.engine.MatchesAlone(f, n) || p.selects(s))
}

// isTied reports whether a node has glue, or a chain that is not that of an access. It cannot be taken apart.
func isTied(f *dag.Function, n *dag.Node) bool {
	takesGlue := f.Type(f.Operand(n, n.NumOperands()-1)) == dag.Glue
	return takesGlue || slices.Contains(n.Types[:], dag.Glue) || n.HasChain() && n.Flags&dag.HasMemory == 0
}

// selects reports whether the rules select a node of the shape, both as its flags say and, if it
// is no access, when divergent. It finds out by selecting a function of that one node.
func (p *Pass) selects(s shape) bool {
	s.memory.Scope, s.memory.Pointer, s.memory.Metadata = "", "", ""
	p.mutex.RLock()
	answer, known := p.answers[s]
	p.mutex.RUnlock()
	if known {
		return answer
	}
	answer = p.tryShape(s, s.flags) && (s.memory.Flags != 0 || p.tryShape(s, s.flags|dag.Divergent))
	p.mutex.Lock()
	p.answers[s] = answer
	p.mutex.Unlock()
	return answer
}

// prober builds the small functions on which the rules are tried.
type prober struct {
	dag.Builder
	function dag.Function
}

func (b *prober) begin(ops *dag.OpSet, mode dag.Mode) {
	old := &b.function
	old.Reset()
	b.function = dag.Function{
		Graph: old.Graph, Ops: ops, Mode: mode,
		Regs: old.Regs[:0], Blocks: old.Blocks[:0], Memory: old.Memory[:0], Masks: old.Masks[:0],
	}
	b.Start(&b.function)
	b.NewBlock()
}

// unknown returns a value of which the rules know only the type and the divergence.
func (b *prober) unknown(t dag.Type, flags dag.Flags) dag.Value {
	reg := b.NewReg(t, flags&dag.Divergent != 0)
	b.Chain = b.Write(b.LastEffect(), reg, b.Leaf(dag.Undef, t, 0))
	return b.Effect(dag.CopyFromReg, t, b.Leaf(dag.Register, t, int64(reg)))
}

func (b *prober) isSelectedBy(engine *selection.Worker) bool {
	b.End()
	return engine.CanSelect(&b.function)
}

func (p *Pass) tryShape(s shape, flags dag.Flags) bool {
	b := &p.prober
	b.begin(p.ops, s.mode)
	operands := make([]dag.Value, s.count, s.count+1)
	for i := range operands {
		if o := s.operands[min(i, len(s.operands)-1)]; o.leaf != dag.NoOp {
			operands[i] = b.Leaf(o.leaf, o.t, o.bits)
		} else {
			operands[i] = b.unknown(o.t, flags)
		}
	}
	n := dag.Node{Op: s.op, Types: s.results, Flags: flags}
	if !s.unused {
		n.Flags |= dag.Escapes
	}
	if s.memory.Flags != 0 {
		b.Access(n, s.memory, slices.Insert(operands, 0, b.Entry())...)
	} else {
		b.Masks = reuse.Cleared(b.Masks, s.results[0].Lanes())
		b.Add(n, 0, operands...)
	}
	return b.isSelectedBy(p.engine)
}

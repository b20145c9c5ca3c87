package legalize

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
)

// shape is all that decides whether the rules select a generic node.
type shape struct {
	op       dag.Op
	results  types
	count    int             // of value operands; those past the last in the array are like it
	operands [4]operandShape // without the chain
	memory   dag.MemOperand  // without its strings
	flags    dag.Flags
	mode     dag.Mode
	unused   bool
}

// operandShape is a leaf that the rules look into, or else any value of a type.
type operandShape struct {
	t    dag.Type
	leaf dag.Op
	bits int64
}

func shapeOf(op dag.Op, results types, operands ...dag.Type) shape {
	s := shape{op: op, results: results, count: len(operands)}
	for i, t := range operands[:min(len(operands), len(s.operands))] {
		s.operands[i].t = t
	}
	return s
}

// selects reports whether the rules select a node of the shape, both as its flags say and, if it
// is no access, when divergent. It finds out by selecting a function of that one node.
func (r *rewriter) selects(s shape) bool {
	s.mode, s.memory.Scope, s.memory.Pointer, s.memory.Metadata = r.in.Mode, "", "", ""
	r.mutex.RLock()
	answer, known := r.answers[s]
	r.mutex.RUnlock()
	if !known {
		answer = r.try(s, s.flags) && (s.memory.Flags != 0 || r.try(s, s.flags|dag.Divergent))
		r.mutex.Lock()
		r.answers[s] = answer
		r.mutex.Unlock()
	}
	return answer
}

func (l *Legalizer) try(s shape, flags dag.Flags) bool {
	f := &dag.Function{Ops: l.ops, Mode: s.mode, Masks: make([]int8, s.results[0].Lanes()), Memory: []dag.MemOperand{s.memory}}
	r := &rewriter{Legalizer: l, in: f, out: f}
	chain := r.node(dag.EntryToken, dag.Chain)
	var operands []dag.Value
	if s.memory.Flags != 0 {
		operands, flags = append(operands, chain), flags|dag.HasMemory
	}
	for i := range s.count {
		o := s.operands[min(i, len(s.operands)-1)]
		if o.leaf != dag.NoOp {
			operands = append(operands, r.leaf(o.leaf, o.t, o.bits))
			continue
		}
		reg := dag.Reg(len(f.Regs))
		f.Regs = append(f.Regs, dag.VirtualReg{Number: uint32(reg), Type: o.t, Divergent: flags&dag.Divergent != 0})
		chain = r.writeRegister(chain, reg, r.leaf(dag.Undef, o.t, 0))
		operands = append(operands, r.readRegister(chain, reg))
	}
	if !s.unused {
		flags |= dag.Escapes
	}
	r.add(dag.Node{Op: s.op, Types: s.results, Flags: flags}, 0, operands...)
	f.Blocks = []dag.Block{{End: dag.NodeID(f.Len())}}
	return l.engine.Try(f, new(isel.Function)) == nil
}

// selectsAccess reports whether the rules select an access with the given value operands.
func (r *rewriter) selectsAccess(n *dag.Node, m dag.MemOperand, unused bool, operands ...dag.Type) bool {
	s := shapeOf(n.Op, n.Types, operands...)
	s.memory, s.flags, s.unused = m, n.Flags&dag.Divergent, unused
	return r.selects(s)
}

// selectsAsWritten reports whether the rules select an access of the source.
func (r *rewriter) selectsAsWritten(n *dag.Node) bool {
	var operands []dag.Type
	for _, v := range r.in.Operands(n) {
		if t := r.in.Type(v); t.IsValue() {
			operands = append(operands, t)
		}
	}
	return r.selectsAccess(n, *r.in.MemOperand(n), n.Types[0].IsValue() && n.Uses(0) == 0, operands...)
}

package legalize

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
)

// rewriter builds one function from another, node by node.
type rewriter struct {
	*Legalizer
	in, out *dag.Function
	at      dag.NodeID // the node of in that is being rewritten

	// For each node of in and of out, the node of the caller's function that it came from.
	// earlier is nil if in is that function.
	earlier, sources []dag.NodeID

	refused dag.NodeID
	refusal string
}

// start makes out a copy of in with no nodes and no blocks.
func (r *rewriter) start() {
	graph, origins := r.out.Graph, r.out.Origins[:0]
	graph.Reset()
	*r.out = *r.in
	r.out.Graph, r.out.Blocks, r.out.Origins = graph, nil, origins
	r.out.Regs, r.out.Memory = slices.Clone(r.in.Regs), slices.Clip(r.in.Memory)
}

func (r *rewriter) source() dag.NodeID {
	if r.earlier == nil {
		return r.at
	}
	return r.earlier[r.at]
}

func (r *rewriter) noteOrigin() {
	r.sources = append(r.sources, r.source())
	if len(r.in.Origins) > 0 {
		r.out.Origins = append(r.out.Origins, r.in.Origins[r.at])
	}
}

func (r *rewriter) leaf(op dag.Op, t dag.Type, bits int64) dag.Value {
	r.noteOrigin()
	return r.out.AddLeaf(op, t, bits)
}

func (r *rewriter) integer(t dag.Type, n int64) dag.Value {
	spare := max(64-t.Bits(), 0)
	return r.leaf(dag.Constant, t, n<<spare>>spare)
}

// add appends a node as it is. The results of one that escapes count as used.
func (r *rewriter) add(n dag.Node, detail uint32, operands ...dag.Value) dag.NodeID {
	r.noteOrigin()
	id := r.out.AddNode(n, detail, operands...)
	for i, t := range n.Types {
		if n.Flags&dag.Escapes != 0 && t.IsValue() {
			r.out.Use(id.Value(i))
		}
	}
	return id
}

type types = [dag.MaxResults]dag.Type

// derive appends a node that is divergent if a value operand is, unless its operation says otherwise.
func (r *rewriter) derive(n dag.Node, detail uint32, operands ...dag.Value) dag.NodeID {
	for _, v := range operands {
		if r.out.Type(v).IsValue() {
			n.Flags |= r.out.Def(v).Flags & dag.Divergent
		}
	}
	if r.ops.Info(n.Op).Properties&dag.AlwaysUniform != 0 {
		n.Flags &^= dag.Divergent
	}
	return r.add(n, detail, operands...)
}

// node appends a node with one result.
func (r *rewriter) node(op dag.Op, t dag.Type, operands ...dag.Value) dag.Value {
	return r.derive(dag.Node{Op: op, Types: types{t}}, 0, operands...).Value(0)
}

// access appends a node with a new memory operand.
func (r *rewriter) access(n dag.Node, m dag.MemOperand, operands ...dag.Value) dag.NodeID {
	r.out.Memory = append(r.out.Memory, m)
	n.Flags |= dag.HasMemory
	return r.derive(n, uint32(len(r.out.Memory)-1), operands...)
}

func (r *rewriter) cast(v dag.Value, t dag.Type) dag.Value {
	if r.out.Type(v) == t {
		return v
	}
	return r.node(dag.Bitcast, t, v)
}

func (r *rewriter) readRegister(chain dag.Value, reg dag.Reg) dag.Value {
	declared := r.out.Regs[reg]
	n := dag.Node{Op: dag.CopyFromReg, Types: types{declared.Type, dag.Chain}}
	if declared.Divergent {
		n.Flags = dag.Divergent
	}
	return r.add(n, 0, chain, r.leaf(dag.Register, declared.Type, int64(reg))).Value(0)
}

func (r *rewriter) writeRegister(chain dag.Value, reg dag.Reg, v dag.Value) dag.Value {
	return r.node(dag.CopyToReg, dag.Chain, chain, r.leaf(dag.Register, r.out.Type(v), int64(reg)), v)
}

// registerOf returns the register that a CopyFromReg or a CopyToReg names.
func registerOf(f *dag.Function, n *dag.Node) dag.Reg { return dag.Reg(f.Def(f.Operand(n, 1)).Bits()) }

package legalize

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/image"
)

var descriptorType = dag.Vector(dag.I32, 4)

// scalarOperands returns the positions of the divergent operands that a call, a buffer access or
// an image instruction reads from scalar registers.
func scalarOperands(f *dag.Function, n *dag.Node, class opClass) (positions []int) {
	if class == imageInstruction {
		return divergentDescriptors(f, n)
	}
	if class == scalarBufferLoad && f.Def(f.Operand(n, 0)).Divergent() {
		return []int{0}
	}
	if !n.Divergent() || n.NumOperands() < 2 || f.Type(f.Operand(n, 0)) != dag.Chain {
		return nil
	}
	operands := f.Operands(n)
	scalar := [2]int{1, len(operands)} // a call's target
	if class != call {
		// Any data come before the descriptor. A node has an index and an offset between that
		// and soffset, and an instruction has nothing.
		scalar[0] = len(operands)
		for i, v := range operands {
			if f.Type(v) == descriptorType && class == bufferNode {
				scalar = [2]int{i, i + 3}
			} else if f.Type(v) == descriptorType {
				scalar = [2]int{i, i + 1}
			}
		}
	}
	for _, i := range scalar {
		if i >= len(operands) || !f.Def(operands[i]).Divergent() {
			continue
		}
		if t := f.Type(operands[i]); t == dag.I32 || t == dag.I64 || t == descriptorType {
			positions = append(positions, i)
		}
	}
	return positions
}

func divergentDescriptors(f *dag.Function, n *dag.Node) (positions []int) {
	opcode, _ := image.Parse(f.OpName(n.Op))
	layout := opcode.LayoutOf(f, n)
	for i := max(layout.Descriptors, 0); i < layout.Fields; i++ {
		if v := f.Operand(n, i); f.Def(v).Divergent() && image.IsDescriptor(f.Type(v)) {
			positions = append(positions, i)
		}
	}
	return positions
}

// waterfall runs a node once for each value that its scalar operands have among the active lanes.
func (p *looper) waterfall(c cut) {
	n := p.In.Node(c.node)
	active := p.Save(p.Effect(p.ops.Lookup("waterfall.begin"), p.masks.Type))

	p.nextPart()
	positions := scalarOperands(p.In, n, p.classOf(p.In, n.Op))
	uniform, matches := make([]dag.Value, len(positions)), dag.NoValue
	for i, position := range positions {
		uniform[i] = p.firstLane(p.operand(n, position), &matches)
	}
	remaining := p.Effect(p.ops.Lookup("waterfall.enter"), p.masks.Type, matches)

	if c.callStart != dag.NoNode {
		p.copyNode(c.callStart, p.value)
	}
	for id := c.first; id <= c.last; id++ {
		p.copyNode(id, func(v dag.Value) dag.Value {
			// In the lanes that are active, the first lane's value serves for any use of the operand.
			if i := slices.IndexFunc(positions, func(at int) bool { return p.In.Operand(n, at) == v }); i >= 0 {
				return uniform[i]
			}
			return p.value(v)
		})
	}
	for _, v := range p.pending {
		p.Def(p.Value(v)).Flags |= dag.Divergent // each pass gives its own lanes their value
	}
	p.At(c.node)
	p.saveLive(c.last + 1)
	p.Effect(p.ops.Lookup("waterfall.repeat"), dag.NoType, remaining, p.Label(p.current()))
	p.nextPart(p.current())
	// llc would put spills ahead of a plain copy to EXEC, where no lane is active.
	p.masks.Rejoin(active)
}

// firstLane returns the first active lane's value, and narrows matches to the lanes that share it.
func (p *looper) firstLane(v dag.Value, matches *dag.Value) dag.Value {
	if t := p.Type(v); image.IsDescriptor(t) {
		pairs := make([]dag.Value, t.Lanes()/2)
		inPairs := dag.Vector(dag.I64, len(pairs))
		for i := range pairs {
			pair := p.Op(dag.ExtractElement, dag.I64, p.Cast(v, inPairs), p.Int(dag.I32, int64(i)))
			pairs[i] = p.firstLane(pair, matches)
		}
		return p.Cast(p.Op(dag.BuildVector, inPairs, pairs...), t)
	}
	first := p.masks.FirstLane(v)
	same := p.Compare(first, dag.SetEQ, v)
	if *matches != dag.NoValue {
		same = p.Op(dag.And, dag.I1, *matches, same)
	}
	*matches = same
	return first
}

package legalize

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
)

const callName = "AMDGPUISD::CALL"

var descriptorType = dag.Vector(dag.I32, 4)

// mustBeUniform returns the positions of the divergent operands that a call or a buffer access
// reads from scalar registers.
func (p *looper) mustBeUniform(n *dag.Node) (positions []int) {
	if n.Op < dag.FirstTargetOp || n.NumOperands() < 2 || p.in.Type(p.in.Operand(n, 0)) != dag.Chain {
		return nil
	}
	name, operands := p.in.OpName(n.Op), p.in.Operands(n)
	var scalar []int
	if name == callName {
		scalar = []int{1}
	} else if bare, isNode := strings.CutPrefix(name, "AMDGPUISD::"); strings.HasPrefix(strings.TrimPrefix(bare, "T"), "BUFFER_") {
		// Any data come before the descriptor. A node has an index and an offset between that
		// and soffset, and an instruction has nothing.
		for i, v := range operands {
			if p.in.Type(v) == descriptorType && isNode {
				scalar = []int{i, i + 3}
			} else if p.in.Type(v) == descriptorType {
				scalar = []int{i, i + 1}
			}
		}
	}
	for _, i := range scalar {
		if i < len(operands) && p.in.Def(operands[i]).Divergent() {
			if t := p.in.Type(operands[i]); t == dag.I32 || t == dag.I64 || t == descriptorType {
				positions = append(positions, i)
			}
		}
	}
	return positions
}

// waterfall runs a node once for each value that its scalar operands have among the active lanes.
func (p *looper) waterfall(l loop) {
	p.at = l.node
	n := p.in.Node(l.node)
	p.saveLive(l.first)
	active := p.save(p.effect("waterfall.begin", p.maskType()))
	p.fallThrough(false)

	matches, uniform := dag.NoValue, map[int]dag.Value{}
	firstLane := func(v dag.Value) dag.Value {
		first := p.node(p.ops.Lookup("llvm.amdgcn.readfirstlane"), p.out.Type(v), v)
		if same := p.equal(first, v); matches == dag.NoValue {
			matches = same
		} else {
			matches = p.node(dag.And, dag.I1, matches, same)
		}
		return first
	}
	for _, i := range p.mustBeUniform(n) {
		v := p.value(p.in.Operand(n, i))
		if p.out.Type(v) != descriptorType {
			uniform[i] = firstLane(v)
			continue
		}
		pair := dag.Vector(dag.I64, 2)
		half := func(i int64) dag.Value {
			return firstLane(p.node(dag.ExtractElement, dag.I64, p.cast(v, pair), p.integer(dag.I32, i)))
		}
		uniform[i] = p.cast(p.node(dag.BuildVector, pair, half(0), half(1)), descriptorType)
	}
	remaining := p.effect("waterfall.enter", p.maskType(), matches)
	if l.callStart != noNode {
		p.copyNode(l.callStart, nil)
	}
	for id := l.first; id <= l.last; id++ {
		if id == l.node {
			p.copyNode(id, uniform)
		} else {
			p.copyNode(id, nil)
		}
	}
	for _, v := range p.pending {
		p.out.Def(p.copies[v].value).Flags |= dag.Divergent // each pass gives its own lanes their value
	}
	p.saveLive(l.last + 1)
	p.effect("waterfall.repeat", dag.NoType, remaining, p.leaf(dag.BasicBlock, dag.Chain, int64(p.current())))
	p.fallThrough(true)
	// llc would put spills ahead of a plain copy to EXEC, where no lane is active.
	p.effect("SI_END_CF", dag.NoType, p.restore(active))
}

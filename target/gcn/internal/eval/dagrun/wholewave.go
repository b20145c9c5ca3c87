package dagrun

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// In final code, what feeds llvm.amdgcn.strict.wwm runs with every lane on. Selected code only marks the
// end of such a computation, so there both sides run it in the active lanes.

const setInactive = "llvm.amdgcn.set.inactive"

func (p *Program) findWholeWaveNodes() {
	for id := dag.NodeID(p.f.Len() - 1); id >= 0; id-- {
		n := p.f.Node(id)
		if n.Op < dag.FirstTargetOp && !p.wholeWave[id] {
			continue
		}
		name := p.f.OpName(n.Op)
		if name == setInactive || !p.wholeWave[id] && name != "llvm.amdgcn.strict.wwm" && name != "llvm.amdgcn.wwm" {
			continue
		}
		if p.wholeWave == nil {
			p.wholeWave = map[dag.NodeID]bool{}
		}
		for _, v := range p.f.Operands(n) {
			if def := p.f.Def(v); !def.Op.IsLeaf() && !def.HasChain() {
				p.wholeWave[v.Node()] = true
			}
		}
	}
}

// compileForWholeWave is compile for a node that runs in every lane. What it takes from any other node is
// undefined in the lanes that are not active.
func (n *node) compileForWholeWave() (func(), error) {
	var partial []edge
	for i, v := range n.operands {
		if !n.f.Def(v).Op.IsLeaf() && !n.wholeWave[v.Node()] {
			partial = append(partial, edge{n.in[i], n.newValue(n.in[i].Type)})
			n.in[i] = partial[len(partial)-1].to
		}
	}
	run, err := n.compile()
	setsInactive := n.f.OpName(n.Op) == setInactive && len(n.in) == 2
	return func() {
		for _, e := range partial {
			e.to.forget()
			n.assign(e.to, e.from, n.Exec)
		}
		active := n.Exec
		if setsInactive {
			n.assign(n.out, n.in[1], n.CPU.AllLanes())
			n.assign(n.out, n.in[0], active)
		} else if run != nil {
			n.runFor(n.CPU.AllLanes(), run)
		}
	}, err
}

func (p *Program) runFor(lanes wave.Mask, run func()) {
	exec, focus := p.Exec, p.focus
	p.Exec, p.focus = lanes, lanes
	run()
	p.Exec, p.focus = exec, focus
}

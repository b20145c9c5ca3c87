package structure

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// IsIrreducible reports whether f has a loop with several entries.
func (p *Pass) IsIrreducible(f *dag.Function) bool {
	p.readEndings(f)
	p.analyze()
	return p.graph.Irreducible()
}

// dispatcher is the new header of a loop with several entries. Every edge into the loop, and every
// edge to its old header, comes here with the number of the block that it is for. The dispatcher
// has one gate for each such block, and tries them in turn.
type dispatcher struct {
	first    dag.BlockID
	gates    []*route
	arrivals []*route
	wanted   dag.Reg
}

// route is a step on the way to a target: a block that names the target, and jumps to a dispatcher
// or, if that is nil, to the target itself.
type route struct {
	block, target dag.BlockID
	next          *dispatcher
	values        []dag.Reg // for the target's phis
	number        dag.Reg
}

// reducer is the state of [Pass.Reduce].
type reducer struct {
	*Pass
	byHeader    []*dispatcher
	dispatchers []*dispatcher
	edges       []*route    // those that replace edges of the source
	phis        [][]dag.Phi // by block of the source
	undefined   [dag.NumTypes]dag.Reg
}

// Reduce makes out from f, which [Pass.IsIrreducible] has just accepted.
func (p *Pass) Reduce(f, out *dag.Function) *rewrite.Refusal {
	p.begin(f, out)
	r := reducer{Pass: p, byHeader: make([]*dispatcher, len(f.Blocks)), phis: make([][]dag.Phi, len(f.Blocks))}
	r.findDispatchers()
	for i := range f.Blocks {
		r.routeEdgesTo(dag.BlockID(i))
	}
	next := dag.BlockID(len(f.Blocks) + len(r.edges))
	for _, d := range r.dispatchers {
		d.first = next
		for _, gate := range d.gates {
			gate.block, next = next+1, next+2
		}
		last := d.gates[len(d.gates)-1] // it needs no test
		last.block, next = last.block-1, next-1
	}
	r.write()
	return p.finish()
}

// outermostEntered returns the header of the outermost loop that an edge enters, or None. Each loop
// that it enters past the header gets a dispatcher.
func (r *reducer) outermostEntered(from, to dag.BlockID) dag.BlockID {
	entered := dag.BlockID(flow.None)
	for loop := r.graph.Loop(to); loop != flow.None && !r.graph.InLoop(from, loop); loop = r.graph.OuterLoop(loop) {
		if entered = loop; loop != to && r.byHeader[loop] == nil {
			r.byHeader[loop] = &dispatcher{wanted: r.NewReg(dag.I32, false)}
			r.dispatchers = append(r.dispatchers, r.byHeader[loop])
		}
	}
	return entered
}

func (r *reducer) findDispatchers() {
	for _, from := range r.graph.Order() {
		for _, to := range r.graph.Successors(from) {
			r.outermostEntered(from, to)
		}
	}
}

// dispatcherFor returns the header of the loop whose dispatcher an edge goes to, or None.
func (r *reducer) dispatcherFor(from, to dag.BlockID) dag.BlockID {
	if !r.graph.Reachable(from) {
		return flow.None
	}
	loop := r.outermostEntered(from, to)
	if r.graph.IsBackEdge(from, to) {
		loop = to
	}
	if loop == flow.None || r.byHeader[loop] == nil {
		return flow.None
	}
	return loop
}

// routeEdgesTo sends the edges to a block through the dispatchers of the loops that they enter.
func (r *reducer) routeEdgesTo(target dag.BlockID) {
	phis := r.In.Blocks[target].Phis
	routes := map[dag.BlockID]*route{}
	for _, from := range r.graph.Predecessors(target) {
		loop := r.dispatcherFor(from, target)
		if loop == flow.None {
			continue
		}
		edge := &route{block: dag.BlockID(len(r.In.Blocks) + len(r.edges)), target: target, next: r.byHeader[loop]}
		r.edges, routes[from] = append(r.edges, edge), edge
		edge.next.arrivals = append(edge.next.arrivals, edge)
		r.addGates(target, loop)
		for i, successor := range r.ends[from].successors() {
			if successor.To == target {
				r.ends[from].edges[i].To = edge.block
			}
		}
	}
	r.phis[target] = slices.Clone(phis)
	for i, phi := range phis {
		r.phis[target][i].Inputs = slices.DeleteFunc(slices.Clone(phi.Inputs), func(in dag.PhiInput) bool {
			edge := routes[in.From]
			if edge != nil && len(edge.values) == i {
				edge.values = append(edge.values, in.Reg)
			}
			return edge != nil
		})
	}
}

// addGates gives a target a gate in each dispatcher around it, up to that of the outermost loop.
func (r *reducer) addGates(target, outermost dag.BlockID) {
	var inner *dispatcher
	for loop := r.graph.Loop(target); loop != r.graph.OuterLoop(outermost); loop = r.graph.OuterLoop(loop) {
		d := r.byHeader[loop]
		if d == nil {
			continue
		}
		if len(d.gates) == 0 || d.gates[len(d.gates)-1].target != target {
			gate := &route{target: target, next: inner}
			for _, phi := range r.In.Blocks[target].Phis {
				gate.values = append(gate.values, r.NewReg(cmp.Or(r.Regs[phi.Result].Type, dag.I32), false))
			}
			d.gates = append(d.gates, gate)
			if inner != nil {
				inner.arrivals = append(inner.arrivals, gate)
			}
		}
		inner = d
	}
}

func (r *reducer) write() {
	for i := range r.In.Blocks {
		r.writeSource(dag.BlockID(i))
	}
	r.At(dag.NoNode)
	for _, edge := range r.edges {
		r.writeRoute(edge)
	}
	for _, d := range r.dispatchers {
		for i, gate := range d.gates {
			if i < len(d.gates)-1 {
				r.NewBlock()
				isWanted := r.Compare(r.Read(d.wanted), dag.SetEQ, r.Int(dag.I32, int64(gate.target)))
				r.branch(isWanted, evenEdges(gate.block, gate.block+1))
			}
			r.writeRoute(gate)
		}
	}
	for _, d := range r.dispatchers {
		r.Blocks[d.first].Phis = r.phisOf(d)
	}
}

func (r *reducer) writeSource(source dag.BlockID) {
	b := r.In.Blocks[source]
	b.Phis = r.phis[source]
	r.OpenBlock(b)
	if source == 0 {
		r.writeUndefined()
	}
	for id := b.First; id < b.End; id++ {
		if isBranch(r.In.Node(id)) {
			r.skip(id)
		} else {
			r.CopyNode(id, r.Value)
		}
	}
	switch end := &r.ends[source]; end.count {
	case 1:
		r.jump(end.edges[0].To)
	case 2:
		r.branch(r.Value(end.condition), end.edges)
	}
}

// writeUndefined makes the values that an edge passes to the phis of the targets that it is not for.
func (r *reducer) writeUndefined() {
	for t := range r.undefined {
		r.undefined[t] = dag.NoReg
	}
	for _, d := range r.dispatchers {
		for _, gate := range d.gates {
			for _, reg := range gate.values {
				if t := r.Regs[reg].Type; r.undefined[t] == dag.NoReg {
					r.undefined[t] = r.Save(r.Leaf(dag.Undef, t, 0))
				}
			}
		}
	}
}

func (r *reducer) writeRoute(step *route) {
	r.NewBlock()
	if step.next != nil {
		step.number = r.Save(r.Int(dag.I32, int64(step.target)))
		r.jump(step.next.first)
		return
	}
	for i, reg := range step.values {
		phi := &r.Blocks[step.target].Phis[i]
		phi.Inputs = append(phi.Inputs, dag.PhiInput{Reg: reg, From: step.block})
	}
	r.jump(step.target)
}

func (r *reducer) phisOf(d *dispatcher) (phis []dag.Phi) {
	add := func(result dag.Reg, input func(*route) dag.Reg) {
		phi := dag.Phi{Result: result}
		for _, arrival := range d.arrivals {
			phi.Inputs = append(phi.Inputs, dag.PhiInput{Reg: input(arrival), From: arrival.block})
		}
		phis = append(phis, phi)
	}
	add(d.wanted, func(arrival *route) dag.Reg { return arrival.number })
	for _, gate := range d.gates {
		for i, result := range gate.values {
			add(result, func(arrival *route) dag.Reg {
				if arrival.target == gate.target {
					return arrival.values[i]
				}
				return r.undefined[r.Regs[result].Type]
			})
		}
	}
	return phis
}

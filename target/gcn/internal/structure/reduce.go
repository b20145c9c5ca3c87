package structure

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// IsIrreducible reports whether f has a loop with several entries. [Pass.Reduce] or [Pass.Nest] must follow.
func (p *Pass) IsIrreducible(f *dag.Function) bool {
	p.readEndings(f)
	p.analyze()
	return p.graph.Irreducible()
}

// dispatcher is the one header of a tangle. Every edge into the tangle, and every edge that leads back
// within it, comes here with the number of the block that it is for. The dispatcher has a gate for each
// such block, and tries them in turn. Its first phi is that number, and the others are carriers.
type dispatcher struct {
	first dag.BlockID
	gates []dag.BlockID // their targets
	phis  []dag.Phi
}

// gateBlock returns the block that jumps to a gate's target. It follows the gate's test, which the last lacks.
func (d *dispatcher) gateBlock(gate int) dag.BlockID {
	return d.first + dag.BlockID(min(2*gate+1, 2*len(d.gates)-2))
}

// route is a new block on an edge of the source, which names its target and jumps to a dispatcher.
type route struct {
	target dag.BlockID
	number dag.Reg
}

// diversion is what becomes of the edges from and to a block of the source.
type diversion struct {
	heads      int32 // the dispatcher of the tangle that the block is the first of, or none
	dispatcher int32 // the one that has a gate for it, or none
	gate       int32
	// input is the place, among the inputs of a dispatcher's phis, of the latest edge from it that was routed.
	input int32
}

type carrierInDispatcher struct {
	carrier
	dispatcher int32
}

// reducer is the state of [Pass.Reduce].
type reducer struct {
	*Pass
	tangles     flow.Tangles[dag.BlockID]
	diversions  []diversion // by block of the source
	dispatchers []dispatcher
	routes      []route
	phiOf       map[carrierInDispatcher]int
	undefined   [dag.NumTypes]dag.Reg
}

// Reduce makes out from f, which [Pass.IsIrreducible] has just accepted.
func (p *Pass) Reduce(f, out *dag.Function) *rewrite.Refusal {
	r := &p.reducer
	p.Begin(f, out)
	r.tangles.Find(&p.graph)
	r.diversions = reuse.Filled(r.diversions, len(f.Blocks), diversion{heads: none, dispatcher: none})
	r.dispatchers, r.routes, r.phiOf = r.dispatchers[:0], r.routes[:0], map[carrierInDispatcher]int{}
	for t := range r.undefined {
		r.undefined[t] = dag.NoReg
	}
	for i := range f.Blocks {
		r.routeEdgesTo(dag.BlockID(i))
	}
	next := dag.BlockID(len(f.Blocks) + len(r.routes))
	for i := range r.dispatchers {
		d := &r.dispatchers[i]
		d.first = next
		next = d.gateBlock(len(d.gates)-1) + 1
	}
	r.write()
	p.isAnalyzed = false
	return p.finish()
}

// routeEdgesTo sends the edges to a block through the dispatcher of its tangle, where they need that.
func (r *reducer) routeEdgesTo(target dag.BlockID) {
	for _, from := range r.graph.Predecessors(target) {
		tangle := r.tangles.Diverted(from, target)
		if tangle == none {
			continue
		}
		if r.diversions[target].dispatcher == none {
			r.addGate(tangle, target)
		}
		r.addRoute(from, target)
	}
	if r.diversions[target].dispatcher == none {
		return
	}
	phis := r.In.Blocks[target].Phis
	for i, c := range r.carriers(phis) {
		inputs := r.carrierPhi(c, target).Inputs
		for _, in := range phis[i].Inputs {
			if r.isRouted(in.From, target) {
				inputs[r.diversions[in.From].input].Reg = in.Reg
			}
		}
	}
}

func (r *reducer) addGate(tangle, target dag.BlockID) {
	head := &r.diversions[tangle]
	if head.heads == none {
		head.heads = int32(len(r.dispatchers))
		r.dispatchers = append(r.dispatchers, dispatcher{phis: []dag.Phi{{Result: r.NewReg(dag.I32, false)}}})
	}
	d := &r.dispatchers[head.heads]
	r.diversions[target].dispatcher, r.diversions[target].gate = head.heads, int32(len(d.gates))
	d.gates = append(d.gates, target)
}

// addRoute replaces an edge. For now it gives the carriers no values.
func (r *reducer) addRoute(from, target dag.BlockID) {
	d := &r.dispatchers[r.diversions[target].dispatcher]
	block, number := dag.BlockID(len(r.In.Blocks)+len(r.routes)), r.NewReg(dag.I32, false)
	r.routes, r.diversions[from].input = append(r.routes, route{target, number}), int32(len(d.phis[0].Inputs))
	for i := range d.phis {
		in := dag.PhiInput{Reg: number, From: block}
		if i > 0 {
			in.Reg = r.undefinedOf(r.typeOf(d.phis[i].Result))
		}
		d.phis[i].Inputs = append(d.phis[i].Inputs, in)
	}
	r.ends[from].edgeTo(target).To = block
}

func (r *reducer) isRouted(from, target dag.BlockID) bool { return r.ends[from].edgeTo(target) == nil }

// carrierPhi returns a carrier's phi in the dispatcher for a target, which it adds if there is none yet.
func (r *reducer) carrierPhi(c carrier, target dag.BlockID) *dag.Phi {
	key := carrierInDispatcher{c, r.diversions[target].dispatcher}
	d := &r.dispatchers[key.dispatcher]
	if _, isKnown := r.phiOf[key]; !isKnown {
		phi := dag.Phi{Result: r.NewReg(c.t, false), Inputs: slices.Clone(d.phis[0].Inputs)}
		for i := range phi.Inputs {
			phi.Inputs[i].Reg = r.undefinedOf(c.t)
		}
		r.phiOf[key], d.phis = len(d.phis), append(d.phis, phi)
	}
	return &d.phis[r.phiOf[key]]
}

// undefinedOf returns what an edge passes to the carriers that its target does not use.
func (r *reducer) undefinedOf(t dag.Type) dag.Reg {
	if r.undefined[t] == dag.NoReg {
		r.undefined[t] = r.NewReg(t, false)
	}
	return r.undefined[t]
}

func (r *reducer) write() {
	for i := range r.In.Blocks {
		r.writeSource(dag.BlockID(i))
	}
	r.At(dag.NoNode)
	for _, step := range r.routes {
		r.NewBlock()
		r.Chain = r.Write(r.Entry(), step.number, r.Int(dag.I32, int64(step.target)))
		r.jump(r.dispatchers[r.diversions[step.target].dispatcher].first)
	}
	for i := range r.dispatchers {
		r.writeDispatcher(&r.dispatchers[i])
	}
}

func (r *reducer) writeDispatcher(d *dispatcher) {
	for gate, target := range d.gates {
		if gate < len(d.gates)-1 {
			r.NewBlock()
			isWanted := r.Compare(r.Read(d.phis[0].Result), dag.SetEQ, r.Int(dag.I32, int64(target)))
			r.branch(isWanted, evenEdges(d.gateBlock(gate), d.gateBlock(gate)+1))
		}
		r.NewBlock()
		r.jump(target)
	}
	r.Blocks[d.first].Phis = d.phis
}

func (r *reducer) writeSource(source dag.BlockID) {
	b := r.In.Blocks[source]
	r.OpenBlock(b)
	if source == 0 {
		r.writeUndefined()
	}
	if r.diversions[source].dispatcher != none {
		r.redirectPhis(source)
	}
	for id := b.First; id < b.End; id++ {
		if isBranch(r.In.Node(id)) {
			r.skip(id)
		} else {
			r.Keep(id)
		}
	}
	switch end := &r.ends[source]; end.count {
	case 1:
		r.jump(end.edges[0].To)
	case 2:
		r.branch(r.Value(end.condition), end.edges)
	}
}

// redirectPhis makes the open block's phis take from its gate what they took from the routed edges.
func (r *reducer) redirectPhis(target dag.BlockID) {
	phis, diverted := r.Block().Phis, r.diversions[target]
	gate := r.dispatchers[diverted.dispatcher].gateBlock(int(diverted.gate))
	for i, c := range r.carriers(phis) {
		kept := slices.DeleteFunc(phis[i].Inputs, func(in dag.PhiInput) bool { return r.isRouted(in.From, target) })
		phis[i].Inputs = append(kept, dag.PhiInput{Reg: r.carrierPhi(c, target).Result, From: gate})
	}
}

func (r *reducer) writeUndefined() {
	for t, reg := range r.undefined {
		if reg != dag.NoReg {
			r.Chain = r.Write(r.LastEffect(), reg, r.Leaf(dag.Undef, dag.Type(t), 0))
		}
	}
}

package schedule

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// thrift is the state of ordering a region for few registers. A node goes as late as it can, when
// another needs it, unless it frees as many registers as it takes; then it goes as soon as it can.
type thrift struct {
	// inputs has, by node, the edges that lead to it, less some that come from scheduled nodes.
	inputs []machine.Span[edge]
	// released has, by node, how many of the registers that computing it takes are free again after it.
	released []int32
	wanted   []nodeID // each needs the next
	cheap    []nodeID // those that may have become worth issuing
	// highest is the most pressure of the order so far.
	highest   pressure
	isChanged bool
}

// saveRegisters writes the region to out in an order that needs fewer registers, if it finds one.
func (p *Pass) saveRegisters(bundles []bundle, out []machine.Instr) {
	var old pressure
	for _, live := range p.live[p.start+bundles[0].first : p.start+bundles[len(bundles)-1].end] {
		old = old.atLeast(live)
	}
	if old.fits(p.ceiling) {
		return
	}
	p.build(bundles)
	p.estimateNeeds()
	p.now = p.live[p.regionStart-1]
	p.order, p.highest = p.order[:0], p.now
	for id := range nodeID(len(p.nodes)) {
		if p.nodes[id].successors == 0 {
			p.demand(id)
		}
	}
	isLower := p.highest.vectors() < old.vectors() ||
		p.highest.scalars() < old.scalars() && old.vectors() <= p.ceiling.vectors()
	if !isLower || !p.highest.fits(old.atLeast(p.ceiling)) {
		return
	}
	p.isChanged = true
	p.writeInOrder(p.order, out)
}

// estimateNeeds puts in each node's height about how many registers it takes to compute it from
// nothing, as Sethi and Ullman do for a tree.
func (p *Pass) estimateNeeds() {
	p.inputs, p.released = reuse.Resized(p.inputs, len(p.nodes)), reuse.Resized(p.released, len(p.nodes))
	first := uint32(1)
	for i := range p.nodes {
		n := &p.nodes[i]
		end := first + uint32(n.waitsFor)
		var most, second int32
		for _, e := range p.edges[first:end] {
			need := p.nodes[e.from].height
			most, second = max(most, need), max(second, min(most, need))
		}
		written := p.vectorsWritten(n)
		n.height = max(most, second+written)
		p.released[i] = n.height - written
		p.inputs[i], first = machine.Span[edge]{Start: first, End: end}, end
	}
}

func (p *Pass) vectorsWritten(n *node) (words int32) {
	for at := n.first; at < n.end; at++ {
		for _, o := range p.u.OperandsOf(&p.body[at]) {
			if o.IsResult() && o.Kind == machine.Virtual {
				words += p.values[o.Value].size.pressure().vectors()
			}
		}
	}
	return words
}

// demand issues a node after all that it needs, the neediest first.
func (p *Pass) demand(root nodeID) {
	p.wanted = append(p.wanted[:0], root)
	for len(p.wanted) > 0 {
		last := len(p.wanted) - 1
		n := &p.nodes[p.wanted[last]]
		if n.waitsFor > 0 {
			p.wanted = append(p.wanted, p.neediest(&p.inputs[p.wanted[last]]))
			continue
		}
		if n.waitsFor != scheduled {
			p.place(p.wanted[last])
			p.placeCheap()
		}
		p.wanted = p.wanted[:last]
	}
}

// neediest returns the predecessor that a node should wait for first: that which takes most and keeps least.
func (p *Pass) neediest(inputs *machine.Span[edge]) nodeID {
	const mostCompared = 4 // keeps the search short
	for p.nodes[p.edges[inputs.Start].from].waitsFor == scheduled {
		inputs.Start++
	}
	best := p.edges[inputs.Start].from
	for _, e := range p.edges[inputs.Start:min(inputs.End, inputs.Start+mostCompared)] {
		if p.nodes[e.from].waitsFor != scheduled && p.released[e.from] > p.released[best] {
			best = e.from
		}
	}
	return best
}

func (p *Pass) placeCheap() {
	for len(p.cheap) > 0 {
		id := p.cheap[len(p.cheap)-1]
		p.cheap = p.cheap[:len(p.cheap)-1]
		if n := &p.nodes[id]; n.waitsFor == 0 && n.growth.fits(0) {
			p.place(id)
		}
	}
}

func (p *Pass) place(id nodeID) {
	n := &p.nodes[id]
	p.order, n.waitsFor = append(p.order, id), scheduled
	p.account(id, n)
	p.highest = p.highest.atLeast(p.now)
	for _, reg := range p.reads[n.reads.Start:n.reads.End] {
		if v := &p.values[reg]; v.readers == 1 {
			p.cheap = append(p.cheap, v.readerSum)
		}
	}
	for at := n.successors; at != 0; at = p.edges[at].next {
		next := p.edges[at].to
		if p.nodes[next].waitsFor--; p.nodes[next].waitsFor == 0 {
			p.cheap = append(p.cheap, next)
		}
	}
}

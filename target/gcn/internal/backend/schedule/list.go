package schedule

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

const (
	// The scheduler looks at so many ready nodes, among so many from the first one left. It looks
	// further for loads.
	mostCandidates, reach         = 8, 96
	mostLoadCandidates, loadReach = 8, 384
	// worthRegisters is the shortest stall that the generous budget is spent on, and nearlyCritical
	// how much shorter the path of the node that fills it may be.
	worthRegisters, nearlyCritical = 3, 160
	usualTrips                     = 8 // of a loop
)

// list is the state of scheduling a region from the top.
type list struct {
	clock int32
	// time is that of the regions so far, with those in loops taken several times. No order takes less than leastTime.
	time, leastTime int64
	// isCramped says that the budget has kept a load from vector memory from starting sooner.
	isCramped bool
	next      nodeID // the first node that is not scheduled
	// ready has the nodes whose predecessors are scheduled, and readyLoads those of them that feed a load.
	ready, readyLoads nodeSet
	// These count both sets, and the loads from vector memory among them.
	numReady, loadsReady, farReady int
	// after has the pressure after each node, were the rest to go in their old order.
	after []pressure
	now   pressure
	// crest is the node at which a hoist last failed, and where the next one is likely to.
	crest    nodeID
	lastKind kind
	patience int32 // clausePatience, where clauses pay
}

type nodeSet []uint64

func (s nodeSet) add(id nodeID)    { s[id>>6] |= 1 << (id & 63) }
func (s nodeSet) remove(id nodeID) { s[id>>6] &^= 1 << (id & 63) }

// gone is the pressure after a node that is scheduled, which fits any budget.
var gone = pressureOf(-plenty, -plenty)

// hideLatency writes the region to out in an order that stalls less.
func (p *Pass) hideLatency(bundles []bundle, out []machine.Instr) {
	p.build(bundles)
	p.measurePaths()
	words := len(p.nodes)/64 + 1
	p.ready, p.readyLoads = reuse.Cleared(p.ready, words), reuse.Cleared(p.readyLoads, words)
	p.next, p.after, p.lastKind = 0, reuse.Resized(p.after, len(p.nodes)), arithmetic
	p.now, p.crest = p.live[p.regionStart-1], 0
	start, soonestEnd := p.clock, p.clock
	for i := range p.nodes {
		n := &p.nodes[i]
		p.after[i], n.feedsLoad = p.live[p.start+n.end-1], n.feedsLoadSoon()
		soonestEnd = max(soonestEnd, n.earliest)
		if n.waitsFor == 0 {
			p.makeReady(nodeID(i), n)
		}
	}
	order := p.order[:len(p.nodes)]
	for i := range order {
		id := p.choose()
		p.issue(id, &p.nodes[id])
		order[i] = id
	}
	trips := int64(1)
	if p.isInLoop {
		trips = usualTrips
		p.sinkUpdates(order)
	}
	p.time += trips * int64(p.clock-start)
	p.leastTime += trips * int64(soonestEnd-start)
	p.writeInOrder(order, out)
}

// writeInOrder writes the instructions of the region's nodes to out.
func (p *Pass) writeInOrder(order []nodeID, out []machine.Instr) {
	body, at := p.body, 0
	for _, id := range order {
		for from, end := p.nodes[id].first, p.nodes[id].end; from < end; from, at = from+1, at+1 {
			out[at] = body[from]
		}
	}
}

func (p *Pass) makeReady(id nodeID, n *node) {
	p.ready.add(id)
	p.numReady++
	if n.feedsLoad {
		p.readyLoads.add(id)
		p.loadsReady++
		p.farReady += timing.When(n.kind == farLoad, 1)
	}
}

// choose returns the ready node that is best issued now, and accounts for it if it is not the next.
func (p *Pass) choose() nodeID {
	next := &p.nodes[p.next]
	// To pass arithmetic that can start at once gains next to nothing, unless it is for a load.
	if p.numReady == 1 || p.loadsReady == 0 && next.kind <= free && next.earliest <= p.clock {
		return p.next
	}
	best := p.best(thrifty)
	// A wait for vector memory is too long to fill, so registers spent on that gain little.
	if best.stall() >= worthRegisters && (!next.awaitsFar || next.earliest <= p.clock) {
		other := p.best(generous)
		isNeededSoon := p.nodes[other.id].height+nearlyCritical >= p.nodes[best.id].height
		if isNeededSoon && other.stall()+worthRegisters <= best.stall() {
			best = other
		}
	}
	if growth := p.nodes[best.id].growth; growth != 0 {
		passed := p.after[p.next:best.id]
		for i := range passed {
			passed[i] += growth
		}
	}
	return best.id
}

// best returns the best ready node that fits a budget.
func (p *Pass) best(tier tier) choice {
	for {
		best := choice{id: p.next, cost: p.cost(&p.nodes[p.next])}
		last := p.consider(&best, tier, p.ready, p.next+1, p.next+reach, min(p.numReady-1, mostCandidates))
		if p.loadsReady > 0 {
			p.consider(&best, tier, p.readyLoads, last, p.next+loadReach, mostLoadCandidates)
		}
		if best.id == p.next || p.fits(best.id, tier) {
			return best
		}
	}
}

type choice struct {
	id   nodeID
	cost int64
}

const stallShift = 32

func (c choice) stall() int32 { return int32((c.cost + 1<<stallShift - 1) >> stallShift) }

// consider looks at the first few nodes of a set in a range, and returns where it stopped.
func (p *Pass) consider(best *choice, tier tier, set nodeSet, from, end nodeID, few int) nodeID {
	end = min(end, nodeID(len(p.nodes)))
	for ; from < end; from = from | 63 + 1 {
		for word := set[from>>6] >> (from & 63); word != 0; word &= word - 1 {
			id := from + nodeID(bits.TrailingZeros64(word))
			if id >= end {
				return end
			}
			if n := &p.nodes[id]; p.cost(n) < best.cost {
				if p.mayFit(id, tier) {
					*best = choice{id, p.cost(n)}
				} else if n.feedsLoad && n.feedsFar {
					p.isCramped = true
				}
			}
			if few--; few == 0 {
				return id + 1
			}
		}
	}
	return end
}

// cost puts first the node that stalls least, and of those the one with the longest path ahead.
func (p *Pass) cost(n *node) int64 {
	stall := max(n.earliest-p.clock, 0)
	switch {
	case n.kind == free && n.growth.fits(0):
		stall = -clausePatience - 1
	case n.kind < farLoad:
		if p.farReady > 0 && n.feedsFar && n.feedsLoad { // the loads that are ready wait for one more
			stall -= p.patience
		}
	case n.kind == p.lastKind && stall <= p.patience:
		stall = -clausePatience - 2
	case n.kind == farStore:
		stall += p.patience
	case n.kind == barrier && p.u.Generation >= chip.GFX12: // its two halves and their fences stay together
		stall += barrierPatience
	}
	return int64(stall)<<stallShift - int64(n.height)
}

// room returns the most pressure at which a node can be issued ahead of its turn.
func (p *Pass) room(n *node, tier tier) pressure {
	if n.feedsLoad {
		tier = generous
	}
	room := p.budgets[tier%numTiers] - n.growth
	if n.growth.vectors() <= 0 {
		room += pressureOf(plenty, 0)
	}
	if n.growth.scalars() <= 0 {
		room += pressureOf(0, plenty)
	}
	return room
}

// mayFit quickly rules out most of the nodes that do not fit.
func (p *Pass) mayFit(id nodeID, tier tier) bool {
	n := &p.nodes[id]
	room := p.room(n, tier)
	return n.blockedUntil[tier] <= p.next && p.now.fits(room) && (id <= p.crest || p.after[p.crest].fits(room))
}

// fits reports whether the nodes that a node would pass stay within a budget.
func (p *Pass) fits(id nodeID, tier tier) bool {
	n := &p.nodes[id]
	if n.growth.fits(0) {
		return true
	}
	room, passed := p.room(n, tier), p.after[p.next:id]
	for i := len(passed) - 1; i >= 0; i-- {
		if !passed[i].fits(room) {
			p.crest = p.next + nodeID(i)
			n.blockedUntil[tier] = p.crest + 1
			return false
		}
	}
	return true
}

// issue gives a node the next place, and makes ready what waited only for it.
func (p *Pass) issue(id nodeID, n *node) {
	nodes, edges, start := p.nodes, p.edges, n.earliest
	if n.kind != free {
		start = max(start, p.clock)
		p.clock, p.lastKind = start+n.duration, n.kind
	}
	p.account(id, n)
	// Registers that are taken anyway are free from now on.
	if taken := p.now.vectors(); taken > p.budgets[thrifty].vectors() {
		p.budgets[thrifty] = p.ceiling.withVectors(min(taken, p.budgets[generous].vectors()))
	}
	for at := n.successors; at != 0; {
		e := &edges[at]
		next := &nodes[e.to]
		at = e.next
		next.earliest = max(next.earliest, start+e.latency)
		if next.waitsFor--; next.waitsFor == 0 {
			p.makeReady(e.to, next)
		}
	}
	p.ready.remove(id)
	p.numReady--
	if n.feedsLoad {
		p.readyLoads.remove(id)
		p.loadsReady--
		p.farReady -= timing.When(n.kind == farLoad, 1)
	}
	p.after[id], n.waitsFor = gone, scheduled
	if id == p.next {
		left := int(id) + 1
		for left < len(nodes) && nodes[left].waitsFor == scheduled {
			left++
		}
		p.next = nodeID(left)
	}
	if n.kind == farLoad || n.kind == nearLoad {
		if result := p.u.OperandsOf(&p.body[n.end-1])[0]; result.Kind == machine.Virtual {
			p.values[result.Value].arrival = start + n.latency
		}
	}
}

package schedule

import (
	"math"
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
)

// How far the scheduler looks: at so many ready nodes, among so many from the first one left.
var (
	mostCandidates, reach         = Tune[2], nodeID(Tune[3])
	mostLoadCandidates, loadReach = Tune[4], nodeID(384)
)

// list is the state of scheduling a region from the top.
type list struct {
	clock int32
	next  nodeID // the first node that is not scheduled
	// ready has the nodes whose predecessors are scheduled, and readyLoads those of them that feed a load.
	ready, readyLoads nodeSet
	// after has the pressure after each node, were the rest to go in their old order. It is far below
	// zero for a node that is scheduled.
	after []pressure
	now   pressure
	// crest is the node at which a hoist last failed, and where the next one is likely to.
	crest    nodeID
	lastKind kind
}

type nodeSet []uint64

func (s nodeSet) add(id nodeID)    { s[id>>6] |= 1 << (id & 63) }
func (s nodeSet) remove(id nodeID) { s[id>>6] &^= 1 << (id & 63) }

const gone = math.MinInt32 / 2

// hideLatency writes the region to out in an order that stalls less.
func (p *Pass) hideLatency(bundles []bundle, out []machine.Instr) {
	p.build(bundles)
	p.measurePaths()
	words := len(p.nodes)/64 + 1
	p.ready, p.readyLoads = timing.Zeroed(p.ready, words), timing.Zeroed(p.readyLoads, words)
	p.next, p.after, p.lastKind = 0, p.after[:0], arithmetic
	p.now, p.crest = p.live[p.regionStart-1], 0
	for i := range p.nodes {
		n := &p.nodes[i]
		p.after = append(p.after, p.live[p.start+n.end-1])
		if n.waitsFor == 0 {
			p.makeReady(nodeID(i))
		}
	}
	for out = out[:0]; int(p.next) < len(p.nodes); {
		id := p.choose()
		for id != p.next && !p.hoist(id) {
			id = p.choose()
		}
		out = p.issue(id, out)
	}
}

func (p *Pass) makeReady(id nodeID) {
	p.ready.add(id)
	if p.nodes[id].feedsLoad {
		p.readyLoads.add(id)
	}
}

// choose returns the ready node that is best issued now.
func (p *Pass) choose() nodeID {
	best := choice{id: p.next, cost: p.cost(&p.nodes[p.next])}
	last := p.consider(&best, p.ready, p.next+1, p.next+reach, mostCandidates)
	p.consider(&best, p.readyLoads, last, p.next+loadReach, mostLoadCandidates)
	return best.id
}

type choice struct {
	id   nodeID
	cost int64
}

// consider looks at the first few nodes of a set in a range, and returns where it stopped.
func (p *Pass) consider(best *choice, set nodeSet, from, end nodeID, few int) nodeID {
	end = min(end, nodeID(len(p.nodes)))
	for ; from < end; from = from | 63 + 1 {
		for word := set[from>>6] >> (from & 63); word != 0; word &= word - 1 {
			id := from + nodeID(bits.TrailingZeros64(word))
			if id >= end || few == 0 {
				return min(id, end)
			}
			few--
			if n := &p.nodes[id]; n.blockedUntil <= p.next {
				if cost := p.cost(n); cost < best.cost && p.mayFit(id) {
					*best = choice{id, cost}
				}
			}
		}
	}
	return end
}

// cost puts first the node that stalls least, and of those the one with the longest path ahead.
func (p *Pass) cost(n *node) int64 {
	stall := max(n.earliest-p.clock, 0)
	switch {
	case n.kind == arithmetic:
	case n.kind == free:
		stall = -1
	case n.kind >= farLoad && n.kind == p.lastKind && stall <= int32(Tune[5]):
		stall = -2
	case n.kind == farLoad && !n.feedsFar:
		stall += int32(Tune[6])
	case n.kind == farStore:
		stall += int32(Tune[7])
	}
	return int64(stall)<<32 - int64(n.height)
}

// room returns the most pressure at which a node can be issued ahead of its turn.
func (p *Pass) room(n *node) pressure {
	room := p.budget
	if n.feedsLoad {
		room = p.loadBudget
	}
	room = room.minus(n.growth)
	if n.growth.vectors <= 0 {
		room.vectors = math.MaxInt32
	}
	if n.growth.scalars <= 0 {
		room.scalars = math.MaxInt32
	}
	return room
}

// mayFit rules out most of the nodes that hoist would refuse.
func (p *Pass) mayFit(id nodeID) bool {
	room := p.room(&p.nodes[id])
	return p.now.fits(room) && (id <= p.crest || p.after[p.crest].fits(room))
}

// hoist accounts for issuing a node ahead of its turn, if the nodes that it passes then fit the budget.
func (p *Pass) hoist(id nodeID) bool {
	n := &p.nodes[id]
	if n.growth == (pressure{}) {
		return true
	}
	room, passed := p.room(n), p.after[p.next:id]
	for i := len(passed) - 1; i >= 0; i-- {
		if !passed[i].fits(room) {
			p.crest = p.next + nodeID(i)
			n.blockedUntil = p.crest + 1
			return false
		}
	}
	for i := range passed {
		passed[i] = passed[i].plus(n.growth)
	}
	return true
}

// issue appends a node's instructions to out, and makes ready what waited only for it.
func (p *Pass) issue(id nodeID, out []machine.Instr) []machine.Instr {
	n := &p.nodes[id]
	start := n.earliest
	if n.kind != free {
		start = max(start, p.clock)
		p.clock, p.lastKind = start+n.end-n.first, n.kind
	}
	p.account(id)
	p.budget.vectors = max(p.budget.vectors, min(p.now.vectors, p.loadBudget.vectors))
	for at := n.successors; at != 0; at = p.edges[at].next {
		e := &p.edges[at]
		next := &p.nodes[e.to]
		next.earliest = max(next.earliest, start+e.latency)
		if next.waitsFor--; next.waitsFor == 0 {
			p.makeReady(e.to)
		}
	}
	p.ready.remove(id)
	p.readyLoads.remove(id)
	p.after[id], n.waitsFor = pressure{gone, gone}, scheduled
	for int(p.next) < len(p.nodes) && p.nodes[p.next].waitsFor == scheduled {
		p.next++
	}
	for at := n.first; at < n.end; at++ {
		out = append(out, p.body[at])
	}
	if n.kind == farLoad || n.kind == nearLoad {
		if result := p.u.OperandsOf(&p.body[n.end-1])[0]; result.Kind == machine.Virtual {
			p.values[result.Value].arrival = start + n.latency
		}
	}
	return out
}

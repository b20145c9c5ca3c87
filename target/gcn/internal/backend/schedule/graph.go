package schedule

import (
	"math"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// nodeID numbers the bundles of a region in their old order.
type nodeID int32

const noNode nodeID = -1

// scheduled is what a node waits for once it has its place.
const scheduled = -1

// graph has the dependences of a region.
type graph struct {
	nodes []node
	order []nodeID      // the new one
	edges []edge        // in the order of the nodes that they lead to; the first is unused
	reads []machine.Reg // of the values that end in the region
	// The region has the positions from regionStart up to regionEnd.
	regionStart, regionEnd int32

	lastShared nodeID
	memory     memoryOrder
}

// kind is what the scheduler tells instructions apart by.
type kind uint8

const (
	arithmetic kind = iota
	free            // it will most likely take no instruction
	nearLoad        // from LDS or the scalar cache
	farLoad         // from vector memory
	farStore
	barrier // or a fence
)

type node struct {
	first, end int32 // its instructions
	reads      machine.Span[machine.Reg]
	// growth is what issuing it now would add to the pressure.
	growth    pressure
	kind      kind
	feedsLoad bool // it is a load, or one could start soon after it
	feedsFar  bool // it is a load from vector memory, or one depends on it
	awaitsFar bool // it reads the result of such a load
	latency   int32
	loadStart int32 // the earliest time of the first load that depends on it
	duration  int32 // how long it keeps the wave from issuing another
	height    int32 // the length of the longest path from its start to the end of the region

	successors int32 // the first of its edges
	waitsFor   int32 // how many predecessors have no place yet, or the constant scheduled
	earliest   int32 // the time at which its inputs have arrived
	// It would not fit a budget until the nodes before this one are scheduled.
	blockedUntil [numTiers]nodeID
}

type edge struct {
	from, to nodeID
	next     int32
	latency  int32
}

func (p *Pass) build(bundles []bundle) {
	p.nodes = reuse.Cleared(p.nodes, len(bundles))
	p.edges, p.reads = append(p.edges[:0], edge{}), p.reads[:0]
	p.regionStart, p.regionEnd = p.start+bundles[0].first, p.start+bundles[len(bundles)-1].end
	p.lastShared = noNode
	p.memory.reset()
	for i, b := range bundles {
		id, n := nodeID(i), &p.nodes[i]
		n.first, n.end, n.kind, n.earliest = b.first, b.end, free, p.clock
		n.reads.Start = uint32(len(p.reads))
		for at := b.first; at < b.end; at++ {
			p.addInstr(id, n, at)
		}
		if b.usesShared {
			if p.lastShared != noNode {
				p.addDataEdge(p.lastShared, id, n)
			}
			p.lastShared = id
		}
		n.reads.End = uint32(len(p.reads))
		n.height, n.loadStart = n.latency, math.MaxInt32
		if n.kind == nearLoad || n.kind == farLoad {
			n.loadStart, n.feedsFar = n.earliest, n.kind == farLoad
		}
	}
}

func (p *Pass) addInstr(id nodeID, n *node, at int32) {
	in := &p.body[at]
	o, operands := p.model.Of(in), p.u.OperandsOf(in)
	for i := range operands {
		operand := &operands[i]
		if operand.Kind != machine.Virtual {
			continue
		}
		v := &p.values[operand.Value]
		if operand.IsResult() {
			v.writer, n.growth = id, n.growth+v.size.pressure()
			continue
		}
		if v.written >= p.regionStart && v.written < p.start+at {
			p.addDataEdge(v.writer, id, n)
		} else {
			n.earliest = max(n.earliest, v.arrival)
		}
		if v.lastRead < p.regionEnd {
			p.addReader(id, n, operand.Reg(), v)
		}
	}
	n.duration++
	switch {
	case o.In(timing.Memory | timing.Barrier):
		n.latency, n.kind = o.Latency, kindOfAccess(o)
		if o.In(timing.VMEM) && isWaitedFor(p.u.MemoryOf(in)) {
			n.duration = o.Latency
		}
		p.orderAccess(id, in, o)
	case o.In(timing.SALU | timing.VALU):
		n.latency, n.kind = n.latency+o.Latency, arithmetic
	case in.Op == op.COPY && p.u.FileOf(operands[0]) != p.u.FileOf(operands[1]):
		n.latency, n.kind = n.latency+p.model.MoveLatency(p.u.IsVector(operands[0])), arithmetic
	}
}

// addReader notes a read of a value that ends in the region. A node that is its only reader frees it.
func (p *Pass) addReader(id nodeID, n *node, reg machine.Reg, v *value) {
	switch {
	case v.readers == 0:
		n.growth -= v.size.pressure()
	case v.lastReader == id:
		return
	case v.readers == 1:
		p.nodes[v.lastReader].growth += v.size.pressure()
	}
	v.readers, v.readerSum, v.lastReader = v.readers+1, v.readerSum^id, id
	p.reads = append(p.reads, reg)
}

// account changes the pressure by what a node writes and frees, and the growth of the nodes that
// it leaves as the only reader of a value.
func (p *Pass) account(id nodeID, n *node) {
	p.now += n.growth
	for _, reg := range p.reads[n.reads.Start:n.reads.End] {
		v := &p.values[reg]
		if v.readers, v.readerSum = v.readers-1, v.readerSum^id; v.readers == 1 {
			p.nodes[v.readerSum].growth -= v.size.pressure()
		}
	}
}

// isWaitedFor reports whether the memory model puts a wait right after an access.
func isWaitedFor(memory *dag.MemOperand) bool {
	if memory == nil || memory.Ordering == dag.NotAtomic {
		return memory != nil && memory.Flags&dag.Volatile != 0
	}
	return memory.Ordering >= dag.Acquire && memory.Ordering != dag.Release
}

func kindOfAccess(o *timing.Op) kind {
	switch {
	case o.In(timing.Barrier):
		return barrier
	case o.In(timing.VMEM) && o.Results > 0:
		return farLoad
	case o.In(timing.VMEM) && o.Is(isa.MayStore):
		return farStore
	case o.Results > 0:
		return nearLoad
	}
	return arithmetic
}

func (g *graph) addDataEdge(from, to nodeID, reader *node) {
	writer := &g.nodes[from]
	if writer.kind == farLoad || writer.kind == free && writer.awaitsFar {
		reader.awaitsFar = true
	}
	g.link(edge{from: from, to: to, latency: writer.latency}, writer, reader)
}

func (g *graph) addOrderEdge(from, to nodeID) { g.addEdge(from, to, g.nodes[from].duration) }

func (g *graph) addEdge(from, to nodeID, latency int32) {
	g.link(edge{from: from, to: to, latency: latency}, &g.nodes[from], &g.nodes[to])
}

func (g *graph) link(e edge, from, to *node) {
	if from != to {
		e.next, from.successors = from.successors, int32(len(g.edges))
		g.edges = append(g.edges, e)
		to.waitsFor, to.earliest = to.waitsFor+1, max(to.earliest, from.earliest+e.latency)
	}
}

// measurePaths finds the height of each node, and the loads that depend on it. Taken from the last,
// the edges that leave a node all come before those that lead to it.
func (g *graph) measurePaths() {
	nodes, edges := g.nodes, g.edges
	for i := len(edges) - 1; i > 0; i-- {
		e := &edges[i]
		n, next := &nodes[e.from], &nodes[e.to]
		n.height = max(n.height, e.latency+next.height)
		n.loadStart = min(n.loadStart, next.loadStart)
		n.feedsFar = n.feedsFar || next.feedsFar
	}
}

// feedsLoadSoon reports whether the node is a load, or one could start soon after it.
func (n *node) feedsLoadSoon() bool {
	const soon = 64
	return n.loadStart-n.earliest <= soon
}

package structure

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// This file follows values back through the new flow graph, from where they are needed to where they
// are made. Three kinds need phis that the source lacks: the inputs of a phi, on their way through joins
// and guards; a register whose definition no longer dominates its reader, or is in a loop that lanes
// leave apart; and the place that each lane is bound for.

// The limits on following values. Only a graph in which many values pass many joins comes near them.
const (
	leastSteps   = 1 << 19 // edges that any function may follow
	stepsPerNode = 16      // and for each of its nodes
	maxDepth     = 1 << 19 // parts that one value is followed through at a time
)

// routes is the state of this file.
type routes struct {
	sourceInputs []dag.Reg // those of one phi of the source, by block
	// crowdedInputs has the inputs of the phis at crowded places.
	crowdedInputs map[carrierOnEdge]dag.Reg
	carried       map[carrierInPart]operand
	reached       map[registerInPart]operand

	steps, depth int
}

type carrierOnEdge struct {
	carrier
	from dag.BlockID
	to   place
}

type carrierInPart struct {
	carrier
	part partID
}

type registerInPart struct {
	reg  dag.Reg
	part partID
}

// emptied returns an empty map. It keeps only a small one, as clearing a large one would slow small functions.
// A new one has the room that the last needed, up to some entries.
func emptied[K comparable, V any](m map[K]V, most int) map[K]V {
	const mostKept = 1 << 8
	if m == nil || len(m) > mostKept {
		return make(map[K]V, min(len(m), most))
	}
	clear(m)
	return m
}

func (n *nester) startRoutes() {
	n.sourceInputs = reuse.Resized(n.sourceInputs, len(n.ends))
	most := 2 * len(n.parts)
	n.crowdedInputs = emptied(n.crowdedInputs, most)
	n.carried, n.reached = emptied(n.carried, most), emptied(n.reached, most)
	n.steps, n.depth = 0, 0
	for at, stop := range n.stops {
		if n.sets.isCrowded[at] {
			n.noteCrowdedInputs(place(at), n.In.Blocks[stop.block].Phis)
		}
	}
}

func (n *nester) noteCrowdedInputs(at place, phis []dag.Phi) {
	for i, c := range n.carriers(phis) {
		for _, in := range phis[i].Inputs {
			n.crowdedInputs[carrierOnEdge{c, in.From, at}] = in.Reg
		}
	}
}

// spend counts some steps, and reports whether the work may go on.
func (n *nester) spend(steps int) bool {
	n.steps += steps
	if limit := leastSteps + stepsPerNode*n.In.Len(); n.steps > limit {
		n.Refuse("its values would pass the joins of divergent branches more than the limit of %d times", limit)
	} else if n.depth > maxDepth {
		n.Refuse("one of its values would pass more than the limit of %d joins of divergent branches", maxDepth)
	}
	return !n.Refused()
}

// inputOnEdge returns what the lanes on an edge carry for the phi that is being planned, which is at a place.
// Its values keep apart from those of other phis, so that each can stay uniform or constant. Where many
// places are pending at once that would take a register for each, so there the phis share carriers.
func (n *nester) inputOnEdge(c carrier, at place, e *edge) operand {
	switch source := n.parts[e.from].source; {
	case n.sets.isCrowded[at]:
		return n.carriedOnEdge(c, e)
	case !n.sets.has(e.pending, at):
		return operand{}
	case source != none:
		return n.reaching(n.sourceInputs[source], e.from)
	}
	// Only one edge from a part has the place, so no part is met twice.
	return n.merge(e.from, c, func(e *edge) operand { return n.inputOnEdge(c, at, e) })
}

// carriedOnEdge returns what a carrier holds in the lanes on an edge that are bound for crowded places.
func (n *nester) carriedOnEdge(c carrier, e *edge) operand {
	if n.parts[e.from].source != none {
		return n.carriedFromSource(c, e)
	}
	key := carrierInPart{c, e.from}
	o, isKnown := n.carried[key]
	if !isKnown {
		o = n.merge(e.from, c, func(e *edge) operand { return n.carriedOnEdge(c, e) })
		n.carried[key] = o
	}
	return o
}

func (n *nester) carriedFromSource(c carrier, e *edge) operand {
	source := n.parts[e.from].source
	var inputs [2]operand
	for i, successor := range n.ends[source].successors() {
		to := n.placeOf(source, successor.To)
		if reg, ok := n.crowdedInputs[carrierOnEdge{c, source, to}]; ok && e.pending.spans(to) {
			inputs[i] = n.reaching(reg, e.from)
		}
	}
	switch {
	case inputs[0].kind == undefined:
		return inputs[1]
	case inputs[1].kind == undefined || inputs[0] == inputs[1]:
		return inputs[0]
	}
	chosen := n.newReg(e.from, c.t, true)
	n.addWrite(e.from, chosen, operand{kind: eitherRegister, reg: inputs[0].reg, other: inputs[1].reg})
	return register(chosen)
}

// boundAtEnd returns the place that each lane is bound for at the end of a part.
func (n *nester) boundAtEnd(id partID) operand {
	p := &n.parts[id]
	switch {
	case p.bound.kind != undefined:
	case p.source != none:
		edges := &n.ends[p.source].edges
		places := [2]place{n.placeOf(p.source, edges[0].To), n.placeOf(p.source, edges[1].To)}
		p.bound = operand{kind: choice, decider: id, places: places}
	default:
		if p.bound = n.choiceAtJoin(id); p.bound.kind == undefined {
			p.bound = n.merge(id, carrier{t: dag.I32, divergent: true}, n.boundOnEdge)
		}
	}
	return p.bound
}

func (n *nester) boundOnEdge(e *edge) operand {
	if e.pending.isSingle() {
		return operand{kind: constant, places: [2]place{e.pending.first}}
	}
	return n.boundAtEnd(e.from)
}

// choiceAtJoin returns the lanes' places at a join, if the condition that its guard tested decides them.
// Otherwise it returns an undefined operand.
func (n *nester) choiceAtJoin(join partID) operand {
	head, incoming := max(n.parts[join].rejoins, n.parts[join].flips), n.edgesTo(join)
	if head == none || n.parts[head].kind != guards || len(incoming) < 2 {
		return operand{}
	}
	skipped, guarded := n.edges[incoming[0]].pending.first, n.edges[incoming[1]].pending.first
	for i, e := range incoming {
		if pending := n.edges[e].pending; !pending.isSingle() || i > 0 && pending.first != guarded {
			return operand{}
		}
	}
	o := n.boundAtEnd(head)
	switch {
	case o.kind != choice:
		return operand{}
	case o.places[0] == n.parts[head].tested:
		o.places = [2]place{guarded, skipped}
	default:
		o.places = [2]place{skipped, guarded}
	}
	return o
}

// reaching returns the value that a register of the source has in a part.
func (n *nester) reaching(reg dag.Reg, id partID) operand {
	home := n.home[reg]
	switch {
	case n.isInPlace(reg, id):
		return register(reg)
	case id < home:
		return operand{}
	}
	key := registerInPart{reg, n.firstToReach(home, id)}
	o, isKnown := n.reached[key]
	if !isKnown {
		o = n.merge(key.part, carrier{t: n.typeOf(reg), divergent: n.isDivergent(reg)}, func(e *edge) operand {
			if e.from >= key.part {
				return operand{} // see merge
			}
			return n.reaching(reg, e.from)
		})
		n.reached[key] = o
	}
	return o
}

// firstToReach returns the highest dominator of a part in which a value from home is the same as there.
// Nothing changes the value after its home, or after the last latch at which lanes take it along.
func (n *nester) firstToReach(home, id partID) partID {
	settled := home
	if latch := n.parts[home].latch; latch != none && latch < id {
		settled = n.latches.Highest(latch, func(outer partID) bool { return outer < id })
	}
	if n.newGraph.Dominates(settled+1, id) {
		return settled + 1
	}
	return n.newGraph.HighestDominator(id, func(dominator partID) bool { return dominator > settled })
}

package encode

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// A branch reaches 128 KB. A function that needs more is cut into zones, of which a branch can span
// two. One that goes further is handed on by relays: blocks of one S_BRANCH, at the start of a zone.
//
// Unlike a jump through S_SETPC_B64, a relay needs no register and leaves SCC alone, so it adds no
// hazard and no wait, and no earlier pass has to plan for it.
//
// zoneBytes leaves each zone 16 KB for its relays.
const zoneBytes = 48 << 10

// relayer holds the zones of one function.
type relayer struct {
	*Encoder
	zones  []zone
	zoneOf []int // by block
}

type zone struct {
	blocks []machine.BlockID
	relays []machine.BlockID
	// relayTo has the relay of this zone for each target.
	relayTo map[machine.BlockID]machine.BlockID
}

// relayFarBranches changes the function so that every branch is short enough.
func (e *Encoder) relayFarBranches() {
	r := relayer{Encoder: e, zones: make([]zone, 1), zoneOf: make([]int, len(e.u.Blocks))}
	e.code = e.code[:0]
	for b := range e.u.NumBlocks() {
		r.place(b)
	}
	for _, z := range r.zones {
		for _, b := range z.blocks {
			r.redirect(b)
		}
	}
	var order []machine.BlockID
	for _, z := range r.zones {
		if len(z.relays) > 0 {
			r.jumpOver(order[len(order)-1], z.blocks[0])
		}
		order = append(append(order, z.relays...), z.blocks...)
	}
	e.u.Reorder(order)
	e.u.AnalyzeFlow()
}

// place adds a block to the last zone, and cuts it wherever that is full. It measures the code by
// encoding it again.
func (r *relayer) place(b machine.BlockID) {
	if len(r.code) >= zoneBytes {
		r.startZone()
	}
	r.add(b)
	inClause := 0 // how many of the next instructions belong to a clause
	for at := 0; at < len(r.u.Body(b)); {
		body := r.u.Body(b)
		if len(r.code) >= zoneBytes && at > 0 && inClause <= 0 && r.canPart(&body[at-1], &body[at]) {
			b, at = r.cut(b, at), 0
			r.startZone()
			r.add(b)
			continue
		}
		at += r.instruction(body[at:])
		if r.in.Op == op.S_CLAUSE {
			inClause = int(r.operands[0].Value&63) + 1
		} else if !r.info.Is(isa.Meta) {
			inClause--
		}
	}
}

func (r *relayer) startZone() { r.zones, r.code = append(r.zones, zone{}), r.code[:0] }

func (r *relayer) add(b machine.BlockID) {
	last := len(r.zones) - 1
	r.zones[last].blocks = append(r.zones[last].blocks, b)
	r.zoneOf[b] = last
}

// canPart reports whether a block may end between two instructions. Terminators stay with what sets
// their condition, the words of an address with their S_GETPC_B64, and global wave sync with its wait.
func (r *relayer) canPart(before, after *machine.Instr) bool {
	isSymbol := func(o machine.Operand) bool { return o.Kind == machine.Global || o.Kind == machine.External }
	return !r.u.Info(after).Is(isa.Terminator) && !r.u.Info(before).Is(isa.OnGDS) && before.Op != op.S_GETPC_B64 &&
		!slices.ContainsFunc(r.u.OperandsOf(after), isSymbol)
}

func (r *relayer) newBlock() machine.BlockID {
	r.zoneOf = append(r.zoneOf, 0)
	return r.u.NewBlock()
}

// cut ends a block before one of its instructions, and returns the block of the rest.
func (r *relayer) cut(b machine.BlockID, at int) machine.BlockID {
	rest := r.newBlock()
	whole := &r.u.Blocks[b]
	middle := whole.Body.Start + uint32(at)
	r.u.Blocks[rest].Body = machine.Span[machine.Instr]{Start: middle, End: whole.Body.End}
	r.u.Blocks[rest].Successors, whole.Body.End = whole.Successors, middle
	r.u.SetSuccessors(b, machine.Edge{To: rest, Probability: dag.UnknownProbability})
	return rest
}

// redirect sends a block's far branches to relays.
func (r *relayer) redirect(b machine.BlockID) {
	// A new relay appends to the function's slices, so only indices stay valid.
	for _, in := range r.u.Body(b) {
		if !r.u.Info(&in).Is(isa.Branch) || in.Count == 0 || r.u.Operands[in.First].Kind != machine.BlockRef {
			continue
		}
		target := r.u.Operands[in.First].Block()
		next := r.towards(r.zoneOf[b], target)
		r.u.Operands[in.First] = next.Operand()
		successors := r.u.Successors(b)
		if i := slices.IndexFunc(successors, func(edge machine.Edge) bool { return edge.To == target }); i >= 0 {
			successors[i].To = next
		}
	}
}

// towards returns where a branch in a zone must go on its way to a target.
func (r *relayer) towards(from int, target machine.BlockID) machine.BlockID {
	var via int
	switch to := r.zoneOf[target]; {
	case to > from+1:
		via = from + 2
	case to < from-1:
		via = from - 1
	default:
		return target
	}
	z := &r.zones[via]
	if relay, exists := z.relayTo[target]; exists {
		return relay
	}
	relay, next := r.newBlock(), r.towards(via, target)
	r.u.AppendBranch(relay, next)
	r.u.SetSuccessors(relay, machine.Edge{To: next, Probability: dag.UnknownProbability})
	if z.relayTo == nil {
		z.relayTo = map[machine.BlockID]machine.BlockID{}
	}
	z.relays, z.relayTo[target] = append(z.relays, relay), relay
	return relay
}

// jumpOver keeps a block that falls into the next from falling into the relays that now lie between.
func (r *relayer) jumpOver(b, next machine.BlockID) {
	body := r.u.Body(b)
	endsInJump := len(body) > 0 && body[len(body)-1].Op == op.S_BRANCH
	if !endsInJump && slices.ContainsFunc(r.u.Successors(b), func(edge machine.Edge) bool { return edge.To == next }) {
		r.u.AppendBranch(b, next)
	}
}

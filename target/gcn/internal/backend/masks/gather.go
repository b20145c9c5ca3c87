package masks

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
)

// gatherer puts one gathered mask into SSA form. The mask has no value before the block top, and
// each source block replaces the bits of its active lanes.
type gatherer struct {
	visit int32
	top   machine.BlockID
	// leaky are the sources from which the wave may go on to another, or to the same one again.
	leaky []machine.BlockID
	order []int32
}

// merge is "result = old, with the active lanes' bits from new", at the end of a block.
type merge struct {
	result, old, new machine.Operand
	previous         int32
}

// phi is a new phi, whose operands are in Pass.inputs.
type phi struct{ first, previous int32 }

// nothing is the mask before any lane has written it.
var nothing = machine.Imm(0).As(machine.Undefined)

// unset marks a block at which the mask has not been looked for.
var unset = machine.Operand{Kind: machine.Virtual}

// gather takes pairs of a boolean and the block at whose end the active lanes give it, and replaces
// each boolean with the mask as that block leaves it. Nothing reads the mask past join.
func (p *Pass) gather(top, join machine.BlockID, sources []machine.Operand) {
	p.visit++
	p.top, p.leaky, p.order = top, p.leaky[:0], p.order[:0]
	for i := 0; i < len(sources); i += 2 {
		b := sources[i+1].Block()
		if p.at(b).atEnd = sources[i]; b == top {
			continue
		}
		p.at(b).atEnd = p.u.NewMask()
		p.order = append(p.order, int32(i))
		if join == flow.None || len(p.u.Flow.Successors(b)) > 1 {
			p.leaky = append(p.leaky, b)
		}
	}
	slices.SortFunc(p.order, func(x, y int32) int { return cmp.Compare(sources[x+1].Value, sources[y+1].Value) })
	for _, i := range p.order {
		b := sources[i+1].Block()
		result, old := p.at(b).atEnd, p.maskAtStart(b)
		p.merges = append(p.merges, merge{result, old, sources[i], p.blocks[b].lastMerge})
		p.blocks[b].lastMerge = int32(len(p.merges))
		sources[i] = result
	}
}

// at returns a block, with what it knows of earlier gatherings forgotten.
func (p *Pass) at(b machine.BlockID) *block {
	state := &p.blocks[b]
	if state.visit != p.visit {
		state.visit, state.atStart, state.atEnd = p.visit, unset, unset
	}
	return state
}

func (p *Pass) maskAtEnd(b machine.BlockID) machine.Operand {
	if mask := p.at(b).atEnd; mask != unset {
		return mask
	}
	if b == p.top {
		return nothing
	}
	return p.maskAtStart(b)
}

func (p *Pass) maskAtStart(b machine.BlockID) machine.Operand {
	if len(p.leaky) == 0 {
		return p.maskAtEnd(p.top)
	}
	for !p.needsPhi(b) {
		if b = p.u.Flow.Dominator(b); b == p.top || p.at(b).atEnd != unset {
			return p.maskAtEnd(b)
		}
	}
	state := p.at(b)
	if state.atStart != unset {
		return state.atStart
	}
	// The phi has its result first, since looking for its inputs may lead back here.
	state.atStart = p.u.NewMask()
	predecessors, first := p.u.Flow.Predecessors(b), len(p.inputs)
	p.phis = append(p.phis, phi{int32(first), state.lastPhi})
	state.lastPhi = int32(len(p.phis))
	p.inputs = append(p.inputs, state.atStart)
	for _, from := range predecessors {
		p.inputs = append(p.inputs, unset, from.Operand())
	}
	for i, from := range predecessors {
		mask := p.maskAtEnd(from)
		p.inputs[first+1+2*i] = mask
	}
	return state.atStart
}

// needsPhi reports whether the wave may come to a block from a source without passing the block's dominator.
func (p *Pass) needsPhi(b machine.BlockID) bool {
	graph := &p.u.Flow
	if len(graph.Predecessors(b)) < 2 {
		return false
	}
	dominator := graph.Dominator(b)
	return slices.ContainsFunc(p.leaky, func(source machine.BlockID) bool {
		mayReach := source < b || graph.Loop(b) == b && graph.InLoop(source, b) || graph.Irreducible()
		return mayReach && source != dominator && graph.Dominates(dominator, source)
	})
}

// emitMerges appends a block's merges in the order in which they were made, as one may read another.
func (p *Pass) emitMerges(w *unit.Writer, last int32) {
	p.order = p.order[:0]
	for at := last; at != 0; at = p.merges[at-1].previous {
		p.order = append(p.order, at-1)
	}
	for _, at := range slices.Backward(p.order) {
		p.emitMerge(w, p.merges[at])
	}
}

func (p *Pass) emitMerge(w *unit.Writer, m merge) {
	wave := p.u.Wave
	switch old, given := p.contentOf(m.old), p.contentOf(m.new); {
	case old == undefined || m.old == m.new || old == given && old != unknown:
		w.Copy(m.result, m.new)
	case given == undefined:
		w.Copy(m.result, m.old)
	case old == allFalse && given == allTrue:
		w.Copy(m.result, wave.Exec)
	case old == allTrue && given == allFalse:
		w.Emit(wave.Not, m.result, wave.Exec)
	case old == allFalse:
		w.Emit(wave.And, m.result, m.new, wave.Exec)
	case old == allTrue:
		w.Emit(wave.OrNot, m.result, m.new, wave.Exec)
	case given == allFalse:
		w.Emit(wave.AndNot, m.result, m.old, wave.Exec)
	case given == allTrue:
		w.Emit(wave.Or, m.result, m.old, wave.Exec)
	default:
		kept := w.Value(wave.AndNot, m.old, wave.Exec)
		added := w.Value(wave.And, m.new, wave.Exec)
		w.Emit(wave.Or, m.result, kept, added)
	}
}

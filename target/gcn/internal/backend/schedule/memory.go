package schedule

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// The memories that accesses are ordered within. A flat access is in the first three.
const (
	globalMemory = iota
	groupMemory
	privateMemory
	constantMemory // only what orders all memory counts as a store here
	numMemories
)

// memoryOrder has, for each memory, the region's stores so far and the loads that none of them waits for.
// Stores keep their order. A load and a store pass each other only if they cannot reach the same bytes.
type memoryOrder [numMemories]struct{ stores, loads []access }

type access struct {
	node  nodeID
	instr *machine.Instr // nil if nothing may pass it
}

func (m *memoryOrder) reset() {
	for i := range m {
		m[i].stores, m[i].loads = m[i].stores[:0], m[i].loads[:0]
	}
}

func (p *Pass) orderAccess(id nodeID, in *machine.Instr, o *timing.Op) {
	memory := p.u.MemoryOf(in)
	first, end := memoriesOf(o, memory)
	switch {
	case ordersMemory(o, memory):
		for m := range numMemories {
			p.orderStore(m, access{node: id})
		}
	case o.Is(isa.MayStore):
		for m := first; m < end; m++ {
			p.orderStore(m, access{id, in})
		}
	case o.Is(isa.MayLoad):
		for m := first; m < end; m++ {
			p.orderLoad(m, id, in)
		}
	}
}

func memoriesOf(o *timing.Op, memory *dag.MemOperand) (first, end int) {
	space := chip.Flat
	if memory != nil {
		space = memory.Space
	}
	isConstant := space == chip.Constant || space == chip.Constant32 || memory != nil && memory.Flags&dag.Invariant != 0
	switch {
	case isConstant && !o.Is(isa.MayStore):
		first = constantMemory
	case o.In(timing.DS) || space == chip.Local:
		first = groupMemory
	case o.Format == isa.Scratch || space == chip.Private:
		first = privateMemory
	case space == chip.Flat:
		return globalMemory, constantMemory
	}
	return first, first + 1
}

func (p *Pass) orderStore(memory int, s access) {
	const mostPassed = 64 // keeps the list short
	m, chains := &p.memory[memory], &p.u.Chains
	if n := len(m.stores); n > 0 {
		p.addOrderEdge(m.stores[n-1].node, s.node)
	}
	passed := m.loads[:0]
	for i, load := range m.loads {
		switch {
		case p.nodes[s.node].kind == barrier: // a fence waits for the load to finish
			p.addEdge(load.node, s.node, p.nodes[load.node].latency)
		case s.instr != nil && len(m.loads)-i <= mostPassed && chains.TurnOf(s.instr).MayPass(chains.TurnOf(load.instr)):
			passed = append(passed, load)
		default:
			p.addOrderEdge(load.node, s.node)
		}
	}
	m.stores, m.loads = append(m.stores, s), passed
}

func (p *Pass) orderLoad(memory int, id nodeID, in *machine.Instr) {
	const mostPassed = 16 // keeps the search short
	m := &p.memory[memory]
	m.loads = append(m.loads, access{id, in})
	for i := len(m.stores) - 1; i >= 0; i-- {
		if s := m.stores[i]; s.instr == nil || len(m.stores)-i > mostPassed || !p.mayPass(in, s.instr) {
			p.addOrderEdge(s.node, id)
			return
		}
	}
}

// mayPass reports whether a load is sure to read nothing that an earlier store writes.
func (p *Pass) mayPass(load, store *machine.Instr) bool {
	read, written := p.u.MemoryOf(load), p.u.MemoryOf(store)
	if read == nil || written == nil {
		return false
	}
	if chains := &p.u.Chains; read.Flags&chip.NoClobber != 0 || chains.TurnOf(load).MayPass(chains.TurnOf(store)) {
		return true
	}
	a, isPlain := p.addressOf(load, read)
	b, isPlainToo := p.addressOf(store, written)
	return isPlain && isPlainToo && a.base == b.base && (a.end <= b.start || b.end <= a.start)
}

// address is a run of bytes at a constant distance from some registers.
type address struct {
	base       addressBase
	start, end int64
}

type addressBase struct {
	format   isa.Format
	operands [len(baseSlots)]machine.Operand
}

var baseSlots = [...]isa.Slot{isa.VAddr, isa.SAddr, isa.SRsrc, isa.SOffset}

func (p *Pass) addressOf(in *machine.Instr, memory *dag.MemOperand) (a address, ok bool) {
	o, operands := p.model.Of(in), p.u.OperandsOf(in)
	// A buffer's descriptor says what its registers mean, and only that of the stack is known.
	isBuffer := o.Has(isa.SRsrc) && memory.Space != chip.Private
	if isBuffer || o.In(timing.SMEM) || !o.Has(isa.Offset) || o.Has(isa.Offset1) || memory.Bits == 0 {
		return a, false
	}
	offset := operands[o.Slot[isa.Offset]]
	a.base.format, a.start = o.Format, int64(offset.Value)
	a.end = a.start + (int64(memory.Bits)+7)/8
	for i, slot := range baseSlots {
		if o.Has(slot) {
			a.base.operands[i] = operands[o.Slot[slot]]
		}
	}
	return a, offset.Kind == machine.Immediate
}

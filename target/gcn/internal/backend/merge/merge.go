// Package merge joins loads, and stores, that reach neighbouring memory from the same address
// registers. A merged load takes the place of the first of its parts, and a merged store that of the last.
package merge

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// Pass keeps the pass's memory between functions.
type Pass struct {
	u        *unit.Unit
	arena    *borrow.Arena
	accesses []access
	groups   []group
	// fates has, by instruction, one more than the index of the group that replaces it, or removed, or 0.
	fates    []int32
	renamed  []machine.Operand // by register: the part of a merged load that replaces it
	lastBase rebased
	memory   []dag.MemOperand // takes the place of Function.Memory, which has no room to add to

	clock  stretch
	spaces [numSpaces]spaceState
}

const (
	wordBytes = machine.WordBytes
	removed   = -1
)

// access is a load or a store that might be merged.
type access struct {
	site
	offset int32
	words  uint8
	at     uint32 // in Function.Instrs
}

// site is what accesses must share to be merged.
type site struct {
	stretch   stretch
	family    uint8
	modifiers machine.Modifiers
	address   [2]machine.Operand
}

// stretch numbers a run of instructions within which accesses of one kind may be reordered.
type stretch int32

// group is a run of Pass.accesses, in the order of their offsets, and the opcode that does them all.
type group struct {
	first, end int32
	opcode     machine.Opcode
}

// space is memory that no other space overlaps.
type space uint8

const (
	global space = iota
	local
	unchanging
	numSpaces
)

type spaceState struct {
	loads, stores stretch
	firstStore    int // the index in Pass.accesses from which its stores are in the present stretch
	// held is the turn of the stores in the present stretch, which may yet move down. passed is that of all
	// the stores that a load may come before if it joins the present stretch.
	held, passed unit.Turn
}

// Run merges what it can.
func (p *Pass) Run(u *unit.Unit) {
	if len(u.Memory) == 0 {
		return
	}
	p.u, p.arena, p.clock = u, u.Arena(), 0
	p.accesses, p.groups = borrow.Room[access](p.arena, len(u.Instrs)), p.groups[:0]
	for b := range u.NumBlocks() {
		p.endStretches()
		body := u.Body(b)
		for i := range body {
			in := &body[i]
			info := u.Info(in)
			if info.Is(isa.MayLoad|isa.MayStore|isa.SideEffects|isa.Call) || u.WritesExec(in, info) {
				p.scan(u.Blocks[b].Body.Start+uint32(i), info)
			}
		}
	}
	slices.SortFunc(p.accesses, compare)
	for first := 0; first < len(p.accesses); {
		first += p.groupFrom(first)
	}
	if len(p.groups) > 0 {
		p.rewrite()
	}
}

func compare(x, y access) int {
	key := func(o machine.Operand) int64 { return int64(o.Value)<<16 | int64(o.Offset)<<8 | int64(o.Kind) }
	switch {
	case x.stretch != y.stretch:
		return int(x.stretch - y.stretch)
	case x.family != y.family:
		return cmp.Compare(x.family, y.family)
	case key(x.address[0]) != key(y.address[0]):
		return cmp.Compare(key(x.address[0]), key(y.address[0]))
	case key(x.address[1]) != key(y.address[1]):
		return cmp.Compare(key(x.address[1]), key(y.address[1]))
	case x.modifiers != y.modifiers:
		return cmp.Compare(x.modifiers, y.modifiers)
	case x.offset != y.offset:
		return cmp.Compare(x.offset, y.offset)
	}
	return cmp.Compare(x.at, y.at)
}

func (p *Pass) newStretch() stretch {
	p.clock++
	return p.clock
}

func (p *Pass) endStretches() {
	for s := range numSpaces {
		p.endStores(s)
		p.endLoads(s)
	}
}

func (p *Pass) endLoads(s space) {
	p.spaces[s].loads, p.spaces[s].passed = p.newStretch(), p.spaces[s].held
}

func (p *Pass) endStores(s space) {
	p.spaces[s].stores, p.spaces[s].firstStore, p.spaces[s].held = p.newStretch(), len(p.accesses), unit.NoTurn
}

// scan takes an instruction that is an access, or that accesses cannot pass.
func (p *Pass) scan(at uint32, info *isa.Info) {
	memory := p.u.MemoryOf(&p.u.Instrs[at])
	if memory == nil || info.Is(isa.SideEffects|isa.ToLDS) || memory.Flags&dag.Volatile != 0 ||
		memory.Ordering != dag.NotAtomic || info.Format == isa.FLAT {
		p.endStretches()
		return
	}
	if memory.Space == chip.Private {
		return
	}
	where := global
	if info.Format == isa.DS {
		where = local
	} else if !info.Is(isa.MayStore) && (memory.Flags&dag.Invariant != 0 || memory.Space == chip.Constant) {
		where = unchanging
	}
	a, isCandidate := p.describe(at, info, memory)
	state, turn := &p.spaces[where], p.u.Chains.TurnOf(&p.u.Instrs[at])
	if info.Is(isa.MayStore) {
		if !isCandidate || !p.isApartFromStores(state, a) {
			p.endStores(where)
		}
		a.stretch, state.passed, state.held = state.stores, state.passed.With(turn), state.held.With(turn)
	} else {
		if !turn.MayPass(state.held) {
			p.endStores(where)
		}
		if state.passed != unit.NoTurn && !turn.MayPass(state.passed) {
			p.endLoads(where)
		}
		a.stretch = state.loads
	}
	if isCandidate {
		p.accesses = append(p.accesses, a)
	}
}

func (p *Pass) describe(at uint32, info *isa.Info, memory *dag.MemOperand) (a access, ok bool) {
	in := &p.u.Instrs[at]
	if in.Op >= op.Count || members[in.Op].words == 0 || memory.Align < wordBytes || in.Count != uint16(info.Stored) {
		return a, false
	}
	m, operands := members[in.Op], p.u.OperandsOf(in)
	if info.Format == isa.DS && (memory.Align < uint32(m.words)*wordBytes || isa.GDS.Get(in.Modifiers) != 0) {
		return a, false
	}
	a = access{offset: operands[info.Slot[isa.Offset]].Value, words: m.words, at: at}
	a.family, a.modifiers = m.family, in.Modifiers
	next := 0
	for _, slot := range [...]isa.Slot{isa.VAddr, isa.SAddr, isa.SBase, isa.SOffset} {
		if info.Has(slot) {
			a.address[next] = operands[info.Slot[slot]]
			if next++; a.address[next-1].Kind == machine.Physical {
				return a, false
			}
		}
	}
	return a, p.u.FileOf(dataOf(operands, info)) != isa.Accumulators
}

// dataOf returns the register that an access loads or stores.
func dataOf(operands []machine.Operand, info *isa.Info) machine.Operand {
	if info.Has(isa.Data) {
		return operands[info.Slot[isa.Data]]
	}
	return operands[0]
}

// isApartFromStores reports whether a store surely overlaps none of those in the present stretch.
func (p *Pass) isApartFromStores(state *spaceState, a access) bool {
	const maxStretch = 64
	earlier := p.accesses[state.firstStore:]
	return len(earlier) < maxStretch && !slices.ContainsFunc(earlier, func(other access) bool {
		overlaps := a.offset < other.end() && other.offset < a.end()
		return other.stretch == state.stores && (other.address != a.address || overlaps)
	})
}

func (a *access) end() int32 { return a.offset + int32(a.words)*wordBytes }

// groupFrom makes the largest group that starts with an access, and returns how many accesses that takes.
func (p *Pass) groupFrom(first int) (count int) {
	run := p.accesses[first:]
	if len(run) < 2 || run[1].site != run[0].site {
		return 1
	}
	var opcode machine.Opcode
	if f := &families[run[0].family]; f.pair != 0 {
		opcode, count = p.pairOpcode(f, run[0], run[1]), 2
	} else {
		opcode, count = p.longestRun(f, run)
	}
	if opcode == 0 {
		return 1
	}
	p.groups = append(p.groups, group{int32(first), int32(first + count), opcode})
	return count
}

// farStep is how many elements apart the offsets of the far pairs count.
const farStep = 64

// pairOpcode returns the LDS instruction that reaches two offsets, from the address itself or from the first.
func (p *Pass) pairOpcode(f *family, x, y access) machine.Opcode {
	size := int32(x.words) * wordBytes
	for _, base := range [...]int32{0, x.offset} {
		if reaches(x, y, base, size) {
			return f.pair
		}
		if reaches(x, y, base, size*farStep) {
			return f.farPair
		}
	}
	return 0
}

func reaches(x, y access, base, step int32) bool {
	const maxSteps = 255
	first, second := x.offset-base, y.offset-base
	return first != second && first%step == 0 && second%step == 0 && second/step <= maxSteps
}

func (p *Pass) longestRun(f *family, run []access) (opcode machine.Opcode, count int) {
	u := p.u
	opcodes := &f.bySize
	if f.replayable != nil && u.Replays {
		opcodes = f.replayable
	}
	words := int(run[0].words)
	for i := 1; i < len(run) && run[i].site == run[0].site && run[i].offset == run[i-1].end(); i++ {
		in := &u.Instrs[run[i].at]
		if words%u.AlignOf(dataOf(u.OperandsOf(in), u.Info(in))) != 0 { // the part would have to be copied out
			break
		}
		if words += int(run[i].words); words >= len(opcodes) {
			break
		}
		if opcodes[words] != 0 && u.InfoOf(opcodes[words]).Available {
			opcode, count = opcodes[words], i+1
		}
	}
	return opcode, count
}

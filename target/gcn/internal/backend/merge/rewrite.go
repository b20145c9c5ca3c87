package merge

import (
	"cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

func (p *Pass) rewrite() {
	u := p.u
	p.fates = borrow.Zeros[int32](p.arena, len(u.Instrs))
	for i, g := range p.groups {
		place, isStore := p.accesses[g.first].at, u.InfoOf(g.opcode).Is(isa.MayStore)
		for _, a := range p.accesses[g.first:g.end] {
			if p.fates[a.at] = removed; a.at > place == isStore {
				place = a.at
			}
		}
		p.fates[place] = int32(i + 1)
	}
	p.renamed = borrow.Zeros[machine.Operand](p.arena, len(u.Regs))
	p.memory = reuse.Resized(p.memory, len(u.Memory)+len(p.groups))
	u.Memory = append(p.memory[:0], u.Memory...)
	old := u.Instrs
	w := u.Write()
	for b := range u.NumBlocks() {
		first := u.Blocks[b].Body.Start
		head, body := w.Begin(b)
		w.Keep(head...)
		w.EndHead()
		p.lastBase = rebased{}
		done := 0
		for i, fate := range p.fates[first:][:len(body)] {
			if fate == 0 {
				continue
			}
			w.Keep(body[done:i]...)
			if done = i + 1; fate != removed {
				p.emit(&w, old, p.groups[fate-1])
			}
		}
		w.Keep(body[done:]...)
		w.End()
	}
	w.Finish()
	p.renameParts()
}

func (p *Pass) emit(w *unit.Writer, old []machine.Instr, g group) {
	u := p.u
	parts, to := p.accesses[g.first:g.end], u.InfoOf(g.opcode)
	merged := old[parts[0].at]
	from := u.Info(&merged)
	w.Node = merged.Node
	data := func(a access) machine.Operand { return dataOf(u.OperandsOf(&old[a.at]), u.Info(&old[a.at])) }

	var slots [isa.NumSlots]machine.Operand
	for slot, at := range from.Slot {
		if at != isa.Absent {
			slots[slot] = u.OperandsOf(&merged)[at]
		}
	}
	words := 0
	for _, a := range parts {
		words += int(a.words)
	}
	switch {
	case to.Has(isa.Data1):
		slots[isa.Data], slots[isa.Data1] = data(parts[0]), data(parts[1])
	case to.Has(isa.Data):
		slots[isa.Data] = u.NewWords(isa.Vectors, words)
		build := w.Emit(op.REG_SEQUENCE, slots[isa.Data])
		for _, a := range parts {
			first := int(a.offset-parts[0].offset) / wordBytes
			place := machine.Operand{Kind: machine.SubRegIndex}.Words(first, int(a.words))
			u.Operands = append(u.Operands, data(a), place)
			build.Count += 2
		}
	default:
		whole, next := u.NewWords(u.FileOf(data(parts[0])), words), 0
		slots[isa.Dst], slots[isa.SDst] = whole, whole
		for _, a := range parts {
			p.renamed[data(a).Reg()] = whole.Words(next, int(a.words))
			next += int(a.words)
		}
	}
	if to.Has(isa.Offset1) {
		p.addressPair(w, &slots, parts, g.opcode == families[parts[0].family].farPair)
	}
	memory := p.mergeMemory(old, parts, words)
	in := w.EmitSlots(g.opcode, &slots)
	in.Modifiers, in.Memory = merged.Modifiers, memory
}

// rebased is an LDS address with a constant added, so that a pair's short offsets reach from it.
type rebased struct {
	site
	base    int32
	address machine.Operand
}

// addressPair gives an LDS pair its address and its two offsets.
func (p *Pass) addressPair(w *unit.Writer, slots *[isa.NumSlots]machine.Operand, parts []access, isFar bool) {
	x, y := parts[0], parts[1]
	step := int32(x.words) * wordBytes
	if isFar {
		step *= farStep
	}
	var base int32
	if last := &p.lastBase; !reaches(x, y, 0, step) {
		if last.site != x.site || last.base > x.offset || !reaches(x, y, last.base, step) {
			*last = rebased{site: x.site, base: x.offset}
			last.address = w.Value(op.V_ADD_U32_e32, machine.Imm(x.offset), x.address[0])
		}
		base, slots[isa.VAddr] = last.base, last.address
	}
	slots[isa.Offset], slots[isa.Offset1] = machine.Imm((x.offset-base)/step), machine.Imm((y.offset-base)/step)
}

// mergeMemory returns a memory operand that claims only what holds of every part.
func (p *Pass) mergeMemory(old []machine.Instr, parts []access, words int) machine.MemoryRef {
	u := p.u
	memory, turn := *u.MemoryOf(&old[parts[0].at]), unit.NoTurn
	for _, a := range parts {
		other := u.MemoryOf(&old[a.at])
		turn = turn.With(u.Chains.TurnOf(&old[a.at]))
		if memory.Flags &= other.Flags; memory.Metadata != other.Metadata {
			memory.Metadata = ""
		}
	}
	memory.Bits, memory.Type, memory.Pointer = uint32(words*machine.WordBits), dag.NoType, ""
	merged := u.AddMemory(memory)
	u.Chains.SetTurn(merged, turn)
	return merged
}

// renameParts makes the users of the old loads read the merged ones.
func (p *Pass) renameParts() {
	operands, renamed := p.u.Operands, p.renamed
	for i := range operands {
		o := &operands[i]
		if r := uint(o.Value); r < uint(len(renamed)) && renamed[r].Size != 0 && o.Kind == machine.Virtual {
			*o = renamed[r].As(o.Role).Sub(cmp.Or(o.Part, machine.Part{Size: renamed[r].Size}))
		}
	}
}

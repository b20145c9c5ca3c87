package allocate

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// sequencer takes a function out of SSA form. Each phi gets a carrier: a register that every
// predecessor writes last, and from which the phi's block first copies the result. No two such copies
// depend on each other, so no edge is split and no cycle needs breaking.
type sequencer struct {
	w        unit.Writer
	sends    []send
	lastSend []int32 // by block: one more than the index of its last
}

// send is a copy to a carrier, at the end of a block.
type send struct {
	carrier, value machine.Operand
	previous       int32
}

func (p *Pass) sequence() {
	u := p.u
	p.traits = reuse.Cleared(p.traits, len(u.Regs))
	p.usesHalves = false
	p.makeCarriers()
	p.w = u.Write()
	for b := range u.NumBlocks() {
		p.sequenceBlock(b)
	}
	p.w.Finish()
	u.Stage = machine.Sequential
	p.markWholeWave()
}

// markWholeWave finds the vector registers that are written while every lane is on. Any pass may have added
// one, and it would overwrite what inactive lanes keep in an ordinary register.
func (p *Pass) markWholeWave() {
	u, inAllLanes := p.u, false
	for b := machine.BlockID(0); u.TurnsAllLanesOn && b < u.NumBlocks(); b++ {
		body := u.Body(b)
		for i := range body {
			operands := u.OperandsOf(&body[i])
			for _, o := range operands {
				if inAllLanes && o.IsResult() && o.Kind == machine.Virtual && u.IsVector(o) {
					p.traits[o.Reg()] |= isWholeWave
				}
			}
			if len(operands) == 2 && operands[0] == u.Wave.Exec.As(machine.Result) {
				inAllLanes = operands[1] == machine.Imm(-1)
			}
		}
	}
}

// newReg returns a new register with traits.
func (p *Pass) newReg(class machine.ClassID, has traits) machine.Operand {
	r := p.u.NewReg(class)
	p.coverNewRegs(0)
	p.traits[r] = has
	return r.Operand()
}

// coverNewRegs gives traits to the registers that have been added since it was last called.
func (p *Pass) coverNewRegs(has traits) {
	for len(p.traits) < len(p.u.Regs) {
		p.traits = append(p.traits, has)
	}
}

// makeCarriers turns each phi into a copy from its carrier, and lists the copies to the carrier.
func (p *Pass) makeCarriers() {
	u := p.u
	arena := u.Arena()
	p.lastSend = borrow.Zeros[int32](arena, len(u.Blocks))
	p.sends = borrow.Room[send](arena, len(u.Operands)/2) // each is two operands of a phi
	for b := machine.BlockID(1); b < u.NumBlocks(); b++ {
		head := u.Head(b)
		// A block's sends are linked from the last, and so come out in the order of the phis.
		for i := len(head) - 1; i >= 0; i-- {
			operands := u.OperandsOf(&head[i])
			carrier := p.newReg(u.Regs[operands[0].Reg()].Class, isCarrier)
			for input := range slices.Chunk(operands[1:], 2) {
				last := &p.lastSend[input[1].Block()]
				p.sends = append(p.sends, send{carrier, input[0], *last})
				*last = int32(len(p.sends))
			}
			head[i].Op, head[i].Count, operands[1] = op.COPY, 2, carrier
		}
	}
}

// sequenceBlock puts the copies of vector registers where the block's own lanes are active, and those
// of scalars at its very edges.
func (p *Pass) sequenceBlock(b machine.BlockID) {
	head, body := p.w.Begin(b)
	opened, closed := p.u.OwnLanes(body)
	ended := p.u.FirstTerminator(body)
	p.receive(head, false)
	p.sequenceAll(body[:opened])
	p.receive(head, true)
	p.sequenceAll(body[opened:closed])
	p.send(b, true)
	p.sequenceAll(body[closed:ended])
	p.send(b, false)
	p.sequenceAll(body[ended:])
	p.w.End()
}

func (p *Pass) receive(head []machine.Instr, vectors bool) {
	for i := range head {
		if operands := p.u.OperandsOf(&head[i]); p.u.IsVector(operands[0]) == vectors {
			p.w.Node = head[i].Node
			p.copy(operands[0], operands[1])
		}
	}
}

func (p *Pass) send(from machine.BlockID, vectors bool) {
	p.w.Node = machine.NoNode
	for at := p.lastSend[from]; at != 0; at = p.sends[at-1].previous {
		if s := &p.sends[at-1]; p.u.IsVector(s.carrier) == vectors {
			p.copy(s.carrier, s.value)
		}
	}
}

func (p *Pass) sequenceAll(instrs []machine.Instr) {
	const implyCopies = isa.Unencoded | isa.Tied
	for instrs = p.w.KeepUntil(implyCopies, instrs); len(instrs) > 0; instrs = p.w.KeepUntil(implyCopies, instrs[1:]) {
		in := &instrs[0]
		operands := p.u.OperandsOf(in)
		p.w.Node = in.Node
		switch in.Op {
		case op.IMPLICIT_DEF:
			p.leaveUndefined(operands[0])
		case op.COPY:
			if !p.copy(operands[0], operands[1]) {
				p.leaveUndefined(operands[0])
			}
		case op.REG_SEQUENCE:
			for input := range slices.Chunk(operands[1:], 2) {
				p.copy(operands[0].Sub(input[1].Part), input[0])
			}
		case op.INSERT_SUBREG:
			p.insert(operands[0], operands[1], operands[2], operands[3].Part)
		default:
			p.meetTies(in)
			p.w.Keep(*in)
		}
	}
}

func (p *Pass) leaveUndefined(result machine.Operand) {
	if result.Kind == machine.Virtual {
		p.traits[result.Reg()] |= isUndefined
	} else {
		p.w.Emit(op.IMPLICIT_DEF, result)
	}
}

func (p *Pass) insert(result, rest, piece machine.Operand, place machine.Part) {
	before, after := machine.Part{Size: place.Offset}, machine.Part{Offset: place.Offset + place.Size}
	after.Size = uint8(p.u.UnitsOf(result)) - after.Offset
	for _, part := range [...]machine.Part{before, after} {
		if part.Size > 0 {
			p.copy(result.Sub(part), rest.Sub(part))
		}
	}
	p.copy(result.Sub(place), piece)
}

// meetTies copies each tied input to its result's register.
func (p *Pass) meetTies(in *machine.Instr) {
	info := p.u.Info(in)
	for i := int(info.Results); i < int(info.Stored); i++ {
		tiedTo := info.Operands[i].TiedTo
		if tiedTo == isa.Absent {
			continue
		}
		operands := p.u.OperandsOf(in)
		shared := operands[tiedTo].As(machine.Input)
		if !p.copy(shared, operands[i]) {
			shared.Role = machine.Undefined
		}
		p.u.OperandsOf(in)[i] = shared
	}
}

// copy appends a copy between operands of the same size, and reports whether there was a value to copy.
func (p *Pass) copy(to, from machine.Operand) bool {
	u := p.u
	if from.Role&machine.Undefined != 0 || from.Kind == machine.Virtual && p.traits[from.Reg()]&isUndefined != 0 {
		return false
	}
	if u.IsVector(from) {
		// Half a word is copied to a whole one's low half, and from it.
		if toUnits, fromUnits := u.UnitsOf(to), u.UnitsOf(from); toUnits < fromUnits {
			from = from.Sub(machine.Part{Size: uint8(toUnits)})
		} else if fromUnits < toUnits {
			to = to.Sub(machine.Part{Size: uint8(fromUnits)})
		}
	}
	if u.IsVector(to) && (to.Offset|to.Size)%machine.UnitsPerWord != 0 {
		p.usesHalves = true
	}
	if u.FileOf(to) == isa.Accumulators && !u.IsVector(from) {
		p.fillAccumulators(to, from)
	} else {
		p.w.Copy(to, from)
	}
	return true
}

// fillAccumulators takes a literal through a VGPR, since an AGPR cannot be given one. Before gfx90a it
// cannot be given a scalar register either.
func (p *Pass) fillAccumulators(to, from machine.Operand) {
	for i := range p.u.WordsOf(to) {
		word := p.u.WordOf(from, i)
		isDirect := p.u.SharesVectorFile
		if !word.IsRegister() {
			isDirect = isa.IsInline(isa.ImmB32, int64(word.Value))
		}
		if !isDirect {
			word = p.w.InVGPR(word)
		}
		p.w.Copy(to.Word(i), word)
	}
	p.coverNewRegs(0)
}

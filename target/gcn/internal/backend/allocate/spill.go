package allocate

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/frame"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// spiller keeps scalar bundles in the lanes of a VGPR, and others in spare AGPRs or the frame. A value
// is stored right after it is written and loaded right before it is read, so the lanes that are active are
// always the ones that the value belongs to.
type spiller struct {
	homes []home // by root
	mover frame.Mover
	// recent are the temporaries that still hold a spilled value, for the next few instructions.
	recent []held
}

// location is the part of a home that an operand names.
type location struct {
	root         machine.Reg
	offset, size int32 // in units
}

func (l location) overlaps(other location) bool {
	return l.root == other.root && l.offset < other.offset+other.size && other.offset < l.offset+l.size
}

type held struct {
	location
	temporary machine.Operand
	since     int // the number of instructions that had been written
}

func (p *Pass) spill(kind isa.File, victims []machine.Reg) {
	u := p.u
	p.homes = borrow.Zeros[home](p.arena, len(p.regs))
	for _, root := range victims {
		p.homes[root].isSpilled = true
	}
	p.findConstants()
	p.findHomes(kind, victims)
	p.reserveLanes(u.Frame.SpilledLanes)
	if u.Failed() {
		return
	}
	p.w = u.Write()
	p.mover = frame.NewMover(u, &p.w, u.Frame.Base)
	for b := range u.NumBlocks() {
		_, body := p.w.Begin(b)
		p.recent = p.recent[:0]
		for i := range body {
			p.rewrite(&body[i])
		}
		p.w.End()
	}
	p.w.Finish()
	p.coverNewRegs(isTemporary)
	p.markWholeWave()
}

// locate returns where an operand lives, if it is spilled.
func (p *Pass) locate(o machine.Operand) (at location, isSpilled bool) {
	if o.Kind != machine.Virtual || int(o.Value) >= len(p.regs) {
		return at, false
	}
	root, offset := p.find(o.Reg())
	offset = offset<<p.regs[root].cellShift + int(o.Offset)
	return location{root, int32(offset), int32(p.u.UnitsOf(o))}, p.homes[root].isSpilled
}

func (p *Pass) rewrite(in *machine.Instr) {
	u := p.u
	p.w.Node = in.Node
	if in.Op == op.COPY && p.rewriteCopy(u.OperandsOf(in)[0], u.OperandsOf(in)[1]) {
		return
	}
	info := u.Info(in)
	var stores []held
	// The inputs come first, since a tied result takes its input's temporary.
	for i := int(in.Count) - 1; i >= 0; i-- {
		o := u.OperandsOf(in)[i]
		at, isSpilled := p.locate(o)
		if !isSpilled {
			continue
		}
		var temporary machine.Operand
		switch tied := tiedInput(info, i); {
		case tied >= 0:
			temporary = u.OperandsOf(in)[tied]
		case o.Role&(machine.Result|machine.Undefined) != 0:
			temporary = p.newTemporary(at)
		default:
			temporary = p.load(at)
		}
		if u.OperandsOf(in)[i] = temporary.As(o.Role); o.IsResult() {
			stores = append(stores, held{location: at, temporary: temporary.As(machine.Input)})
		}
	}
	p.w.Keep(*in)
	if u.WritesExec(in, info) || info.Is(isa.Call) {
		p.recent = p.recent[:0]
	}
	for _, s := range stores {
		p.store(s.location, s.temporary)
		p.remember(s.location, s.temporary)
	}
}

func tiedInput(info *isa.Info, result int) int {
	return slices.IndexFunc(info.Operands, func(o isa.OperandInfo) bool { return int(o.TiedTo) == result })
}

// rewriteCopy turns a copy to or from a spilled value into the store or the load itself, or into nothing.
func (p *Pass) rewriteCopy(to, from machine.Operand) bool {
	target, isStore := p.locate(to)
	source, isLoad := p.locate(from)
	isPlain := func(o machine.Operand) bool { return o.Kind == machine.Virtual && p.u.FileOf(to) == p.u.FileOf(from) }
	switch {
	case isStore && (p.homes[target.root].isConstant || isLoad && target == source):
	case isStore && isLoad && isPlain(from) && target.size == source.size && target.size > copiedUnits &&
		target.root != source.root && !p.homes[source.root].isConstant:
		p.copyInPieces(target, source)
	case isStore && !isLoad && isPlain(from):
		p.store(target, from)
	case isLoad && !isStore && isPlain(to):
		if temporary, ok := p.recall(source); ok {
			p.w.Copy(to, temporary)
		} else {
			p.move(frame.Load, source, to)
		}
	default:
		return false
	}
	return true
}

// copiedUnits is how much of a copy between two spilled values is in registers at once.
const copiedUnits = 4 * machine.UnitsPerWord

func (p *Pass) copyInPieces(target, source location) {
	for done := int32(0); done < target.size; done += copiedUnits {
		size := min(copiedUnits, target.size-done)
		piece := p.load(location{source.root, source.offset + done, size})
		p.store(location{target.root, target.offset + done, size}, piece)
	}
}

func (p *Pass) newTemporary(at location) machine.Operand {
	u := p.u
	kind, units := p.regs[at.root].file, int(at.size)
	temporary := u.NewReg(u.ISA.ClassFor(kind, units)).Operand()
	if u.UnitsOf(temporary) > units {
		return temporary.Sub(machine.Part{Size: uint8(units)})
	}
	return temporary
}

func (p *Pass) load(at location) machine.Operand {
	temporary, ok := p.recall(at)
	if !ok {
		temporary = p.newTemporary(at)
		p.move(frame.Load, at, temporary)
		p.remember(at, temporary)
	}
	return temporary
}

func (p *Pass) store(at location, value machine.Operand) {
	p.recent = slices.DeleteFunc(p.recent, func(h held) bool { return h.overlaps(at) })
	p.move(frame.Store, at, value)
}

// The last few temporaries are read again, for a few instructions, and not loaded anew.
const (
	recentCount = 2
	recentReach = 12
	recentUnits = 2 * machine.UnitsPerWord
)

func (p *Pass) remember(at location, temporary machine.Operand) {
	if at.size > recentUnits {
		return
	}
	if len(p.recent) == recentCount {
		p.recent = slices.Delete(p.recent, 0, 1)
	}
	p.recent = append(p.recent, held{at, temporary, len(p.u.Instrs)})
}

func (p *Pass) recall(at location) (temporary machine.Operand, ok bool) {
	for _, h := range p.recent {
		if h.location == at && len(p.u.Instrs)-h.since < recentReach {
			return h.temporary, true
		}
	}
	return temporary, false
}

func (p *Pass) move(direction frame.Direction, at location, value machine.Operand) {
	u, home := p.u, &p.homes[at.root]
	start := home.start + at.offset
	switch kind := p.regs[at.root].file; {
	case home.isConstant:
		p.w.Copy(value, u.Immediate(home.constant>>(at.offset*machine.UnitBits)))
	case home.inAGPRs:
		parked := (isa.AGPR0 + machine.PhysReg(start/machine.UnitsPerWord)).Words(u.WordsOf(value))
		if direction == frame.Store {
			p.w.Copy(parked, value)
		} else {
			p.w.Copy(value, parked)
		}
	case kind == isa.Scalars:
		for word := range u.WordsOf(value) {
			p.mover.MoveLane(direction, value.Word(word), int(start)/machine.UnitsPerWord+word)
		}
	case kind == isa.Accumulators && !u.SharesVectorFile:
		for word := range u.WordsOf(value) {
			p.moveThroughVGPR(direction, value.Word(word), (start+int32(word)*machine.UnitsPerWord)*unitBytes)
		}
	default:
		p.mover.Move(direction, value, start*unitBytes)
	}
}

// moveThroughVGPR serves the processor on which memory instructions cannot reach an AGPR.
func (p *Pass) moveThroughVGPR(direction frame.Direction, word machine.Operand, offset int32) {
	through := p.u.NewWords(isa.Vectors, 1)
	if direction == frame.Store {
		p.w.Copy(through, word)
	}
	p.mover.Move(direction, through, offset)
	if direction == frame.Load {
		p.w.Copy(word, through)
	}
}

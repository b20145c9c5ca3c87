// Package allocate gives each virtual register a physical one.
//
// It first writes out the copies that phis, tuples and tied operands imply. Liveness is then found for
// each word of each register, with the value that the word holds. Registers that a copy joins become one
// bundle unless they hold different values at the same time, and each bundle takes the lowest
// registers that are free whenever it is live. If some do not fit, the cheapest are spilled and the rest
// is done again, and in the end the registers left over serve to load early or not at all.
// There is no interference graph: a physical register is a row of bits, one for each point in the function.
package allocate

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// Pass keeps the pass's memory between functions.
type Pass struct {
	u *unit.Unit
	// traits is by register, and lasts through the rounds of spilling.
	traits []traits
	// usesHalves says that some vector register is written half a word at a time.
	usesHalves bool

	// These are made anew in each round, in the arena.
	regs  []register
	files [isa.NumFiles]file
	// reserved are the registers that no bundle may have. Of the callee-saved ones, written has those
	// that the function may change.
	reserved, written isa.RegisterSet

	strategy
	sequencer
	liveness
	coalescer
	assigner
	evictor
	spiller
	advancer
}

type traits uint8

const (
	isCarrier   traits = 1 << iota // it takes a phi's input from the end of one block to the start of the next
	isUndefined                    // nothing writes it
	isWholeWave
	isTemporary // it holds a spilled value around one instruction
)

// register is a virtual register in one round. The fields that speak of a bundle count only at its root.
type register struct {
	firstCell cellID
	cells     int16
	align     int16 // of the bundle, in cells
	file      isa.File
	cellShift uint8 // that of its file
	traits    traits

	parent machine.Reg // the register that it lies within, or NoReg at a root
	offset int16       // in cells, from the parent's start

	isLive, isQueued   bool
	crosses            bool // it is live into a block
	hasMembers         bool
	likesFixed         bool // it is copied to or from a physical register
	likesVCC, shunsVCC bool
	affinities         int32 // one more than the index of the last
	row                row   // the bundle's first, or noRow
}

// Run allocates the function's registers.
func (p *Pass) Run(u *unit.Unit) {
	p.u = u
	p.sequence()
	p.reserveFixed()
	p.strategy = strategy{}
	for !u.Failed() {
		p.findLiveness()
		p.coalesce()
		full, ok := p.assignAll()
		if ok {
			if u.Usage.SpilledVGPRs > 0 {
				p.advanceReloads()
			}
			p.rename()
			return
		}
		p.changeStrategy(full)
	}
}

func (p *Pass) reserveFixed() {
	u := p.u
	p.reserved = isa.RegisterSet{}
	if !u.ScratchInstructions && u.ScratchResource != unit.None {
		p.reserved.AddWords(u.ScratchResource.Words(4))
	}
	if !u.IsKernel() || u.Usage.Calls || u.Usage.DynamicStack {
		p.reserved.Add(unit.StackPointer)
	}
	if u.Frame.Base == unit.FramePointer {
		p.reserved.Add(unit.FramePointer)
	}
}

// rename puts the physical registers in the operands.
func (p *Pass) rename() {
	u := p.u
	names := borrow.Zeros[machine.Operand](p.arena, len(p.regs))
	for _, r := range p.order {
		names[r] = p.physical(r)
	}
	// Operands that no instruction has any more get some name too, which is quicker than to avoid them.
	operands := u.Operands
	for i := range operands {
		o := &operands[i]
		if o.Kind != machine.Virtual {
			continue
		}
		name := &names[o.Reg()]
		if o.Size == 0 {
			o.Kind, o.Part, o.Value = machine.Physical, name.Part, name.Value
		} else {
			*o = name.As(o.Role).Sub(o.Part)
		}
	}
	u.Stage = machine.Allocated
	u.Frame.Saved = u.CalleeSaved()
	u.Frame.Saved.Intersect(&p.written)
	if u.Frame.Base == unit.FramePointer {
		u.Frame.Saved.Add(unit.FramePointer)
	}
}

func (p *Pass) physical(r machine.Reg) machine.Operand {
	root, offset := p.find(r)
	bundle := &p.regs[root]
	// A register that nothing writes has no row, and may be read from anywhere.
	start := uint(int(max(bundle.row, 0))+offset) << bundle.cellShift
	return machine.Operand{
		Kind:  machine.Physical,
		Part:  machine.Part{Offset: uint8(start % machine.UnitsPerWord), Size: p.u.Class(r).Units},
		Value: int32(unit.FirstOf[bundle.file]) + int32(start/machine.UnitsPerWord),
	}
}

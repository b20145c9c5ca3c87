package hazards

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// Errata works around the faults of gfx9 that take real instructions to avoid. It runs before the
// waits are inserted, since those instructions may need some. The zero Errata is ready for use.
type Errata struct {
	u     *unit.Unit
	model *timing.Model
	chip  *chip.Chip
	on    processors
	edits *timing.Edits
	// named has the registers that the function names, once a shift has asked for them.
	named      isa.RegisterSet
	knowsNamed bool
}

// Run rewrites what the processor would get wrong.
func (e *Errata) Run(u *unit.Unit) {
	if c := u.ISA.Chip; e.chip != c {
		e.chip, e.on = c, processorsOf(c)
	}
	if e.on&gfx9 == 0 {
		return
	}
	e.u, e.model, e.knowsNamed = u, u.Timing(), false
	e.edits = u.Edit()
	for b := range u.NumBlocks() {
		e.edits.Begin(b)
		body := u.Body(b)
		for i := 0; i < len(body) && e.on&gfx90a != 0; i++ {
			if o := e.model.Of(&body[i]); o.In(timing.Shift64) {
				e.moveShiftAmount(i, instruction{&body[i], o})
			}
		}
		e.refreshVCCZ(body)
	}
	e.edits.Apply()
}

// refreshVCCZ writes VCC to itself before a branch on it, unless the block has written it whole.
// A write of one half leaves the bit that the branch tests as it was.
func (e *Errata) refreshVCCZ(body []machine.Instr) {
	end, branches := len(body), false
	for ; end > 0 && e.model.Of(&body[end-1]).Is(isa.Terminator); end-- {
		branches = branches || body[end-1].Op == op.S_CBRANCH_VCCNZ || body[end-1].Op == op.S_CBRANCH_VCCZ
	}
	if branches && !e.writesWholeVCCLast(body[:end]) {
		whole := isa.VCC.Words(2)
		e.edits.Insert(end, op.S_MOV_B64, whole.As(machine.Result), whole)
	}
}

func (e *Errata) writesWholeVCCLast(body []machine.Instr) bool {
	for i := len(body) - 1; i >= 0; i-- {
		o := e.model.Of(&body[i])
		if o.Writes&isa.UsesVCC != 0 {
			return true
		}
		for _, result := range e.u.OperandsOf(&body[i])[:o.Results] {
			if regs := timing.RegistersOf(result); regs.Overlaps(timing.VCC) {
				return regs == timing.VCC && o.In(timing.SALU|timing.VALU)
			}
		}
	}
	return false
}

// moveShiftAmount keeps the amount of a 64-bit shift out of the last VGPR of a block of eight.
// gfx90a reads a pair there, and shifts wrongly if the wave does not own the next register.
func (e *Errata) moveShiftAmount(at int, in instruction) {
	const blockSize = 8
	operands := e.u.OperandsOf(in.Instr)
	amount, result := operands[in.op.Slot[isa.Src0]], operands[0]
	last := amount.PhysReg()
	if amount.Kind != machine.Physical || !isa.IsVGPR(last) || last%blockSize != blockSize-1 || e.isNamed(last+1) {
		return
	}
	if value := operands[in.op.Slot[isa.Src1]]; value.Kind != machine.Physical || value.Value != result.Value {
		operands[in.op.Slot[isa.Src0]] = result.Word(0).As(machine.Input)
		e.edits.Insert(at, op.V_MOV_B32_e32, result.Word(0).As(machine.Result), amount)
		return
	}
	// The shift is in place, so the amount's pair changes places with one that it does not name.
	spare := isa.VGPR0 + timing.When[machine.PhysReg](result.PhysReg() == isa.VGPR0, 2)
	for i := range operands {
		if o := &operands[i]; o.Kind == machine.Physical && o.PhysReg()|1 == last {
			o.Value += int32(spare + 1 - last)
		}
	}
	for _, place := range [...]int{at, at + 1} {
		e.swap(place, spare, last-1)
		e.swap(place, spare+1, last)
	}
}

func (e *Errata) swap(at int, first, second machine.PhysReg) {
	a, b := first.Words(1), second.Words(1)
	e.edits.Insert(at, op.V_SWAP_B32,
		a.As(machine.Result), b.As(machine.Result), b.As(machine.Undefined), a.As(machine.Undefined))
}

func (e *Errata) isNamed(vgpr machine.PhysReg) bool {
	if !e.knowsNamed {
		e.named, e.knowsNamed = isa.RegisterSet{}, true
		for b := range e.u.NumBlocks() {
			body := e.u.Body(b)
			for i := range body {
				e.addNamed(e.u.OperandsOf(&body[i]))
			}
		}
	}
	return isa.IsVGPR(vgpr) && e.named.Has(vgpr)
}

func (e *Errata) addNamed(operands []machine.Operand) {
	for _, operand := range operands {
		if operand.Kind == machine.Physical {
			e.named.AddWords(operand)
		}
	}
}

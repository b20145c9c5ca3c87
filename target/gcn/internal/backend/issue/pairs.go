package issue

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// Pairs makes VOPD instructions, which run two operations at once in a wave of 32. It looks a short
// way ahead of each candidate for a partner that can move up to it without making it wait. The zero
// Pairs is ready for use.
type Pairs struct {
	u     *unit.Unit
	model *timing.Model
	// The clock only grows, so what an earlier function left in arrivals is long past. It counts
	// only the stalls of candidates, which errs towards fewer pairs.
	clock    int64
	arrivals [isa.AGPR0]int64
}

// lookahead is how many instructions after a candidate are tried.
const lookahead = 8

// Run marks the pairs; see [isa.Paired].
func (p *Pairs) Run(u *unit.Unit) {
	if c := u.ISA.Chip; c.Generation < chip.GFX11 || c.WaveSize != 32 {
		return
	}
	const longAgo = 1 << 10
	p.u, p.model = u, u.Timing()
	p.clock += longAgo
	for b := range u.NumBlocks() {
		body := u.Body(b)
		for i := 0; i < len(body); i++ {
			o := p.model.Of(&body[i])
			if o.DualY != isa.NoCode && p.findPartner(o, body[i:min(len(body), i+1+lookahead)]) {
				p.write(&body[i], o)
				i++
				o = p.model.Of(&body[i])
			}
			p.write(&body[i], o)
			p.clock++
		}
	}
}

// half is an instruction that may become one half of a pair.
type half struct {
	*machine.Instr
	op       *timing.Op
	operands []machine.Operand
}

// inputsArrive returns when the last source of a candidate can be read.
func (p *Pairs) inputsArrive(operands []machine.Operand) (time int64) {
	for i := 1; i < len(operands); i++ {
		if source := &operands[i]; source.Kind == machine.Physical {
			time = max(time, p.arrivals[source.Value])
		}
	}
	return time
}

func (p *Pairs) write(in *machine.Instr, o *timing.Op) {
	if o.Results > 0 {
		regs := timing.RegistersOf(p.u.Operands[in.First])
		for reg := regs.First; reg < regs.End; reg++ {
			p.arrivals[reg] = p.clock + int64(o.Latency)
		}
	}
}

// findPartner pairs the first of some instructions, whose opcode is given, with a later one if it can.
func (p *Pairs) findPartner(opcode *timing.Op, instrs []machine.Instr) bool {
	f := p.u.Function
	first := half{&instrs[0], opcode, f.OperandsOf(&instrs[0])}
	p.clock = max(p.clock, p.inputsArrive(first.operands))
	for i := 1; i < len(instrs); i++ {
		in := &instrs[i]
		o := p.model.Of(in)
		areHalves := o.DualY != isa.NoCode && (opcode.DualX != isa.NoCode || o.DualX != isa.NoCode)
		if areHalves && (first.operands[0].Value^f.Operands[in.First].Value)&1 != 0 {
			second := half{in, o, f.OperandsOf(in)}
			if p.inputsArrive(second.operands) <= p.clock && p.canMoveUp(instrs[:i], &second) && p.fit(first, second) {
				partner := *in
				copy(instrs[2:i+1], instrs[1:i])
				instrs[1] = partner
				first.Modifiers |= isa.Paired.Mask()
				return true
			}
		}
		if !canBePassed(o) {
			break
		}
	}
	return false
}

func canBePassed(o *timing.Op) bool {
	return o.In(timing.VALU|timing.SALU|timing.Memory) && !o.Is(isa.SideEffects|isa.Terminator|isa.Call) &&
		o.Writes&(isa.UsesExec|isa.UsesMode) == 0 && o.Reads&isa.UsesM0 == 0
}

// canMoveUp reports whether an instruction can run together with the first of those before it, and
// so before the rest.
func (p *Pairs) canMoveUp(before []machine.Instr, h *half) bool {
	result := h.operands[0].PhysReg()
	for i := range before {
		if p.model.Of(&before[i]).Writes&isa.UsesVCC != 0 && h.touches(timing.VCC) {
			return false
		}
		operands := p.u.OperandsOf(&before[i])
		for j := range operands {
			operand := &operands[j]
			// Both halves of a pair read before either writes.
			if operand.Kind != machine.Physical || i == 0 && !operand.IsResult() {
				continue
			}
			if regs := timing.RegistersOf(*operand); regs.Has(result) || operand.IsResult() && h.touches(regs) {
				return false
			}
		}
	}
	return true
}

// touches reports whether a candidate, whose operands have one word each, uses any of some registers.
func (h *half) touches(regs timing.Registers) bool {
	for i := range h.operands {
		if operand := &h.operands[i]; operand.Kind == machine.Physical && regs.Has(operand.PhysReg()) {
			return true
		}
	}
	return regs.Overlaps(timing.Exec) || h.op.Reads&isa.UsesVCC != 0 && regs.Overlaps(timing.VCC)
}

// fit reports whether two instructions can be encoded as one. It swaps the sources of one if that helps.
func (p *Pairs) fit(a, b half) bool {
	if len(a.operands) > int(a.op.Stored) || len(b.operands) > int(b.op.Stored) || !fitsScalarBus(a, b) {
		return false
	}
	if p.u.Generation >= chip.GFX12 && a.Op == op.V_MOV_B32_e32 && b.Op == op.V_MOV_B32_e32 {
		return true // the second reads through the third port
	}
	switch ports, others := a.ports(), b.ports(); {
	case !p.collide(ports, others):
	case a.canSwap() && !p.collide(ports.swapped(), others):
		a.swap()
	case b.canSwap() && !p.collide(ports, others.swapped()):
		b.swap()
	default:
		return false
	}
	return true
}

// fitsScalarBus reports whether a pair has one literal at most, and two scalar values in all.
func fitsScalarBus(halves ...half) bool {
	var literal, register machine.Operand
	literals, registers := 0, 0
	for _, h := range halves {
		if h.op.Reads&isa.UsesVCC != 0 {
			registers++
		}
		for i, operand := range h.operands {
			switch {
			case operand.Kind == machine.Physical:
				if isa.IsScalar(operand.PhysReg()) && operand != register {
					register, registers = operand, registers+1
				}
			case operand.Kind != machine.Immediate:
				return false
			case int8(i) == h.op.Slot[isa.Imm] || !isa.IsInline(h.op.Operands[i].Imm, int64(operand.Value)):
				if literals == 0 || operand != literal {
					literal, literals = operand, literals+1
				}
			}
		}
	}
	return literals <= 1 && literals+registers <= 2
}

// ports has the VGPR that an instruction reads through each of the three ports, or 0.
type ports [3]machine.PhysReg

func (h half) ports() (p ports) {
	for i, slot := range [...]isa.Slot{isa.Src0, isa.Src1, isa.Src2} {
		if !h.op.Has(slot) {
			continue
		}
		if operand := h.operands[h.op.Slot[slot]]; operand.Kind == machine.Physical && isa.IsVGPR(operand.PhysReg()) {
			p[i] = operand.PhysReg()
		}
	}
	if h.Op == op.V_FMAMK_F32 { // its literal is the second factor
		p[1], p[2] = 0, max(p[1], p[2])
	}
	return p
}

func (p ports) swapped() ports { return ports{p[1], p[0], p[2]} }

// collide reports whether two halves need one bank through one port. The first two ports have four
// banks and the third has two, but on gfx11 sources of one parity can give a wrong result.
func (p *Pairs) collide(a, b ports) bool {
	banks := ports{4, 4, 2}
	if p.u.Generation == chip.GFX11 {
		banks = ports{2, 2, 2}
	}
	for i := range a {
		if a[i] != 0 && b[i] != 0 && (a[i]^b[i])&(banks[i]-1) == 0 {
			return true
		}
	}
	return false
}

// canSwap reports whether the half is its own commuted form, with two VGPRs.
func (h half) canSwap() bool {
	p := h.ports()
	return h.op.Commuted == h.Op && p[0] != 0 && p[1] != 0
}

func (h half) swap() {
	a, b := &h.operands[h.op.Slot[isa.Src0]], &h.operands[h.op.Slot[isa.Src1]]
	*a, *b = *b, *a
}

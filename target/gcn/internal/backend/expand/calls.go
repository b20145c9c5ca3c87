package expand

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

func (p *Pass) noteCall(in *machine.Instr) {
	usage, operands := &p.u.Usage, p.u.OperandsOf(in)
	// LLVM 22 lowers such calls, though the callee and the caller's own epilogue need the descriptor.
	descriptor := isa.SGPR0.Words(4)
	isInItsPlace := func(o machine.Operand) bool {
		return o.Kind == machine.Physical && o.Overlaps(descriptor) && o.Part != descriptor.Part
	}
	if !p.u.ScratchInstructions && slices.ContainsFunc(operands, isInItsPlace) {
		p.u.Fail(in, "the call passes an argument in s[0:3], which must hold the scratch descriptor; "+
			"pass it without inreg, or call an amdgpu_gfx function")
	}
	if callee := operands[1]; callee.Kind == machine.Global || callee.Kind == machine.External {
		usage.Callees = append(usage.Callees, callee.Value)
	} else {
		usage.IndirectCalls = true
	}
}

func (p *Pass) call(in *machine.Instr) {
	operands := p.u.OperandsOf(in)
	p.noteCall(in)
	call := p.w.Emit(op.SI_CALL, unit.ReturnAddress.Words(2))
	p.u.Operands = append(p.u.Operands, operands...)
	call.Count += in.Count
}

// tailCall moves the target to registers that hold no argument, and that the epilogue leaves alone.
func (p *Pass) tailCall(in *machine.Instr) {
	u := p.u
	operands := u.OperandsOf(in)
	p.noteCall(in)
	u.Usage.TailCalls = true
	taken := u.CalleeSaved()
	taken.AddWords(unit.StackPointer.Words(2))
	taken.AddWords(isa.SGPR0.Words(4))
	for _, o := range operands {
		if o.Kind == machine.Physical {
			taken.AddWords(o)
		}
	}
	target := isa.SGPR0.Words(2)
	for taken.HasAny(target) {
		target = target.Words(2, 2)
	}
	pointer := operands[0]
	operands[0] = target
	p.w.Copy(target, pointer)
	p.w.Keep(*in)
}

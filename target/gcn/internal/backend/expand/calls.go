package expand

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

func (p *Pass) noteCallee(callee machine.Operand) {
	usage := &p.u.Usage
	if callee.Kind == machine.Global || callee.Kind == machine.External {
		usage.Callees = append(usage.Callees, callee.Value)
	} else {
		usage.IndirectCalls = true
	}
}

func (p *Pass) call(in *machine.Instr) {
	operands := p.u.OperandsOf(in)
	p.noteCallee(operands[1])
	call := p.w.Emit(op.SI_CALL, unit.ReturnAddress.Words(2))
	p.u.Operands = append(p.u.Operands, operands...)
	call.Count += in.Count
}

// tailCall moves the target to registers that hold no argument, and that the epilogue leaves alone.
func (p *Pass) tailCall(in *machine.Instr) {
	u := p.u
	operands := u.OperandsOf(in)
	p.noteCallee(operands[1])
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

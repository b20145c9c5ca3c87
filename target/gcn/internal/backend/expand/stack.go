package expand

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/frame"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// findLaneFrame computes, once, the frame's address as a lane's pointers count it. Where the stack
// is a buffer, the frame's register counts the bytes of the whole wave.
func (p *Pass) findLaneFrame() {
	u := p.u
	switch {
	case len(u.Stack) == 0 || u.Frame.Base == unit.None:
	case u.ScratchInstructions:
		p.laneFrame = u.Frame.Base.Words(1)
	default:
		p.laneFrame = p.w.Value(op.S_LSHR_B32, u.Frame.Base.Words(1), machine.Imm(int32(u.Wave.Log2Lanes)))
	}
}

// resolveStackObjects replaces the frame indices of an instruction with addresses.
func (p *Pass) resolveStackObjects(in *machine.Instr) {
	u := p.u
	isObject := func(o machine.Operand) bool { return o.Kind == machine.FrameIndex }
	if in.Op == op.LIFETIME_START || in.Op == op.LIFETIME_END {
		return
	}
	for {
		at := slices.IndexFunc(u.OperandsOf(in), isObject)
		if at < 0 {
			return
		}
		object, info := frame.Object(u, u.OperandsOf(in)[at].Value), u.Info(in)
		if p.foldIntoAccess(in, at, object) {
			continue
		}
		address := p.addressOf(object)
		if at < int(info.Stored) && info.Operands[at].Takes&isa.TakesVGPR != 0 {
			address = p.w.InVGPR(address)
		}
		u.OperandsOf(in)[at] = address
		if in.Op == op.S_MOV_B32 || in.Op == op.V_MOV_B32_e32 {
			in.Op = op.COPY
		}
	}
}

// addressOf returns an SGPR with an object's address.
func (p *Pass) addressOf(object *dag.StackObject) machine.Operand {
	offset := machine.Imm(int32(object.Offset))
	if p.u.Frame.Base == unit.None {
		return p.w.Value(op.S_MOV_B32, offset)
	}
	address := p.laneFrame
	if frame.IsRealigned(p.u, object) {
		slack := int32(object.Align) - 1
		p.w.KeepingSCC(p.sccIsLive, func() {
			address = p.w.Value(op.S_ADD_I32, address, machine.Imm(offset.Value+slack))
			address = p.w.Value(op.S_AND_B32, address, machine.Imm(^slack))
		})
	} else if object.Offset != 0 {
		p.w.KeepingSCC(p.sccIsLive, func() { address = p.w.Value(op.S_ADD_I32, address, offset) })
	}
	return address
}

// foldIntoAccess makes a stack access that starts from an object start from the frame, if it can.
func (p *Pass) foldIntoAccess(in *machine.Instr, at int, object *dag.StackObject) bool {
	u, info := p.u, p.u.Info(in)
	if !info.Has(isa.Offset) || frame.IsRealigned(u, object) {
		return false
	}
	operands := u.OperandsOf(in)
	offset := &operands[info.Slot[isa.Offset]]
	total := int64(offset.Value) + object.Offset
	fits := total >= 0 && u.ISA.Offsets(u.Info(in)).Has(total)
	inKernel := u.Frame.Base == unit.None

	switch {
	case info.Format == isa.MUBUF:
		if at != int(info.Slot[isa.VAddr]) || operands[info.Slot[isa.SOffset]] != machine.Imm(0) {
			return false
		}
		if !inKernel {
			operands[info.Slot[isa.SOffset]] = u.Frame.Base.Words(1)
		}
		if fits && info.WithoutVAddr != 0 {
			offset.Value = int32(total)
			u.Recast(in, info.WithoutVAddr)
		} else {
			inFrame := p.w.InVGPR(machine.Imm(int32(object.Offset)))
			u.OperandsOf(in)[at] = inFrame
		}
	case info.Format != isa.Scratch || at != int(info.Slot[isa.SAddr]) || !fits:
		return false
	case !inKernel:
		offset.Value, operands[at] = int32(total), u.Frame.Base.Words(1)
	case info.WithoutSAddr != 0:
		offset.Value = int32(total)
		u.Recast(in, info.WithoutSAddr)
	default:
		return false
	}
	return true
}

// resolveLDS keeps a move, with the address in place of a variable in work-group memory.
func (p *Pass) resolveLDS(in *machine.Instr) {
	if source := &p.u.OperandsOf(in)[1]; source.Kind == machine.Global {
		symbol := &p.u.Symbols[source.Value]
		if address, ok := p.u.LDS[symbol.Name]; ok {
			*source = machine.Imm(int32(int64(address) + symbol.Offset))
		}
	}
	p.w.Keep(*in)
}

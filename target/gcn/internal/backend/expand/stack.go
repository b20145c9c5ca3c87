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

// origin is an address that stack accesses count from: as a lane's pointer, and as an access's scalar operand.
type origin struct{ pointer, scalar machine.Operand }

// realignObjects computes, once, where each object starts that is more aligned than the frame.
func (p *Pass) realignObjects() {
	u := p.u
	clear(p.realigned)
	for i := range u.Stack {
		object := &u.Stack[i]
		if !frame.IsRealigned(u, object) || object.Size == dag.VariableSize {
			continue
		}
		slack := int32(object.Align) - 1
		beyond := p.w.Value(op.S_ADD_I32, p.laneFrame, machine.Imm(int32(object.Offset)+slack))
		start := p.w.Value(op.S_AND_B32, beyond, machine.Imm(^slack))
		scalar := start
		if !u.ScratchInstructions {
			scalar = p.w.Value(op.S_LSHL_B32, start, machine.Imm(int32(u.Wave.Log2Lanes)))
		}
		if p.realigned == nil {
			p.realigned = map[*dag.StackObject]origin{}
		}
		p.realigned[object] = origin{start, scalar}
	}
}

// placeOf returns what an object's address is counted from, unless that is 0 as in a kernel, and the offset from it.
func (p *Pass) placeOf(object *dag.StackObject) (from origin, offset int64) {
	if start, ok := p.realigned[object]; ok {
		return start, 0
	}
	return origin{p.laneFrame, p.u.Frame.Base.Words(1)}, object.Offset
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
	from, offset := p.placeOf(object)
	if p.u.Frame.Base == unit.None {
		return p.w.Value(op.S_MOV_B32, machine.Imm(int32(offset)))
	}
	address := from.pointer
	if offset != 0 {
		p.w.KeepingSCC(p.sccIsLive, func() { address = p.w.Value(op.S_ADD_I32, address, machine.Imm(int32(offset))) })
	}
	return address
}

// foldIntoAccess makes a stack access that starts from an object start from the frame, if it can.
func (p *Pass) foldIntoAccess(in *machine.Instr, at int, object *dag.StackObject) bool {
	u, info := p.u, p.u.Info(in)
	if !info.Has(isa.Offset) {
		return false
	}
	operands := u.OperandsOf(in)
	offset := &operands[info.Slot[isa.Offset]]
	from, start := p.placeOf(object)
	total := int64(offset.Value) + start
	fits := total >= 0 && u.ISA.Offsets(u.Info(in)).Has(total)
	inKernel := u.Frame.Base == unit.None

	switch {
	case info.Format == isa.MUBUF:
		if at != int(info.Slot[isa.VAddr]) || operands[info.Slot[isa.SOffset]] != machine.Imm(0) {
			return false
		}
		if !inKernel {
			operands[info.Slot[isa.SOffset]] = from.scalar
		}
		if fits && info.WithoutVAddr != 0 {
			offset.Value = int32(total)
			u.Recast(in, info.WithoutVAddr)
		} else {
			inFrame := p.w.InVGPR(machine.Imm(int32(start)))
			u.OperandsOf(in)[at] = inFrame
		}
	case info.Format != isa.Scratch || at != int(info.Slot[isa.SAddr]) || !fits:
		return false
	case !inKernel:
		offset.Value, operands[at] = int32(total), from.scalar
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

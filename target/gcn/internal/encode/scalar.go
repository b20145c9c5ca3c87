package encode

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// scalarDestination returns the code of the register in a scalar instruction's sdst field.
func (e *Encoder) scalarDestination() uint32 {
	if e.info.Has(isa.SDst) {
		return e.scalar(isa.SDst, 0)
	}
	return e.scalar(isa.Dst, 0)
}

func (e *Encoder) sop1() {
	var source uint32
	switch {
	case e.namesBarrierInM0():
		source = uint32(e.scalars[isa.M0])
	case e.sendsMessage():
		source = e.unsigned(isa.Src0, 8)
	default:
		source = e.scalarSource(isa.Src0)
	}
	e.emit(0x17d<<23 | e.scalarDestination()<<16 | e.opcode()<<8 | source)
	if e.in.Op == op.S_GETPC_B64 {
		e.afterGetPC = uint32(len(e.code))
	}
}

// namesBarrierInM0 reports whether a SOP1 instruction has M0 for its only source.
func (c *cursor) namesBarrierInM0() bool {
	return !c.info.Has(isa.Src0) && c.info.Reads&isa.UsesM0 != 0
}

// sendsMessage reports whether a SOP1 instruction has a message's number in its source field.
func (c *cursor) sendsMessage() bool {
	return c.in.Op == op.S_SENDMSG_RTN_B32 || c.in.Op == op.S_SENDMSG_RTN_B64
}

func (e *Encoder) sop2() {
	e.emit(2<<30 | e.opcode()<<23 | e.scalarDestination()<<16 | e.scalarSource(isa.Src1)<<8 | e.scalarSource(isa.Src0))
	if e.info.Has(isa.Imm) {
		e.fixedLiteral(isa.Imm)
	}
}

func (e *Encoder) sopk() {
	e.emit(0xb<<28 | e.opcode()<<23 | e.scalarDestination()<<16 | e.either(isa.Imm, 16))
	if e.info.Has(isa.Src0) && !e.isTied(isa.Src0) {
		e.fixedLiteral(isa.Src0)
	}
}

func (e *Encoder) sopc() {
	var second uint32
	if e.in.Op == op.S_SET_GPR_IDX_ON {
		second = e.unsigned(isa.Src1, 4)
	} else {
		second = e.scalarSource(isa.Src1)
	}
	e.emit(0x17e<<23 | e.opcode()<<16 | second<<8 | e.scalarSource(isa.Src0))
}

func (e *Encoder) sopp() {
	word := 0x17f<<23 | e.opcode()<<16
	if e.info.Has(isa.Imm) && e.operand(isa.Imm).Kind == machine.BlockRef {
		e.branches = append(e.branches, branch{uint32(len(e.code)), e.operand(isa.Imm).Block()})
		e.emit(word)
		return
	}
	e.emit(word | e.either(isa.Imm, 16))
}

func (e *Encoder) smem() {
	// There are two ways to encode a register offset alone, and from gfx90a llc and llvm-mc choose differently.
	if e.hasUnifiedFile && e.info.WithOffset != 0 {
		e.in.Op = e.info.WithOffset
		var room [8]machine.Operand
		e.u.SetOperands(e.in, slices.Insert(append(room[:0], e.operands...), int(e.info.Stored), machine.Imm(0))...)
		e.moveTo(e.in)
	}
	registers := e.scalar(isa.Dst, 0)<<6 | e.unsigned(isa.Data, 7)<<6 | e.scalar(isa.SBase, 0)>>1
	policy := e.policy()
	if e.generation == chip.GFX9 {
		e.smemOfGFX9(0x30<<26 | e.opcode()<<18 | policy.glc()<<16 | registers)
		return
	}
	var soffset uint32
	if e.info.Has(isa.SBase) {
		soffset = e.scalar(isa.SOffset, e.null) << 25
	}
	first := 0x3d<<26 | registers
	switch e.generation {
	case chip.GFX10:
		e.emit2(first|e.opcode()<<18|policy.glc()<<16|policy.dlc()<<14, soffset|e.signed(isa.Offset, 21))
	case chip.GFX11:
		e.emit2(first|e.opcode()<<18|policy.glc()<<14|policy.dlc()<<13, soffset|e.signed(isa.Offset, 21))
	default:
		e.emit2(first|policy.hint()<<23|policy.scope()<<21|e.opcode()<<13, soffset|e.signed(isa.Offset, 24))
	}
}

// smemOfGFX9 adds the offsets. A register that comes alone takes the place of the immediate.
func (e *Encoder) smemOfGFX9(first uint32) {
	if !e.info.Has(isa.Offset) {
		e.emit2(first, e.scalar(isa.SOffset, 0))
		return
	}
	e.emit2(first|1<<17|bit(e.info.Has(isa.SOffset))<<14, e.scalar(isa.SOffset, 0)<<25|e.signed(isa.Offset, 21))
}

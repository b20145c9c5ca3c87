package encode

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// The codes in the place of src0 that announce a second word.
const (
	sdwaCode = 0xf9
	dppCode  = 0xfa
)

// The bits of a source's modifiers.
const (
	negBit     = 0
	absBit     = 1 // of a packed source, the negation of its high half
	opSelBit   = 2
	opSelHiBit = 3 // of src0 in VOP3, the half of the destination
)

var sourceSlots = [...]isa.Slot{isa.Src0, isa.Src1, isa.Src2}

// ofSources gathers one bit of each source's modifiers, that of src0 lowest.
func (c *cursor) ofSources(which uint) uint32 {
	m := uint32(c.in.Modifiers) >> which
	return m&1 | m>>(isa.Src1Modifiers.Shift()-1)&2 | m>>(isa.Src2Modifiers.Shift()-2)&4
}

// shortVector encodes VOP1, VOP2 and VOPC, with or without a word for DPP or SDWA.
func (e *Encoder) shortVector() {
	var src0, second uint32
	switch {
	case !e.info.Is(isa.DPP | isa.SDWA):
		src0 = e.source(isa.Src0) | e.halfBit(e.info.Slot[isa.Src0])
	case e.info.Is(isa.SDWA):
		src0, second = sdwaCode, e.sdwa()
	case e.info.Has(isa.RowMask):
		src0, second = dppCode, e.dpp()
	default:
		src0, second = e.unsigned(isa.FetchIdle, 8), e.unsigned(isa.DPPControl, 24)<<8|e.shortRegister(isa.Src0)
	}
	switch e.info.Format {
	case isa.VOP1:
		e.emit(0x3f<<25 | e.shortDestination()<<17 | e.opcode()<<9 | src0)
	case isa.VOP2:
		e.emit(e.opcode()<<25 | e.shortDestination()<<17 | e.shortRegister(isa.Src1)<<9 | src0)
	default:
		e.emit(0x3e<<25 | e.opcode()<<17 | e.shortRegister(isa.Src1)<<9 | src0)
	}
	if e.info.Is(isa.DPP | isa.SDWA) {
		e.emit(second)
	}
	if e.info.Has(isa.Imm) {
		e.fixedLiteral(isa.Imm)
	}
}

func (e *Encoder) shortDestination() uint32 {
	at := e.destination()
	if at >= 0 && e.info.Operands[at].Takes == isa.TakesSGPR {
		return e.scalar(isa.Dst, 0)
	}
	return e.vectorAt(at) | e.halfBit(at)
}

func (e *Encoder) shortRegister(slot isa.Slot) uint32 {
	return e.vector(slot) | e.halfBit(e.info.Slot[slot])
}

// halfBit returns the bit of a VGPR's number that picks its high half in a 32-bit encoding.
func (e *Encoder) halfBit(at int8) uint32 {
	if !e.info.Is(isa.Halves) || at < 0 {
		return 0
	}
	o := e.operands[at]
	if o.Kind == machine.Physical && o.PhysReg() >= isa.ShortHalvesLimit && o.Size == 1 {
		e.misplaced(at, "below v128")
	}
	return uint32(o.Offset) << 7
}

func (e *Encoder) dpp() uint32 {
	neg, abs := e.ofSources(negBit), e.ofSources(absBit)
	signs := neg&1 | abs&1<<1 | neg&2<<1 | abs&2<<2
	masks := e.unsigned(isa.RowMask, 4)<<4 | e.unsigned(isa.BankMask, 4)
	return masks<<24 | signs<<20 | e.either(isa.BoundCtrl, 1)<<19 | e.either(isa.FetchIdle, 1)<<18 |
		e.unsigned(isa.DPPControl, 9)<<8 | e.shortRegister(isa.Src0)
}

// wholeWord is the SDWA selector for all of a register.
const wholeWord = 6

func (e *Encoder) sdwa() uint32 {
	neg, abs := e.ofSources(negBit), e.ofSources(absBit)
	src0, destination := e.source(isa.Src0), uint32(wholeWord)
	if e.info.Has(isa.DstSelect) {
		destination = e.unsigned(isa.DstSelect, 3) | e.unsigned(isa.DstUnused, 2)<<3
	}
	return abs&2<<28 | neg&2<<27 | e.unsigned(isa.PartSelect1, 3)<<24 |
		bit(src0 < vgprCode)<<23 | abs&1<<21 | neg&1<<20 | e.unsigned(isa.PartSelect, 3)<<16 |
		e.modifier(isa.OMod)<<14 | e.modifier(isa.Clamp)<<13 | destination<<8 | src0&registerMask
}

// halvesOfPair returns the instructions that a VOPD pair has as X and as Y.
func (c *cursor) halvesOfPair(instrs []machine.Instr) (x, y *machine.Instr, ok bool) {
	if len(instrs) < 2 {
		return nil, nil, false
	}
	fit := func() bool { return c.u.Info(x).DualX != isa.NoCode && c.u.Info(y).DualY != isa.NoCode }
	if x, y = &instrs[0], &instrs[1]; !fit() {
		x, y = y, x
	}
	return x, y, fit()
}

// vopd encodes the first two of some instructions as one, and returns how many it took.
func (e *Encoder) vopd(instrs []machine.Instr) int {
	x, y, ok := e.halvesOfPair(instrs)
	if !ok {
		e.fail("it cannot be issued together with what follows")
		return 1
	}
	sourcesX, resultX := e.halfOfPair(x)
	opcodeX := uint32(e.info.DualX)
	sourcesY, resultY := e.halfOfPair(y)
	if (resultX^resultY)&1 == 0 {
		e.fail("of the results of a pair, one must be in an even register and one in an odd one")
	}
	e.emit2(0x32<<26|opcodeX<<22|uint32(e.info.DualY)<<17|sourcesX, resultX<<24|resultY>>1<<17|sourcesY)
	return 2
}

func (e *Encoder) halfOfPair(in *machine.Instr) (sources, result uint32) {
	if !e.moveTo(in) {
		return 0, 0
	}
	if e.info.Has(isa.Imm) {
		e.fixedLiteral(isa.Imm)
	}
	return e.vector(isa.Src1)<<9 | e.source(isa.Src0), e.vector(isa.Dst)
}

func (e *Encoder) vop3() {
	sources := e.source(isa.Src1)<<9 | e.source(isa.Src0)
	if !e.isTied(isa.Src2) { // an accumulator is not named twice
		sources |= e.source(isa.Src2) << 18
	}
	neg, abs, omod := e.ofSources(negBit), e.ofSources(absBit), e.modifier(isa.OMod)
	if e.info.Has(isa.TruthTable) {
		table := e.either(isa.TruthTable, 8)
		neg, abs, omod = table&7, table>>3&7, table>>6
	}
	first := 0x34<<26 | bit(e.generation >= chip.GFX10)<<26 | e.opcode()<<16 | e.modifier(isa.Clamp)<<15
	switch {
	case e.info.Results == 2 && e.info.Has(isa.SDst):
		first |= e.scalar(isa.SDst, 0)<<8 | e.vector(isa.Dst)
	case e.info.Results == 0 && e.info.Is(isa.Compare):
		first |= e.opSel()<<11 | abs<<8 | uint32(isa.Exec)
	case e.info.Results == 1 && e.info.Operands[0].Takes == isa.TakesSGPR:
		first |= e.opSel()<<11 | abs<<8 | e.scalar(isa.Dst, 0)
	default:
		first |= e.opSel()<<11 | abs<<8 | e.vector(isa.Dst)
	}
	e.emit2(first, neg<<29|omod<<27|sources)
}

// opSel returns the bits of a VOP3 instruction that pick the halves of its three sources and its result.
func (e *Encoder) opSel() uint32 {
	bits := e.ofSources(opSelBit) | e.ofSources(opSelHiBit)&1<<3
	if e.info.Is(isa.Halves) {
		bits |= bit(e.isHigh(isa.Dst))<<3 | bit(e.isHigh(isa.Src2) && !e.isTied(isa.Src2))<<2
		bits |= bit(e.isHigh(isa.Src1))<<1 | bit(e.isHigh(isa.Src0))
	}
	if e.info.Has(isa.FetchIdle) { // a lane swap has its two flags here
		return e.either(isa.BoundCtrl, 1)<<1 | e.either(isa.FetchIdle, 1)
	}
	if !e.info.Has(isa.PartSelect) {
		return bits
	}
	part := e.unsigned(isa.PartSelect, 2)
	if e.info.Has(isa.Src1) {
		return part << 2 // a byte of the result
	}
	return part>>1 | part&1<<1
}

// opSelHi returns the bits of a VOP3P instruction that pick the sources of its high half. They are
// set wherever there is no choice.
func (c *cursor) opSelHi() uint32 {
	const all = 7
	if !c.info.HasField(isa.OpSelHi) {
		return all
	}
	return c.ofSources(opSelHiBit) | bit(!c.info.Has(isa.Src2))<<2
}

// threeSources returns the source fields of VOP3P. A sparse matrix has its index in the third.
func (e *Encoder) threeSources() uint32 {
	third := isa.Src2
	if e.info.Has(isa.Index) {
		third = isa.Index
	}
	return e.source(third)<<18 | e.source(isa.Src1)<<9 | e.source(isa.Src0)
}

// gfx9VOP3P starts the first word of VOP3P and MAI on gfx9.
const gfx9VOP3P = 0x1a7 << 23

func (e *Encoder) vop3p() {
	first := uint32(0xcc << 24)
	if e.generation == chip.GFX9 {
		first = gfx9VOP3P
	}
	opSel, opSelHi := e.ofSources(opSelBit)|e.unsigned(isa.IndexKey, 2), e.opSelHi()
	first |= e.opcode()<<16 | e.modifier(isa.Clamp)<<15 | opSelHi>>2<<14 | opSel<<11 | e.ofSources(absBit)<<8
	e.emit2(first|e.vector(isa.Dst), e.ofSources(negBit)<<29|opSelHi&3<<27|e.threeSources())
}

func (e *Encoder) mai() {
	if !e.info.Has(isa.CBSZ) {
		e.vop3p() // a move to or from an accumulator
		return
	}
	abid := e.unsigned(isa.ABID, 4)
	if e.info.Has(isa.Scale0) {
		e.loadScales()
		abid = 1 // here it says to use them
	}
	// On gfx908 the result is always in accumulators, and no bit says so.
	inAccumulators := bit(e.isAccumulator(isa.Dst) && e.hasUnifiedFile)
	first := gfx9VOP3P | e.opcode()<<16 | inAccumulators<<15 | abid<<11 | e.unsigned(isa.CBSZ, 3)<<8
	files := bit(e.isAccumulator(isa.Src1))<<1 | bit(e.isAccumulator(isa.Src0))
	e.emit2(first|e.vector(isa.Dst), e.unsigned(isa.BLGP, 3)<<29|files<<27|e.threeSources())
}

// loadScales encodes the first two of a scaled MFMA's four words. Two modifiers pick each scale's byte.
func (e *Encoder) loadScales() {
	const opcode = 0x2c
	scales := e.source(isa.Scale1)<<9 | e.source(isa.Scale0)
	e.emit2(gfx9VOP3P|opcode<<16|e.ofSources(opSelBit)<<11, e.ofSources(opSelHiBit)<<27|scales)
}

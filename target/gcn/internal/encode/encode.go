// Package encode turns allocated machine code into the bytes that a processor runs, and into
// assembly text that stands for the same bytes.
//
// An opcode's format and number come from its record, through [isa.Info]. Each format has one
// function, which puts the operands in their places for the processor's generation. A value that
// does not fit its place is refused, never cut.
package encode

import (
	"encoding/binary"
	"math"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// Encoder encodes one function after another, and keeps its memory between them. It serves one
// goroutine. The zero Encoder is ready for use.
type Encoder struct {
	processor
	cursor

	code        []byte
	relocations []Relocation
	blockStarts []uint32 // in bytes
	branches    []branch
	// afterGetPC is where the last S_GETPC_B64 ended, which is the address that it read.
	afterGetPC uint32

	literal    uint32
	hasLiteral bool
	// symbol is the operand that stands in the literal's place, or nil.
	symbol *machine.Operand
}

// cursor is the instruction that is being encoded or printed.
type cursor struct {
	u        *unit.Unit
	in       *machine.Instr
	info     *isa.Info
	operands []machine.Operand
}

// branch is an instruction whose distance is filled in once every block has its place.
type branch struct {
	at uint32
	to machine.BlockID
}

// Encode returns a function's bytes, and the places in them that the linker must fill in. Both are
// valid until the encoder or the unit is used for another.
//
// It edits u to say exactly what was encoded. It adds the blocks that far branches need, and where
// LLVM's tools would read an instruction differently it writes the form on which they agree.
func (e *Encoder) Encode(u *unit.Unit) (code []byte, relocations []Relocation, err error) {
	e.u = u
	if e.set != u.ISA {
		e.processor = describe(u.ISA)
	}
	if !e.encodeBlocks() && !u.Failed() {
		e.relayFarBranches()
		if !e.encodeBlocks() {
			u.Fail(nil, "too many branches cross one place of the function on their way to distant blocks")
		}
	}
	return e.code, e.relocations, u.Err()
}

// encodeBlocks encodes the function, and reports whether every branch reaches its target.
func (e *Encoder) encodeBlocks() bool {
	const mostBytes = 16 // of an instruction
	e.code = borrow.Room[byte](e.u.Arena(), mostBytes*len(e.u.Instrs))
	e.relocations, e.branches = e.relocations[:0], e.branches[:0]
	e.blockStarts, e.afterGetPC = e.blockStarts[:0], 0
	for b := range e.u.NumBlocks() {
		e.blockStarts = append(e.blockStarts, uint32(len(e.code)))
		for body := e.u.Body(b); len(body) > 0; {
			body = body[e.instruction(body):]
		}
	}
	for _, b := range e.branches {
		words := (int(e.blockStarts[b.to]) - int(b.at+machine.WordBytes)) / machine.WordBytes
		if words < math.MinInt16 || words > math.MaxInt16 {
			return false
		}
		binary.LittleEndian.PutUint16(e.code[b.at:], uint16(words))
	}
	return true
}

// instruction encodes the first of some instructions, and returns how many of them that took.
func (e *Encoder) instruction(instrs []machine.Instr) (count int) {
	if !e.moveTo(&instrs[0]) {
		return 1
	}
	count = 1
	switch e.info.Format {
	case isa.SOP1:
		e.sop1()
	case isa.SOP2:
		e.sop2()
	case isa.SOPK:
		e.sopk()
	case isa.SOPC:
		e.sopc()
	case isa.SOPP:
		e.sopp()
	case isa.SMEM:
		e.smem()
	case isa.VOP1, isa.VOP2, isa.VOPC:
		if e.modifier(isa.Paired) != 0 {
			count = e.vopd(instrs)
		} else {
			e.shortVector()
		}
	case isa.VOP3:
		e.vop3()
	case isa.VOP3P:
		e.vop3p()
	case isa.MAI:
		e.mai()
	case isa.DS:
		e.ds()
	case isa.MUBUF, isa.MTBUF:
		e.buffer()
	case isa.FLAT, isa.Global, isa.Scratch:
		e.flat()
	}
	if e.hasLiteral {
		e.emitLiteral()
	}
	return count
}

// moveTo makes an instruction the current one, and reports whether there is anything to encode.
func (c *cursor) moveTo(in *machine.Instr) bool {
	c.in, c.info, c.operands = in, c.u.Info(in), c.u.OperandsOf(in)
	if c.info.Code == isa.NoCode || !c.info.Available || len(c.operands) < int(c.info.Stored) {
		c.refuseUnlessMeta()
		return false
	}
	if c.info.HighHalf != 0 && c.movesHighHalf() {
		c.info = c.u.InfoOf(c.info.HighHalf)
	}
	return true
}

func (c *cursor) refuseUnlessMeta() {
	switch cpu := c.u.ISA.Chip.Name; {
	case c.info.Is(isa.Meta):
	case !c.info.Available:
		c.fail("%s does not have it", cpu)
	case c.info.Code == isa.NoCode:
		c.fail("it has no encoding on %s. A rule file can give it one; see docs/rules.md", cpu)
	default:
		c.fail("it has %d operands, and needs %d", len(c.operands), c.info.Stored)
	}
}

// movesHighHalf reports whether the 16 bits that an instruction loads, stores or makes are a high half.
func (c *cursor) movesHighHalf() bool { return c.isHigh(isa.Dst) || c.isHigh(isa.Data) }

func (c *cursor) fail(format string, args ...any) {
	c.u.Fail(c.in, "%s cannot be encoded: "+format, append([]any{c.info.Name}, args...)...)
}

func (e *Encoder) emit(word uint32) { e.code = binary.LittleEndian.AppendUint32(e.code, word) }

func (e *Encoder) emit2(first, second uint32) {
	e.code = binary.LittleEndian.AppendUint64(e.code, uint64(second)<<32|uint64(first))
}

// opcode returns the current instruction's number.
func (c *cursor) opcode() uint32 { return uint32(c.info.Code) }

// processor is what the formats must know of a processor.
type processor struct {
	set        *isa.Set
	generation chip.Generation
	// isCDNA3 marks gfx942 and gfx950, which give some bits of memory instructions other meanings.
	isCDNA3 bool
	// hasUnifiedFile marks gfx90a and later, where most operands may be VGPRs or AGPRs.
	hasUnifiedFile bool
	// scalars has the code of each scalar register, or noCode.
	scalars [isa.VGPR0]uint8
	null    uint32
	// mnemonics are filled in as text needs them.
	mnemonics map[*isa.Info]string
}

// noCode marks a register that no operand can name.
const noCode = isa.LiteralCode

func describe(set *isa.Set) processor {
	p := processor{set: set, generation: set.Chip.Generation, isCDNA3: set.Chip.Has("gfx940-insts")}
	p.hasUnifiedFile = set.Chip.Has("gfx90a-insts")
	for r := range p.scalars {
		p.scalars[r] = noCode
		if r <= int(isa.Exec)+1 {
			p.scalars[r] = uint8(r)
		}
	}
	p.scalars[isa.SharedBase], p.scalars[isa.SharedLimit] = 235, 236
	p.scalars[isa.PrivateBase], p.scalars[isa.PrivateLimit] = 237, 238
	p.scalars[isa.PopsExitingWaveID], p.scalars[isa.SCC] = 239, 253
	switch {
	case p.generation == chip.GFX9:
		copy(p.scalars[102:], []uint8{noCode, noCode, noCode, noCode})
		copy(p.scalars[isa.FlatScratch:], []uint8{102, 103})
		copy(p.scalars[isa.XnackMask:], []uint8{104, 105})
		p.scalars[isa.Null] = noCode
	case p.generation >= chip.GFX11:
		p.scalars[isa.M0], p.scalars[isa.Null] = p.scalars[isa.Null], p.scalars[isa.M0]
	}
	p.null = uint32(p.scalars[isa.Null])
	return p
}

package isa

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Info describes an opcode on one processor.
type Info struct {
	Name      string // as MIR writes it
	Available bool   // the processor has it
	Format    Format
	Traits    Traits
	// Code is the number in the opcode field of its format, or NoCode.
	Code int16

	Results       uint8 // how many of the stored operands are results; they come first
	Stored        uint8 // how many explicit operands an instruction stores
	Reads, Writes ImplicitRegisters
	// BusLimit is how many different scalar registers and literals it can read, VCC and M0 among
	// them if it reads those implicitly. It is 0 for an instruction that has no such limit.
	BusLimit uint8
	// Modifiers has the bits of the fields that the opcode has.
	Modifiers machine.Modifiers
	// Slot has the stored index of each named operand, or Absent.
	Slot     [NumSlots]int8
	Operands []OperandInfo // by stored index

	// The relatives are 0 if there is none on the processor.
	Short machine.Opcode // the 32-bit encoding of a 64-bit one, where VCC stands for a mask or a carry
	// Commuted gives the same result with src0 and src1 swapped, and their modifiers with them.
	// It may be the opcode itself.
	Commuted     machine.Opcode
	TwoAddress   machine.Opcode // accumulates in its result, as V_FMAC does for V_FMA
	ThreeAddress machine.Opcode // the reverse
	CompareX     machine.Opcode // the same compare with no result operand; it writes EXEC
	// HighHalf is what an access of a 16-bit register is encoded as when that is a high half.
	HighHalf machine.Opcode
	// WithOffset is the scalar load that adds an immediate to the register offset that this one has.
	WithOffset machine.Opcode
	// These are the same buffer or scratch access with no vector address, and with no scalar one.
	WithoutVAddr, WithoutSAddr machine.Opcode

	// DualX and DualY are its numbers as the first and the second half of a VOPD pair, or NoCode.
	DualX, DualY int8
}

const (
	// NoCode is the number of an opcode that has no encoding on the processor.
	NoCode = -1
	// Absent is the index of an operand that an opcode does not have.
	Absent = -1
)

// Is reports whether the opcode has any of the traits.
func (i *Info) Is(traits Traits) bool { return i.Traits&traits != 0 }

// Has reports whether the opcode stores an operand.
func (i *Info) Has(slot Slot) bool { return i.Slot[slot] != Absent }

// HasField reports whether the opcode has a modifier. Vector ALU and memory instructions use the
// same bits, so ask only for a field of the opcode's own kind.
func (i *Info) HasField(field Field) bool { return i.Modifiers&field.Mask() != 0 }

// ChoosesFormats reports whether the opcode is an MFMA whose CBSZ and BLGP are the formats of its factors.
func (i *Info) ChoosesFormats() bool { return i.Has(CBSZ) && !i.Has(ABID) }

// Format is a layout of an instruction's bits. The rules have the same numbers, in encoding.td.
type Format uint8

// The formats.
const (
	Pseudo Format = iota // it has no encoding
	SOP1
	SOP2
	SOPK
	SOPC
	SOPP
	SMEM
	VOP1
	VOP2
	VOPC
	VOP3
	VOP3P // packed arithmetic, dot products and WMMA
	MAI   // the variant of VOP3P that MFMA has
	DS
	MUBUF
	MTBUF
	FLAT
	Global
	Scratch
	NumFormats
)

func (f Format) String() string {
	return [NumFormats]string{"pseudo", "SOP1", "SOP2", "SOPK", "SOPC", "SOPP", "SMEM", "VOP1", "VOP2", "VOPC", "VOP3",
		"VOP3P", "MAI", "DS", "MUBUF", "MTBUF", "FLAT", "GLOBAL", "SCRATCH"}[f]
}

// IsShortVector reports whether the format is one of the 32-bit ones of the vector unit.
func (f Format) IsShortVector() bool { return f >= VOP1 && f <= VOPC }

// IsVectorMemory reports whether the format is a buffer, flat, global or scratch one.
func (f Format) IsVectorMemory() bool { return f >= MUBUF }

// Traits say what kind of instruction an opcode is.
type Traits uint32

// The traits that a record states. The rules have the same bits, in encoding.td.
const (
	Trans      Traits = 1 << iota // transcendental
	Matrix                        // MFMA, SMFMAC, WMMA or SWMMAC
	Dot                           // a dot product
	Convergent                    // it reads other lanes
	Branch
	Return
	Meta // it takes no bytes
	// A buffer instruction's vector address holds an offset, an index, or an index and then an offset.
	OffsetInVGPR
	IndexInVGPR
	StatusWord // a buffer load that returns one word more (TFE)
	ToLDS      // a load that writes LDS, at the address in M0, and no register
	OnGDS      // a DS instruction that always has its gds bit set
)

// ShortHalvesLimit is the first VGPR that an instruction with Halves cannot name in 32 bits.
const ShortHalvesLimit = VGPR0 + 128

// The traits that follow from the rest of a record.
const (
	SALU Traits = 1 << (16 + iota) // of a SOP format, or a scalar pseudo-instruction; not SMEM
	VALU
	DPP
	SDWA
	MayLoad
	MayStore
	Atomic // it reads, modifies and writes memory
	SideEffects
	Terminator
	Call
	Compare // a vector compare, in any encoding
	// Halves marks the 16-bit instructions of gfx11 and later. In a 32-bit encoding a bit of a
	// register's number picks its half, so only the VGPRs below ShortHalvesLimit can be named.
	Halves
	Unencoded // its Format is Pseudo
	Macro     // it is Unencoded, and not one of the opcodes that every target has
	Tied      // an input shares its register with a result
)

// ImplicitRegisters is a set of the registers that an opcode reads or writes without naming them.
type ImplicitRegisters uint8

// The implicit registers.
const (
	UsesExec ImplicitRegisters = 1 << iota
	UsesVCC
	UsesSCC
	UsesM0
	UsesMode
	UsesFlatScratch
)

// Slot names an operand by its part in the encoding.
type Slot uint8

// The slots, with the names that their operands have in the rules where those differ.
const (
	Dst  Slot = iota // the first result, of any name
	SDst             // a scalar result or a carry; in SOPK, also a register that is only read
	Src0
	Src1
	Src2  // also the mask of a select and a carry that comes in
	VAddr // vaddr, addr
	SAddr
	SBase
	SRsrc
	SOffset
	Data   // an input: vdata, vdata_in, data0, sdata
	Data1  // the second value of a DS instruction
	Offset // offset, offset0
	Offset1
	Imm      // simm16; the target of a branch; the literal of V_FMAAK and V_FMAMK
	Index    // the sparsity index of a matrix
	IndexKey // which of a register's indices is meant
	CBSZ     // these three say how an MFMA broadcasts its inputs
	ABID
	BLGP
	Scale0     // scale_src0; a byte of it scales an MFMA's src0
	Scale1     // scale_src1
	DPPControl // dpp_ctrl, dpp8
	RowMask
	BankMask
	BoundCtrl
	FetchIdle   // fi
	DataFormat  // format
	PartSelect  // src0_sel, byte_sel
	PartSelect1 // src1_sel
	DstSelect   // dst_sel
	DstUnused   // dst_unused
	TruthTable  // bitop3
	NumSlots
)

// OperandInfo says what a stored operand accepts.
type OperandInfo struct {
	Takes Takes
	Units uint8 // the size of a register, or 0 for an immediate field
	Imm   ImmKind
	// Scalar and Vector are the classes of the registers that it takes, or 0.
	Scalar, Vector machine.ClassID
	TiedTo         int8 // the stored index of the result that an input must share a register with, or Absent
	EarlyClobber   bool
	field          table.FieldID
}

// Takes is a set of the kinds of value that an operand accepts. It is empty for an immediate field.
type Takes uint8

// The kinds of value.
const (
	TakesSGPR Takes = 1 << iota
	TakesVGPR
	TakesAGPR
	TakesInline
	TakesLiteral
)

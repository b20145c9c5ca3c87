package isa

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/machine"
)

// Field is the bits of one named operand in an instruction's modifiers. The rules give the same
// places to the operands of these names.
type Field uint32

// The fields of vector ALU instructions.
const (
	Src0Modifiers Field = 0xf << 0
	Src1Modifiers Field = 0xf << 4
	Src2Modifiers Field = 0xf << 8
	Clamp         Field = 0x1 << 12
	OMod          Field = 0x3 << 13
	OpSel         Field = 0xf << 15
	OpSelHi       Field = 0x7 << 19
	NegLo         Field = 0x7 << 22
	NegHi         Field = 0x7 << 25
)

// The fields of memory instructions, which have none of the above.
const (
	CachePolicy Field = 0xffff << 0
	Swizzle     Field = 0x1 << 16
	GDS         Field = 0x1 << 17
)

// Paired marks the first of two instructions in a row that are issued together, as one VOPD
// instruction. Running them one after the other gives the same result.
const Paired Field = 0x1 << 31

// SourceModifiers returns the field that modifies source i.
func SourceModifiers(i int) Field { return Src0Modifiers << (i * Src1Modifiers.Shift()) }

// Mask returns the field's bits.
func (f Field) Mask() machine.Modifiers { return machine.Modifiers(f) }

// Shift returns the place of the field's lowest bit.
func (f Field) Shift() int { return bits.TrailingZeros32(uint32(f)) }

// Get returns the field's value.
func (f Field) Get(m machine.Modifiers) uint32 { return uint32(m&f.Mask()) >> f.Shift() }

// Set returns m with the field's value replaced.
func (f Field) Set(m machine.Modifiers, value uint32) machine.Modifiers {
	return m&^f.Mask() | machine.Modifiers(value)<<f.Shift()&f.Mask()
}

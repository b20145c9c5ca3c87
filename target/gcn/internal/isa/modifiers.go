package isa

import "github.com/gcn-isel/gcn-isel/internal/machine"

// Field is the place of one named operand in an instruction's modifiers. The rules give the same
// places to the operands of these names.
type Field struct{ Shift, Width uint8 }

// The fields of vector ALU instructions.
var (
	Src0Modifiers = Field{0, 4}
	Src1Modifiers = Field{4, 4}
	Src2Modifiers = Field{8, 4}
	Clamp         = Field{12, 1}
	OMod          = Field{13, 2}
	OpSel         = Field{15, 4}
	OpSelHi       = Field{19, 3}
	NegLo         = Field{22, 3}
	NegHi         = Field{25, 3}
)

// The fields of memory instructions, which have none of the above.
var (
	CachePolicy = Field{0, 16}
	Swizzle     = Field{16, 1}
	GDS         = Field{17, 1}
)

// Paired marks the first of two instructions in a row that are issued together, as one VOPD
// instruction. Running them one after the other gives the same result.
var Paired = Field{31, 1}

// SourceModifiers returns the field that modifies source i.
func SourceModifiers(i int) Field { return Field{uint8(i) * Src0Modifiers.Width, Src0Modifiers.Width} }

// Mask returns the field's bits.
func (f Field) Mask() machine.Modifiers { return (1<<f.Width - 1) << f.Shift }

// Get returns the field's value.
func (f Field) Get(m machine.Modifiers) uint32 { return uint32(m&f.Mask()) >> f.Shift }

// Set returns m with the field's value replaced.
func (f Field) Set(m machine.Modifiers, value uint32) machine.Modifiers {
	return m&^f.Mask() | machine.Modifiers(value)<<f.Shift&f.Mask()
}

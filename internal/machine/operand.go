package machine

// Operand is a register, a number or a symbol. It has four fields at most, which lets the compiler
// keep one in registers.
type Operand struct {
	Kind Kind
	Role Role
	Part
	Value int32
}

// Kind says what the Value of an [Operand] is.
type Kind uint8

// The kinds of operand.
const (
	Immediate     Kind = iota // the number itself
	WideImmediate             // an index into Function.Wide
	Virtual                   // a Reg; the Part is zero for the whole of it
	Physical                  // the PhysReg of its first word; the Part has its size, and Offset 1 for a high half
	SubRegIndex               // none: the Part is the operand, as REG_SEQUENCE and INSERT_SUBREG take one
	BlockRef                  // a BlockID
	FrameIndex                // the Index of a stack object
	Global                    // this and the rest: an index into Function.Symbols
	External
	RegisterMask
)

// Role says what an instruction does with an operand.
type Role uint8

// The roles are bits. An explicit input has none.
const (
	Input        Role = 0
	Result       Role = 1 << 0
	Implicit     Role = 1 << 1
	EarlyClobber Role = 1 << 2 // a result that is written before the inputs have been read
	Undefined    Role = 1 << 3 // an input whose value does not matter
)

// Part is some of a register's bits, in units of [UnitBits].
type Part struct{ Offset, Size uint8 }

// Straddles reports whether the part has half of one word and some of another. No operand can name that.
func (p Part) Straddles() bool { return p.Size > 1 && (p.Offset|p.Size)%UnitsPerWord != 0 }

// Registers and their parts are measured in units of the smallest part.
const (
	UnitBits     = 16
	WordBits     = 32
	WordBytes    = WordBits / 8
	UnitsPerWord = WordBits / UnitBits
)

// PhysReg is the target's number for a register of one word. Those of a tuple are consecutive.
type PhysReg int32

// Imm returns an immediate that fits an operand; see [Function.Immediate] for any other.
func Imm(n int32) Operand { return Operand{Value: n} }

// Immediate returns an operand for any number.
func (f *Function) Immediate(n int64) Operand {
	if int64(int32(n)) == n {
		return Imm(int32(n))
	}
	f.Wide = append(f.Wide, n)
	return Operand{Kind: WideImmediate, Value: int32(len(f.Wide) - 1)}
}

// Int returns the number that an operand holds, if it is an immediate.
func (f *Function) Int(o Operand) (n int64, ok bool) {
	if o.Kind == WideImmediate {
		return f.Wide[o.Value], true
	}
	return int64(o.Value), o.Kind == Immediate
}

// Operand returns the whole register as an input.
func (r Reg) Operand() Operand { return Operand{Kind: Virtual, Value: int32(r)} }

// Words returns the tuple of n words that starts at the register, as an input.
func (r PhysReg) Words(n int) Operand {
	return Operand{Kind: Physical, Part: Part{Size: uint8(n * UnitsPerWord)}, Value: int32(r)}
}

// Operand returns the block as the target of a branch, or the source of a phi's input.
func (b BlockID) Operand() Operand { return Operand{Kind: BlockRef, Value: int32(b)} }

// As returns the operand in another role.
func (o Operand) As(role Role) Operand {
	o.Role = role
	return o
}

// IsResult reports whether the instruction writes the operand.
func (o Operand) IsResult() bool { return o.Role&Result != 0 }

// IsRegister reports whether the operand is a virtual or a physical register.
func (o Operand) IsRegister() bool { return o.Kind == Virtual || o.Kind == Physical }

// IsImmediate reports whether the operand is a number.
func (o Operand) IsImmediate() bool { return o.Kind <= WideImmediate }

// Reg returns the register of a Virtual operand.
func (o Operand) Reg() Reg { return Reg(o.Value) }

// PhysReg returns the first word of a Physical operand.
func (o Operand) PhysReg() PhysReg { return PhysReg(o.Value) }

// Block returns the block of a BlockRef operand.
func (o Operand) Block() BlockID { return BlockID(o.Value) }

// NumWords returns how many words the part lies in.
func (p Part) NumWords() int { return (int(p.Size) + UnitsPerWord - 1) / UnitsPerWord }

// Sub returns a part of a register operand. The part counts from the operand's own start.
func (o Operand) Sub(part Part) Operand {
	o.Part = Part{Offset: o.Offset + part.Offset, Size: part.Size}
	if o.Kind == Physical {
		o.Value += int32(o.Offset / UnitsPerWord)
		o.Offset %= UnitsPerWord
	}
	return o
}

// Words returns n words of a register operand, from its word first on.
func (o Operand) Words(first, n int) Operand {
	return o.Sub(Part{Offset: uint8(first * UnitsPerWord), Size: uint8(n * UnitsPerWord)})
}

// Word returns one word of a register operand.
func (o Operand) Word(i int) Operand { return o.Words(i, 1) }

// Overlaps reports whether two physical registers have a word in common.
func (o Operand) Overlaps(other Operand) bool {
	return o.Value < other.Value+int32(other.NumWords()) && other.Value < o.Value+int32(o.NumWords())
}

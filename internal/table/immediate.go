package table

import "encoding/binary"

// FieldID is an index into Table.Fields. Zero is a field that holds any value.
type FieldID uint8

// Field says which values an immediate operand can hold.
type Field struct {
	Ranges Span[Range] // the value must be in one that the processor has, if there are any
	Check  string      // the name of a Go function that must accept the value too; may be empty
	Pos    Pos         // of the record that Check names
}

// Range is the multiples of Step from Min to Max, on the processors where If holds.
type Range struct {
	Min, Max int64
	Step     uint16
	If       ConditionID
}

// Has reports whether n is in the range.
func (r Range) Has(n int64) bool { return r.Min <= n && n <= r.Max && n%int64(r.Step) == 0 }

// ModifierBits is how many bits an instruction has for its packed operands.
const ModifierBits = 30

// BitField is a run of bits in a word.
type BitField struct{ Shift, Width uint8 }

// Holds reports whether the field can hold n. One of a single bit also takes -1, a boolean's true.
func (f BitField) Holds(n int64) bool { return uint64(n)>>f.Width == 0 || n == -1 && f.Width == 1 }

// Mask returns the field's bits.
func (f BitField) Mask() uint32 { return (1<<f.Width - 1) << f.Shift }

// TargetData is a list of integers that only the target gives a meaning to. It is kept as it is
// encoded, so that loading a table does not read it.
type TargetData string

const targetWordBytes = 4

// NewTargetData returns the list of the given integers.
func NewTargetData(words []int32) TargetData {
	var data []byte
	for _, word := range words {
		data = binary.LittleEndian.AppendUint32(data, uint32(word))
	}
	return TargetData(data)
}

// Len returns the number of integers.
func (d TargetData) Len() int { return len(d) / targetWordBytes }

// At returns the ith integer.
func (d TargetData) At(i int) int32 {
	word := d[i*targetWordBytes:][:targetWordBytes]
	return int32(binary.LittleEndian.Uint32([]byte(word)))
}

package isa

import (
	"math"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// Set is the instructions and register classes of a rule set, users' included, on one processor.
// It is safe for concurrent use.
type Set struct {
	Chip    *chip.Chip
	Machine *machine.Set
	// MaskClass is the class of a new lane mask.
	MaskClass machine.ClassID

	table   *table.Table
	classes [table.MaxClasses]Class
	// accumulators has the class of a new AGPR tuple, by its size in units.
	accumulators [maxUnits + 1]machine.ClassID

	// From gfx90a VGPRs and AGPRs share one file. CDNA 3 is gfx942 and gfx950.
	hasUnifiedFile, isCDNA3 bool
	alignsVectors           bool
}

// NewSet adds what is particular to AMDGPU to a processor's description, whose table must extend
// the built-in rules.
func NewSet(m *machine.Set, c *chip.Chip) *Set {
	s := &Set{
		Chip:           c,
		Machine:        m,
		MaskClass:      m.Mask,
		table:          m.Table,
		hasUnifiedFile: c.Has("gfx90a-insts"),
		isCDNA3:        c.Has("gfx940-insts"),
		alignsVectors:  c.Has("vgpr-align2"),
	}
	s.describeClasses()
	return s
}

// Len returns the number of opcodes.
func (s *Set) Len() int { return len(s.table.Instructions) }

// Range is the multiples of Step from Min to Max.
type Range struct{ Min, Max, Step int64 }

// Has reports whether n is in the range.
func (r Range) Has(n int64) bool { return r.Min <= n && n <= r.Max && n%r.Step == 0 }

// Offsets returns the values that an opcode's offset field can hold. For an opcode with none,
// that is zero alone.
func (s *Set) Offsets(info *Info) Range {
	if !info.Has(Offset) {
		return Range{Step: 1}
	}
	for _, r := range s.ranges(&info.Operands[info.Slot[Offset]]) {
		if s.Machine.Holds(r.If) {
			return Range{r.Min, r.Max, int64(r.Step)}
		}
	}
	return Range{math.MinInt32, math.MaxInt32, 1}
}

// Fits reports whether an immediate field can hold a number.
func (s *Set) Fits(operand *OperandInfo, n int64) bool {
	ranges := s.ranges(operand)
	for _, r := range ranges {
		if s.Machine.Holds(r.If) && r.Has(n) {
			return true
		}
	}
	return len(ranges) == 0
}

func (s *Set) ranges(operand *OperandInfo) []table.Range {
	if operand.field == 0 {
		return nil
	}
	return s.table.Ranges.At(s.table.Fields[operand.field].Ranges)
}

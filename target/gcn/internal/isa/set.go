package isa

import (
	"math"
	"sync/atomic"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// Set is the instructions and register classes of a rule set, users' included, on one processor.
// It is safe for concurrent use.
type Set struct {
	Chip *chip.Chip
	// MaskClass is the class of a new lane mask.
	MaskClass machine.ClassID

	table *table.Table
	holds []bool // by condition
	// A program uses few of the opcodes, so each is described when it is first asked for.
	infos    []atomic.Pointer[Info]
	classes  []Class
	defaults [NumFiles][maxUnits + 1]machine.ClassID

	family        family
	alignsVectors bool
}

// NewSet returns the instructions of a table that extends the built-in rules.
func NewSet(t *table.Table, c *chip.Chip) *Set {
	s := &Set{
		Chip:          c,
		table:         t,
		infos:         make([]atomic.Pointer[Info], len(t.Instructions)),
		family:        familyOf(c),
		alignsVectors: c.Has("vgpr-align2"),
	}
	// Only the selector can ask a user's hook, and it has selected no instruction that the hook rules out.
	s.holds = t.Resolve(func(condition *table.Condition) bool {
		return condition.Kind == table.AskHook || c.Has(condition.Feature)
	})
	s.describeClasses()
	return s
}

// Len returns the number of opcodes.
func (s *Set) Len() int { return len(s.infos) }

// Of describes an opcode.
func (s *Set) Of(opcode machine.Opcode) *Info {
	if info := s.infos[opcode].Load(); info != nil {
		return info
	}
	return s.describe(opcode)
}

// Range is the multiples of Step from Min to Max.
type Range struct{ Min, Max, Step int64 }

// Has reports whether n is in the range.
func (r Range) Has(n int64) bool { return r.Min <= n && n <= r.Max && n%r.Step == 0 }

// Offsets returns the values that an opcode's offset field can hold. For an opcode with none,
// that is zero alone.
func (s *Set) Offsets(opcode machine.Opcode) Range {
	info := s.Of(opcode)
	if !info.Has(Offset) {
		return Range{Step: 1}
	}
	for _, r := range s.ranges(&info.Operands[info.Slot[Offset]]) {
		if s.holds[r.If] {
			return Range{r.Min, r.Max, int64(r.Step)}
		}
	}
	return Range{math.MinInt32, math.MaxInt32, 1}
}

// Fits reports whether an immediate field can hold a number.
func (s *Set) Fits(operand *OperandInfo, n int64) bool {
	ranges := s.ranges(operand)
	for _, r := range ranges {
		if s.holds[r.If] && r.Has(n) {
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

package isa

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// File is a set of registers that are allocated together.
type File uint8

// The register files.
const (
	Scalars File = iota
	Vectors
	Accumulators
	NumFiles
	NoFile = NumFiles // the file of SCC
)

// Class describes a register class on one processor.
type Class struct {
	Name  string
	File  File
	Units uint8
	Align uint8 // in words
	// The special registers that a scalar class has beside the SGPRs.
	MayBeVCC, MayBeM0, MayBeExec bool
	// ForTailCall marks the classes of a tail call's target, which the epilogue must not restore.
	ForTailCall bool
	// IsMask marks the classes that stand for a lane mask. Code that has been selected names the
	// plain class of that size instead, so only IsMergedMask tells anything about a register.
	IsMask, IsMergedMask bool
}

// The kinds of register in a class; registers.td has the same bits.
const (
	plainSGPRKind = 4
	vccKind       = 8
	m0Kind        = 16
	execLoKind    = 32
	agprKind      = 512
)

// maxUnits is the size of the largest tuple.
const maxUnits = 32 * machine.UnitsPerWord

// Class describes a register class.
func (s *Set) Class(id machine.ClassID) *Class { return &s.classes[id%table.MaxClasses] }

// ClassFor returns the smallest class of a file that holds a size, or 0 if there is none.
func (s *Set) ClassFor(file File, units int) machine.ClassID {
	switch file {
	case Scalars:
		return s.Machine.ClassFor(table.Scalar, units*machine.UnitBits)
	case Vectors:
		return s.Machine.ClassFor(table.Vector, units*machine.UnitBits)
	}
	for ; units <= maxUnits; units++ {
		if class := s.accumulators[units]; class != 0 {
			return class
		}
	}
	return 0
}

func (s *Set) describeClasses() {
	for id := machine.ClassID(1); int(id) < len(s.table.Classes); id++ {
		actual := s.Machine.Class(id).Actual
		class := s.describeClass(&s.table.Classes[actual])
		class.IsMask = s.table.Classes[id].Role != table.PlainClass
		s.classes[id] = class
		// Of each size the class that asks for alignment comes first, and then the one that decides.
		if class.File == Accumulators {
			s.accumulators[class.Units] = actual
		}
	}
}

func (s *Set) describeClass(c *table.Class) Class {
	class := Class{Name: c.Name, File: NoFile, Units: uint8(c.Bits / machine.UnitBits), Align: 1}
	words := int(class.Units) / machine.UnitsPerWord
	switch c.Bank {
	case table.Vector:
		class.File = Vectors
		if c.Members&agprKind != 0 {
			class.File = Accumulators
		}
		if words > 1 && s.alignsVectors {
			class.Align = 2
		}
	case table.Scalar:
		class.File = Scalars
		if class.IsMergedMask = c.Role == table.MergedClass; class.IsMergedMask {
			class.Units, words = uint8(s.Chip.WaveSize/machine.UnitBits), s.Chip.WaveSize/machine.WordBits
		}
		class.Align = uint8(words)
		if words > 2 {
			class.Align = 4
		}
		class.MayBeVCC = c.Members&vccKind != 0 || class.IsMergedMask
		class.MayBeM0 = c.Members&m0Kind != 0
		class.MayBeExec = c.Members&execLoKind != 0
		class.ForTailCall = c.Members&plainSGPRKind == 0 && !class.IsMergedMask
	}
	return class
}

package machine

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/table"
)

// MaxTupleBits is the size of the largest register.
const MaxTupleBits = 1024

// Class is a register class as one processor has it.
type Class struct {
	Actual ClassID // the class that this one stands for, which may be itself
	Bank   table.Bank
	Bits   uint16
}

// classes is a table's register classes, resolved for one processor.
type classes struct {
	all      [table.MaxClasses]Class
	meet     [table.MaxClasses][table.MaxClasses]ClassID
	defaults [table.NumBanks][MaxTupleBits/UnitBits + 1]ClassID // by bank and size in units
	byName   map[string]ClassID
}

// Class describes a register class. No class has no bank and no bits.
func (s *Set) Class(id ClassID) Class { return s.classes.all[id%table.MaxClasses] }

// ClassName returns a class's name in MIR.
func (s *Set) ClassName(id ClassID) string { return s.Table.Classes[id].Name }

// ClassNamed returns the class that a name in MIR stands for, or 0.
func (s *Set) ClassNamed(name string) ClassID { return s.classes.byName[name] }

// Meet returns the largest class within both a and b, or 0 if they share no register.
func (s *Set) Meet(a, b ClassID) ClassID { return s.Meets(b)[a%table.MaxClasses] }

// Meets returns the [Set.Meet] of each class and b.
func (s *Set) Meets(b ClassID) *[table.MaxClasses]ClassID { return &s.classes.meet[b%table.MaxClasses] }

// ClassFor returns the class of a new value of the given bank and size, or 0 if none is that wide.
func (s *Set) ClassFor(bank table.Bank, bits int) ClassID {
	if bits > MaxTupleBits {
		return 0
	}
	return s.classes.defaults[bank%table.NumBanks][(bits+UnitBits-1)/UnitBits]
}

func (s *Set) resolveClasses() {
	declared := s.Table.Classes
	s.classes.byName = make(map[string]ClassID, len(declared))
	var actuals []ClassID
	for id := ClassID(1); int(id) < len(declared); id++ {
		actual := s.actualClass(id)
		s.classes.all[id] = Class{actual, declared[actual].Bank, declared[actual].Bits}
		s.classes.byName[declared[id].Name] = actual
		if id == actual {
			actuals = append(actuals, id)
		}
		if s.holds[declared[id].Default] {
			s.makeDefault(actual, declared[id].Role)
		}
	}
	for _, a := range actuals {
		for _, b := range actuals {
			if declared[a].Bits == declared[b].Bits {
				s.classes.meet[b][a] = largestShared(declared, actuals, a, b)
			}
		}
	}
	// A size with no class of its own uses the next larger one.
	for bank := range s.classes.defaults {
		bySize := &s.classes.defaults[bank]
		for units := len(bySize) - 2; units > 0; units-- {
			if bySize[units] == 0 {
				bySize[units] = bySize[units+1]
			}
		}
	}
}

func (s *Set) makeDefault(id ClassID, role table.ClassRole) {
	switch role {
	case table.PlainClass:
		class := &s.Table.Classes[id]
		s.classes.defaults[class.Bank][class.Bits/UnitBits] = id
	case table.MaskClass:
		s.Mask = id
	case table.MergedClass:
		s.Merged = id
	}
}

func (s *Set) actualClass(id ClassID) ClassID {
	for range table.MaxClasses { // a user's classes could stand for each other in a circle
		class := &s.Table.Classes[id]
		next := class.Else
		if s.holds[class.If] {
			next = class.Then
		}
		if next == id {
			break
		}
		id = next
	}
	return id
}

// largestShared returns the largest of the candidates that lies within two classes of one size.
func largestShared(declared []table.Class, candidates []ClassID, a, b ClassID) (best ClassID) {
	shared := declared[a].Members & declared[b].Members
	switch shared {
	case declared[a].Members:
		return a
	case 0:
		return 0
	}
	for _, id := range candidates {
		class := &declared[id]
		isWithin := class.Bits == declared[a].Bits && class.Members&^shared == 0
		if isWithin && bits.OnesCount16(class.Members) > bits.OnesCount16(declared[best].Members) {
			best = id
		}
	}
	return best
}

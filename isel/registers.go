package isel

import (
	"cmp"
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/table"
)

const (
	maxClasses = 128
	// Registers and their parts are measured in units of the smallest part.
	unitBits     = 16
	wordBits     = 32
	maxTupleBits = 1024
)

// registers is a table's register classes and operand types, resolved for one processor.
type registers struct {
	classes [maxClasses]class
	// meet[a][b] is the largest class within both a and b, or 0 if they share no register.
	meet         [maxClasses][maxClasses]table.ClassID
	defaults     [Flag + 1][maxTupleBits/unitBits + 1]table.ClassID // by bank and size
	byName       map[string]table.ClassID
	mask, merged table.ClassID
	operandTypes [256]operandType
	wordImm      table.ImmKind // how an operand that holds one word reads a constant
	// takesFreely says, by operand type, which classes of register the operand takes as they are
	// and with no claim on the constant bus.
	takesFreely [256][maxClasses]bool
	loaders     [maxClasses][table.FromLiteral + 1]*action // by class: how to load a constant
	conversions [table.NumConversionKinds]*action
}

type class struct {
	actual table.ClassID // the class that this one stands for
	bank   Bank
	bits   uint16
}

// operandType is a table.OperandType with its classes and conditions resolved.
type operandType struct {
	class    [Flag + 1]table.ClassID // by bank; 0 where the bank is not accepted
	implicit table.RegisterID
	imm      table.ImmKind
	literal  bool
	anyLane  bool
}

func (s *Selector) resolveRegisters() {
	s.resolveClasses()
	for i, t := range s.table.OperandTypes {
		resolved := operandType{implicit: t.Implicit, imm: t.Imm, literal: s.holds[t.Literal], anyLane: t.AnyLane}
		for _, id := range [...]table.ClassID{t.Scalar, t.Vector} {
			resolved.class[s.classes[id].bank] = s.classes[id].actual
		}
		if s.wordImm == 0 && s.classes[t.Vector].bits == wordBits {
			s.wordImm = t.Imm
		}
		s.operandTypes[i] = resolved
		if free := cmp.Or(resolved.class[Vector], resolved.class[Scalar]); resolved.implicit == 0 && free != 0 {
			for class := 1; class < len(s.table.Classes); class++ {
				s.takesFreely[i][class] = int(s.meet[class][free]) == class
			}
		}
	}
}

// addConversion records a conversion, unless an earlier one does its job.
func (s *Selector) addConversion(kind table.ConversionKind, to table.ClassID, a *action) {
	if len(a.layout.variables) == 0 {
		return
	}
	s.conversions[kind] = cmp.Or(s.conversions[kind], a)
	for class := 1; kind <= table.FromLiteral && class < len(s.table.Classes); class++ {
		if s.meet[class][to] != 0 {
			s.loaders[class][kind] = cmp.Or(s.loaders[class][kind], a)
		}
	}
}

func (s *Selector) resolveClasses() {
	all := s.table.Classes
	s.byName = make(map[string]table.ClassID, len(all))
	var bySize [maxTupleBits + 1][]table.ClassID
	for i := 1; i < len(all); i++ {
		id, actual := table.ClassID(i), s.actualClass(table.ClassID(i))
		s.classes[id] = class{actual, all[actual].Bank, all[actual].Bits}
		s.byName[all[id].Name] = actual
		if id == actual {
			bySize[all[id].Bits] = append(bySize[all[id].Bits], id)
		}
		if s.holds[all[id].Default] {
			switch all[id].Role {
			case table.PlainClass:
				s.defaults[all[actual].Bank][all[actual].Bits/unitBits] = actual
			case table.MaskClass:
				s.mask = actual
			case table.MergedClass:
				s.merged = actual
			}
		}
	}
	for _, ids := range bySize {
		for _, a := range ids {
			for _, b := range ids {
				if shared := all[a].Members & all[b].Members; shared == all[a].Members {
					s.meet[a][b] = a
				} else {
					s.meet[a][b] = largestWithin(all, ids, shared)
				}
			}
		}
	}
	// A size with no class of its own uses the next larger one.
	for bank := range s.defaults {
		sizes := &s.defaults[bank]
		for units := len(sizes) - 2; units > 0; units-- {
			if sizes[units] == 0 {
				sizes[units] = sizes[units+1]
			}
		}
	}
}

func (s *Selector) actualClass(id table.ClassID) table.ClassID {
	for range maxClasses { // a user's classes could stand for each other in a circle
		c := &s.table.Classes[id]
		next := c.Else
		if s.holds[c.If] {
			next = c.Then
		}
		if next == id {
			break
		}
		id = next
	}
	return id
}

func largestWithin(all []table.Class, ids []table.ClassID, members uint16) (best table.ClassID) {
	for _, id := range ids {
		if all[id].Members&^members == 0 && bits.OnesCount16(all[id].Members) > bits.OnesCount16(all[best].Members) {
			best = id
		}
	}
	return best
}

// classFor returns the class of a new value of the given bank and size, or 0 if none is that wide.
func (r *registers) classFor(bank Bank, size int) table.ClassID {
	if size > maxTupleBits {
		return 0
	}
	return r.defaults[bank&3][(size+unitBits-1)/unitBits]
}

package dag

import (
	"maps"
	"slices"
)

// OpInfo describes an operation.
type OpInfo struct {
	Name       string // as LLVM 22 prints it
	Signature  Signature
	Properties Properties
}

// Properties are the facts about an operation that do not concern types.
type Properties uint8

// The properties of an operation.
const (
	Commutative     Properties = 1 << iota // its first two value operands may be swapped
	Chained                                // it takes a chain and gives one
	Memory                                 // it carries a memory operand
	AlwaysDivergent                        // its result differs between lanes whatever its operands
	AlwaysUniform                          // its result is the same in all lanes whatever its operands
)

// OpSet is the vocabulary of a graph: the target-independent operations and those of a target.
// Once built it is read-only, and may be shared between goroutines.
type OpSet struct {
	// Conventions are those that [OpSet.SetConventions] gave.
	Conventions Conventions

	infos  []OpInfo
	roles  []Role
	byName map[string]Op
}

// NewOpSet returns a set that holds the target-independent operations.
func NewOpSet() *OpSet {
	const roomForTarget = 1024
	s := &OpSet{
		Conventions: plainConventions,
		infos:       make([]OpInfo, 0, roomForTarget),
		byName:      make(map[string]Op, roomForTarget),
	}
	for _, info := range genericOps {
		s.Define(info)
	}
	return s
}

// Clone returns a copy that can be extended without changing s.
func (s *OpSet) Clone() *OpSet {
	return &OpSet{s.Conventions, slices.Clone(s.infos), s.roles, maps.Clone(s.byName)}
}

// Define adds an operation, or replaces the description of the one with that name.
func (s *OpSet) Define(info OpInfo) Op {
	op, known := s.byName[info.Name]
	if !known {
		op = Op(len(s.infos))
		s.byName[info.Name] = op
		s.infos = append(s.infos, OpInfo{})
	}
	s.infos[op] = info
	return op
}

// Lookup returns the operation with the given name, or NoOp.
func (s *OpSet) Lookup(name string) Op { return s.byName[name] }

// Len returns the number of operations; every Op of the set is less than it.
func (s *OpSet) Len() int { return len(s.infos) }

// Info describes an operation of the set.
func (s *OpSet) Info(op Op) *OpInfo { return &s.infos[op] }

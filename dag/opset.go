package dag

import (
	"hash/maphash"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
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

	infos []OpInfo
	roles []Role
	// byName is an index of infos, with open addressing: a power of two long, and at most half full. A map
	// would take twelve times the memory, which every process would have to touch.
	byName []Op
}

// NewOpSet returns a set that holds the target-independent operations.
func NewOpSet() *OpSet {
	const roomForTarget = 1024
	s := &OpSet{
		Conventions: plainConventions,
		infos:       append(make([]OpInfo, 0, roomForTarget), genericOps[:]...),
	}
	s.indexNames(2 * roomForTarget)
	return s
}

// Clone returns a copy that can be extended without changing s.
func (s *OpSet) Clone() *OpSet {
	return &OpSet{s.Conventions, slices.Clone(s.infos), s.roles, slices.Clone(s.byName)}
}

// Define adds an operation, or replaces the description of the one with that name.
func (s *OpSet) Define(info OpInfo) Op {
	if 2*len(s.infos) >= len(s.byName) {
		s.indexNames(2 * len(s.byName))
	}
	place := s.placeOfName(info.Name)
	if *place == NoOp {
		*place, s.infos = Op(len(s.infos)), append(s.infos, OpInfo{})
	}
	s.infos[*place] = info
	return *place
}

func (s *OpSet) indexNames(places int) {
	s.byName = reuse.Cleared([]Op(nil), places)
	for op := int(NoOp) + 1; op < len(s.infos); op++ {
		*s.placeOfName(s.infos[op].Name) = Op(op)
	}
}

// placeOfName returns the place in the index that has the operation of a name, or is to have it.
func (s *OpSet) placeOfName(name string) *Op {
	for at := maphash.String(textSeed, name); ; at++ {
		place := &s.byName[at&uint64(len(s.byName)-1)]
		if *place == NoOp || s.infos[*place].Name == name {
			return place
		}
	}
}

// Lookup returns the operation with the given name, or NoOp.
func (s *OpSet) Lookup(name string) Op { return *s.placeOfName(name) }

// Len returns the number of operations; every Op of the set is less than it.
func (s *OpSet) Len() int { return len(s.infos) }

// Info describes an operation of the set.
func (s *OpSet) Info(op Op) *OpInfo { return &s.infos[op] }

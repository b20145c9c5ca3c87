package table

import (
	"iter"
	"math/bits"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
)

// TypeSet is a set of value types.
type TypeSet [dag.NumTypes / 64]uint64

// AnyType holds every type.
var AnyType = TypeSet{1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1}

// TypesOf returns the set of the given types.
func TypesOf(types ...dag.Type) (s TypeSet) {
	for _, t := range types {
		s[t/64] |= 1 << (t % 64)
	}
	return s
}

// Has reports whether t is in the set.
func (s *TypeSet) Has(t dag.Type) bool { return s[t/64]>>(t%64)&1 != 0 }

// And returns the types in both sets.
func (s TypeSet) And(o TypeSet) TypeSet {
	return TypeSet{s[0] & o[0], s[1] & o[1], s[2] & o[2], s[3] & o[3]}
}

// Or returns the types in either set.
func (s TypeSet) Or(o TypeSet) TypeSet {
	return TypeSet{s[0] | o[0], s[1] | o[1], s[2] | o[2], s[3] | o[3]}
}

// Len returns the number of types in the set.
func (s TypeSet) Len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// Only returns the set's type if it has exactly one, and NoType otherwise.
func (s TypeSet) Only() dag.Type {
	if s.Len() == 1 {
		for t := range s.All() {
			return t
		}
	}
	return dag.NoType
}

// All yields the types of the set in order.
func (s TypeSet) All() iter.Seq[dag.Type] {
	return func(yield func(dag.Type) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(dag.Type(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// String lists the set for a message: "i32", "i32 or f32", "i8, i16, i32, i64, ...".
func (s TypeSet) String() string {
	const most = 8
	var names []string
	for t := range s.All() {
		if len(names) == most {
			return strings.Join(names, ", ") + ", ..."
		}
		names = append(names, t.String())
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}

package isa

import (
	"iter"
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/machine"
)

// RegisterSet is a set of physical registers of one word.
type RegisterSet [NumRegisters / 64]uint64

// Add puts a register in the set.
func (s *RegisterSet) Add(r machine.PhysReg) { s[uint(r)/64] |= 1 << (uint(r) % 64) }

// Remove takes a register out of the set.
func (s *RegisterSet) Remove(r machine.PhysReg) { s[uint(r)/64] &^= 1 << (uint(r) % 64) }

// Has reports whether a register is in the set.
func (s *RegisterSet) Has(r machine.PhysReg) bool { return s[uint(r)/64]>>(uint(r)%64)&1 != 0 }

// AddWords puts each word of a physical operand in the set.
func (s *RegisterSet) AddWords(o machine.Operand) {
	s.AddRange(o.PhysReg(), o.PhysReg()+machine.PhysReg(o.NumWords()))
}

// HasAny reports whether a word of a physical operand is in the set.
func (s *RegisterSet) HasAny(o machine.Operand) bool {
	for word := range machine.PhysReg(o.NumWords()) {
		if s.Has(o.PhysReg() + word) {
			return true
		}
	}
	return false
}

// AddRange puts the registers from first up to end in the set.
func (s *RegisterSet) AddRange(first, end machine.PhysReg) {
	for r := first; r < end; r++ {
		s.Add(r)
	}
}

// HasRange reports whether all the registers from first up to end are in the set.
func (s *RegisterSet) HasRange(first, end machine.PhysReg) bool {
	for r := first; r < end; r++ {
		if !s.Has(r) {
			return false
		}
	}
	return true
}

// Intersect keeps only the registers that are in another set too.
func (s *RegisterSet) Intersect(other *RegisterSet) {
	for i := range s {
		s[i] &= other[i]
	}
}

// Next returns the first register of the set that is not below one, or NumRegisters.
func (s *RegisterSet) Next(from machine.PhysReg) machine.PhysReg {
	for ; from < NumRegisters; from = from | 63 + 1 {
		if word := s[from/64] >> (from % 64); word != 0 {
			return from + machine.PhysReg(bits.TrailingZeros64(word))
		}
	}
	return NumRegisters
}

// NextAbsent returns the first register that is neither in the set nor below one, or NumRegisters.
func (s *RegisterSet) NextAbsent(from machine.PhysReg) machine.PhysReg {
	for ; from < NumRegisters; from = from | 63 + 1 {
		if word := ^s[from/64] >> (from % 64); word != 0 {
			return from + machine.PhysReg(bits.TrailingZeros64(word))
		}
	}
	return NumRegisters
}

// All yields the registers in ascending order.
func (s *RegisterSet) All() iter.Seq[machine.PhysReg] {
	return func(yield func(machine.PhysReg) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(machine.PhysReg(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

package timing

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// Registers is a run of physical registers.
type Registers struct{ First, End machine.PhysReg }

// RegistersOf returns the words that a physical operand lies in.
func RegistersOf(o machine.Operand) Registers {
	first := o.PhysReg()
	if first == isa.Null {
		return Registers{}
	}
	return Registers{first, first + machine.PhysReg(o.NumWords())}
}

// Overlaps reports whether two runs share a register.
func (r Registers) Overlaps(other Registers) bool { return r.First < other.End && other.First < r.End }

// The registers that instructions use without naming them.
var (
	VCC  = Registers{isa.VCC, isa.VCC + 2}
	Exec = Registers{isa.Exec, isa.Exec + 2}
	M0   = Registers{isa.M0, isa.M0 + 1}
	SCC  = Registers{isa.SCC, isa.SCC + 1}
)

// RegisterSet is a set of physical registers.
type RegisterSet [isa.NumRegisters/64 + 1]uint64

// bits returns the word of a set in which a run starts, and the run's bits in that word and the next.
func (r Registers) bits() (word int, low, high uint64) {
	ones := uint64(1)<<uint(r.End-r.First) - 1
	shift := uint(r.First) % 64
	return int(r.First) / 64, ones << shift, ones >> (64 - shift)
}

// Add adds a run of registers.
func (s *RegisterSet) Add(r Registers) {
	word, low, high := r.bits()
	s[word] |= low
	s[word+1] |= high
}

// HasAny reports whether any register of a run is in the set.
func (s *RegisterSet) HasAny(r Registers) bool {
	word, low, high := r.bits()
	return s[word]&low|s[word+1]&high != 0
}

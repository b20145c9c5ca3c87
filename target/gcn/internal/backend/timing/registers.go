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

// Has reports whether a register is in the run.
func (r Registers) Has(reg machine.PhysReg) bool { return r.First <= reg && reg < r.End }

// Overlaps reports whether two runs share a register.
func (r Registers) Overlaps(other Registers) bool { return r.First < other.End && other.First < r.End }

// The registers that instructions use without naming them.
var (
	VCC  = Registers{isa.VCC, isa.VCC + 2}
	Exec = Registers{isa.Exec, isa.Exec + 2}
	M0   = Registers{isa.M0, isa.M0 + 1}
	SCC  = Registers{isa.SCC, isa.SCC + 1}
)

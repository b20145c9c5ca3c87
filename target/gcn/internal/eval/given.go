package eval

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// Final code needs set values in the registers that lead to its caller and to its stack. A DAG that reads
// one must find the same there. Where nothing says what it finds, a difference shows no fault.

// presetLinkage gives the DAG the registers that a caller, the hardware or a prologue sets.
func (f *finalCode) presetLinkage(p *wave.Presets) {
	p.SetPair(isa.FlatScratch, wave.FlatScratchBase)
	if !f.code.IsEntry {
		p.SetPair(wave.ReturnAddressRegister, wave.ReturnAddress)
	}
}

// isLinkage reports whether a live-in has such a register, or the stack pointer.
func (f *finalCode) isLinkage(register machine.Operand) bool {
	isCallers := register.Overlaps(wave.ReturnAddressRegister.Words(2)) || register.Overlaps(wave.StackPointer.Words(1))
	return register.Overlaps(isa.FlatScratch.Words(2)) || isCallers && !f.code.IsEntry
}

// settleInputs keeps the DAG's live-ins from seeding the linkage, and notes what cannot be compared.
func (f *finalCode) settleInputs() {
	flatScratch := isa.FlatScratch.Words(2)
	namesFlatScratch := f.program.Names(isa.FlatScratch) || f.program.Names(isa.FlatScratch+1)
	for _, in := range f.program.Inputs {
		if !in.Physical.IsRegister() {
			continue
		}
		in.IsFixed = in.IsFixed || f.isLinkage(in.Physical)
		namesFlatScratch = namesFlatScratch || in.Physical.Overlaps(flatScratch)
		if !in.IsFixed && f.setsUpStackFrom(in.Physical) {
			f.doubt = fmt.Sprintf("the prologue sets up the stack from %s, and may change it", in.Name)
		}
	}
	switch {
	case f.program.Writes(flatScratch):
		f.doubt = "the function itself writes FLAT_SCRATCH, on which its stack rests"
	case namesFlatScratch && f.code.IsEntry && !f.cpu.SetsUpScratch:
		f.doubt = "FLAT_SCRATCH has no defined value in a kernel that does not need it set up"
	}
}

func (f *finalCode) setsUpStackFrom(register machine.Operand) bool {
	for _, name := range [...]string{segmentBuffer, flatScratchInit, waveOffset} {
		if s, ok := f.entry.slots[name]; ok && f.code.IsEntry && s.register.Overlaps(register) {
			return true
		}
	}
	return false
}

// castDoubt says why a difference in the latest run shows no fault, if there is a reason.
func (f *finalCode) castDoubt(d *difference) {
	if d.doubt = f.doubt; f.leftObjects && f.lacksStack() {
		d.fault, d.what = nil, "where a private pointer leads"
		d.doubt = "a kernel with no stack object is given no scratch memory"
	}
}

// lacksStack reports whether the function is an entry point that accesses private memory, and has no
// reason to set any up.
func (f *finalCode) lacksStack() bool {
	if !f.code.IsEntry || f.cpu.SetsUpScratch || len(f.f.Stack) > 0 || f.code.FrameBytes > 0 {
		return false
	}
	for id := range dag.NodeID(f.f.Len()) {
		if memory := f.f.MemOperand(f.f.Node(id)); memory != nil && memory.Space == chip.Private {
			return !makesCalls(f.code.Function)
		}
	}
	return false
}

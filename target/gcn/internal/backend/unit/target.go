package unit

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// Target has the answers about a processor that passes ask for too often to look up by name.
type Target struct {
	Generation chip.Generation
	Wave       *Wave

	ScratchInstructions bool // the stack is reached by scratch instructions, and not through a buffer
	ScratchIsSetUp      bool // the hardware gives each wave its scratch address
	Replays             bool // an access may be run again after a page fault
	HasAGPRs            bool
	SharesVectorFile    bool // AGPRs come out of the same file as VGPRs
}

func targetOf(c *chip.Chip) Target {
	t := Target{
		Generation:          c.Generation,
		Wave:                &wave64,
		ScratchInstructions: c.FlatScratch(),
		ScratchIsSetUp:      c.Has("architected-flat-scratch"),
		Replays:             c.Has("xnack"),
		HasAGPRs:            c.Has("mai-insts"),
		SharesVectorFile:    c.Has("gfx90a-insts"),
	}
	if c.WaveSize == wave32.Lanes {
		t.Wave = &wave32
	}
	return t
}

// Wave has the registers and the instructions for lane masks of one wave size.
type Wave struct {
	Lanes, Log2Lanes int
	Exec, VCC        machine.Operand

	Move, Select, Not, And, AndNot, Or, OrNot, Xor machine.Opcode
	AndSaveExec, AndNotSaveExec, OrSaveExec        machine.Opcode
	FirstLane, CountLanes, ClearLane, NotEqual     machine.Opcode
}

var wave32 = Wave{
	Lanes: 32, Log2Lanes: 5,
	Exec: isa.Exec.Words(1), VCC: isa.VCC.Words(1),
	Move: op.S_MOV_B32, Select: op.S_CSELECT_B32, Not: op.S_NOT_B32,
	And: op.S_AND_B32, AndNot: op.S_ANDN2_B32, Or: op.S_OR_B32, OrNot: op.S_ORN2_B32, Xor: op.S_XOR_B32,
	AndSaveExec: op.S_AND_SAVEEXEC_B32, AndNotSaveExec: op.S_ANDN2_SAVEEXEC_B32, OrSaveExec: op.S_OR_SAVEEXEC_B32,
	FirstLane: op.S_FF1_I32_B32, CountLanes: op.S_BCNT1_I32_B32, ClearLane: op.S_BITSET0_B32,
	NotEqual: op.S_CMP_LG_U32,
}

var wave64 = Wave{
	Lanes: 64, Log2Lanes: 6,
	Exec: isa.Exec.Words(2), VCC: isa.VCC.Words(2),
	Move: op.S_MOV_B64, Select: op.S_CSELECT_B64, Not: op.S_NOT_B64,
	And: op.S_AND_B64, AndNot: op.S_ANDN2_B64, Or: op.S_OR_B64, OrNot: op.S_ORN2_B64, Xor: op.S_XOR_B64,
	AndSaveExec: op.S_AND_SAVEEXEC_B64, AndNotSaveExec: op.S_ANDN2_SAVEEXEC_B64, OrSaveExec: op.S_OR_SAVEEXEC_B64,
	FirstLane: op.S_FF1_I32_B64, CountLanes: op.S_BCNT1_I32_B64, ClearLane: op.S_BITSET0_B64,
	NotEqual: op.S_CMP_LG_U64,
}

// The registers to which the calling convention gives a job.
const (
	ReturnAddress = isa.SGPR0 + 30 // a pair
	StackPointer  = isa.SGPR0 + 32
	FramePointer  = isa.SGPR0 + 33
)

// HardwareRegister is a register that only S_GETREG and S_SETREG reach.
type HardwareRegister int32

// The hardware registers that passes use.
const (
	HardwareMode        HardwareRegister = 1
	HardwareScratchLow  HardwareRegister = 20 // this and the next are gfx10's
	HardwareScratchHigh HardwareRegister = 21
	HardwareCyclesLow   HardwareRegister = 29 // this and the next are gfx12's
	HardwareCyclesHigh  HardwareRegister = 30
)

// LowBits returns the operand that names the register's lowest bits.
func (r HardwareRegister) LowBits(width int32) machine.Operand {
	const widthShift = 11
	return machine.Imm(int32(int16(int32(r) | (width-1)<<widthShift)))
}

// Preserved returns the registers that a call with the named mask leaves as they were.
func (u *Unit) Preserved(mask string) isa.RegisterSet {
	set, ok := u.preserved[mask]
	if ok {
		return set
	}
	for r := range machine.PhysReg(isa.NumRegisters) {
		if u.Set.Names.Preserves(u.Set.Names.Mask(mask), r) {
			set.Add(r)
		}
	}
	u.preserved[mask] = set
	return set
}

// CalleeSaved returns the registers that the function must give back as it found them.
func (u *Unit) CalleeSaved() isa.RegisterSet {
	switch {
	case u.Convention == Kernel:
		return isa.RegisterSet{}
	case u.Convention == Callable:
		return u.Preserved("")
	case u.SharesVectorFile:
		return u.Preserved("csr_amdgpu_si_gfx_gfx90ainsts")
	}
	return u.Preserved("csr_amdgpu_si_gfx")
}

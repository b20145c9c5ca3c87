package wave

import "github.com/gcn-isel/gcn-isel/internal/intbits"

// Effect pairs a node with the instruction that has the same unmodelled effect. Both have the
// same operands in the same order.
type Effect struct {
	Node, Opcode string
	Operands     int // how many are compared
	Bits         int // how many bits of each count
	Traits       EffectTraits
}

// EffectTraits say how an effect is traced.
type EffectTraits uint8

// The traits of an effect.
const (
	ReadsM0    EffectTraits = 1 << iota // the node's next operand goes in M0
	Fleeting                            // a back end may add or remove it
	Waits                               // for the other waves of the group
	NeedsLanes                          // it happens whatever EXEC is, so it must be skipped if no lane is active
	Halts                               // the wave goes no further
)

// Is reports whether the effect has a trait.
func (e *Effect) Is(trait EffectTraits) bool { return e.Traits&trait != 0 }

// IsTraced reports whether the effect, with the given first operand, is recorded in a state's trace.
func (e *Effect) IsTraced(s *State, operand uint64) bool {
	const releaseRegisters = 3 // the message that a kernel may send as it ends
	isRelease := e.Opcode == "S_SENDMSG" && s.CPU.Generation >= 11 && operand == releaseRegisters
	return !s.Final || !e.Is(Fleeting) && !isRelease
}

// IsFatal reports whether the effect, with the given first operand, ends the wave as llvm.trap does.
func (e *Effect) IsFatal(operand uint64) bool {
	const abort = 2
	return e.Is(Halts) || e.Opcode == "S_TRAP" && operand == abort
}

// Effects lists the operations that are compared as events.
var Effects = []Effect{
	{"AtomicFence", "ATOMIC_FENCE", 2, 32, Fleeting},
	{"llvm.amdgcn.s.barrier", "S_BARRIER", 0, 0, Waits | NeedsLanes},
	{"llvm.amdgcn.wave.barrier", "WAVE_BARRIER", 0, 0, Fleeting},
	{"llvm.amdgcn.s.barrier.signal", "S_BARRIER_SIGNAL_IMM", 1, 16, NeedsLanes},
	{"llvm.amdgcn.s.barrier.signal.isfirst", "S_BARRIER_SIGNAL_ISFIRST_IMM", 1, 16, NeedsLanes},
	{"llvm.amdgcn.s.barrier.wait", "S_BARRIER_WAIT", 1, 16, Waits | NeedsLanes},
	{"llvm.amdgcn.sched.barrier", "SCHED_BARRIER", 1, 32, Fleeting},
	{"llvm.amdgcn.sched.group.barrier", "SCHED_GROUP_BARRIER", 3, 32, Fleeting},
	{"llvm.amdgcn.iglp.opt", "IGLP_OPT", 1, 32, Fleeting},
	{"llvm.amdgcn.s.sleep", "S_SLEEP", 1, 16, 0},
	{"llvm.amdgcn.s.sleep.var", "S_SLEEP_VAR", 1, 32, 0},
	{"llvm.amdgcn.s.nop", "S_NOP", 1, 16, Fleeting},
	{"llvm.amdgcn.s.setprio", "S_SETPRIO", 1, 16, 0},
	{"llvm.amdgcn.s.sethalt", "S_SETHALT", 1, 16, NeedsLanes},
	{"llvm.amdgcn.s.incperflevel", "S_INCPERFLEVEL", 1, 16, 0},
	{"llvm.amdgcn.s.decperflevel", "S_DECPERFLEVEL", 1, 16, 0},
	{"llvm.amdgcn.s.ttracedata", "S_TTRACEDATA", 0, 32, ReadsM0},
	{"llvm.amdgcn.s.ttracedata.imm", "S_TTRACEDATA_IMM", 1, 16, 0},
	{"llvm.amdgcn.s.sendmsg", "S_SENDMSG", 1, 16, ReadsM0 | NeedsLanes},
	{"llvm.amdgcn.s.sendmsghalt", "S_SENDMSGHALT", 1, 16, ReadsM0 | NeedsLanes},
	{"llvm.amdgcn.s.sendmsg.rtn", "S_SENDMSG_RTN", 1, 16, NeedsLanes},
	{"llvm.amdgcn.s.waitcnt", "S_WAITCNT", 1, 16, Fleeting},
	{"llvm.amdgcn.s.wait.loadcnt", "S_WAIT_LOADCNT", 1, 16, Fleeting},
	{"llvm.amdgcn.s.wait.storecnt", "S_WAIT_STORECNT", 1, 16, Fleeting},
	{"llvm.amdgcn.s.wait.dscnt", "S_WAIT_DSCNT", 1, 16, Fleeting},
	{"llvm.amdgcn.s.wait.kmcnt", "S_WAIT_KMCNT", 1, 16, Fleeting},
	{"llvm.amdgcn.s.wait.expcnt", "S_WAIT_EXPCNT", 1, 16, Fleeting},
	{"llvm.amdgcn.s.wait.samplecnt", "S_WAIT_SAMPLECNT", 1, 16, Fleeting},
	{"llvm.amdgcn.s.wait.bvhcnt", "S_WAIT_BVHCNT", 1, 16, Fleeting},
	{"llvm.amdgcn.s.getreg", "S_GETREG", 1, 16, 0},
	{"S_GETREG_B32", "S_GETREG", 1, 16, 0},
	{"llvm.amdgcn.s.getpc", "S_GETPC", 0, 0, Fleeting},
	{"llvm.amdgcn.s.memtime", "S_MEMTIME", 0, 0, 0},
	{"llvm.amdgcn.s.memrealtime", "S_MEMREALTIME", 0, 0, 0},
	{"llvm.amdgcn.s.dcache.inv", "S_DCACHE_INV", 0, 0, 0},
	{"llvm.amdgcn.s.dcache.inv.vol", "S_DCACHE_INV_VOL", 0, 0, 0},
	{"llvm.amdgcn.s.dcache.wb", "S_DCACHE_WB", 0, 0, 0},
	{"llvm.amdgcn.s.dcache.wb.vol", "S_DCACHE_WB_VOL", 0, 0, 0},
	{"llvm.amdgcn.buffer.wbinvl1", "BUFFER_WBINVL1", 0, 0, Fleeting},
	{"llvm.amdgcn.buffer.wbinvl1.sc", "BUFFER_WBINVL1_SC", 0, 0, Fleeting},
	{"llvm.amdgcn.buffer.wbinvl1.vol", "BUFFER_WBINVL1_VOL", 0, 0, Fleeting},
	{"AMDGPUISD::TRAP", "S_TRAP", 1, 16, NeedsLanes},
	{"AMDGPUISD::SIMULATED_TRAP", "SIMULATED_TRAP", 0, 0, Halts},
}

// The hardware register that holds the mode, and its bits for rounding and denormals.
const modeRegister, floatModeBits = 1, 0xff

// hardwareBits takes apart the operand of s_getreg or s_setreg, which names a register and some of its bits.
func hardwareBits(field uint64) (id, offset, mask uint64) {
	offset = field >> 6 & 31
	return field & 63, offset, intbits.Low(int(field>>11&31)+1) << offset
}

// IsFloatMode reports whether an s_getreg reads only the floating-point mode, which is no event.
func IsFloatMode(field uint64) bool {
	id, _, mask := hardwareBits(field)
	return id == modeRegister && mask&^floatModeBits == 0
}

// ReadFloatMode is such an s_getreg.
func (s *State) ReadFloatMode(field uint64) uint64 {
	_, offset, mask := hardwareBits(field)
	return s.FloatMode() & mask >> offset
}

// SetRegister is s_setreg. Only what it does beyond the floating-point mode is an event.
func (s *State) SetRegister(field, value uint64) {
	id, offset, mask := hardwareBits(field)
	if id == modeRegister {
		s.SetFloatMode(s.FloatMode()&^mask | value<<offset&mask)
		if mask&^floatModeBits == 0 {
			return
		}
	}
	s.Observe("field").Word.Fill(uint32(field & 0xffff))
	s.Observe("value").Word.Fill(uint32(value << offset & mask))
	s.Record("S_SETREG")
}

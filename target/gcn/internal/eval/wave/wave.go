// Package wave holds what the DAG's interpreter and the machine's have in common: lanes and
// registers, the processor's facts, seeded inputs, memory, the trace of effects, and the
// operations that cross lanes.
package wave

import (
	"errors"
	"iter"
	"math/bits"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
)

// MaxLanes is the width of the widest wave.
const MaxLanes = 64

// Mask has one bit for each lane.
type Mask uint64

// Has reports whether a lane is in the mask.
func (m Mask) Has(lane int) bool { return m>>uint(lane)&1 != 0 }

// Count returns the number of lanes in the mask.
func (m Mask) Count() int { return bits.OnesCount64(uint64(m)) }

// First returns the lowest lane of the mask, or lane 0 if it is empty.
func (m Mask) First() int { return bits.TrailingZeros64(uint64(m)) % MaxLanes }

// Lanes yields the lanes of the mask in order.
func (m Mask) Lanes() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := m; rest != 0 && yield(bits.TrailingZeros64(uint64(rest))); {
			rest &= rest - 1
		}
	}
}

// Row is one 32-bit register across a wave.
type Row [MaxLanes]uint32

// Fill gives every lane the same word.
func (r *Row) Fill(word uint32) {
	for lane := range r {
		r[lane] = word
	}
}

// Bits is a value of any width across a wave, low word first.
type Bits []*Row

// NewBits returns zeroed storage for a value of the given width.
func NewBits(width int) Bits {
	rows := make([]Row, (width+31)/32)
	b := make(Bits, len(rows))
	for i := range rows {
		b[i] = &rows[i]
	}
	return b
}

// Get returns a field of one lane. The field is within a word, or is two whole words.
// Bits past the end are zero.
func (b Bits) Get(lane, offset, width int) uint64 {
	word := offset >> 5
	if word >= len(b) {
		return 0
	}
	x := uint64(b[word][lane] >> uint(offset&31))
	if width > 32 && word+1 < len(b) {
		x |= uint64(b[word+1][lane]) << 32
	}
	return x & ops.Ones(width)
}

// Set replaces a field of one lane, as Get reads it.
func (b Bits) Set(lane, offset, width int, x uint64) {
	word, shift := offset>>5, uint(offset&31)
	if word >= len(b) {
		return
	}
	field := uint32(ops.Ones(width)) << shift
	b[word][lane] = b[word][lane]&^field | uint32(x)<<shift&field
	if width > 32 && word+1 < len(b) {
		b[word+1][lane] = uint32(x >> 32)
	}
}

// ErrBudget says that a run was stopped for taking too many steps.
var ErrBudget = errors.New("a loop did not end within the step budget")

// State is a wave's state, apart from the values that the program names.
type State struct {
	ops.Env
	CPU      *Processor
	Exec     Mask
	Inputs   Inputs
	Memory   *Memory
	Layout   *Layout
	Dispatch *Dispatch
	Events   []Event
	Steps    int // those that the run may still take
}

// Event is an effect that has no modelled meaning, such as a barrier, a call or a return.
// The two sides must have the same events in the same order.
type Event struct {
	Kind    string
	Exec    Mask
	Written int // how many bytes the wave had stored before it
	Values  []Observed
}

// Observed is one word of an event's operands.
type Observed struct {
	Name            string
	Word, Undefined Row
}

// Record adds an event to the trace.
func (s *State) Record(kind string, values []Observed) {
	s.Events = append(s.Events, Event{kind, s.Exec, s.Memory.written, values})
}

// EventResult stands for whatever the latest event returns.
func (s *State) EventResult() uint64 { return ops.Mix(s.Inputs.Seed, uint64(len(s.Events))) }

// The kinds of event that both sides make by hand.
const (
	CallEvent     = "call"
	TailCallEvent = "tail call"
	ReturnEvent   = "return"
	EndEvent      = "end of program"
	CalleeName    = "callee"
)

// Effect pairs a node with the instruction that has the same unmodelled effect. Both have the
// same operands in the same order.
type Effect struct {
	Node, Opcode string
	Operands     int  // how many are compared
	Bits         int  // how many bits of each count
	ReadsM0      bool // the node's next operand goes in M0
}

// Effects lists the operations that are compared as events.
var Effects = []Effect{
	{"AtomicFence", "ATOMIC_FENCE", 2, 32, false},
	{"llvm.amdgcn.s.barrier", "S_BARRIER", 0, 0, false},
	{"llvm.amdgcn.wave.barrier", "WAVE_BARRIER", 0, 0, false},
	{"llvm.amdgcn.s.barrier.signal", "S_BARRIER_SIGNAL_IMM", 1, 16, false},
	{"llvm.amdgcn.s.barrier.signal.isfirst", "S_BARRIER_SIGNAL_ISFIRST_IMM", 1, 16, false},
	{"llvm.amdgcn.s.barrier.wait", "S_BARRIER_WAIT", 1, 16, false},
	{"llvm.amdgcn.sched.barrier", "SCHED_BARRIER", 1, 32, false},
	{"llvm.amdgcn.sched.group.barrier", "SCHED_GROUP_BARRIER", 3, 32, false},
	{"llvm.amdgcn.iglp.opt", "IGLP_OPT", 1, 32, false},
	{"llvm.amdgcn.s.sleep", "S_SLEEP", 1, 16, false},
	{"llvm.amdgcn.s.sleep.var", "S_SLEEP_VAR", 1, 32, false},
	{"llvm.amdgcn.s.nop", "S_NOP", 1, 16, false},
	{"llvm.amdgcn.s.setprio", "S_SETPRIO", 1, 16, false},
	{"llvm.amdgcn.s.sethalt", "S_SETHALT", 1, 16, false},
	{"llvm.amdgcn.s.incperflevel", "S_INCPERFLEVEL", 1, 16, false},
	{"llvm.amdgcn.s.decperflevel", "S_DECPERFLEVEL", 1, 16, false},
	{"llvm.amdgcn.s.ttracedata", "S_TTRACEDATA", 0, 32, true},
	{"llvm.amdgcn.s.ttracedata.imm", "S_TTRACEDATA_IMM", 1, 16, false},
	{"llvm.amdgcn.s.sendmsg", "S_SENDMSG", 1, 16, true},
	{"llvm.amdgcn.s.sendmsghalt", "S_SENDMSGHALT", 1, 16, true},
	{"llvm.amdgcn.s.sendmsg.rtn", "S_SENDMSG_RTN", 1, 16, false},
	{"llvm.amdgcn.s.waitcnt", "S_WAITCNT", 1, 16, false},
	{"llvm.amdgcn.s.wait.loadcnt", "S_WAIT_LOADCNT", 1, 16, false},
	{"llvm.amdgcn.s.wait.storecnt", "S_WAIT_STORECNT", 1, 16, false},
	{"llvm.amdgcn.s.wait.dscnt", "S_WAIT_DSCNT", 1, 16, false},
	{"llvm.amdgcn.s.wait.kmcnt", "S_WAIT_KMCNT", 1, 16, false},
	{"llvm.amdgcn.s.wait.expcnt", "S_WAIT_EXPCNT", 1, 16, false},
	{"llvm.amdgcn.s.wait.samplecnt", "S_WAIT_SAMPLECNT", 1, 16, false},
	{"llvm.amdgcn.s.wait.bvhcnt", "S_WAIT_BVHCNT", 1, 16, false},
	{"llvm.amdgcn.s.getreg", "S_GETREG", 1, 16, false},
	{"llvm.amdgcn.s.getpc", "S_GETPC", 0, 0, false},
	{"llvm.amdgcn.s.memtime", "S_MEMTIME", 0, 0, false},
	{"llvm.amdgcn.s.memrealtime", "S_MEMREALTIME", 0, 0, false},
	{"llvm.amdgcn.s.dcache.inv", "S_DCACHE_INV", 0, 0, false},
	{"llvm.amdgcn.s.dcache.inv.vol", "S_DCACHE_INV_VOL", 0, 0, false},
	{"llvm.amdgcn.s.dcache.wb", "S_DCACHE_WB", 0, 0, false},
	{"llvm.amdgcn.s.dcache.wb.vol", "S_DCACHE_WB_VOL", 0, 0, false},
	{"llvm.amdgcn.buffer.wbinvl1", "BUFFER_WBINVL1", 0, 0, false},
	{"llvm.amdgcn.buffer.wbinvl1.vol", "BUFFER_WBINVL1_VOL", 0, 0, false},
	{"AMDGPUISD::TRAP", "S_TRAP", 1, 16, false},
	{"AMDGPUISD::SIMULATED_TRAP", "SIMULATED_TRAP", 0, 0, false},
	{"AMDGPUISD::ENDPGM_TRAP", "ENDPGM_TRAP", 0, 0, false},
}

// SetRegisterEvent is the event for a write to a hardware register other than the denormal mode.
const SetRegisterEvent = "S_SETREG"

// SetRegister is s_setreg: field names a hardware register and some of its bits.
func (s *State) SetRegister(field, value uint64) {
	const modeRegister, denormalsAt = 1, 4
	id, offset, width := field&63, field>>6&31, int(field>>11&31)+1
	mask := ops.Ones(width) << offset
	if id == modeRegister {
		s.SetDenormals((s.Denormals()<<denormalsAt&^mask | value<<offset&mask) >> denormalsAt)
		if mask&^(15<<denormalsAt) == 0 {
			return
		}
	}
	values := []Observed{{Name: "field"}, {Name: "value"}}
	values[0].Word.Fill(uint32(field & 0xffff))
	values[1].Word.Fill(uint32(value << offset & mask))
	s.Record(SetRegisterEvent, values)
}

package wave

import (
	"strconv"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
)

// Trace is the events of a run. An operation with no modelled meaning is traced: both sides record an
// event with what it reads, and take the same seeded values for what it gives.
type Trace struct {
	Events []Event

	counts   [MaxLanes]uint32 // of each lane's events
	observed []Observed       // the values of all the events
	taken    int              // how many of those belong to an event already
}

// Event is an effect such as a barrier, a call or a return. Each lane must have the same events in the
// same order on both sides.
type Event struct {
	Kind   string
	Exec   Mask
	Values []Observed
}

// Observed is one word of an event's operands.
type Observed struct {
	Name            string
	Word, Undefined Row
}

// The kinds of event that have no one opcode, and the settings.
const (
	CallEvent     = "call"
	TailCallEvent = "tail call"
	ReturnEvent   = "return"
	EndEvent      = "end of program"
	TrapEvent     = "trap"
	KillEvent     = "kill"
	PrefetchEvent = "prefetch"
	AssemblyEvent = "inline assembly"
	ChainEvent    = "chain"

	LDSSize     = "static LDS size"
	PixelLanes  = "lanes that are not helpers"
	FetchStatus = "fetch status"
)

// CalleeNames names the words of the address among the values of a call.
var CalleeNames = [...]string{"the low word of the callee", "the high word of the callee"}

// StackPointerName names the stack pointer among the values of a call.
const StackPointerName = "the stack pointer"

// OperandName names one of an event's operands.
func OperandName(i int) string { return "operand " + strconv.Itoa(i) }

func (t *Trace) reset() { *t = Trace{Events: t.Events[:0], observed: t.observed[:0]} }

// Observe adds a value of zeros to the next event. The pointer is valid until the next call.
func (t *Trace) Observe(name string) *Observed {
	t.observed = append(t.observed, Observed{Name: name})
	return &t.observed[len(t.observed)-1]
}

// Record adds an event of the active lanes.
func (s *State) Record(kind string) { s.RecordFor(s.Exec, kind) }

// RecordFor adds an event of the given lanes. A launch keeps none.
func (s *State) RecordFor(lanes Mask, kind string) {
	for lane := range lanes.Lanes() {
		s.counts[lane]++
	}
	if s.Dispatch.Launched {
		s.observed = s.observed[:0]
		return
	}
	s.Events = append(s.Events, Event{kind, lanes, s.observed[s.taken:]})
	s.taken = len(s.observed)
}

// eventKey depends only on a lane's own trace, as the order in which lanes take their turns is open.
func (s *State) eventKey(lane int) uint64 { return ops.Mix(s.Inputs.Seed, uint64(s.counts[lane])) }

// EventResult stands for whatever the latest event returns to the whole wave.
func (s *State) EventResult() uint64 { return s.eventKey(s.Exec.First()) }

// LaneResult stands for one word of what the latest event gives a lane.
func (s *State) LaneResult(result, word, lane int) uint64 {
	return ops.Mix(s.eventKey(lane), uint64(result<<16|word<<8|lane))
}

// AssemblyResult stands for one word of an output of the latest inline assembly, in every lane.
func (s *State) AssemblyResult(output, word int) uint32 {
	return uint32(ops.Mix(s.EventResult(), uint64(output<<8|word)))
}

// Setting stands for a fact about the wave that no instruction changes.
func (s *State) Setting(name string) uint64 {
	if name == LDSSize && s.Layout.LDSBytes >= 0 {
		return uint64(s.Layout.LDSBytes)
	}
	return ops.Mix(s.Inputs.Seed, ops.Hash(name))
}

// PrefetchLengthBits is how much of a prefetch's length counts.
const PrefetchLengthBits = 5

package mirrun

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// A load writes its register at once in this model. What is checked is that the code could not have
// told: nothing may touch the register until a wait has made sure that the load is done.

// queue is a kind of access whose end is counted.
type queue uint8

const (
	vectorQueue queue = iota
	localQueue
	// The accesses of these end in any order, so only a count of zero says that one has.
	scalarQueue
	anyVectorQueue // FLAT before gfx10, and whatever the caller left
	anyLocalQueue
	numQueues
)

var queueNames = [numQueues]string{"vector memory", "LDS", "scalar memory", "vector memory", "LDS"}

// mostInFlight is more than a counter can hold. The hardware waits by itself rather than exceed it.
const mostInFlight = 64

// loadsInFlight numbers the accesses of each queue from 1.
type loadsInFlight struct {
	issued, done [numQueues]uint32
	// awaited has, for each half of each register, the last access of each queue that writes it.
	awaited [isa.NumRegisters * machine.UnitsPerWord][numQueues]uint32
	// latest has the last access of each queue that writes any register.
	latest [numQueues]uint32
}

// span is the halves of registers from first up to end.
type span struct{ first, end int }

func spanOf(o machine.Operand) span {
	first := int(o.PhysReg())*machine.UnitsPerWord + int(o.Offset)
	return span{first, first + int(o.Size)}
}

func (l *loadsInFlight) issue(q queue) {
	if l.issued[q]++; q <= localQueue {
		l.wait(q, mostInFlight)
	}
}

// expect says that the latest access of a queue writes some registers.
func (l *loadsInFlight) expect(q queue, results []span) {
	for _, s := range results {
		for half := s.first; half < s.end; half++ {
			l.awaited[half][q], l.latest[q] = l.issued[q], l.issued[q]
		}
	}
}

// wait lets at most count accesses of a queue go on.
func (l *loadsInFlight) wait(q queue, count uint32) {
	if q <= localQueue || count == 0 {
		l.done[q] = max(l.done[q], l.issued[q]-min(count, l.issued[q]))
	}
}

func (l *loadsInFlight) landAll() { l.done = l.issued }

// startUnknown says that any register but the stack's may be the target of a load that the caller made.
func (l *loadsInFlight) startUnknown(registers []machine.PhysReg) {
	l.issued = [numQueues]uint32{scalarQueue: 1, anyVectorQueue: 1, anyLocalQueue: 1}
	for _, r := range registers {
		switch word := []span{spanOf(r.Words(1))}; {
		case !isa.IsScalar(r):
			l.expect(anyVectorQueue, word)
			l.expect(anyLocalQueue, word)
		case r < wave.ReturnAddressRegister:
			l.expect(scalarQueue, word)
		}
	}
}

// busyQueue returns a queue with an access that is still to write a register.
func (l *loadsInFlight) busyQueue() (q queue, ok bool) {
	for q := range numQueues {
		if l.latest[q] > l.done[q] {
			return q, true
		}
	}
	return 0, false
}

// queueSet has a bit for each queue.
type queueSet uint8

// checkLanded fails if an access of a queue other than the excused ones may still write the registers.
func (m *Machine) checkLanded(verb string, spans []span, excused queueSet) {
	l := m.loads
	for _, s := range spans {
		for half := s.first; half < s.end; half++ {
			for q, access := range l.awaited[half] {
				if access > l.done[q] && excused>>q&1 == 0 {
					name := m.CPU.RegisterName(machine.PhysReg(half / machine.UnitsPerWord))
					m.Fail("it %s %s before a load from %s has been waited for", verb, name, queueNames[q])
				}
			}
		}
	}
}

// queues returns those that count the instruction.
func (in *instruction) queues() []queue {
	isVectorMemory := slices.Contains([]string{"BUFFER", "TBUFFER", "GLOBAL", "SCRATCH", "FLAT"}, in.words[0])
	isStore := (in.has("STORE") || in.has("ATOMIC")) && len(in.defs) == 0
	switch generation := in.CPU.Generation; {
	case in.starts("DS_"):
		return []queue{localQueue}
	case in.starts("FLAT_") && in.CPU.Chip.Has("tgsplit"): // such a kernel has no LDS
		return []queue{vectorQueue}
	case in.starts("FLAT_") && generation < 10:
		return []queue{vectorQueue, anyVectorQueue, anyLocalQueue}
	case in.starts("FLAT_") && isStore:
		return []queue{localQueue}
	case in.starts("FLAT_"):
		return []queue{vectorQueue, localQueue}
	case isVectorMemory && (!isStore || generation < 10):
		return []queue{vectorQueue}
	}
	for _, prefix := range []string{"S_LOAD_", "S_BUFFER_LOAD_", "S_MEM", "S_SENDMSG_RTN", "S_GET_BARRIER_STATE"} {
		if in.starts(prefix) {
			return []queue{scalarQueue}
		}
	}
	return nil
}

// touched returns the registers that the hardware reads and writes for the instruction. The implicit
// operands that only say what is live are not among them.
func (in *instruction) touched(isLoad bool) (reads, writes []span) {
	isIndexed := in.has("MOVRELS") || in.has("MOVRELD") || in.has("indirect")
	for _, o := range slices.Concat(in.defs, in.uses, in.implicit) {
		isReal := o.Role&machine.Implicit == 0 || isIndexed || isRegister(o, isa.VCC) || isRegister(o, isa.M0)
		switch {
		case o.Kind != machine.Physical || o.PhysReg() == isa.Null || !isReal:
		case o.IsResult():
			if isLoad && o.Role&machine.Implicit != 0 {
				continue
			}
			writes = append(writes, spanOf(o))
		case o.Role&machine.Undefined == 0 || in.has("SETPC"):
			if o.Role&machine.Implicit != 0 && o.PhysReg() == isa.VCC {
				o = isa.VCC.Words(in.CPU.Lanes / machine.WordBits)
			}
			reads = append(reads, spanOf(o))
		}
	}
	// A load into half a register names that as an input too, but only leaves the other half alone.
	if last := len(reads) - 1; isLoad && in.has("D16") && !in.has("t16") && len(writes) > 0 && last >= 0 &&
		reads[last] == writes[0] {
		reads = reads[:last]
	}
	return reads, writes
}

// withWaits adds to an instruction of final code what it does with the counters, and checks its registers.
func (in *instruction) withWaits(run func()) func() {
	if wait := in.wait(); wait != nil {
		return wait
	}
	queues := in.queues()
	if run == nil && queues == nil {
		return nil
	}
	reads, writes := in.touched(queues != nil)
	var inOrder queueSet // a load may follow one into the same register that is sure to end first
	for _, q := range queues {
		if len(queues) == 1 && (q == localQueue || q == vectorQueue && in.CPU.Generation < 12) {
			inOrder |= 1 << q
		}
	}
	if inOrder == 1<<vectorQueue { // a FLAT load is counted out of order, but its data takes the same way
		inOrder |= 1 << anyVectorQueue
	}
	m, isFlat, isReturn := in.Machine, in.starts("FLAT_"), in.name == "S_SETPC_B64_return"
	isPlainVector := in.starts("V_") && !in.has("indirect")
	return func() {
		if q, isBusy := m.loads.busyQueue(); isBusy {
			if isReturn {
				m.Fail("it returns before a load from %s has been waited for", queueNames[q])
			}
			m.checkLanded("reads", reads, 0)
			m.checkLanded("writes", writes, inOrder)
		}
		if m.indexing && isPlainVector {
			m.Fail("it runs while registers are indexed")
		}
		if m.reached = 0; run != nil && !m.paused {
			run()
		}
		for _, q := range queues {
			if m.loads.issue(q); !isFlat || m.flatAccessUses(q) {
				m.loads.expect(q, writes)
			}
		}
	}
}

// flatAccessUses reports whether the data of the latest FLAT access came through a queue. Code may know
// which memory its pointers lead to, and then waits only for that.
func (m *Machine) flatAccessUses(q queue) bool {
	const local = 1 << wave.Local
	if q == localQueue || q == anyLocalQueue {
		return m.InBounds && m.reached&local != 0
	}
	return m.reached&^local != 0
}

// noWait is the count for a counter that an instruction does not wait for.
const noWait = mostInFlight

// counts are the operands of a wait.
type counts struct{ vector, local, scalar uint32 }

// wait decodes an instruction that waits for loads. It returns nil for any other.
func (in *instruction) wait() func() {
	c := counts{noWait, noWait, noWait}
	switch in.name {
	case "S_WAITCNT":
		c = combinedCounts(uint32(in.imm(0)), in.CPU.Generation)
	case "S_WAIT_LOADCNT", "S_WAITCNT_VMCNT":
		c.vector = uint32(in.imm(in.last()))
	case "S_WAITCNT_LGKMCNT":
		c.local, c.scalar = uint32(in.imm(in.last())), uint32(in.imm(in.last()))
	case "S_WAIT_DSCNT":
		c.local = uint32(in.imm(0))
	case "S_WAIT_KMCNT":
		c.scalar = uint32(in.imm(0))
	case "S_WAIT_LOADCNT_DSCNT":
		c.vector, c.local = uint32(in.imm(0))>>8&63, uint32(in.imm(0))&63
	case "S_WAIT_STORECNT_DSCNT":
		c.local = uint32(in.imm(0)) & 63
	case "S_WAIT_IDLE":
		c = counts{}
	default:
		return nil
	}
	byQueue := [numQueues]uint32{c.vector, c.local, c.scalar, c.vector, c.local}
	return func() {
		for q, count := range byQueue {
			in.loads.wait(queue(q), count)
		}
	}
}

// combinedCounts takes the operand of S_WAITCNT apart. LDS and scalar memory share a counter.
func combinedCounts(field uint32, generation int) counts {
	vector, shared := field&15, field>>8&15
	switch {
	case generation >= 11:
		vector, shared = field>>10&63, field>>4&63
	case generation == 10:
		vector, shared = vector|field>>14&3<<4, field>>8&63
	case generation == 9:
		vector |= field >> 14 & 3 << 4
	}
	return counts{vector, shared, shared}
}

package mirrun

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/internal/inlineasm"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// probe gives one word of what a traced instruction reads, in one lane.
type probe func(lane int) uint64

// wordsOf probes the words of an operand. A constant has the given width.
func wordsOf(o *Operand, constantBits int) (probes []probe) {
	width := o.bits
	if o.constant {
		width = constantBits
	}
	for at := 0; at < width; at += 32 {
		probes = append(probes, func(lane int) uint64 { return o.field(lane, at, 32) })
	}
	return probes
}

// operands probes the operands from first up to end.
func (in *instruction) operands(first, end int) (probes []probe) {
	for i := first; i < end; i++ {
		probes = append(probes, wordsOf(in.use(i), 32)...)
	}
	return probes
}

// resultKind says how a traced instruction writes its results.
type resultKind uint8

const (
	forWave  resultKind = iota // one value
	forLanes                   // a value for each lane
	asMask                     // a bit for each lane
)

// trace records an event, and gives each of the instruction's results a seeded value.
func (in *instruction) trace(kind string, gives resultKind, probes ...probe) func() {
	results := make([]*Operand, len(in.defs))
	for i := range results {
		results[i] = in.def(i)
	}
	return func() {
		for i, p := range probes {
			value := in.Observe(wave.OperandName(i))
			for lane := range in.Exec.Lanes() {
				value.Word[lane] = uint32(p(lane))
			}
		}
		in.Record(kind)
		for i, result := range results {
			in.seed(result, i, gives)
		}
	}
}

func (m *Machine) seed(result *Operand, index int, gives resultKind) {
	switch {
	case gives == asMask:
		m.setMask(result, where(m.Exec, func(lane int) bool { return m.LaneResult(index, 0, lane)&1 != 0 }))
	case !result.IsVector():
		m.setScalar(result, m.EventResult())
	default:
		for lane := range m.Exec.Lanes() {
			for at := 0; at < result.bits; at += 32 {
				x := m.EventResult()
				if gives == forLanes {
					x = m.LaneResult(index, at/32, lane)
				}
				result.setField(lane, at, 32, x)
			}
		}
	}
}

// asWritten traces an instruction by its explicit operands.
func asWritten(gives resultKind) decoder {
	return func(in *instruction) func() { return in.trace(in.name, gives, in.operands(0, len(in.uses))...) }
}

// withM0 traces an instruction by its explicit operands and M0.
func withM0(gives resultKind) decoder {
	return func(in *instruction) func() {
		return in.trace(in.name, gives, append(in.operands(0, len(in.uses)), wordsOf(in.m0, 32)...)...)
	}
}

var tracedOpcodes = sync.OnceValue(func() map[string]decoder {
	return map[string]decoder{
		"INLINEASM": (*instruction).assembly,

		"DS_APPEND": (*instruction).counter, "DS_CONSUME": (*instruction).counter,
		"DS_ORDERED_COUNT":  (*instruction).orderedCount,
		"DS_ADD_GS_REG_RTN": asWritten(forLanes), "DS_SUB_GS_REG_RTN": asWritten(forLanes),

		"S_PREFETCH_DATA": (*instruction).prefetch, "S_BUFFER_PREFETCH_DATA": (*instruction).prefetch,

		"S_BARRIER_INIT_M0": withM0(forWave), "S_BARRIER_SIGNAL_M0": withM0(forWave),
		"S_BARRIER_JOIN_M0":      withM0(forWave),
		"S_GET_BARRIER_STATE_M0": withM0(forWave), "S_GET_BARRIER_STATE_IMM": asWritten(forWave),
		"S_BARRIER_JOIN_IMM": asWritten(forWave), "S_BARRIER_LEAVE": asWritten(forWave),

		"S_WAIT_EVENT": (*instruction).waitEvent, "GET_SHADERCYCLESHILO": asWritten(forWave),
		"S_GET_WAVEID_IN_WORKGROUP": asWritten(forWave),
		"S_MOV_B32_sideeffects":     func(in *instruction) func() { return in.trace(in.name, forWave) },

		"SI_KILL_I1_PSEUDO": kill(wave.KillEvent), "SI_KILL_I1_TERMINATOR": kill(wave.KillEvent),
		"SI_DEMOTE_I1":                    kill("SI_DEMOTE_I1"),
		"SI_KILL_F32_COND_IMM_PSEUDO":     (*instruction).killUnless,
		"SI_KILL_F32_COND_IMM_TERMINATOR": (*instruction).killUnless,

		"SI_LIVE_MASK": asWritten(asMask), "SI_INIT_WHOLE_WAVE": asWritten(asMask),
		"SI_WHOLE_WAVE_FUNC_SETUP": asWritten(asMask),
		"SI_INIT_EXEC":             (*instruction).initExec,
		"SI_INIT_EXEC_FROM_INPUT":  asWritten(forWave),

		"SI_CS_CHAIN_TC_W32": chainCall(0), "SI_CS_CHAIN_TC_W64": chainCall(0),
		"SI_CS_CHAIN_TC_W32_DVGPR": chainCall(3),
	}
})

// tracedFamily finds the decoder of a traced instruction that has several forms.
func (f *form) tracedFamily() (decoder, bool) {
	switch starts := f.starts; {
	case graphicsOpcodes()[f.name] != nil:
		return graphicsOpcodes()[f.name], true
	case starts("IMAGE_"):
		return (*instruction).image, true
	case starts("DS_READ_") && f.has("TR"):
		return (*instruction).transposingLoad, true
	case starts("DS_GWS_"):
		return (*instruction).globalSync, true
	case starts("DS_BVH_STACK_"):
		return asWritten(forLanes), true
	case starts("GLOBAL_LOAD_TR_"), starts("GLOBAL_ATOMIC_ORDERED_"):
		return (*instruction).specialGlobal, true
	case f.has("LOAD") && f.has("LDS"):
		return withM0(forWave), true
	case f.has("LOAD") && f.has("TFE"):
		return (*instruction).loadWithStatus, true
	}
	return f.scaledFamily()
}

// transposingLoad traces a load from LDS by its address.
func (in *instruction) transposingLoad() func() {
	base, offset := in.use(0), in.offsetField(1, 16, false)
	return in.trace(in.name, forLanes, func(lane int) uint64 { return base.read(lane, 32) + offset })
}

// assembly traces inline assembly. After its text and its own flags come groups of operands, each led by
// flags that give its kind and its size.
func (in *instruction) assembly() func() {
	var inputs []probe
	var outputs []*Operand
	all := slices.Concat(in.uses, in.implicit) // a clobber is implicit, so the groups after one are too
	for at := 2; at < len(all) && all[at].IsImmediate(); {
		flags, _ := in.routine.Int(all[at])
		group := inlineasm.Group(flags)
		for i := at + 1; i <= at+group.Size() && group.Kind() != inlineasm.Clobber; i++ {
			if o := in.operand(all, i); group.IsOutput() {
				outputs = append(outputs, o)
			} else {
				inputs = append(inputs, wordsOf(o, 32)[0])
			}
		}
		at += 1 + group.Size()
	}
	return both(in.trace(wave.AssemblyEvent, forWave, inputs...), func() {
		for i, output := range outputs {
			for lane := range in.writers(output, in.Exec).Lanes() {
				for word := range output.rows {
					output.setField(lane, 32*word, min(output.bits, 32), uint64(in.AssemblyResult(i, word)))
				}
			}
		}
	})
}

func (in *instruction) initExec() func() {
	return in.trace(in.name, forWave, wordsOf(in.use(0), 64)...)
}

func (in *instruction) counter() func() {
	offset, gds := uint64(in.imm(0)), ops.Bit(in.imm(1) != 0)
	address := func(int) uint64 { return (in.m0.read(0, 32) + offset) & intbits.Low(16) }
	return in.trace(in.name, forWave, address, func(int) uint64 { return gds })
}

func (in *instruction) orderedCount() func() {
	offset := fixed(in.offsetField(1, 16, false) & math.MaxUint16)
	return in.trace(in.name, forLanes, slices.Concat(in.operands(0, 1), []probe{offset}, wordsOf(in.m0, 32))...)
}

func (in *instruction) globalSync() func() {
	last := in.last()
	offset := uint64(in.imm(last))
	resource := func(int) uint64 { return (in.m0.read(0, 32)>>16 + offset) % 64 }
	data := in.operands(0, last)[:min(max(last, 0), 1)] // it may be in a pair
	return in.trace(in.name, forWave, append(data, resource)...)
}

// prefetch traces an address, or a descriptor and an offset, and then a length.
func (in *instruction) prefetch() func() {
	register, constant := in.use(2), uint64(in.imm(3))
	length := func(int) uint64 { return (register.read(0, 32) + constant) & intbits.Low(wave.PrefetchLengthBits) }
	if in.has("BUFFER") {
		return in.trace(wave.PrefetchEvent, forWave, append(in.operands(0, 2), length)...)
	}
	base, offset := in.use(0), uint64(in.imm(1))
	low := func(int) uint64 { return base.read(0, 64) + offset }
	high := func(lane int) uint64 { return low(lane) >> 32 }
	return in.trace(wave.PrefetchEvent, forWave, low, high, length)
}

// waitEvent traces the operand in gfx12's form. gfx11 waits for exports unless the lowest bit is set.
func (in *instruction) waitEvent() func() {
	events := uint64(in.imm(0))
	if in.CPU.Generation < 12 {
		events = ^events & 1 << 1
	}
	return in.trace(in.name, forWave, fixed(events))
}

// specialGlobal traces a transposing load or an ordered add by its address and data.
func (in *instruction) specialGlobal() func() {
	list, hasScalar := operandList{in: in}, in.has("SADDR")
	var vector, scalar *Operand
	var data []probe
	if in.has("LOAD") {
		scalar, vector = list.take(hasScalar), list.take(true)
	} else {
		vector, data, scalar = list.take(true), wordsOf(list.take(true), 64), list.take(hasScalar)
	}
	offset := in.flatOffset(list.next, "GLOBAL")
	low := func(lane int) uint64 {
		return scalar.read(lane, 64) + vector.read(lane, 64>>ops.Bit(hasScalar)) + offset
	}
	high := func(lane int) uint64 { return low(lane) >> 32 }
	kind := strings.NewReplacer("_SADDR", "", "_RTN", "", "_w32", "", "_w64", "").Replace(in.name)
	return in.trace(kind, forLanes, append([]probe{low, high}, data...)...)
}

// kill traces which lanes are spared. The second operand is the value that ends a lane.
func kill(kind string) decoder {
	return func(in *instruction) func() {
		mask, fatal := in.use(0), in.imm(1) != 0
		return in.trace(kind, forWave, func(lane int) uint64 { return ops.Bit(in.mask(mask).Has(lane) != fatal) })
	}
}

func (in *instruction) killUnless() func() {
	a, b, compare := in.use(0), in.use(1), in.operation("CMP_"+ops.FloatConditions[in.imm(2)&15]+"_F32")
	isSpared := func(lane int) uint64 { return compare.Apply(a.read(lane, 32), b.read(lane, 32), 0) }
	return in.trace(wave.KillEvent, forWave, isSpared)
}

// chainCall decodes a tail call that names the callee's EXEC, and then further operands.
func chainCall(further int) decoder {
	const execAt = 3
	return func(in *instruction) func() {
		probes := append(wordsOf(in.use(execAt), in.CPU.Lanes), in.operands(execAt+1, execAt+1+further)...)
		return both(in.trace(wave.ChainEvent, forWave, probes...), in.tailCall())
	}
}

package mirrun

import (
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// laneOpcodes are the instructions whose result in one lane depends on other lanes.
var laneOpcodes = sync.OnceValue(func() map[string]decoder {
	return map[string]decoder{
		"V_READFIRSTLANE_B32": func(in *instruction) func() { return in.copying(in.def(0), in.use(0)) },
		"V_READLANE_B32":      (*instruction).readLane,
		"V_WRITELANE_B32":     (*instruction).writeLane,
		"V_MBCNT_LO_U32_B32":  (*instruction).countBelow,
		"V_MBCNT_HI_U32_B32":  (*instruction).countBelow,
		"V_SET_INACTIVE_B32":  (*instruction).setInactive,

		"DS_BPERMUTE_B32":    func(in *instruction) func() { return in.routed(1, 1, in.Pull(in.permuteAddress())) },
		"DS_BPERMUTE_FI_B32": func(in *instruction) func() { return in.routed(1, 1, in.Pull(in.permuteAddress())) },
		"DS_PERMUTE_B32":     func(in *instruction) func() { return in.routed(1, 1, in.Push(in.permuteAddress())) },
		"DS_SWIZZLE_B32": func(in *instruction) func() {
			return in.routed(0, 0, in.Swizzle(int(in.imm(1)&0xffff)))
		},

		"V_MOV_B32_dpp":        (*instruction).dpp,
		"V_MOV_B64_dpp":        (*instruction).dpp,
		"V_MOV_B64_DPP_PSEUDO": (*instruction).dpp,
		"V_MOV_B32_dpp8":       (*instruction).dpp8,

		"V_PERMLANE64_B32": func(in *instruction) func() { return in.routed(0, 0, in.SwapHalves()) },
		"V_PERMLANE16_B32": (*instruction).permlane, "V_PERMLANE16_VAR_B32": (*instruction).permlane,
		"V_PERMLANEX16_B32": (*instruction).permlane, "V_PERMLANEX16_VAR_B32": (*instruction).permlane,
		"V_PERMLANE16_SWAP_B32": swapLanes(16), "V_PERMLANE32_SWAP_B32": swapLanes(32),
	}
})

func (m *Machine) laneNumber(o *Operand) int { return int(m.scalar(o, 32)) % m.CPU.Lanes }

func (in *instruction) readLane() func() {
	result, source, lane := in.def(0), in.use(0), in.use(1)
	return func() { in.setScalar(result, source.read(in.laneNumber(lane), 32)) }
}

func (in *instruction) writeLane() func() {
	result, value, lane, old := in.def(0), in.use(0), in.use(1), in.use(2)
	return func() {
		in.copy(result, old, in.CPU.AllLanes())
		result.write(in.laneNumber(lane), 32, in.scalar(value, 32))
	}
}

func (in *instruction) countBelow() func() {
	result, mask, base, high := in.def(0), in.use(0), in.use(1), in.has("HI")
	return in.perLane(func(lane int) {
		result.write(lane, 32, base.read(lane, 32)+wave.CountBelow(lane, mask.read(lane, 32), high))
	})
}

func (in *instruction) setInactive() func() {
	result, active, inactive := in.def(0), in.use(1), in.use(3)
	return func() {
		in.copy(result, inactive, in.CPU.AllLanes())
		in.copy(result, active, in.Exec)
	}
}

// routed gives each lane the source operand of the lane that route names.
func (in *instruction) routed(sourceAt, oldAt int, route wave.Route) func() {
	result, source, old := in.def(0), in.use(sourceAt), in.use(oldAt)
	return func() {
		// Every lane reads before any writes, as the result may share a register with a source.
		lanes, values := in.LaneList(in.writers(result, in.Exec)), &in.Batch.Out
		for i, lane := range lanes {
			switch from := route(int(lane)); from {
			case wave.GiveZero:
				values[i] = 0
			case wave.KeepOld:
				values[i] = old.read(int(lane), 64)
			default:
				values[i] = source.read(from, 64)
			}
		}
		result.scatter(values, lanes, 0, min(result.bits, 64))
	}
}

func (in *instruction) permuteAddress() func(lane int) uint64 {
	address, offset := in.use(0), uint64(in.imm(2)&0xffff)
	return func(lane int) uint64 { return address.read(lane, 32) + offset }
}

func (in *instruction) dpp() func() {
	fields := wave.DPP{Control: int(in.imm(2)), Rows: int(in.imm(3)), Banks: int(in.imm(4)), ZeroFill: in.imm(5) != 0}
	return in.routed(1, 0, in.Move(fields))
}

func (in *instruction) dpp8() func() { return in.routed(1, 0, in.Move8(int(in.imm(2)))) }

func (in *instruction) permlane() func() {
	low := in.use(3)
	p := wave.Permlane{
		OtherRow:      strings.Contains(in.name, "X16"),
		FetchInactive: modifiers(in.imm(0)).has(highHalf), ZeroFill: modifiers(in.imm(2)).has(highHalf),
		Column: func(lane int) uint64 { return low.read(lane, 4) },
	}
	if in.has("VAR") {
		return in.routed(1, 4, in.Permute(p))
	}
	high := in.use(5)
	p.Column = func(lane int) uint64 { return (in.scalar(low, 32) | in.scalar(high, 32)<<32) >> (lane % 16 * 4) }
	return in.routed(1, 6, in.Permute(p))
}

// swapLanes decodes an instruction that exchanges groups of lanes between two registers.
func swapLanes(group int) decoder {
	return func(in *instruction) func() {
		results, sources := [2]*Operand{in.def(0), in.def(1)}, [2]*Operand{in.use(0), in.use(1)}
		swap := wave.Swap{Group: group, FetchInactive: in.optional(2) != 0, ZeroFill: in.optional(3) != 0}
		return func() {
			var values [2][wave.MaxLanes]uint64 // every lane reads before any writes
			for i := range results {
				for lane := range in.Exec.Lanes() {
					if from := in.Swapped(swap, i, lane); from == wave.KeepOld {
						values[i][lane] = sources[i].read(lane, 32)
					} else if from != wave.GiveZero {
						values[i][lane] = sources[1-i].read(from, 32)
					}
				}
			}
			for i, result := range results {
				for lane := range in.Exec.Lanes() {
					result.write(lane, 32, values[i][lane])
				}
			}
		}
	}
}

func (in *instruction) reduce() func() {
	stem, t, _ := strings.Cut(strings.TrimPrefix(in.name, "WAVE_REDUCE_"), "_PSEUDO")
	op := in.operation(strings.TrimLeft(stem, "UF") + t)
	result, source := in.def(0), in.use(0)
	return func() {
		in.setScalar(result, in.Reduce(op, func(lane int) uint64 { return source.read(lane, op.Out.Bits) }))
	}
}

// matrixSource is A, B or C, with room for its value once modified.
type matrixSource struct {
	*Operand
	modifiers
	element  ops.Type
	modified wave.Bits
}

// prepare applies the modifiers. A constant stands for every element. For A and B, neg and neg_hi
// negate the halves of each word; for C they mean neg and abs.
func (s *matrixSource) prepare(lanes wave.Mask, isAddend bool) {
	width := max(s.element.Bits, 32)
	if s.element.Bits == 16 {
		width = 16
	}
	for lane := range lanes.Lanes() {
		for at := 0; at < 32*len(s.modified); at += width {
			x := s.field(lane, at*int(ops.Bit(!s.constant)), width)
			switch {
			case !s.element.IsFloat():
			case isAddend:
				x = s.apply(x, s.element.SignBit())
			case s.has([]modifiers{negate, negateHigh}[at/16%2]):
				x ^= s.element.SignBit()
			}
			s.modified.Set(lane, at, width, x)
		}
	}
}

// matrixSources decodes A, B and C, and returns the index of the operand after them.
func (in *instruction) matrixSources(x *wave.Matrix) (sources [3]matrixSource, next int) {
	isWMMA, isSmallFloat := strings.Contains(x.Family, "WMMA"), x.In[0].Class >= ops.FP8
	addendModified := x.Family == "WMMA" && (x.Out.IsFloat() || in.CPU.Generation == 11)
	for i, modified := range [3]bool{isWMMA && !isSmallFloat, isWMMA && !isSmallFloat, addendModified} {
		s := &sources[i]
		if modified {
			s.modifiers, next = modifiers(in.imm(next)), next+1
		}
		if i == 2 && x.Family == "SMFMAC" {
			s.Operand = in.use(in.last())
		} else {
			s.Operand, next = in.use(next), next+1
		}
		s.element, s.modified = x.Out, in.arena.NewBits(&in.kept.rowLists, in.def(0).bits)
		if i < 2 {
			s.element, s.modified = x.In[i], in.arena.NewBits(&in.kept.rowLists, max(32*len(s.rows), x.In[i].Bits))
		}
	}
	return sources, next
}

func (in *instruction) matrix() func() {
	x, ok := wave.ParseMatrix(strings.TrimPrefix(in.name, "V_"))
	if !ok {
		return in.unknown()
	}
	sources, next := in.matrixSources(x)
	var operands wave.MatrixOperands
	for i := range sources {
		operands.Sources[i] = sources[i].modified
	}
	if x.IsSparse() {
		index, width, key := in.use(next), x.IndexBits(in.CPU), 0
		if next++; x.Family == "SWMMAC" && width < 32 {
			key, next = int(in.imm(next)&3), next+1
		}
		operands.Index = func(lane int) uint64 { return index.field(lane, key*width, width) }
	}
	switch {
	case strings.Contains(x.Family, "MFMA"):
		for i := range 3 - int(ops.Bit(x.IsSparse())) {
			x.Controls[i] = uint64(in.imm(next + i))
		}
	case !x.Out.IsFloat():
		x.Signed, x.Clamp = [2]bool{sources[0].has(negate), sources[1].has(negate)}, in.imm(next) != 0
	default:
		x.HighHalf = x.Spread(in.CPU) && sources[2].has(highHalf)
	}
	compute, result := x.Digest, in.def(0)
	if in.program.Launched {
		compute = x.Multiply
		in.refuse(x.CanMultiply())
	}
	keepsOtherHalf := in.has("twoaddr")
	return func() {
		lanes := in.Exec
		if in.program.Launched {
			lanes = in.CPU.AllLanes()
		}
		for i := range sources {
			sources[i].prepare(lanes, i == 2)
		}
		if keepsOtherHalf {
			in.copy(result, sources[2].Operand, in.Exec)
		}
		compute(&in.State, result.rows, operands)
	}
}

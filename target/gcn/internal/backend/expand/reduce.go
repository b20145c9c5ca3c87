package expand

import (
	"math"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// reduction says how the active lanes' values are combined.
type reduction struct {
	identity int64
	// step combines the total so far with one lane's value. For a 64-bit minimum or maximum it is
	// the compare that holds if the total stays.
	step machine.Opcode
}

const (
	negativeZero = math.MinInt32
	quietNaN     = 0x7fc00000
)

var reductions = map[machine.Opcode]reduction{
	op.WAVE_REDUCE_ADD_PSEUDO_I32:  {0, op.S_ADD_I32},
	op.WAVE_REDUCE_SUB_PSEUDO_I32:  {0, op.S_SUB_I32},
	op.WAVE_REDUCE_MIN_PSEUDO_I32:  {math.MaxInt32, op.S_MIN_I32},
	op.WAVE_REDUCE_MAX_PSEUDO_I32:  {math.MinInt32, op.S_MAX_I32},
	op.WAVE_REDUCE_UMIN_PSEUDO_U32: {-1, op.S_MIN_U32},
	op.WAVE_REDUCE_UMAX_PSEUDO_U32: {0, op.S_MAX_U32},
	op.WAVE_REDUCE_AND_PSEUDO_B32:  {-1, op.S_AND_B32},
	op.WAVE_REDUCE_OR_PSEUDO_B32:   {0, op.S_OR_B32},
	op.WAVE_REDUCE_XOR_PSEUDO_B32:  {0, op.S_XOR_B32},
	op.WAVE_REDUCE_ADD_PSEUDO_U64:  {0, op.S_ADD_U64_PSEUDO},
	op.WAVE_REDUCE_SUB_PSEUDO_U64:  {0, op.S_SUB_U64_PSEUDO},
	op.WAVE_REDUCE_MIN_PSEUDO_I64:  {math.MaxInt64, op.V_CMP_LT_I64_e64},
	op.WAVE_REDUCE_MAX_PSEUDO_I64:  {math.MinInt64, op.V_CMP_GT_I64_e64},
	op.WAVE_REDUCE_UMIN_PSEUDO_U64: {-1, op.V_CMP_LT_U64_e64},
	op.WAVE_REDUCE_UMAX_PSEUDO_U64: {0, op.V_CMP_GT_U64_e64},
	op.WAVE_REDUCE_AND_PSEUDO_B64:  {-1, op.S_AND_B64},
	op.WAVE_REDUCE_OR_PSEUDO_B64:   {0, op.S_OR_B64},
	op.WAVE_REDUCE_XOR_PSEUDO_B64:  {0, op.S_XOR_B64},
	op.WAVE_REDUCE_FADD_PSEUDO_F32: {negativeZero, op.V_ADD_F32_e64},
	op.WAVE_REDUCE_FSUB_PSEUDO_F32: {0, op.V_SUB_F32_e64},
	op.WAVE_REDUCE_FMIN_PSEUDO_F32: {quietNaN, op.V_MIN_F32_e64},
	op.WAVE_REDUCE_FMAX_PSEUDO_F32: {quietNaN, op.V_MAX_F32_e64},
}

// reduce writes a loop that takes the active lanes one at a time, from the lowest.
func (p *Pass) reduce(how reduction, operands []machine.Operand) {
	u, wave := p.u, p.u.Wave
	result, source := operands[0].As(machine.Input), operands[1]
	words := u.WordsOf(result)
	allLanes, identity := p.w.Value(wave.Move, wave.Exec), u.NewWords(isa.Scalars, words)
	p.w.Copy(identity, u.Immediate(how.identity))

	before, rest, loop := p.block, p.split(), u.NewBlock()
	p.goOn(loop, loop)
	lanes, laterLanes, total := u.NewMask(), u.NewMask(), u.NewWords(isa.Scalars, words)
	p.w.Emit(op.PHI, lanes, allLanes, before.Operand(), laterLanes, loop.Operand())
	p.w.Emit(op.PHI, total, identity, before.Operand(), result, loop.Operand())
	p.w.EndHead()

	lane := p.w.Value(wave.FirstLane, lanes)
	p.combine(how.step, result, total, p.readLane(source, lane))
	p.w.Emit(wave.ClearLane, laterLanes, lane, lanes)
	p.w.Emit(wave.NotEqual, laterLanes, machine.Imm(0)).Flags = machine.FlagIsRead
	p.w.Emit(op.S_CBRANCH_SCC1, loop.Operand())
	p.goOn(rest, loop)
}

func (p *Pass) readLane(source, lane machine.Operand) machine.Operand {
	if !p.u.IsVector(source) {
		return source
	}
	low := p.w.Value(op.V_READLANE_B32, source.Word(0), lane)
	if p.u.WordsOf(source) == 1 {
		return low
	}
	pair := p.u.NewWords(isa.Scalars, 2)
	p.w.Tuple(pair, low, p.w.Value(op.V_READLANE_B32, source.Word(1), lane))
	return pair
}

func (p *Pass) combine(step machine.Opcode, result, total, value machine.Operand) {
	switch info := p.u.InfoOf(step); {
	case step == op.S_ADD_U64_PSEUDO:
		p.scalarPair(op.S_ADD_U32, op.S_ADDC_U32, []machine.Operand{result, total, value})
	case step == op.S_SUB_U64_PSEUDO:
		p.scalarPair(op.S_SUB_U32, op.S_SUBB_U32, []machine.Operand{result, total, value})
	case info.Is(isa.Compare):
		inVGPRs := p.u.NewWords(isa.Vectors, 2)
		p.w.Copy(inVGPRs, value)
		p.w.Emit(p.u.Wave.NotEqual, p.w.Value(step, total, inVGPRs), machine.Imm(0)).Flags = machine.FlagIsRead
		p.w.Emit(op.S_CSELECT_B64, result, total, value)
	case info.Is(isa.VALU):
		p.w.Emit(op.V_READFIRSTLANE_B32, result, p.w.Value(step, total, p.w.InVGPR(value)))
	default:
		p.w.Emit(step, result, total, value)
	}
}

package encode

import (
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// program builds allocated code, block by block.
type program struct{ *unit.Unit }

func newProgram(set *isa.Set) program {
	u := new(unit.Unit)
	u.Reset(&machine.Function{Name: "f", Set: set.Machine, Stage: machine.Allocated}, set, unit.Facts{})
	return program{u}
}

// block starts a block that leads to the given ones.
func (p program) block(successors ...machine.BlockID) {
	b, at := p.NewBlock(), uint32(len(p.Instrs))
	p.Blocks[b].Number, p.Blocks[b].Body = uint32(b), machine.Span[machine.Instr]{Start: at, End: at}
	var edges []machine.Edge
	for _, to := range successors {
		edges = append(edges, machine.Edge{To: to, Probability: dag.UnknownProbability})
	}
	p.SetSuccessors(b, edges...)
}

// add appends an instruction to the last block. It marks the results itself.
func (p program) add(opcode machine.Opcode, operands ...machine.Operand) *machine.Instr {
	in := machine.Instr{Op: opcode, Node: machine.NoNode}
	p.SetOperands(&in, operands...)
	for i := range min(int(p.Info(&in).Results), len(operands)) {
		p.OperandsOf(&in)[i].Role |= machine.Result
	}
	p.Instrs = append(p.Instrs, in)
	p.Blocks[len(p.Blocks)-1].Body.End++
	return &p.Instrs[len(p.Instrs)-1]
}

func sgpr(n, words int) machine.Operand { return (isa.SGPR0 + machine.PhysReg(n)).Words(words) }
func vgpr(n, words int) machine.Operand { return (isa.VGPR0 + machine.PhysReg(n)).Words(words) }

// sampler makes legal instructions with random operands, each in a block of its own.
type sampler struct {
	program
	*rand.Rand
	plain bool // no constants and no modifiers
	info  *isa.Info
	// What the instruction in the making still has room for.
	busLeft, vectorsUsed int
	hasLiteral           bool
	inAccumulators       bool
}

func (s *sampler) coin() bool { return s.IntN(2) == 0 }

func oneOf[T any](s *sampler, choices ...T) T { return choices[s.IntN(len(choices))] }

// sampleAll makes a function of every opcode that the processor has, and every pair.
func (s *sampler) sampleAll(rounds int) {
	for opcode := range op.Count {
		// llc's verifier wants the destination of V_MOVRELD tied to an implicit operand.
		if info := s.InfoOf(opcode); info.Available && info.Format != isa.Pseudo && opcode != op.V_MOVRELD_B32_e32 {
			for range rounds {
				s.sample(opcode)
			}
		}
	}
	if s.ISA.Chip.WaveSize == 32 {
		s.samplePairs()
	}
	s.block()
	s.add(op.S_ENDPGM, machine.Imm(0))
}

func (s *sampler) sample(opcode machine.Opcode) {
	s.info = s.InfoOf(opcode)
	next := s.NumBlocks() + 1
	if s.info.Is(isa.Return) || opcode == op.S_SETPC_B64 {
		s.block()
	} else {
		s.block(next)
	}
	s.busLeft, s.vectorsUsed = s.roomOnBus(), 0
	s.hasLiteral, s.inAccumulators = s.info.Has(isa.Imm) || s.plain, s.coin()
	var operands []machine.Operand
	for at, declared := range s.info.Operands {
		switch {
		case declared.TiedTo != isa.Absent:
			operands = append(operands, operands[declared.TiedTo].As(machine.Input))
		case s.info.Is(isa.Branch) && declared.Units == 0:
			operands = append(operands, next.Operand())
		case declared.Units == 0:
			operands = append(operands, machine.Imm(s.immediate(int8(at))))
		case strings.HasPrefix(s.info.Name, "V_DIV_SCALE") && at == int(s.info.Slot[isa.Src1]):
			operands = append(operands, operands[at-1])
		default:
			operands = append(operands, s.registerOrConstant(int8(at)))
		}
	}
	s.add(opcode, append(operands, s.wholeTuple(opcode, operands)...)...).Modifiers = s.modifiers()
}

// wholeTuple returns the implicit operands that LLVM expects of a relative move.
func (s *sampler) wholeTuple(opcode machine.Opcode, operands []machine.Operand) []machine.Operand {
	switch opcode {
	case op.V_MOVRELS_B32_e32:
		return []machine.Operand{operands[1].Words(0, 2).As(machine.Implicit)}
	}
	return nil
}

func (s *sampler) roomOnBus() int {
	room := int(s.info.BusLimit)
	switch {
	case !s.info.Is(isa.VALU):
		return len(s.info.Operands)
	case s.info.Has(isa.Imm), s.info.Reads&(isa.UsesVCC|isa.UsesM0) != 0:
		room--
	}
	for _, declared := range s.info.Operands[s.info.Results:] {
		if declared.Takes&(isa.TakesSGPR|isa.TakesVGPR) == isa.TakesSGPR {
			room--
		}
	}
	return room
}

func (s *sampler) registerOrConstant(at int8) machine.Operand {
	declared := &s.info.Operands[at]
	takes := func(kind isa.Takes) bool { return declared.Takes&kind != 0 }
	isLaneOfGFX9 := s.in(op.V_WRITELANE_B32) && at == s.info.Slot[isa.Src1] && s.ISA.Chip.BusLimit() == 1
	switch {
	case isLaneOfGFX9, takes(isa.TakesInline) && !s.plain && s.IntN(5) == 0:
		return s.Immediate(s.inlineConstant(declared.Imm))
	case takes(isa.TakesLiteral) && declared.Imm != isa.ImmElement && !s.hasLiteral &&
		(s.busLeft > 0 || !takes(isa.TakesVGPR)) && s.IntN(4) == 0:
		s.busLeft, s.hasLiteral = s.busLeft-1, true
		if declared.Imm == isa.ImmF64 {
			const negativeZero, infinity = -1 << 31, 0x7ff00000
			return s.Immediate([]int64{-0x12345678, negativeZero, infinity}[s.IntN(3)] << 32)
		}
		return s.Immediate(isa.Narrow(declared.Imm, 0x1234cdef))
	case takes(isa.TakesSGPR) && !takes(isa.TakesVGPR|isa.TakesAGPR):
		return s.scalarRegister(declared)
	case takes(isa.TakesSGPR) && s.busLeft > 0 && s.IntN(3) == 0:
		s.busLeft--
		return s.scalarRegister(declared)
	}
	return s.vectorRegister(declared)
}

func (s *sampler) in(opcode machine.Opcode) bool { return s.info == s.InfoOf(opcode) }

func (s *sampler) inlineConstant(kind isa.ImmKind) int64 {
	switch {
	case s.coin() || kind == isa.ImmI16 || kind == isa.ImmElement:
		return oneOf[int64](s, 0, 7, 64, -1, -16)
	case kind == isa.ImmF16:
		return oneOf[int64](s, 0x3800, -0x3c00, 0x3118)
	case kind == isa.ImmB32:
		return oneOf[int64](s, 0x3f000000, -0x3f800000, 0x3e22f983)
	}
	return oneOf[int64](s, 0x3fe0<<48, -0x3ff0<<48, 0x3fc45f306dc9c882)
}

func (s *sampler) scalarRegister(declared *isa.OperandInfo) machine.Operand {
	class := s.ISA.Class(declared.Scalar)
	words := int(class.Units) / machine.UnitsPerWord
	switch {
	case strings.HasPrefix(s.info.Name, "S_WAITCNT"):
		return isa.Null.Words(1)
	case s.in(op.SI_TCRETURN):
		return sgpr(16, words)
	case s.in(op.SI_TCRETURN_GFX):
		return sgpr(36, words)
	case class.MayBeVCC && s.IntN(8) == 0:
		return isa.VCC.Words(words)
	case class.MayBeM0 && s.info.Is(isa.SALU) && s.IntN(8) == 0:
		return isa.M0.Words(1)
	}
	return sgpr(s.IntN(80/int(class.Align))*int(class.Align), words)
}

// vectorRegister returns registers that no other operand overlaps.
func (s *sampler) vectorRegister(declared *isa.OperandInfo) machine.Operand {
	words := max(int(declared.Units)/machine.UnitsPerWord, 1)
	first := s.vectorsUsed + 2*s.IntN(8)
	if words == 1 && !s.in(op.V_MOVRELS_B32_e32) {
		first += s.IntN(2)
	}
	if s.vectorsUsed = (first + words + 1) &^ 1; !s.info.Is(isa.Halves) && s.coin() {
		first += 128
	}
	o := vgpr(first, words)
	switch {
	case declared.Takes&isa.TakesAGPR != 0 && (s.inAccumulators || declared.Takes&isa.TakesVGPR == 0):
		o.Value += int32(isa.AGPR0 - isa.VGPR0)
	case s.ISA.Class(declared.Vector).Units == 1:
		o = o.Sub(machine.Part{Offset: uint8(s.IntN(2)), Size: 1})
	}
	return o
}

// immediate returns a value for a field: the end of its range, or a pattern of bits that fits it.
func (s *sampler) immediate(at int8) int32 {
	if s.info.Is(isa.Call) {
		return 0
	}
	for {
		n := int32(s.Uint32()) >> s.IntN(32)
		if s.ISA.Fits(&s.info.Operands[at], int64(n)) && s.assemblerTakes(at, n) {
			return n
		}
	}
}

// assemblerTakes leaves out the values that a field can hold and llvm-mc refuses.
func (s *sampler) assemblerTakes(at int8, n int32) bool {
	switch at {
	case s.info.Slot[isa.DPPControl]:
		return n >= 0
	case s.info.Slot[isa.Imm]:
		return s.info.Format != isa.SOPK || n >= 0 && n < 1<<15
	}
	return true
}

// modifiers returns a random choice of those that the instruction has.
func (s *sampler) modifiers() (m machine.Modifiers) {
	if s.plain {
		return isa.CachePolicy.Set(0, bit(s.info.Is(isa.Atomic) && s.info.Results > 0)) & s.info.Modifiers
	}
	if s.info.Is(isa.VALU) {
		return s.vectorModifiers() & s.info.Modifiers
	}
	policy := s.Uint32() & s.policyBits()
	if s.info.Is(isa.Atomic) {
		policy = policy&^1 | bit(s.info.Results > 0)
		if policy == 27 {
			policy = 25 // llvm-mc takes a non-temporal atomic of the system's scope for a bypass
		}
	}
	return isa.CachePolicy.Set(0, policy) & s.info.Modifiers
}

func (s *sampler) policyBits() uint32 {
	const glc, slc, dlc, scc, scope = 1, 2, 4, 16, 24
	switch generation, isAccess := s.ISA.Chip.Generation, s.info.Is(isa.MayLoad|isa.MayStore); {
	case generation >= chip.GFX12 && !isAccess:
		return scope
	case generation >= chip.GFX12:
		return glc | slc | scope
	case s.info.Format == isa.SMEM && generation == chip.GFX9:
		return glc
	case s.info.Format == isa.SMEM:
		return glc | dlc
	case s.ISA.Chip.Has("gfx90a-insts") && !isAccess:
		return glc | scc
	case s.ISA.Chip.Has("gfx940-insts"):
		return glc | slc | scc
	case !isAccess:
		return 0
	case s.ISA.Chip.Has("gfx90a-insts"):
		return glc | slc | scc
	case generation == chip.GFX9 || s.info.Is(isa.Atomic):
		return glc | slc
	}
	return glc | slc | dlc
}

func (s *sampler) vectorModifiers() (m machine.Modifiers) {
	const neg, abs, opSel, opSelHi = 1, 2, 4, 8
	for i, slot := range sourceSlots {
		var allowed, always uint32
		switch name := s.info.Name; {
		case strings.HasPrefix(name, "V_CVT_SCALEF32"), roundsToHalf.MatchString(name):
			allowed = opSel | opSelHi*bit(i == 0)
		case !s.info.Has(slot):
		case s.info.Format == isa.VOP3P && strings.Contains(name, "_MIX"):
			allowed = neg | abs | opSel | opSelHi
		case s.info.Is(isa.Dot|isa.Matrix) && s.info.Format == isa.VOP3P:
			always = opSelHi & s.packedSourceBits()
			if strings.Contains(name, "_IU") && i < 2 {
				allowed = neg
			} else if strings.Contains(name, "_F16") {
				allowed = neg | abs
			}
		case s.info.Format == isa.VOP3P && strings.Contains(name, "_F"):
			allowed = neg | abs | opSel | opSelHi
		case s.info.Format == isa.VOP3P:
			allowed = opSel | opSelHi
		case s.info.Has(isa.Scale0):
			allowed = opSel | opSelHi
		case strings.Contains(name, "PERMLANE") && i < 2:
			allowed = opSel
		case s.info.Operands[s.info.Slot[slot]].TiedTo != isa.Absent:
		case s.takesSigns(i) && s.info.Results == 2:
			allowed = neg
		case s.takesSigns(i):
			allowed = neg | abs
		}
		m = isa.SourceModifiers(i).Set(m, s.Uint32()&allowed|always)
	}
	m = isa.Clamp.Set(m, s.Uint32())
	return isa.OMod.Set(m, s.Uint32()*bit(!s.info.Is(isa.SDWA)))
}

func (s *sampler) packedSourceBits() uint32 {
	return 8 * bit(!strings.HasPrefix(s.info.Name, "V_DOT4_F32"))
}

var (
	endsInFloat  = regexp.MustCompile(`_F\d\d(_[a-z]\w*)?$`)
	roundsToHalf = regexp.MustCompile(`^V_CVT_SR_B?F16`)
)

// takesSigns reports whether a source of a VOP3 instruction is a float, going by the opcode's name.
func (s *sampler) takesSigns(source int) bool {
	name := s.info.Name
	for _, hasIntegers := range []string{"LDEXP", "CLASS", "TRIG_PREOP", "CVT_PK_U8", "CVT_SR"} {
		if strings.Contains(name, hasIntegers) {
			return source == 0
		}
	}
	return endsInFloat.MatchString(name)
}

// samplePairs adds a pair of each two instructions that can be one.
func (s *sampler) samplePairs() {
	var halves []machine.Opcode
	for opcode := range op.Count {
		if info := s.InfoOf(opcode); info.Available && info.DualY != isa.NoCode {
			halves = append(halves, opcode)
		}
	}
	for _, first := range halves {
		for _, second := range halves {
			if s.InfoOf(first).DualX != isa.NoCode || s.InfoOf(second).DualX != isa.NoCode {
				s.block(s.NumBlocks() + 1)
				s.halfOfPair(first, 0).Modifiers = isa.Paired.Mask()
				s.halfOfPair(second, 1)
			}
		}
	}
}

// halfOfPair keeps every register of a half in that half's own bank.
func (s *sampler) halfOfPair(opcode machine.Opcode, bank int) *machine.Instr {
	var operands []machine.Operand
	for _, declared := range s.InfoOf(opcode).Operands {
		switch {
		case declared.TiedTo != isa.Absent:
			operands = append(operands, operands[declared.TiedTo])
		case declared.Units == 0:
			operands = append(operands, machine.Imm(0x12345678))
		default:
			operands = append(operands, vgpr(4*s.IntN(64)+bank, 1))
		}
	}
	return s.add(opcode, operands...)
}

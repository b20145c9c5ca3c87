package mirrun

import (
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// modifiers are the bits of a srcN_modifiers operand. The op_sel, op_sel_hi, neg_lo and neg_hi
// operands repeat them for the assembler, and do not reach the encoding.
type modifiers int64

const (
	negate modifiers = 1 << iota
	absolute
	highHalf    // op_sel
	highForHigh // op_sel_hi

	negateHigh = absolute    // of a packed operand
	highResult = highForHigh // in the first source's modifiers, where the operation is not packed
)

func (m modifiers) has(bit modifiers) bool { return m&bit != 0 }

// apply gives x, of a type with the given sign bit, its abs and neg.
func (m modifiers) apply(x, sign uint64) uint64 {
	return x&^(sign*ops.Bit(m.has(absolute))) ^ sign*ops.Bit(m.has(negate))
}

// input is a source of a vector instruction.
type input struct {
	*Operand
	modifiers
	at, width int
	sign      uint64 // 0 where abs and neg do nothing
}

func (s *input) get(lane int) uint64 { return s.apply(s.field(lane, s.at, s.width), s.sign) }

// vectorNames gives the operations of the opcodes whose names do not.
var vectorNames = map[string]string{
	"ADD_CO_U32": "ADD_U32", "SUB_CO_U32": "SUB_U32", "SUBREV_CO_U32": "SUBREV_U32",
	"ADD_NC_U16": "ADD_U16", "SUB_NC_U16": "SUB_U16",
	"ADD_U64_PSEUDO": "ADD_U64", "SUB_U64_PSEUDO": "SUB_U64", "CNDMASK_B64_PSEUDO": "CNDMASK_B64",
	"CVT_F32_FP8_OP_SEL": "CVT_F32_FP8", "CVT_F32_BF8_OP_SEL": "CVT_F32_BF8",
}

var vectorOpcodes = map[string]decoder{
	"V_FMA_MIX_F32": mix("FMA_F32"), "V_FMA_MIXLO_F16": mix("FMA_F32"), "V_FMA_MIXHI_F16": mix("FMA_F32"), "V_FMA_MIX_F16": mix("FMA_F32"),
	"V_MAD_MIX_F32": mix("MAD_F32"), "V_MAD_MIXLO_F16": mix("MAD_F32"), "V_MAD_MIXHI_F16": mix("MAD_F32"),

	"V_CVT_F32_FP8_sdwa": (*instruction).fromSelectedPart, "V_CVT_PK_F32_FP8_sdwa": (*instruction).fromSelectedPart,
	"V_CVT_F32_BF8_sdwa": (*instruction).fromSelectedPart, "V_CVT_PK_F32_BF8_sdwa": (*instruction).fromSelectedPart,

	"V_CVT_PK_FP8_F32": (*instruction).toSmallFloat, "V_CVT_SR_FP8_F32": (*instruction).toSmallFloat,
	"V_CVT_PK_BF8_F32": (*instruction).toSmallFloat, "V_CVT_SR_BF8_F32": (*instruction).toSmallFloat,
}

// hasModifiers tells from the count of operands whether a modifier comes before each source.
func (in *instruction) hasModifiers(op *ops.Op) bool {
	count := len(in.Uses) - int(ops.Bit(op.CarryIn && op.Stem != "DIV_FMAS"))
	if op.Arity == 1 && !op.In[0].IsFloat() {
		return count > 1 && (in.has("t16") || in.has("PK") && in.has("fake16")) // the others have at most clamp and omod
	}
	return count >= 2*op.Arity
}

// inputs decodes the sources of an operation, and returns the index of the operand after them.
func (in *instruction) inputs(op *ops.Op) (sources [3]input, next int) {
	modified := in.hasModifiers(op)
	for i := range sources {
		s, t := &sources[i], op.In[i]
		if s.Operand = constant(0); i >= op.Arity {
			continue
		}
		if modified || i == 0 && op.Stem == "CMP_CLASS" && len(in.Uses) > 2 {
			s.modifiers = modifiers(in.imm(next))
			next++
		}
		s.Operand, s.width = in.source(next, t), t.Bits
		next++
		if t.Bits <= 16 && s.has(highHalf) && s.bits > 16 {
			s.at = 16
		}
		if t.IsFloat() || op.Stem == "CNDMASK" {
			s.sign = t.SignBit()
		}
	}
	return sources, next
}

func (in *instruction) vectorALU() func() {
	name := strings.TrimPrefix(strings.TrimPrefix(in.name, "V_"), "S_")
	if renamed, ok := vectorNames[name]; ok {
		name = renamed
	}
	op := in.operation(name)
	sources, next := in.inputs(op)
	if in.has("OP_SEL") {
		sources[0].at, next = 8*int(in.imm(next)&3), next+1
	}
	return in.lanewise(op, sources, next)
}

// lanewise runs an operation in each lane. Its other operands start at next.
func (in *instruction) lanewise(op *ops.Op, sources [3]input, next int) func() {
	m, carryIn, carryOut := in.Machine, constant(0), in.carryOut(op)
	if op.CarryIn {
		if carryIn = in.vcc; !in.has("e32") && op.Stem != "DIV_FMAS" {
			carryIn, next = in.use(next), next+1
		}
	}
	op.Clamp = in.optional(next) != 0
	omod := in.optional(next+1) * int64(ops.Bit(op.Out.IsFloat()))
	write := in.resultWriter(op, sources[0].modifiers)
	writers := func() wave.Mask { return m.Exec }
	if op.Out.Bits > 1 {
		result := in.def(0)
		writers = func() wave.Mask { return m.writers(result, m.Exec) }
	}
	return func() {
		var carries wave.Mask
		incoming := m.mask(carryIn)
		for lane := range writers().Lanes() {
			op.Carry = incoming.Has(lane)
			x := op.Apply(sources[0].get(lane), sources[1].get(lane), sources[2].get(lane))
			if omod != 0 {
				x = m.Scale(op.Out, x, omod)
			}
			if op.Clamp && op.Out.IsFloat() {
				x = m.ClampUnit(op.Out, x)
			}
			if op.Out.Bits > 1 {
				write(lane, x)
				x = ops.Bit(op.Carry)
			}
			carries |= wave.Mask(x) << lane
		}
		if carryOut != nil {
			m.setMask(carryOut, carries)
		}
	}
}

// carryOut returns where the lane mask of a compare or a carry goes, or nil.
func (in *instruction) carryOut(op *ops.Op) *Operand {
	switch compares := op.Out.Bits == 1; {
	case in.has("e32") && (compares || in.has("CO") || op.CarryIn && op.Stem != "CNDMASK"):
		return in.vcc
	case compares:
		return in.def(0)
	case len(in.Defs) > 1:
		return in.def(1)
	}
	return nil
}

// keepsHighHalf lists the gfx9 operations that leave the other half of a 16-bit result's register
// alone although their opcodes have no _gfx9.
var keepsHighHalf = []string{"MIN3", "MAX3", "MED3", "MAC"}

// resultWriter returns the function that stores a lane's result. A 16-bit result clears the rest
// of its register only on gfx7, gfx8, and in those gfx9 instructions that gfx8 had.
func (in *instruction) resultWriter(op *ops.Op, first modifiers) func(lane int, x uint64) {
	if op.Out.Bits == 1 {
		return nil
	}
	result := in.def(0)
	isNew := in.has("gfx9") || slices.Contains(keepsHighHalf, op.Stem) || in.name == "V_ADD_I16" || in.name == "V_SUB_I16"
	clears := in.CPU.Generation < 9 || in.CPU.Generation == 9 && !isNew || !result.isVector()
	if op.Out.Bits > 16 || clears {
		return func(lane int, x uint64) { result.write(lane, 64, x) }
	}
	at := 16 * int(ops.Bit(first.has(highResult) && result.bits > 16))
	return func(lane int, x uint64) { result.setField(lane, at, 16, x) }
}

// mix decodes a multiply-add in f32 whose sources may each be an f16, as may its result.
func mix(name string) decoder {
	return func(in *instruction) func() {
		op, result := in.operation(name), in.def(0)
		sources, next := in.inputs(op)
		clamp, out := in.imm(next) != 0, ops.F32
		old, at := constant(0), 16*int(ops.Bit(in.has("MIXHI")))
		if in.has("F16") {
			out = ops.F16
		}
		if in.has("MIXHI") || in.has("MIXLO") {
			old = in.use(next + 1)
		}
		return in.perLane(func(lane int) {
			var values [3]uint64
			for i, s := range sources {
				if values[i] = s.get(lane); s.has(highForHigh) {
					half := s.field(lane, 16*int(ops.Bit(s.has(highHalf))), 16)
					values[i] = s.apply(ops.F32.Round(in.Read(ops.F16, half)), s.sign)
				}
			}
			x := in.Write(out, ops.F32.Value(op.Apply(values[0], values[1], values[2])))
			if clamp {
				x = in.ClampUnit(out, x)
			}
			result.write(lane, 32, old.read(lane, 32))
			result.setField(lane, at, out.Bits, x)
		})
	}
}

// halves reads the two elements of a packed source, each of the given width. sign is their sign
// bit, or 0 for integers, which the hardware does not negate.
func (s *input) halves(lane, width int, sign uint64) (low, high uint64) {
	low = s.field(lane, width*int(ops.Bit(s.has(highHalf))), width) ^ sign*ops.Bit(s.has(negate))
	high = s.field(lane, width*int(ops.Bit(s.has(highForHigh))), width) ^ sign*ops.Bit(s.has(negateHigh))
	return low, high
}

func (in *instruction) packed() func() {
	name := strings.TrimPrefix(in.name, "V_PK_")
	isMove := name == "MOV_B32"
	if isMove {
		name = "OR_B32" // for its two sources
	}
	op, result := in.operation(name), in.def(0)
	sources, next := in.inputs(op)
	width := op.Out.Bits
	op.Clamp = in.imm(next) != 0
	return in.perLane(func(lane int) {
		var low, high [3]uint64
		for i := range op.Arity {
			low[i], high[i] = sources[i].halves(lane, width, sources[i].sign)
		}
		for i, v := range [2][3]uint64{low, high} {
			x := op.Apply(v[0], v[1], v[2])
			if isMove {
				x = low[i]
			} else if op.Clamp && op.Out.IsFloat() {
				x = in.ClampUnit(op.Out, x)
			}
			result.setField(lane, i*width, width, x)
		}
	})
}

func (in *instruction) dot() func() {
	name := strings.Replace(strings.TrimPrefix(in.name, "V_"), "C_", "_", 1)
	accumulates := name != strings.TrimPrefix(in.name, "V_") // VOP2, with no packed modifiers
	if stem, width, mixed := strings.Cut(name, "_IU"); mixed {
		// The neg bit of each source says that it is signed.
		name = stem + "_" + "UI"[in.imm(0)&1:][:1] + width + "_" + "UI"[in.imm(2)&1:][:1] + width
	}
	op := in.operation(name)
	if in.has("FP8") || in.has("BF8") {
		addend := input{Operand: in.use(3), modifiers: modifiers(in.imm(2)), width: 32, sign: ops.F32.SignBit()}
		return in.lanewise(op, [3]input{{Operand: in.use(0), width: 32}, {Operand: in.use(1), width: 32}, addend}, len(in.Uses))
	}
	sources, next := in.inputs(op)
	if op.Stem != "DOT2" || accumulates || op.Out.Bits == 16 {
		return in.lanewise(op, sources, next)
	}
	op.Clamp = in.imm(next) != 0
	result, sign := in.def(0), ops.F16.SignBit()*ops.Bit(op.Out.IsFloat())
	return in.perLane(func(lane int) {
		var words [2]uint64
		for i := range words {
			low, high := sources[i].halves(lane, 16, sign)
			words[i] = low | high<<16
		}
		result.write(lane, 32, op.Apply(words[0], words[1], sources[2].get(lane)))
	})
}

// toSmallFloat decodes a conversion into one half or one byte of an old value.
func (in *instruction) toSmallFloat() func() {
	op, result := in.operation(strings.TrimPrefix(in.name, "V_")), in.def(0)
	sources, next := in.inputs(op)
	part := int(ops.Bit(sources[0].has(highResult)))
	switch {
	case op.Out.Bits == 8 && in.has("gfx12"):
		part = int(in.imm(next+1) & 3)
	case op.Out.Bits == 8:
		part, next = part<<1|int(ops.Bit(modifiers(in.imm(next)).has(highHalf))), next+1
	}
	old := in.use(next)
	return in.perLane(func(lane int) {
		x := op.Apply(sources[0].get(lane), sources[1].get(lane), 0)
		result.write(lane, 32, old.read(lane, 32))
		result.setField(lane, part*op.Out.Bits, op.Out.Bits, x)
	})
}

// fromSelectedPart decodes the SDWA form of a conversion, whose last operand picks the source's part.
func (in *instruction) fromSelectedPart() func() {
	op := in.operation(strings.TrimSuffix(strings.TrimPrefix(in.name, "V_"), "_sdwa"))
	offsets := [8]int{0, 8, 16, 24, 0, 16} // four bytes, then two halves
	source := input{Operand: in.use(1), at: offsets[in.imm(len(in.Uses)-1)&7], width: op.In[0].Bits}
	return in.lanewise(op, [3]input{source, {Operand: constant(0)}, {Operand: constant(0)}}, len(in.Uses))
}

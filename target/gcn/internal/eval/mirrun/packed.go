package mirrun

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
)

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
			result.write(lane, 32, old.read(lane, result.bits))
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
	op = op.ClampedIf(in.imm(next) != 0)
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
		a, b := input{Operand: in.use(0), width: 32}, input{Operand: in.use(1), width: 32}
		return in.lanewise(op, [3]input{a, b, addend}, len(in.uses))
	}
	sources, next := in.inputs(op)
	if op.Stem == "DOT2" && op.Out.Bits == 16 && (sources[0].has(negate|absolute) || sources[1].has(negate|absolute)) {
		return in.unknown() // which halves of a pair those change is not documented
	}
	if op.Stem != "DOT2" || accumulates || op.Out.Bits == 16 {
		return in.lanewise(op, sources, next)
	}
	op = op.ClampedIf(in.imm(next) != 0)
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
	case result.bits == op.Out.Bits: // the result names the half
		part = 0
	case op.Out.Bits == 8 && in.has("gfx12"):
		part = int(in.imm(next+1) & 3)
	case op.Out.Bits == 8:
		part, next = part<<1|int(ops.Bit(modifiers(in.imm(next)).has(highHalf))), next+1
	}
	old := in.use(next)
	return in.perLane(func(lane int) {
		x := op.Apply(sources[0].get(lane), sources[1].get(lane), 0)
		result.write(lane, 32, old.read(lane, result.bits))
		result.setField(lane, part*op.Out.Bits, op.Out.Bits, x)
	})
}

// fromSelectedPart decodes the SDWA form of a conversion, whose last operand picks the source's part.
func (in *instruction) fromSelectedPart() func() {
	op := in.operation(strings.TrimSuffix(strings.TrimPrefix(in.name, "V_"), "_sdwa"))
	at, _ := in.selectedPart(in.last())
	source := input{Operand: in.use(1), at: at, width: op.In[0].Bits}
	return in.lanewise(op, [3]input{source}, len(in.uses))
}

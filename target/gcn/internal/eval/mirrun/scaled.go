package mirrun

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
)

// scaledFamily finds the decoder of an instruction on gfx950's scaled floats.
func (f *form) scaledFamily() (decoder, bool) {
	if f.has("F8F6F4") {
		return (*instruction).scaledMatrix, true
	}
	name := strings.TrimPrefix(f.name, "V_")
	s, ok := ops.ParseScaled(name)
	return func(in *instruction) func() { return in.scaledConversion(name, s) }, ok
}

// scaledConversion decodes a conversion. If it has a choice of parts, its operands have modifiers: the op_sel
// bits of the first two choose the source's part, and those of the third and of the result choose the result's.
func (in *instruction) scaledConversion(name string, s ops.Scaled) func() {
	hasModifiers := s.Merges() || s.ChoosesSourcePart
	list, operands := operandList{in: in}, make([]*Operand, s.Operands())
	var selects [3]modifiers
	for i := range operands {
		if hasModifiers {
			selects[i] = modifiers(list.take(true).value)
		}
		if operands[i] = list.take(true); selects[i].has(negate | absolute) {
			return in.unknown()
		}
	}
	if s.ResultBits == 8 && len(operands) == 2 {
		selects[2] = modifiers(list.take(true).value) // of an operand that it lacks
	}
	sourcePart := ops.Bit(selects[0].has(highHalf)) | ops.Bit(selects[1].has(highHalf))<<1
	var probes []probe
	for _, f := range s.Reads(int(sourcePart)) {
		probes = append(probes, func(lane int) uint64 { return operands[f.Operand].field(lane, f.At, f.Width) })
	}
	if !s.Merges() {
		return in.opaque(name, probes, inOrder)
	}
	result, old, digest := in.def(0), in.use(in.last()-1), in.digest(name, probes)
	at := 16 * int(ops.Bit(selects[0].has(highResult)))
	if s.ResultBits == 8 {
		at += 8 * int(ops.Bit(selects[2].has(highHalf)))
	}
	return in.perLane(func(lane int) {
		part := digest(lane)
		result.write(lane, 32, old.read(lane, 32))
		result.setField(lane, at, s.ResultBits, part)
	})
}

// scaledMatrix decodes an MFMA of A, B, C and two formats, which may go on with two scales and their modifiers.
func (in *instruction) scaledMatrix() func() {
	const addend, formats, scales, selects = 2, 3, 5, 7
	probes, c := in.operands(0, addend), in.use(addend)
	for word := range in.def(0).bits / 32 {
		at := 32 * word * int(ops.Bit(!c.constant)) // a constant stands for every element
		probes = append(probes, func(lane int) uint64 { return c.field(lane, at, 32) })
	}
	probes = append(probes, in.operands(formats, scales)...)
	for i := 0; i < 2 && in.has("SCALE"); i++ {
		scale, m := in.use(scales+i), modifiers(in.imm(selects+i))
		at := int(8*ops.Bit(m.has(highHalf)) + 16*ops.Bit(m.has(highForHigh)))
		probes = append(probes, func(lane int) uint64 { return scale.field(lane, at, 8) })
	}
	_, shape, _ := strings.Cut(in.name, "_F32_")
	shape, _, _ = strings.Cut(shape, "_")
	return in.opaque(shape, probes, inOrder)
}

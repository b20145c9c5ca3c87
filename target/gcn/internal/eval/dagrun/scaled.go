package dagrun

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
)

// asOpcode spells an intrinsic's name as the ISA does.
func (n *node) asOpcode() string { return strings.ToUpper(strings.ReplaceAll(n.name, ".", "_")) }

// scaledFamily compiles gfx950's scaled floats. A conversion starts with the result's other bits, if it keeps
// any, and ends with which part of its source it reads and which part of its result it writes.
func (n *node) scaledFamily() (compiler, bool) {
	if shape, ok := strings.CutPrefix(n.asOpcode(), "MFMA_SCALE_F32_"); ok {
		return always(9, func(n *node) func() { return n.scaledMatrix(strings.TrimSuffix(shape, "_F8F6F4")) }), true
	}
	s, ok := ops.ParseScaled(n.asOpcode())
	first := int(ops.Bit(s.Merges()))
	return always(s.Operands()+2*first+int(ops.Bit(s.ChoosesSourcePart)), func(n *node) func() {
		operands, sourcePart := n.in[first:], 0
		if s.ChoosesSourcePart {
			sourcePart = int(operands[s.Operands()].constant())
		}
		var probes []probe
		for _, f := range s.Reads(sourcePart) {
			probes = append(probes, func(lane int) field { return operands[f.Operand].get(lane, f.At, f.Width) })
		}
		if !s.Merges() {
			return n.opaque(n.asOpcode(), probes, inOrder)
		}
		digest, at := n.digest(n.asOpcode(), probes), int(n.in[len(n.in)-1].constant())*s.ResultBits%32
		return n.perLane(func(lane int) {
			n.out.setScalar(lane, n.in[0].scalar(lane))
			n.out.set(lane, at, s.ResultBits, digest(lane))
		})
	}), ok
}

// scaledMatrix compiles an MFMA whose operands are A, B and C, the formats of A and B, and for each of those
// which byte of a word is its scale, and the word. Two scales that are the constant 0 stand for none.
func (n *node) scaledMatrix(shape string) func() {
	const scaleOfA, scaleOfB = 6, 8
	probes := wordsOf(n.in[:5]...)
	isZero := func(i int) bool { return n.operand(i).Op.IsConstant() && n.operand(i).Bits() == 0 }
	if !isZero(scaleOfA) || !isZero(scaleOfB) {
		for _, i := range []int{scaleOfA, scaleOfB} {
			at := 8 * int(n.in[i-1].constant()&3)
			probes = append(probes, func(lane int) field { return n.in[i].get(lane, at, 8) })
		}
	}
	return n.opaque(shape, probes, inOrder)
}

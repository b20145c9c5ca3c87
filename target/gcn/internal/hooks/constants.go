package hooks

import (
	"github.com/gcn-isel/gcn-isel/internal/selection"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

func (h *hooks) addPowersOfTwo() {
	const fractionBits, bias = 52, 1023
	h.Predicates["powerOfTwoF64"] = onConstant(func(bits int64) bool {
		biased := bits >> fractionBits
		return bits == biased<<fractionBits && biased > 0 && biased <= 2*bias && !isa.IsInline(isa.ImmF64, bits)
	})
	h.Transforms["Exponent"] = arithmetic(func(bits, _ int64) int64 { return bits>>fractionBits - bias })
}

// encode returns a constant cut to an operand's width, and how the operand can hold it.
func (h *hooks) encode(kind isa.ImmKind, bits int64) (int64, selection.Encoding) {
	bits = isa.Narrow(kind, bits)
	if isa.IsInline(kind, bits) && (h.hasAllInlines || hasInlineBeforeGFX8(kind, bits)) {
		return bits, selection.Inline
	}
	if _, fits := isa.Literal(kind, bits); fits {
		return bits, selection.Literal
	}
	return bits, selection.InRegister
}

// hasInlineBeforeGFX8 leaves out 1/(2*pi), and the 16-bit operands, to which llc allows none.
func hasInlineBeforeGFX8(kind isa.ImmKind, bits int64) bool {
	return kind != isa.ImmI16 && kind != isa.ImmF16 && !isa.IsInv2Pi(kind, bits)
}

// inlineElement binds the inline encoding of a constant that an instruction repeats for each
// element of an operand, if there is one.
func (h *hooks) inlineElement(bits int64, width int, isFloat bool) (isel.Binding, bool) {
	kind := isa.ImmB32
	if width == 16 {
		if kind = isa.ImmI16; isFloat {
			kind = isa.ImmF16
		}
	}
	n, encoding := h.encode(kind, bits)
	if width == 16 && !isa.IsInlineInt(n) {
		n = int64(uint16(n)) // such an operand is a word with the float in its low half
	}
	return isel.Encoded(int32(n)), encoding == selection.Inline
}

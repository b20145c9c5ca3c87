package hooks

import (
	"math"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// How operands read constants; registers.td has the same numbers.
const (
	immB32 table.ImmKind = 1 + iota
	immI16
	immF16
	immB64
	immF64
	immZero
)

// The positive floats with an inline encoding: 0.5, 1, 2 and 4, which may be negated, and 1/(2*pi).
var (
	inlineF16 = [...]uint64{0x3800, 0x3c00, 0x4000, 0x4400, 0x3118}
	inlineF32 = [...]uint64{0x3f000000, 0x3f800000, 0x40000000, 0x40800000, 0x3e22f983}
	inlineF64 = [...]uint64{0x3fe0 << 48, 0x3ff0 << 48, 0x4000 << 48, 0x4010 << 48, 0x3fc45f306dc9c882}
)

func isInlineInt(n int64) bool { return n >= -16 && n <= 64 }

func (h *hooks) isInlineFloat(bits uint64, width int, floats *[5]uint64) bool {
	return slices.Contains(floats[:4], bits&^(1<<(width-1))) || h.hasInv2Pi && bits == floats[4]
}

func (h *hooks) addPowersOfTwo() {
	const fractionBits, bias = 52, 1023
	h.Predicates["powerOfTwoF64"] = onConstant(func(bits int64) bool {
		biased := bits >> fractionBits
		return bits == biased<<fractionBits && biased > 0 && biased <= 2*bias && !h.isInlineFloat(uint64(bits), 64, &inlineF64)
	})
	h.Transforms["Exponent"] = arithmetic(func(bits, _ int64) int64 { return bits>>fractionBits - bias })
}

// encode returns a constant cut to an operand's width, and how the operand can hold it.
func (h *hooks) encode(kind table.ImmKind, bits int64) (int64, isel.Encoding) {
	var inline bool
	literal := true
	switch kind {
	case immB32:
		bits = int64(int32(bits))
		inline = isInlineInt(bits) || h.isInlineFloat(uint64(uint32(bits)), 32, &inlineF32)
	case immI16, immF16:
		bits = int64(int16(bits))
		inline = isInlineInt(bits) || kind == immF16 && h.isInlineFloat(uint64(uint16(bits)), 16, &inlineF16)
		inline = inline && h.Generation > chip.GFX7 // llc allows it none
	case immB64, immF64:
		inline = isInlineInt(bits) || h.isInlineFloat(uint64(bits), 64, &inlineF64)
		// A literal has 32 bits. A float operand puts them on top. An integer one extends them,
		// with or without the sign as the instruction likes, so the sign must be clear.
		if literal = uint32(bits) == 0; kind == immB64 {
			literal = bits >= 0 && bits <= math.MaxInt32
		}
	default:
		inline, literal = bits == 0, false
	}
	switch {
	case inline:
		return bits, isel.Inline
	case literal:
		return bits, isel.Literal
	}
	return bits, isel.InRegister
}

// inlineElement binds the inline encoding of a constant that an instruction repeats for each
// element of an operand, if there is one.
func (h *hooks) inlineElement(bits int64, width int, isFloat bool) (isel.Binding, bool) {
	kind := immB32
	if width == 16 {
		if kind = immI16; isFloat {
			kind = immF16
		}
	}
	n, encoding := h.encode(kind, bits)
	if width == 16 && !isInlineInt(n) {
		n = int64(uint16(n)) // such an operand is a word with the float in its low half
	}
	return isel.Encoded(int32(n)), encoding == isel.Inline
}

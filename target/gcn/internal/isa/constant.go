package isa

import (
	"math"
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/table"
)

// ImmKind says how an operand reads a constant.
type ImmKind = table.ImmKind

// The kinds; registers.td has the same numbers.
const (
	ImmB32 ImmKind = 1 + iota
	ImmI16
	ImmF16
	ImmB64
	ImmF64
	// ImmElement is an operand of several elements, packed or of a matrix. Its constant is that of
	// one element as the hardware encodes it, so a zero is the only value that can simply be put there.
	ImmElement
)

// The codes of a source operand that is a constant.
const (
	zeroCode       = 128 // then 1 to 64, then -1 to -16
	FirstFloatCode = 240 // 0.5, then -0.5, 1, -1, 2, -2, 4 and -4
	inv2PiCode     = 248
	LiteralCode    = 255
	maxInlineInt   = 64
	minInlineInt   = -16
)

// inlineFloats are 0.5, 1, 2 and 4, and 1/(2*pi), in one format.
type inlineFloats struct {
	sign         uint64
	half, inv2Pi uint64
	fractionBits uint8
}

var (
	inlineF16  = inlineFloats{1 << 15, 0x3800, 0x3118, 10}
	inlineBF16 = inlineFloats{1 << 15, 0x3f00, 0x3e22, 7}
	inlineF32  = inlineFloats{1 << 31, 0x3f000000, 0x3e22f983, 23}
	inlineF64  = inlineFloats{1 << 63, 0x3fe0 << 48, 0x3fc45f306dc9c882, 52}
)

func (f *inlineFloats) code(value uint64) uint32 {
	// The rotation takes any fraction to the top, so only 0.5 to 4 give 0 to 3.
	doublings := bits.RotateLeft64(value&^f.sign-f.half, -int(f.fractionBits))
	switch {
	case doublings < 4:
		return FirstFloatCode + 2*uint32(doublings) + uint32(min(value&f.sign, 1))
	case value == f.inv2Pi:
		return inv2PiCode
	}
	return LiteralCode
}

// Narrow returns a constant as an operand of a kind holds it: cut to its width, with the sign extended.
func Narrow(kind ImmKind, bits int64) int64 {
	switch kind {
	case ImmB32:
		return int64(int32(bits))
	case ImmI16, ImmF16:
		return int64(int16(bits))
	}
	return bits
}

// IsInlineInt reports whether a number is one of the integers that every source can hold.
func IsInlineInt(n int64) bool { return n >= minInlineInt && n <= maxInlineInt }

// ConstantCode returns the code of a source operand that holds a constant: that of an inline
// one, or LiteralCode.
func ConstantCode(kind ImmKind, bits int64) uint32 {
	n := Narrow(kind, bits)
	switch {
	case n >= 0 && n <= maxInlineInt:
		return zeroCode + uint32(n)
	case n < 0 && n >= minInlineInt:
		return zeroCode + maxInlineInt + uint32(-n)
	}
	switch kind {
	case ImmB32:
		return inlineF32.code(uint64(uint32(n)))
	case ImmI16:
		return LiteralCode
	case ImmF16:
		return inlineF16.code(uint64(uint16(n)))
	case ImmB64, ImmF64:
		return inlineF64.code(uint64(n))
	}
	// No two formats give the same bits different codes.
	return min(inlineF32.code(uint64(uint32(n))), inlineF16.code(uint64(n)), inlineBF16.code(uint64(n)),
		inlineF64.code(uint64(n)))
}

// IsInline reports whether an operand of a kind reads a constant, as a register would hold it,
// from an inline encoding. It holds from gfx8 on; gfx7 lacks 1/(2*pi).
func IsInline(kind ImmKind, bits int64) bool {
	if kind == 0 || kind == ImmElement {
		return kind == ImmElement && bits == 0
	}
	return ConstantCode(kind, bits) != LiteralCode
}

// IsInv2Pi reports whether a constant is the inline 1/(2*pi).
func IsInv2Pi(kind ImmKind, bits int64) bool { return ConstantCode(kind, bits) == inv2PiCode }

// Literal returns the 32 bits from which an operand of a kind reads a constant, if there are any.
func Literal(kind ImmKind, bits int64) (literal uint32, ok bool) {
	switch kind {
	case ImmB32:
		return uint32(bits), true
	case ImmI16, ImmF16:
		return uint32(uint16(bits)), true
	case ImmB64:
		// An instruction extends it with or without the sign as it likes, so the sign must be clear.
		return uint32(bits), bits >= 0 && bits <= math.MaxInt32
	case ImmF64:
		return uint32(bits >> 32), uint32(bits) == 0
	}
	return 0, false
}

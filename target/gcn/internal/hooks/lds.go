package hooks

import (
	"cmp"
	"math"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

func (h *hooks) addLDS() {
	h.ComplexPatterns["DS1Addr1Offset"] = h.ldsSingle
	h.ComplexPatterns["DS64Bit4ByteAligned"] = h.ldsPair(4)
	h.ComplexPatterns["DS128Bit8ByteAligned"] = h.ldsPair(8)
	h.Transforms["GDSWindow"] = func(m *isel.Match, _ []isel.Binding) isel.Binding {
		return isel.Imm(cmp.Or(carriedNumber(m.Func(), "gdsSize:"), math.MaxUint16))
	}
	h.ComplexPatterns["PermuteAddress"] = h.ldsAnyAccess
}

// ldsAnyAccess binds (addr, offset) for an instruction that asks nothing of the address.
func (h *hooks) ldsAnyAccess(m *isel.Match, v dag.Value, out []isel.Binding) bool {
	fits := func(offset int64) bool { return offset >= 0 && offset <= math.MaxUint16 }
	out[1] = isel.Imm(h.splitLDS(m, v, fits, &out[0]))
	return true
}

// splitLDS binds the base of an LDS address, and returns the constant that is added to it.
func (h *hooks) splitLDS(m *isel.Match, v dag.Value, fits func(offset int64) bool, base *isel.Binding) int64 {
	f := m.Func()
	// A zero base can be shared, which lets llc merge neighbouring accesses.
	if at, ok := f.Constant(v); ok && fits(at) {
		*base = isel.Imm(0)
		return at
	}
	// gfx6 checks the range of the base alone, so a negative one fails even where the sum is valid.
	takesAnyBase := h.Generation > chip.GFX6
	if a := splitAddress(m, v); a.hasOffset && fits(a.offset) &&
		(takesAnyBase || !mayBeNegative(m, a.base) || m.Reject("base may be negative on %s")) {
		*base = isel.Val(a.base)
		return a.offset
	}
	if from, index, ok := operands(f, v, dag.Sub); ok && f.Def(v).Divergent() && takesAnyBase {
		if at, ok := f.Constant(from); ok && at != 0 && fits(at) {
			*base = isel.Val(m.NewNode(dag.Sub, dag.I32, m.NewConstant(dag.I32, 0), index))
			return at
		}
	}
	*base = isel.Val(v)
	return 0
}

// ldsSingle binds (addr, offset) for an access that one instruction does best in one piece.
func (h *hooks) ldsSingle(m *isel.Match, v dag.Value, out []isel.Binding) bool {
	access := m.Memory()
	if access == nil { // LLVM's patterns use this mode for permutes too
		return h.ldsAnyAccess(m, v, out)
	}
	size, align := int64(access.Bits/8), int64(access.Align)
	if size == 12 {
		size = 16
	}
	// Unaligned, one piece works but is slow; where words are aligned, two pieces are better.
	isAtomic := access.Ordering != dag.NotAtomic
	takesUnaligned := h.unalignedLDS && access.Space != chip.Region
	if align < size && !isAtomic && (!takesUnaligned || align >= 4 && access.Bits != 96) {
		return rejectAlignment(m, access)
	}
	out[1] = isel.Imm(h.splitLDS(m, v, func(offset int64) bool {
		return offset >= 0 && offset <= math.MaxUint16 || offsetField{limit: math.MaxUint16 + 1}.explain(m, offset)
	}, &out[0]))
	return true
}

// ldsPair binds (addr, offset0, offset1), in units of one piece, for an access in two pieces.
func (h *hooks) ldsPair(piece int64) isel.ComplexPattern {
	return func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		if align := int64(m.Memory().Align); align < piece && (!h.unalignedLDS || align < 4) {
			return m.Reject("alignment %d is too low for accesses of %d bytes", align, piece)
		}
		first := h.splitLDS(m, v, func(offset int64) bool {
			return offset >= 0 && offset%piece == 0 && offset/piece < math.MaxUint8 ||
				m.Reject("offset %d is not a multiple of %d from 0 to %d", offset, piece, (math.MaxUint8-1)*piece)
		}, &out[0]) / piece
		out[1], out[2] = isel.Imm(first), isel.Imm(first+1)
		return true
	}
}

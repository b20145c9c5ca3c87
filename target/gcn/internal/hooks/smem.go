package hooks

import (
	"math"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

func (h *hooks) addScalarLoads() {
	h.Predicates["smrd_load"] = isScalarLoad
	h.Predicates["smrd_load_across_pages"] = func(m *isel.Match, _ dag.Value) bool {
		return m.Memory().Align < m.Memory().Bits/8 || m.Reject("the load is aligned to its size")
	}

	h.ComplexPatterns["SMRDImm"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		a := splitScalarAddress(m, v)
		field, ok := h.scalarOffset(m, a.offset)
		if !ok {
			a.base, field = v, 0
		}
		out[0], out[1] = scalarBase(m, a.base), isel.Imm(field)
		return true
	}
	h.ComplexPatterns["SMRDImm32"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		a := splitScalarAddress(m, v)
		out[0] = scalarBase(m, a.base)
		return h.literalScalarOffset(m, a.offset, &out[1])
	}
	h.ComplexPatterns["SMRDSgpr"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		return h.scalarRegisterOffset(m, splitScalarAddress(m, v), out)
	}
	h.ComplexPatterns["SMRDSgprImm"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		a := splitScalarAddress(m, v)
		if field, ok := h.scalarOffset(m, a.offset); ok && (a.hasOffset || h.Generation >= chip.GFX12) {
			out[2] = isel.Imm(field)
			return splitScalarSum(m, a.base, out)
		}
		out[2] = isel.Imm(0) // gfx12 has no form without the immediate
		return h.Generation >= chip.GFX12 && h.scalarRegisterOffset(m, a, out) ||
			m.Reject("there is no constant offset that fits")
	}

	h.ComplexPatterns["SMRDBufferImm"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		offset, isConstant := m.Func().Constant(v)
		field, ok := h.scalarOffset(m, offset)
		out[0] = isel.Imm(field)
		return (isConstant || m.Reject("the offset is not a constant")) && ok
	}
	h.ComplexPatterns["SMRDBufferImm32"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		offset, isConstant := m.Func().Constant(v)
		return (isConstant || m.Reject("the offset is not a constant")) && h.literalScalarOffset(m, offset, &out[0])
	}
	h.ComplexPatterns["SMRDBufferSgprImm"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		// The hardware's sum does not wrap at 32 bits.
		a := splitAddress(m, v)
		field, fits := h.scalarOffset(m, a.offset)
		if fits && a.hasOffset && (a.cannotWrap() || !mayBeNegative(m, a.base)) {
			out[0], out[1] = isel.Val(a.base), isel.Imm(field)
			return true
		}
		out[0], out[1] = isel.Val(v), isel.Imm(0)
		return h.Generation >= chip.GFX12 || m.Reject("there is no constant offset that fits")
	}
}

func isScalarLoad(m *isel.Match, _ dag.Value) bool {
	access := m.Memory()
	if least := min(access.Bits/8, 4); access.Align < least {
		return m.Reject("alignment %d is below %d", int64(access.Align), int64(least))
	}
	return access.Space != chip.Global || access.Flags&dag.Invariant != 0 ||
		access.Flags&(chip.NoClobber|dag.Volatile) == chip.NoClobber && access.Ordering == dag.NotAtomic ||
		m.Reject("the memory may be written while the kernel runs")
}

// scalarOffset returns the immediate field for a byte offset. A negative one is legal only if the
// register offset makes up for it, so it is never used.
func (h *hooks) scalarOffset(m *isel.Match, offset int64) (field int64, ok bool) {
	unit, limit := int64(1), int64(1<<20)
	switch h.Generation {
	case chip.GFX6, chip.GFX7:
		unit, limit = 4, 1<<8
	case chip.GFX12:
		limit = 1 << 23
	}
	if offset%unit != 0 {
		return 0, m.Reject("offset %d is not a multiple of %d", offset, unit)
	}
	inBytes := offsetField{limit: (limit-1)*unit + 1}
	return offset / unit, inBytes.fits(offset) || inBytes.explain(m, offset)
}

// literalScalarOffset binds an offset in words that only gfx7's literal form can hold.
func (h *hooks) literalScalarOffset(m *isel.Match, offset int64, field *isel.Binding) bool {
	_, fitsShortForm := h.scalarOffset(m, offset)
	*field = isel.Imm(offset / 4)
	return !fitsShortForm && offset > 0 && offset%4 == 0 && offset <= math.MaxUint32 ||
		m.Reject("offset %d needs no literal, or fits none", offset)
}

// scalarRegisterOffset binds (sbase, soffset), where soffset is an unsigned word, or a constant that
// is too large for the immediate.
func (h *hooks) scalarRegisterOffset(m *isel.Match, a address, out []isel.Binding) bool {
	if !a.hasOffset {
		return splitScalarSum(m, a.whole, out)
	}
	_, fits := h.scalarOffset(m, a.offset)
	out[0], out[1] = scalarBase(m, a.base), isel.Imm(a.offset)
	return !fits && a.offset > 0 && a.offset <= math.MaxUint32 ||
		m.Reject("offset %d needs no register, or fits none", a.offset)
}

// splitScalarSum binds (sbase, soffset) for a base plus an unsigned word.
func splitScalarSum(m *isel.Match, v dag.Value, out []isel.Binding) bool {
	f := m.Func()
	if base, other, ok := operands(f, v, dag.Add); ok {
		for range 2 {
			if word, ok := extendedWord(f, other); ok {
				out[0], out[1] = isel.Val(base), isel.Val(word)
				return true
			}
			base, other = other, base
		}
	}
	return m.Reject("the address is not a base plus an unsigned 32-bit offset")
}

// splitScalarAddress is splitAddress, except that the hardware adds in 64 bits, so a 32-bit
// pointer is split only if its sum cannot wrap.
func splitScalarAddress(m *isel.Match, v dag.Value) address {
	a := splitAddress(m, v)
	if m.Func().Type(v) == dag.I32 && a.hasOffset && !a.cannotWrap() {
		m.Reject("the 32-bit sum may wrap, since the add is not nuw")
		return address{whole: v, base: v}
	}
	return a
}

// scalarBase binds a 64-bit base. A 32-bit pointer gets the high word that the function states.
func scalarBase(m *isel.Match, v dag.Value) isel.Binding {
	if m.Func().Type(v) == dag.I32 {
		v = m.NewNode(dag.BuildPair, dag.I64, v, m.NewConstant(dag.I32, HighAddressBits(m.Func())))
	}
	return isel.Val(v)
}

// HighAddressBits returns the high word of the addresses that a function's 32-bit constant pointers stand for.
func HighAddressBits(f *dag.Function) int64 { return carriedNumber(f, "highBitsOf32BitAddress:") }

// carriedNumber returns a number among the MIR fields that a function came with, or 0.
func carriedNumber(f *dag.Function, key string) int64 {
	_, rest, _ := strings.Cut(f.Carried, key)
	line, _, _ := strings.Cut(rest, "\n")
	n, _ := strconv.ParseUint(strings.TrimSpace(line), 0, 32)
	return int64(n)
}

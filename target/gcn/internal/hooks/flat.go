package hooks

import (
	"math"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// offsetField is the range of the immediate offset of a flat, global or scratch instruction.
type offsetField struct {
	limit  int64 // offsets are below this; 0 if there is no field
	signed bool
}

func (o offsetField) fits(offset int64) bool {
	return offset == 0 || offset < o.limit && (offset > 0 || o.signed && offset >= -o.limit)
}

// split returns the part of an offset that the field holds, and the rest. The two never differ in
// sign, so the base plus the rest stays between the base and the whole address.
func (o offsetField) split(offset int64) (field, rest int64) {
	switch {
	case o.fits(offset):
		return offset, 0
	case o.limit == 0 || offset < 0 && !o.signed:
		return 0, offset
	}
	return offset % o.limit, offset - offset%o.limit
}

// explain notes why the field does not hold all of an offset, and returns false.
func (o offsetField) explain(m *isel.Match, offset int64) bool {
	switch {
	case o.limit == 0:
		return m.Reject("the instruction has no offset field on %s")
	case offset > 0:
		return m.Reject("offset %d exceeds %d", offset, o.limit-1)
	case o.signed:
		return m.Reject("offset %d is below %d", offset, -o.limit)
	}
	return m.Reject("offset %d is negative", offset)
}

func (h *hooks) addFlat() {
	limits := [...]int64{chip.GFX9: 1 << 12, chip.GFX10: 1 << 11, chip.GFX11: 1 << 12, chip.GFX12: 1 << 23}
	limit := limits[h.Generation]
	h.flat = offsetField{limit, h.Generation >= chip.GFX12}
	if h.Has("flat-segment-offset-bug") {
		h.flat.limit = 0
	}
	h.global = offsetField{limit, true}
	mishandlesNegative := h.Has("negative-scratch-offset-bug") || h.Has("negative-unaligned-scratch-offset-bug")
	h.scratch = offsetField{limit, !mishandlesNegative}

	h.ComplexPatterns["FlatOffset"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		// The hardware picks global, LDS or scratch memory by the register alone, so that must
		// already point into the object that is accessed.
		a := splitAddress(m, v)
		mayFold := a.isOr || a.flags&dag.InBounds != 0 ||
			a.hasOffset && m.Reject("the add is not inbounds, so its base may be in another kind of memory")
		return bindOffset(m, a, mayFold, h.flat, out)
	}
	h.ComplexPatterns["GlobalOffset"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		return bindOffset(m, splitAddress(m, v), true, h.global, out)
	}
	h.ComplexPatterns["ScratchOffset"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		a := splitAddress(m, v)
		return bindOffset(m, a, a.hasOffset && h.isScratchBase(m, a), h.scratch, out)
	}
	h.ComplexPatterns["GlobalSAddr"] = h.globalScalarBase
	h.ComplexPatterns["ScratchSAddr"] = h.scratchScalarBase
	h.ComplexPatterns["ScratchSVAddr"] = h.scratchTwoRegisters
}

// bindOffset binds (base, offset). If folding is allowed, as much of the constant as fits goes
// in the offset.
func bindOffset(m *isel.Match, a address, mayFold bool, field offsetField, out []isel.Binding) bool {
	offset, rest := field.split(a.offset)
	if rest != 0 {
		field.explain(m, a.offset)
	}
	if !mayFold || offset == 0 {
		out[0], out[1] = isel.Val(a.whole), isel.Imm(0)
	} else {
		out[0], out[1] = isel.Val(plus(m, a.base, rest)), isel.Imm(offset)
	}
	return true
}

// globalScalarBase binds (saddr, vaddr, offset): a uniform base, an unsigned word for each lane,
// and a constant.
func (h *hooks) globalScalarBase(m *isel.Match, v dag.Value, out []isel.Binding) bool {
	f, a := m.Func(), splitAddress(m, v)
	offset, rest := h.global.split(a.offset)
	bind := func(base dag.Value, perLane isel.Binding) bool {
		out[0], out[1], out[2] = isel.Val(base), perLane, isel.Imm(offset)
		return true
	}
	if rest == 0 {
		isWord := func(v dag.Value) bool { _, ok := extendedWord(f, v); return ok }
		if base, extended, ok := scalarAndOther(m, a.base, isWord); ok {
			word, _ := extendedWord(f, extended)
			return bind(base, isel.Val(word))
		}
	}
	if rest != 0 && !h.global.explain(m, a.offset) && !isScalar(m, a.base) {
		return false
	}
	switch {
	case !isScalar(m, a.base):
		return m.Reject("the address is not a uniform base plus an unsigned 32-bit offset")
	case f.Def(a.base).Op.IsLeaf():
		return m.Reject("the address is a constant")
	case rest >= 0 && rest <= math.MaxUint32:
		return bind(a.base, isel.Imm(rest))
	}
	// A zero for each lane is cheaper than a copy of the base.
	offset = 0
	return bind(a.whole, isel.Imm(0))
}

// maxNegativeScratchOffset is the largest step down from which a valid private address still
// proves that its base was not negative.
const maxNegativeScratchOffset = 1 << 30

// provesBase reports whether the base of a valid scratch address must be non-negative.
func (a address) provesBase() bool {
	return a.cannotWrap() || a.offset < 0 && a.offset > -maxNegativeScratchOffset
}

// isScratchBase reports whether an address's base may go in a register by itself. Before gfx12 the
// hardware takes that register as unsigned, and checks its range.
func (h *hooks) isScratchBase(m *isel.Match, a address) bool {
	return h.Generation >= chip.GFX12 || a.provesBase() || !mayBeNegative(m, a.base) ||
		m.Reject("base may be negative on %s")
}

// scratchScalarBase binds (saddr, offset) for a uniform address.
func (h *hooks) scratchScalarBase(m *isel.Match, v dag.Value, out []isel.Binding) bool {
	if !isScalar(m, v) {
		return m.Reject("the address is in vector registers")
	}
	a := splitAddress(m, v)
	bindOffset(m, a, a.hasOffset && h.isScratchBase(m, a), h.scratch, out)
	out[0] = slotOr(m, out[0].Value())
	return true
}

// scratchTwoRegisters binds (vaddr, saddr, offset).
func (h *hooks) scratchTwoRegisters(m *isel.Match, v dag.Value, out []isel.Binding) bool {
	f, a := m.Func(), splitAddress(m, v)
	offset, rest := h.scratch.split(a.offset)
	if rest != 0 {
		h.scratch.explain(m, a.offset)
	}
	var scalar, perLane dag.Value
	if rest > 0 && isScalar(m, a.base) {
		if scalar, perLane = a.base, m.NewConstant(dag.I32, rest); !h.isScratchBase(m, a) {
			return false
		}
	} else {
		if rest != 0 {
			a, offset = address{whole: v, base: v}, 0
		}
		var ok bool
		if scalar, perLane, ok = scalarAndOther(m, a.base, func(v dag.Value) bool { return !isScalar(m, v) }); !ok {
			return m.Reject("the address is not the sum of a uniform value and a divergent one")
		}
		proven := f.Def(a.base).Flags&dag.NoUnsignedWrap != 0 && (!a.hasOffset || a.provesBase())
		if h.Generation < chip.GFX12 && !proven && (mayBeNegative(m, scalar) || mayBeNegative(m, perLane)) {
			return m.Reject("base may be negative on %s")
		}
	}
	if h.Generation == chip.GFX11 && mayCarryIntoWord(m, perLane, scalar, offset) {
		return m.Reject("%s swizzles wrongly if adding the two registers carries out of the low two bits")
	}
	out[0], out[1], out[2] = isel.Val(perLane), slotOr(m, scalar), isel.Imm(offset)
	return true
}

// mayCarryIntoWord reports whether perLane + (scalar + offset) may carry from bit 1 into bit 2.
func mayCarryIntoWord(m *isel.Match, perLane, scalar dag.Value, offset int64) bool {
	known, most := knownOf(m, scalar), uint64(0)
	for low := range uint64(4) {
		if low&known.Zero == 0 && known.One&3&^low == 0 {
			most = max(most, (low+uint64(offset))&3)
		}
	}
	return knownOf(m, perLane).Max(32)&3+most >= 4
}

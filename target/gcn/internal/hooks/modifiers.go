package hooks

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
)

// modifiers are the bits of a source modifier operand. The absolute value is taken first.
type modifiers int64

const (
	neg     modifiers = 1
	abs     modifiers = 2
	negHigh modifiers = 2 // a packed source has this in place of abs
	selLow  modifiers = 4 // op_sel: the low result reads the high half
	selHigh modifiers = 8 // op_sel_hi: the high result does; for a mixed source, it is an f16
)

// under returns the modifiers that do what m does, to a value that inner is applied to first.
func (m modifiers) under(inner modifiers) modifiers {
	if m&abs != 0 {
		return m
	}
	return m ^ inner
}

func bindModified(out []isel.Binding, v dag.Value, mods modifiers) bool {
	out[0], out[1] = isel.Val(v), isel.Imm(int64(mods))
	return true
}

func (h *hooks) addModifiers() {
	h.ComplexPatterns["VOP3Mods"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		v, mods := stripSigns(m.Func(), v)
		return bindModified(out, v, mods)
	}
	h.ComplexPatterns["VOP3Mods0"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		out[2], out[3] = isel.Imm(0), isel.Imm(0)
		v, mods := stripSigns(m.Func(), v)
		return bindModified(out, v, mods)
	}
	h.ComplexPatterns["VOP3BMods"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		if inner, ok := operand(m.Func(), v, dag.FNeg); ok {
			return bindModified(out, inner, neg)
		}
		return bindModified(out, v, 0)
	}
	h.ComplexPatterns["VOP3NoMods"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		out[0] = isel.Val(v)
		op := m.Func().Def(v).Op
		return op != dag.FNeg && op != dag.FAbs || m.Reject("an operand has a sign change to fold")
	}
	h.ComplexPatterns["VOP3ModsNonCanonicalizing"] = selectModifiers
	h.ComplexPatterns["HalfBitsMods"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		v, mods := stripSignMasks(m.Func(), v, 16)
		return bindModified(out, v, mods)
	}
	h.ComplexPatterns["VOP3PMadMixMods"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		v, mods := mixedSource(m.Func(), v)
		return bindModified(out, v, mods)
	}
	h.ComplexPatterns["VOP3PMadMixModsExt"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		v, mods := mixedSource(m.Func(), v)
		return bindModified(out, v, mods) && mods&selHigh != 0 || m.Reject("no operand is extended from f16")
	}
	const oneAsHalf = 0x3c00
	h.Transforms["HalfOne"] = func(*isel.Match, []isel.Binding) isel.Binding { return isel.Encoded(oneAsHalf) }
	h.Predicates["canonical"] = func(m *isel.Match, v dag.Value) bool {
		return h.isCanonical(m.Func(), v, maxCanonicalDepth) ||
			m.Reject("an operand may be a denormal or a signalling NaN")
	}
}

// stripSigns takes fneg and fabs off a scalar float.
func stripSigns(f *dag.Function, v dag.Value) (dag.Value, modifiers) {
	var mods modifiers
	for range maxLookThrough {
		switch n := f.Def(v); n.Op {
		case dag.FNeg:
			v, mods = f.Operand(n, 0), mods.under(neg)
		case dag.FAbs:
			v, mods = f.Operand(n, 0), mods.under(abs)
		default:
			return v, mods
		}
	}
	return v, mods
}

// stripSignMasks takes off an integer operation that changes only the sign bit of a float of the
// given width in its low bits.
func stripSignMasks(f *dag.Function, v dag.Value, width int) (dag.Value, modifiers) {
	n := f.Def(v)
	if n.Op != dag.And && n.Op != dag.Or && n.Op != dag.Xor {
		return v, 0
	}
	mask, ok := f.Constant(f.Operand(n, 1))
	sign := int64(1) << (width - 1)
	switch mask &= 2*sign - 1; {
	case ok && n.Op == dag.Xor && mask == sign:
		return f.Operand(n, 0), neg
	case ok && n.Op == dag.Or && mask == sign:
		return f.Operand(n, 0), neg | abs
	case ok && n.Op == dag.And && mask == sign-1:
		return f.Operand(n, 0), abs
	}
	return v, 0
}

// selectModifiers serves v_cndmask, whose modifiers change the top bit and nothing else, whatever
// the value means.
func selectModifiers(m *isel.Match, v dag.Value, out []isel.Binding) bool {
	f := m.Func()
	inner := uncast(f, v)
	t := f.Type(inner)
	var mods modifiers
	switch {
	case t.IsVector():
	case t.IsFloat():
		inner, mods = stripSigns(f, inner)
	default:
		inner, mods = stripSignMasks(f, inner, t.Bits())
	}
	if mods == 0 {
		inner = v
	}
	return bindModified(out, inner, mods)
}

// mixedSource takes sign changes, an extension from f16 and the choice of a half off an f32.
func mixedSource(f *dag.Function, v dag.Value) (dag.Value, modifiers) {
	v, mods := stripSigns(f, v)
	narrow, isExtended := operand(f, v, dag.FPExtend)
	if !isExtended || f.Type(narrow) != dag.F16 {
		return v, mods
	}
	narrow, inner := stripSigns(f, narrow)
	word, isHigh := halfOf(f, narrow)
	if mods = mods.under(inner) | selHigh; isHigh {
		mods |= selLow
	}
	return word, mods
}

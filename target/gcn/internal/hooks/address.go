package hooks

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
)

// address is a value seen as a base and a constant.
type address struct {
	whole, base dag.Value
	offset      int64
	hasOffset   bool
	isOr        bool // the two share no bit, so adding them carries nothing
	flags       dag.Flags
}

// cannotWrap reports whether the base is no greater, as an unsigned number, than the whole.
func (a address) cannotWrap() bool { return a.isOr || a.flags&dag.NoUnsignedWrap != 0 }

// splitAddress finds the constant that v adds to a base. Without one, the base is v itself.
func splitAddress(m *isel.Match, v dag.Value) address {
	f := m.Func()
	a := address{whole: v, base: v}
	switch n := f.Def(v); n.Op {
	case dag.Add, dag.Or:
		base := f.Operand(n, 0)
		offset, isConstant := f.Constant(f.Operand(n, 1))
		if isConstant && (n.Op == dag.Add || n.Flags&dag.Disjoint != 0 || isDisjoint(m, base, offset)) {
			a = address{v, base, offset, true, n.Op == dag.Or, n.Flags}
		}
	case dag.Bitcast:
		if base, offset, ok := splitWideOr(m, f.Operand(n, 0)); ok && n.Types[0] == dag.I64 {
			a = address{v, base, offset, true, true, 0}
		}
	}
	return a
}

func isDisjoint(m *isel.Match, v dag.Value, constant int64) bool {
	return (uint64(constant)&^knownOf(m, v).Zero)<<(64-m.Func().Type(v).Bits()) == 0
}

// splitWideOr recognizes a 64-bit or with a small constant after lowering has split it into words:
// BUILD_VECTOR (or (extract base, 0), constant), (extract base, 1).
func splitWideOr(m *isel.Match, pair dag.Value) (base dag.Value, offset int64, ok bool) {
	f := m.Func()
	if f.Type(pair) != dag.Vector(dag.I32, 2) {
		return base, 0, false
	}
	low, high, ok := operands(f, pair, dag.BuildVector)
	if !ok {
		return base, 0, false
	}
	lowBase, offset, isOr := withConstant(f, low, dag.Or)
	highOf, highIndex, isHigh := withConstant(f, high, dag.ExtractElement)
	if !isOr || !isHigh || highIndex != 1 {
		return base, 0, false
	}
	lowOf, lowIndex, isLow := withConstant(f, lowBase, dag.ExtractElement)
	base = uncast(f, highOf)
	ok = isLow && lowIndex == 0 && lowOf == highOf && f.Type(base) == dag.I64 &&
		(f.Def(low).Flags&dag.Disjoint != 0 || isDisjoint(m, lowBase, offset))
	return base, int64(uint32(offset)), ok
}

// plus returns the sum of a value and a constant.
func plus(m *isel.Match, v dag.Value, constant int64) dag.Value {
	if constant == 0 {
		return v
	}
	t := m.Func().Type(v)
	return m.NewNode(dag.Add, t, v, m.NewConstant(t, constant))
}

// slotOr binds a stack slot as the operand itself, which llc replaces with its offset, and any
// other value as it is.
func slotOr(m *isel.Match, v dag.Value) isel.Binding {
	if n := m.Func().Def(v); n.Op == dag.FrameIndex {
		v = m.NewLeaf(dag.TargetFrameIndex, dag.I32, n.Bits())
	}
	return isel.Val(v)
}

func mayBeNegative(m *isel.Match, word dag.Value) bool { return !knownOf(m, word).NonNegative(32) }

func isScalar(m *isel.Match, v dag.Value) bool { return m.Bank(v) == isel.Scalar }

// scalarAndOther splits a sum into an operand in scalar registers and the other one, for which
// accept must hold.
func scalarAndOther(m *isel.Match, v dag.Value, accept func(dag.Value) bool) (scalar, other dag.Value, ok bool) {
	a, b, ok := operands(m.Func(), v, dag.Add)
	switch {
	case ok && isScalar(m, a) && accept(b):
		return a, b, true
	case ok && isScalar(m, b) && accept(a):
		return b, a, true
	}
	return a, b, false
}

// extendedWord returns the i32 that v is the zero extension of.
func extendedWord(f *dag.Function, v dag.Value) (dag.Value, bool) {
	word, ok := operand(f, v, dag.ZeroExtend)
	return word, ok && f.Type(word) == dag.I32
}

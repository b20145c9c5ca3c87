package hooks

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

func (h *hooks) addInteger() {
	h.addTruthTables()
	h.ComplexPatterns["ShiftAmount16"] = shiftAmount(16)
	h.ComplexPatterns["ShiftAmount32"] = shiftAmount(32)
	h.ComplexPatterns["ShiftAmount64"] = shiftAmount(64)
	h.ComplexPatterns["MOVRELOffset"] = indexAndOffset

	h.Predicates["singleBit"] = onConstant(func(n int64) bool { return bits.OnesCount32(uint32(n)) == 1 })
	h.Predicates["lowMask"] = onConstant(isLowMask)
	h.Predicates["wordShift"] = onConstant(func(n int64) bool { return n > 0 && n < 32 })
	h.Predicates["shiftUpTo4"] = onConstant(func(n int64) bool { return n >= 0 && n <= 4 })
	h.Predicates["shiftUpTo30"] = onConstant(func(n int64) bool { return n >= 0 && n <= 30 })
	h.Predicates["negatedInline"] = onConstant(func(n int64) bool { return !isa.IsInlineInt(n) && isa.IsInlineInt(-n) })
	h.Predicates["notFrameIndex"] = func(m *isel.Match, v dag.Value) bool {
		return m.Func().Def(v).Op != dag.FrameIndex || m.Reject("the other operand is a stack slot")
	}
	h.Predicates["unsigned24"] = func(m *isel.Match, v dag.Value) bool {
		return knownOf(m, v).Max(32) < 1<<24 || m.Reject("a factor may have more than 24 bits")
	}
	h.Predicates["unsigned32"] = func(m *isel.Match, v dag.Value) bool {
		return knownOf(m, v).Max(64) < 1<<32 || m.Reject("a factor may have more than 32 bits")
	}
	h.Predicates["signed32"] = func(m *isel.Match, v dag.Value) bool {
		n, isConstant := m.Func().Constant(v)
		isExtended := m.Func().Def(v).Op == dag.SignExtend || isConstant && n == int64(int32(n))
		return isExtended || m.Reject("a factor is not a sign-extended word")
	}
	h.Predicates["highHalfCleared"] = highHalfCleared
	h.Predicates["complementary_masks"] = complementaryMasks
	shiftsToField := onTwoConstants("the left shift is the longer one",
		func(left, right int64) bool { return left <= right })
	h.Predicates["shifts_to_field"] = shiftsToField
	h.Predicates["shifts_to_signed_field"] = shiftsToField
	h.Predicates["masked_to_field"] = onTwoConstants("the shifted mask does not start at bit 0",
		func(mask, offset int64) bool { return isLowMask(int64(uint32(mask) >> (offset & 31))) })
	h.Predicates["extends_field"] = func(m *isel.Match, v dag.Value) bool {
		f := m.Func()
		shift, width := f.Def(f.Operand(f.Def(v), 0)), f.Def(f.Operand(f.Def(v), 1)).Width()
		return f.Def(f.Operand(shift, 1)).Bits()+int64(width) <= 32 ||
			m.Reject("the field runs past the end of the word")
	}

	for name, compute := range map[string]func(a, b int64) int64{
		"NegateImm":     func(a, _ int64) int64 { return -a },
		"Difference":    func(a, b int64) int64 { return a - b },
		"Modulo32":      func(a, _ int64) int64 { return a & 31 },
		"ShiftOne":      func(a, _ int64) int64 { return 1 << (a & 31) },
		"ShiftRight":    func(a, b int64) int64 { return int64(uint32(a) >> (b & 31)) },
		"PopCount":      func(a, _ int64) int64 { return int64(bits.OnesCount32(uint32(a))) },
		"TrailingZeros": func(a, _ int64) int64 { return int64(bits.TrailingZeros32(uint32(a))) },
		// The node takes five bits of the width, where the scalar instruction would take more.
		"PackField": func(offset, width int64) int64 { return offset&31 | width&31<<16 },
	} {
		h.Transforms[name] = arithmetic(compute)
	}
}

// isLowMask reports whether a word has ones from bit 0 up to some bit below the last.
func isLowMask(n int64) bool { return int32(n) > 0 && uint32(n)&uint32(n+1) == 0 }

// onTwoConstants makes a predicate on (outer (inner x, a), b) of a test on a and b.
func onTwoConstants(reason string, test func(a, b int64) bool) isel.Predicate {
	return func(m *isel.Match, v dag.Value) bool {
		f := m.Func()
		outer := f.Def(v)
		return test(constantOperand(f, f.Operand(outer, 0)), f.Def(f.Operand(outer, 1)).Bits()) || m.Reject(reason)
	}
}

// constantOperand returns the constant that a rule has matched as one of a node's two operands,
// which may have been commuted.
func constantOperand(f *dag.Function, v dag.Value) int64 {
	n := f.Def(v)
	if constant, ok := f.Constant(f.Operand(n, 1)); ok {
		return constant
	}
	return f.Def(f.Operand(n, 0)).Bits()
}

// complementaryMasks accepts (or (and a, mask), (and b, ~mask)), where neither a nor b is constant.
func complementaryMasks(m *isel.Match, v dag.Value) bool {
	f := m.Func()
	var masks int64
	for _, half := range f.Operands(f.Def(v)) {
		a, b, _ := operands(f, half, dag.And)
		if f.Def(a).Op.IsConstant() == f.Def(b).Op.IsConstant() {
			return m.Reject("an operand is not a value under a constant mask")
		}
		masks ^= constantOperand(f, half)
	}
	return int32(masks) == -1 || m.Reject("the two masks are not each other's complement")
}

// shiftAmount drops a mask that keeps every bit of the amount that the hardware reads.
func shiftAmount(width int64) isel.ComplexPattern {
	return func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		if amount, mask, ok := withConstant(m.Func(), v, dag.And); ok && mask&(width-1) == width-1 {
			v = amount
		}
		out[0] = isel.Val(v)
		return true
	}
}

// indexAndOffset splits a constant off a vector index, if the rest cannot then be negative.
func indexAndOffset(m *isel.Match, v dag.Value, out []isel.Binding) bool {
	out[0], out[1] = isel.Val(v), isel.Imm(0)
	if a := splitAddress(m, v); a.hasOffset && a.offset == int64(int8(a.offset)) &&
		(a.offset <= 0 || a.isOr || knownOf(m, a.base).NonNegative(32)) {
		out[0], out[1] = isel.Val(a.base), isel.Imm(a.offset)
	}
	return true
}

// highHalfCleared accepts the 16-bit operations that become a two-operand vector instruction.
// They must be divergent: a uniform one may go to the scalar unit, which leaves the high half dirty.
func highHalfCleared(m *isel.Match, v dag.Value) bool {
	switch n := m.Func().Def(v); n.Op {
	case dag.Add, dag.Sub, dag.Mul, dag.Shl, dag.Srl, dag.Sra, dag.SMin, dag.SMax, dag.UMin, dag.UMax:
		if n.Divergent() && !feedsThreeOperands(m.Func(), n) {
			return true
		}
	}
	return m.Reject("the instruction for the operand may leave its high half dirty")
}

// feedsThreeOperands reports whether a node may be fused with an operand into a median, whose
// instruction keeps the high half of its destination.
func feedsThreeOperands(f *dag.Function, n *dag.Node) bool {
	isMinMax := func(op dag.Op) bool { return op >= dag.SMin && op <= dag.UMax }
	return isMinMax(n.Op) && isMinMax(f.Def(f.Operand(n, 0)).Op)
}

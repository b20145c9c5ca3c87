package hooks

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
)

const opSel0, opSel1 = 4, 8 // in source modifiers; the second also selects a half of the result

// addLLVMCode adds the hooks of compat-code.td. Some are made of those that have been added already.
func (h *hooks) addLLVMCode() {
	h.addLLVMConstants()
	h.addLLVMOperands()
	h.addLLVMAddresses()
	h.addLLVMRoots()
	h.addLLVMTransforms()
	besideAGPRs := h.Predicates["besideAGPRs"]
	h.Predicates["VgprMAIFrag_test"] = func(m *isel.Match, v dag.Value) bool {
		return !besideAGPRs(m, v) || m.Reject("the function accumulates in AGPRs")
	}
	h.Predicates["aligned_smrd_load"] = func(m *isel.Match, _ dag.Value) bool {
		access := m.Memory()
		return access.Bits <= 32 || 8*access.Align >= access.Bits || m.Reject("the load is not aligned to its size")
	}
	h.Predicates["MOVRELOffset_test"] = func(m *isel.Match, v dag.Value) bool {
		return !m.Func().Def(v).Op.IsConstant() || m.Reject("the index is a constant")
	}
	negation := h.ComplexPatterns["VOP3BMods"]
	h.ComplexPatterns["VINTERPModsHi"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		ok := negation(m, v, out)
		out[1] = isel.Imm(m.MustInt(out[1]) | opSel0)
		return ok
	}
	h.Predicates["alignedBelowWord"] = func(m *isel.Match, _ dag.Value) bool { return m.Memory().Align < 4 }
}

// addLLVMAddresses adds the tests of addressing modes that take any address here. LLVM's leave some to
// patterns that rank lower.
func (h *hooks) addLLVMAddresses() {
	h.Predicates["SMRDImm_test"] = func(m *isel.Match, v dag.Value) bool {
		a := splitScalarAddress(m, v)
		_, fits := h.scalarOffset(m, a.offset)
		return a.hasOffset && fits || m.Func().Type(v) == dag.I32 || m.Reject("there is no constant offset that fits")
	}
	h.Predicates["MUBUFAddr64_test"] = func(m *isel.Match, v dag.Value) bool {
		return !isScalar(m, v) || m.Func().Def(splitAddress(m, v).base).Op == dag.Add ||
			m.Reject("the address is uniform, and no sum")
	}
}

// addLLVMRoots adds the tests that keep from LLVM's patterns the nodes that they never see there.
func (h *hooks) addLLVMRoots() {
	h.Predicates["build_vector_test"] = func(m *isel.Match, v dag.Value) bool {
		f := m.Func()
		varies := func(part dag.Value) bool { op := f.Def(part).Op; return !op.IsConstant() && !op.IsUndef() }
		return slices.ContainsFunc(f.Operands(f.Def(v)), varies) || m.Reject("LLVM selects a constant vector in C++")
	}
	h.Predicates["fmad_test"] = func(m *isel.Match, v dag.Value) bool {
		flushed := flushing(m.Func().Type(v))
		return m.Func().Mode&flushed == flushed || m.Reject("LLVM has this node only where denormals are flushed")
	}
	h.Predicates["ld_test"] = func(m *isel.Match, v dag.Value) bool {
		return m.Func().Type(v) != dag.I1 || m.Reject("LLVM widens the load of a boolean before it selects")
	}
}

func (h *hooks) addLLVMConstants() {
	h.Predicates["immzero"] = onConstant(func(n int64) bool { return n == 0 })
	h.Predicates["immone"] = onConstant(func(n int64) bool { return n == 1 })
	h.Predicates["IsPow2Plus1"] = onConstant(func(n int64) bool { return bits.OnesCount32(uint32(n-1)) == 1 })
	twoBits := onConstant(func(n int64) bool { return n&^3 == 0 })
	h.Predicates["SupportedRoundMode"], h.Predicates["MFMALdScaleModifierOp"] = twoBits, twoBits
	for name, negative := range map[string]bool{"pos": false, "neg": true} {
		h.Predicates["fpimm_"+name+"_pow2_prefer_ldexp_f64"] = onConstant(func(n int64) bool {
			exponent, isPower := exponentOf(n)
			return isPower && (n < 0) == negative && (exponent < -1 || exponent > 2) // the others are inline
		})
	}
}

// exponentOf returns the exponent of an f64, and whether its magnitude is a power of two.
func exponentOf(f64 int64) (exponent int64, isPower bool) {
	fraction, power := math.Frexp(math.Float64frombits(uint64(f64)))
	return int64(power - 1), math.Abs(fraction) == 0.5
}

// addLLVMOperands adds the tests of a node that look at its operands.
func (h *hooks) addLLVMOperands() {
	onOperand := func(index int, test isel.Predicate) isel.Predicate {
		return func(m *isel.Match, v dag.Value) bool {
			operands := m.Func().Operands(m.Func().Def(v))
			return index < len(operands) && test(m, operands[index])
		}
	}
	for name, width := range map[string]int64{"csh_mask_16": 16, "csh_mask_32": 32, "csh_mask_64": 64} {
		h.Predicates[name] = onOperand(1, onConstant(func(mask int64) bool { return mask&(width-1) == width-1 }))
	}
	h.Predicates["shl_0_to_4"] = onOperand(1, h.Predicates["shiftUpTo4"])
	// Its pattern takes the second operand of either half for the mask, whatever that is.
	hasMaskSecond := onOperand(1, onConstant(func(int64) bool { return true }))
	first, second := onOperand(0, hasMaskSecond), onOperand(1, hasMaskSecond)
	h.Predicates["BFIImm32"] = func(m *isel.Match, v dag.Value) bool {
		return complementaryMasks(m, v) && first(m, v) && second(m, v)
	}
	h.Predicates["uint5Bits"] = func(m *isel.Match, v dag.Value) bool {
		const high = 0xffffffe0
		return knownOf(m, v).Zero&high == high
	}
	canonical := h.Predicates["canonical"]
	allCanonical := func(m *isel.Match, v dag.Value) bool {
		f := m.Func()
		mayNotBe := func(operand dag.Value) bool { return !canonical(m, operand) }
		return !slices.ContainsFunc(f.Operands(f.Def(v)), mayNotBe)
	}
	h.Predicates["is_canonicalized_1_test"], h.Predicates["is_canonicalized_2_test"] = allCanonical, allCanonical
	h.Predicates["smrd_prefetch_test"] = func(m *isel.Match, v dag.Value) bool {
		return !m.Func().Def(v).Divergent() || m.Reject("the address is divergent")
	}
}

func (h *hooks) addLLVMTransforms() {
	for name, compute := range map[string]func(n int64) int64{
		"IMMBitSelConst":               func(n int64) int64 { return int64(int32(1) << (n & 31)) },
		"Log2_32":                      func(n int64) int64 { return int64(bits.TrailingZeros32(uint32(n - 1))) },
		"FPPow2ToExponentXForm":        func(n int64) int64 { exponent, _ := exponentOf(n); return exponent },
		"SrcAndDstSelToOpSelXForm_0_1": func(n int64) int64 { return n>>1&1*opSel0 | opSel1 },
		"MFMALdScaleXForm":             func(n int64) int64 { return n & 3 * opSel0 },
	} {
		h.Transforms[name] = arithmetic(func(n, _ int64) int64 { return compute(n) })
	}
}

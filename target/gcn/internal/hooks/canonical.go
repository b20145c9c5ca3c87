package hooks

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// canonicalOps marks the operations whose instruction quiets NaNs and honours the denormal mode.
func canonicalOps(ops *dag.OpSet) []bool {
	canonical := make([]bool, ops.Len())
	for _, op := range [...]dag.Op{
		dag.FAdd, dag.FSub, dag.FMul, dag.FMA, dag.FMAD, dag.FSqrt, dag.FCanonicalize,
		dag.FCeil, dag.FFloor, dag.FTrunc, dag.FRoundEven, dag.FExp2, dag.FLog2, dag.FLdexp,
		dag.FPRound, dag.FPExtend, dag.FP16ToFP, dag.SIntToFP, dag.UIntToFP,
	} {
		canonical[op] = true
	}
	for _, name := range [...]string{
		"AMDGPUISD::RCP", "AMDGPUISD::RSQ", "AMDGPUISD::RCP_IFLAG", "AMDGPUISD::FRACT", "AMDGPUISD::DIV_FIXUP",
		"AMDGPUISD::SIN_HW", "AMDGPUISD::COS_HW", "AMDGPUISD::EXP", "AMDGPUISD::LOG", "AMDGPUISD::FMUL_LEGACY",
		"AMDGPUISD::FMAD_FTZ", "llvm.amdgcn.sqrt", "llvm.amdgcn.frexp.mant",
	} {
		canonical[ops.Lookup(name)] = true
	}
	return canonical
}

// flushing returns the bits of a function's mode that flush the denormals of a type.
func flushing(t dag.Type) dag.Mode {
	if t.Elem() == dag.F32 {
		return dag.FlushF32Inputs | dag.FlushF32Outputs
	}
	return dag.FlushF64F16Inputs | dag.FlushF64F16Outputs
}

const maxCanonicalDepth = 4

// isCanonical reports whether a float is never a signalling NaN, or a denormal that the function's
// mode would flush.
func (h *hooks) isCanonical(f *dag.Function, v dag.Value, depth int) bool {
	n := f.Def(v)
	if int(n.Op) < len(h.ops.canonical) && h.ops.canonical[n.Op] {
		return true
	}
	flushed := flushing(n.Types[0])
	var passed []dag.Value // the operands that the result may be a copy of
	switch n.Op {
	case dag.ConstantFP:
		return isZeroOrNormal(n)
	case dag.FNeg, dag.FAbs, dag.FCopySign:
		passed = f.Operands(n)[:1]
	case dag.Bitcast:
		if whole, ok := truncatedToBF16(f, n); ok {
			return depth > 0 && h.isCanonical(f, whole, depth-1)
		}
	case dag.Select:
		passed = f.Operands(n)[1:3]
	case dag.BuildVector:
		passed = f.Operands(n)
	case dag.FMinNumIEEE, dag.FMaxNumIEEE, dag.FMinNum, dag.FMaxNum:
		// These quiet a NaN only in IEEE mode, and before gfx9 they never flush.
		if f.Mode&dag.NoIEEE == 0 && (h.Generation >= chip.GFX9 || f.Mode&flushed == 0) {
			return true
		}
		passed = f.Operands(n)[:2]
	}
	for _, operand := range passed {
		if depth == 0 || !h.isCanonical(f, operand, depth-1) {
			return false
		}
	}
	return len(passed) > 0
}

// truncatedToBF16 returns the f32 of which a bitcast gives the upper half. That keeps the exponent and the quiet bit.
func truncatedToBF16(f *dag.Function, bitcast *dag.Node) (whole dag.Value, ok bool) {
	bits, mask, ok := withConstant(f, f.Operand(bitcast, 0), dag.And)
	if !ok || uint32(mask) != 0xffff0000 || bitcast.Types[0] != dag.F32 {
		return whole, false
	}
	whole = uncast(f, bits)
	return whole, f.Type(whole) == dag.F32
}

// isZeroOrNormal reports whether a float constant is neither a denormal nor a NaN.
func isZeroOrNormal(constant *dag.Node) bool {
	width, fractionBits := constant.Types[0].Bits(), 52
	switch constant.Types[0] {
	case dag.F16:
		fractionBits = 10
	case dag.BF16:
		fractionBits = 7
	case dag.F32:
		fractionBits = 23
	}
	magnitude := uint64(constant.Bits()) & (1<<(width-1) - 1)
	infinity := uint64(1)<<(width-1) - 1<<fractionBits
	return magnitude == 0 || magnitude >= 1<<fractionBits && magnitude <= infinity
}

package kernel

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
)

// loweredNames maps the intrinsics that the rules know only as target nodes, because LLVM renames
// them before it selects.
var loweredNames = map[string]string{
	"rcp": "RCP", "rsq": "RSQ", "log": "LOG", "exp2": "EXP", "sin": "SIN_HW", "cos": "COS_HW", "fract": "FRACT",
	"fmed3": "FMED3", "class": "FP_CLASS", "fmul.legacy": "FMUL_LEGACY",
	"div.fixup": "DIV_FIXUP", "div.fmas": "DIV_FMAS",
	"ubfe": "BFE_U32", "sbfe": "BFE_I32", "sffbh": "FFBH_I32", "perm": "PERM",
	"mul.u24": "MUL_U24", "mul.i24": "MUL_I24",
	"cvt.pkrtz": "CVT_PKRTZ_F16_F32", "cvt.pknorm.i16": "CVT_PKNORM_I16_F32", "cvt.pknorm.u16": "CVT_PKNORM_U16_F32",
	"cvt.pk.i16": "CVT_PK_I16_I32", "cvt.pk.u16": "CVT_PK_U16_U32",
}

// Intrinsic applies an operation that the selector's rules define, by its LLVM name: an intrinsic
// such as "llvm.amdgcn.readlane", or a pure target node such as "AMDGPUISD::RCP". result is its
// type, or dag.NoType if it has none. An operand that must be an immediate takes a constant.
func (b *Builder) Intrinsic(name string, result dag.Type, operands ...Value) Value {
	if !b.usable(operands...) {
		return Value{}
	}
	if name == "llvm.amdgcn.ballot" {
		return b.ballot(result, operands)
	}
	if node, ok := loweredNames[strings.TrimPrefix(name, "llvm.amdgcn.")]; ok && strings.HasPrefix(name, "llvm.") {
		name = "AMDGPUISD::" + node
	}
	op, isIntrinsic := b.g.Ops.Lookup(name), strings.HasPrefix(name, "llvm.")
	properties := b.g.Ops.Info(op).Properties
	switch {
	case op < dag.FirstTargetOp:
		return b.fail(operands, "the selector's rules define no intrinsic %q", name)
	case properties&dag.Memory != 0 || properties&dag.Chained != 0 && !isIntrinsic:
		return b.fail(operands, "%s accesses memory or transfers control, which only the builder's own methods may do",
			name)
	case !b.fits(op, result, operands):
		return Value{}
	}
	in := unwrap(nil, operands)
	if isIntrinsic {
		b.makeImmediates(in)
	}
	if properties&dag.Chained == 0 {
		return b.value(b.crossLane(name, result, in...))
	}
	if v := b.add(typed(op, max(result, dag.Chain), 0), 0, effect|clobbers, in...); result != dag.NoType {
		return b.value(v)
	}
	return Value{}
}

// makeImmediates replaces constants with TargetConstants, which rules take both as immediates and as
// ordinary values.
func (b *Builder) makeImmediates(operands []dag.Value) {
	for i, v := range operands {
		if n, ok := b.intOf(v); ok {
			operands[i] = b.immediate(b.g.Type(v), n)
		}
	}
}

func (b *Builder) ballot(result dag.Type, operands []Value) Value {
	if mask := dag.Int(b.WaveSize()); len(operands) != 1 || operands[0].Type() != dag.I1 || result != mask {
		return b.fail(operands, "in wave%d a ballot takes one i1 and gives %s", b.WaveSize(), mask)
	}
	return b.Ballot(operands[0])
}

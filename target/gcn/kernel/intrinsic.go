package kernel

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
)

// loweredNames maps the intrinsics that the rules know only as target nodes, because LLVM renames
// them before it selects.
var loweredNames = map[string]string{
	"rcp": "RCP", "rsq": "RSQ", "log": "LOG", "exp2": "EXP", "sin": "SIN_HW", "cos": "COS_HW", "fract": "FRACT",
	"fmed3": "FMED3", "class": "FP_CLASS", "div.fixup": "DIV_FIXUP", "div.fmas": "DIV_FMAS", "fmul.legacy": "FMUL_LEGACY",
	"ubfe": "BFE_U32", "sbfe": "BFE_I32", "sffbh": "FFBH_I32", "perm": "PERM", "mul.u24": "MUL_U24", "mul.i24": "MUL_I24",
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
		return b.fail(operands, "%s accesses memory or transfers control, which only the builder's own methods may do", name)
	case !b.fits(op, result, operands):
		return Value{}
	}
	in := unwrap(nil, operands)
	for i, v := range in {
		// Rules take a TargetConstant both as an immediate and as an ordinary value.
		if n, ok := b.intOf(v); ok && isIntrinsic {
			in[i] = b.leaf(dag.TargetConstant, b.g.Type(v), n)
		}
	}
	if properties&dag.Chained == 0 {
		return b.crossLane(op, result, in...)
	}
	b.clobber()
	if v := b.addEffect(op, max(result, dag.Chain), nil, in...); result != dag.NoType {
		return b.value(v)
	}
	return Value{}
}

// crossLane makes a node whose result may depend on which lanes are active, so only its own block shares it.
func (b *Builder) crossLane(op dag.Op, t dag.Type, operands ...dag.Value) Value {
	return b.value(b.share(nodeKey{op: op, t: t, block: b.currentBlock() + 1}, 0, operands...))
}

func (b *Builder) ballot(result dag.Type, operands []Value) Value {
	if mask := dag.Int(b.WaveSize()); len(operands) != 1 || operands[0].Type() != dag.I1 || result != mask {
		return b.fail(operands, "in wave%d a ballot takes one i1 and gives %s", b.WaveSize(), mask)
	}
	return b.crossLane(b.g.Ops.Lookup("AMDGPUISD::SETCC"), result, operands[0].v, b.constant(dag.I1, 0), b.leaf(dag.SetNE, dag.Chain, 0))
}

// WMMALanes returns how many elements of a 16 × 16 matrix each lane holds, for an input and for
// an f32 accumulator of [Builder.WMMA]. Both are 0 on a processor without WMMA.
func (b *Builder) WMMALanes() (input, accumulator int) {
	const side = 16
	if !b.usable() || !b.selector.HasFeature("gfx11-insts") {
		return 0, 0
	}
	accumulator = side * side / b.WaveSize()
	if b.selector.HasFeature("gfx12-insts") {
		return accumulator, accumulator
	}
	return side, accumulator // gfx11 repeats each input in every 16 lanes
}

// WMMA returns x × y + accumulator for 16 × 16 matrices that are spread over the lanes of a wave,
// all of which must be active. x and y are vectors of f16 or bf16, and the accumulator one of f32.
// docs/go-api.md gives the layout. [Builder.Intrinsic] reaches the other formats.
func (b *Builder) WMMA(x, y, accumulator Value) Value {
	inputLanes, resultLanes := b.WMMALanes()
	operands, result := []Value{x, y, accumulator}, dag.Vector(dag.F32, resultLanes)
	switch elem := x.Type().Elem(); {
	case !b.numbers(operands...):
		return Value{}
	case inputLanes == 0:
		return b.fail(operands, "%s has no WMMA; it needs gfx11 or gfx12", b.g.Target.CPU)
	case !x.hasTypeOf(y) || x.Type().Lanes() != inputLanes || elem != dag.F16 && elem != dag.BF16 || accumulator.Type() != result:
		return b.fail(operands, "in wave%d on %s it takes two %s or two %s, and a %s", b.WaveSize(), b.g.Target.CPU,
			dag.Vector(dag.F16, inputLanes), dag.Vector(dag.BF16, inputLanes), result)
	case elem == dag.F16:
		return b.Intrinsic("llvm.amdgcn.wmma.f32.16x16x16.f16", result, operands...)
	}
	raw := dag.Vector(dag.I16, inputLanes)
	return b.Intrinsic("llvm.amdgcn.wmma.f32.16x16x16.bf16", result, b.Convert(dag.Bitcast, raw, x), b.Convert(dag.Bitcast, raw, y), accumulator)
}

package kernel

import "github.com/gcn-isel/gcn-isel/dag"

// WMMALanes returns how many elements of a 16 × 16 matrix each lane holds, for an input and for
// an f32 accumulator of [Builder.WMMA]. Both are 0 on a processor without WMMA.
func (b *Builder) WMMALanes() (input, accumulator int) {
	const side = 16
	if !b.usable() || !b.has("gfx11-insts") {
		return 0, 0
	}
	accumulator = side * side / b.WaveSize()
	if b.has("gfx12-insts") {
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
	case !x.hasTypeOf(y) || x.Type().Lanes() != inputLanes || elem != dag.F16 && elem != dag.BF16 ||
		accumulator.Type() != result:
		return b.fail(operands, "in wave%d on %s it takes two %s or two %s, and a %s", b.WaveSize(), b.g.Target.CPU,
			dag.Vector(dag.F16, inputLanes), dag.Vector(dag.BF16, inputLanes), result)
	case elem == dag.F16:
		return b.Intrinsic("llvm.amdgcn.wmma.f32.16x16x16.f16", result, operands...)
	}
	raw := dag.Vector(dag.I16, inputLanes)
	x, y = b.Convert(dag.Bitcast, raw, x), b.Convert(dag.Bitcast, raw, y)
	return b.Intrinsic("llvm.amdgcn.wmma.f32.16x16x16.bf16", result, x, y, accumulator)
}

// mfmaForms are the products of one block. Each has a tile of 16 × 16, and most have one of 32 × 32.
var mfmaForms = []struct {
	input, passed, sum dag.Type // passed is the type in which the intrinsic takes an input
	small, large       string   // after "llvm.amdgcn.mfma."
	needs, lacks       string   // features
}{
	{dag.F32, dag.F32, dag.F32, "f32.16x16x4f32", "f32.32x32x2f32", "mai-insts", ""},
	{dag.F64, dag.F64, dag.F64, "f64.16x16x4f64", "", "gfx90a-insts", ""},
	{dag.Vector(dag.F16, 4), dag.Vector(dag.F16, 4), dag.F32, "f32.16x16x16f16", "f32.32x32x8f16", "mai-insts", ""},
	{
		dag.Vector(dag.BF16, 4), dag.Vector(dag.I16, 4), dag.F32,
		"f32.16x16x16bf16.1k", "f32.32x32x8bf16.1k", "gfx90a-insts", "",
	},
	{dag.Vector(dag.I8, 4), dag.I32, dag.I32, "i32.16x16x16i8", "i32.32x32x8i8", "mai-insts", "gfx940-insts"},
	{dag.Vector(dag.I8, 8), dag.I64, dag.I32, "i32.16x16x32.i8", "i32.32x32x16.i8", "gfx940-insts", ""},
}

// MFMA returns x × y + accumulator for matrices that are spread over the 64 lanes of a wave, all of which
// must be active. An accumulator of 4 elements is a tile of 16 × 16, and one of 16 a tile of 32 × 32.
// docs/go-api.md gives the types and the layout. [Builder.Intrinsic] reaches the other formats.
func (b *Builder) MFMA(x, y, accumulator Value) Value {
	if !b.numbers(x, y, accumulator) {
		return Value{}
	}
	for _, form := range mfmaForms {
		name := form.small
		if accumulator.Type() == dag.Vector(form.sum, 16) {
			name = form.large
		} else if accumulator.Type() != dag.Vector(form.sum, 4) {
			continue
		}
		if x.Type() == form.input && x.hasTypeOf(y) && name != "" && b.has(form.needs) && !b.has(form.lacks) {
			x, y, none := b.Convert(dag.Bitcast, form.passed, x), b.Convert(dag.Bitcast, form.passed, y), b.I32(0)
			return b.Intrinsic("llvm.amdgcn.mfma."+name, accumulator.Type(), x, y, accumulator, none, none, none)
		}
	}
	return b.fail([]Value{x, y, accumulator}, "%s has no MFMA for these types", b.g.Target.CPU)
}

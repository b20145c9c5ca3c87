package workload

import "slices"

const (
	scalarFloats = "f16 f32 f64"
	nativeFloats = scalarFloats + " v2f16"
	floats       = nativeFloats + " bf16 v2f32"

	flushDenormals = `"denormal-fp-math"="preserve-sign,preserve-sign" ` +
		`"denormal-fp-math-f32"="preserve-sign,preserve-sign"`
	roundAndTrap = `metadata=!"round.dynamic",metadata=!"fpexcept.strict"`
)

// modeSensitive holds the operations whose selection depends on the function's floating-point mode.
var modeSensitive = slices.Concat(
	generic("fmuladd", nativeFloats, ternary),
	generic("canonicalize", nativeFloats, unary),
	generic("minnum", nativeFloats, binary),
	each("2.0 0.5", operation{"omod$O", scalarFloats, binary, "%x = fadd nsz $T %a, %b; %r = fmul nsz $T %x, #$O"}),
	each("fma fmuladd", operation{"mix.$O", "", "f32(f16,v2f16,f32)",
		"%x = fpext f16 %a to f32; %h = extractelement v2f16 %b, i32 1; %y = fpext f16 %h to f32; %n = fneg f32 " +
			"%y; %r = call f32 @llvm.$O(f32 %x, f32 %n, f32 %c)"}),
	each("0 1", operation{"mix.into$O", "", "v2f16(v2f16,f16,f32)",
		"%x = fpext f16 %b to f32; %m = call f32 @llvm.fmuladd(f32 %x, f32 %c, f32 %x); %h = fptrunc f32 %m to " +
			"f16; %r = insertelement v2f16 %a, f16 %h, i32 $O"}),
	[]operation{
		{"fdiv", scalarFloats, binary, "%r = fdiv $T %a, %b"},
		{"mul.add", scalarFloats, ternary, "%x = fmul $T %a, %b; %r = fadd $T %x, %c"},
		{"clamp", nativeFloats, binary, "%s = fmul $T %a, %b; %x = call $T @llvm.maxnum($T %s, $T #0.0); %r = call " +
			"$T @llvm.minnum($T %x, $T #1.0)"},
	},
)

var floatFamily = family{name: "float", forms: allForms, operations: slices.Concat(
	modeSensitive,
	each("fadd fsub fmul", operation{"$O", floats, binary, "%r = $O $T %a, %b"}),
	generic("fma", floats+" v2bf16", ternary),
	generic("fabs", floats+" v2bf16 v4f16", unary),
	generic("copysign", floats, binary),
	generic("maxnum minimum maximum minimumnum maximumnum", nativeFloats, binary),
	generic("floor ceil trunc rint round sqrt", scalarFloats, unary),
	generic("sin cos exp exp2 log log2", "f16 f32", unary),
	generic("ldexp", scalarFloats, "$T($T,i32)"),
	generic("is.fpclass", scalarFloats+" bf16", "i1($T,i32=612)"),
	generic("lround llrint", "f32", "i64($T)"),
	generic("pow", "f32", binary),
	generic("fptrunc.round/up", "", `f16(f32,metadata=!"round.upward")`),
	generic("fptrunc.round/zero", "", `f32(f64,metadata=!"round.towardzero")`),
	generic("fptosi.sat fptoui.sat", "f32 f64", "i32($T)"),
	generic("get.rounding", "", "i32()"),
	generic("set.rounding", "", "void(i32)"),
	generic("get.fpenv", "", "i64()"),
	generic("set.fpenv", "", "void(i64)"),
	generic("get.fpmode", "", "i32()"),
	each("minnum maxnum minimum maximum", operation{"$O3", "f16 f32", ternary,
		"%x = call $T @llvm.$O($T %a, $T %b); %r = call $T @llvm.$O($T %x, $T %c)"}),
	each("olt ugt", operation{"legacy.$O", "f32", binary, "%k = fcmp $O $T %a, %b; %r = select i1 %k, $T %a, $T %b"}),
	each("i16 i32 i64", operation{"to.s$O", scalarFloats, "$O($T)", "%r = fptosi $T %a to $O"}),
	each("i16 i32 i64", operation{"to.u$O", scalarFloats, "$O($T)", "%r = fptoui $T %a to $O"}),
	each("i16 i32 i64", operation{"from.s$O", scalarFloats, "$T($O)", "%r = sitofp $O %a to $T"}),
	each("i16 i32 i64", operation{"from.u$O", scalarFloats, "$T($O)", "%r = uitofp $O %a to $T"}),
	[]operation{
		{"fneg", floats + " v2bf16 v4f16", unary, "%r = fneg $T %a"},
		{"fneg.fabs", floats, unary, "%x = call $T @llvm.fabs($T %a); %r = fneg $T %x"},
		{"modifiers", floats, ternary,
			"%x = call $T @llvm.fabs($T %a); %y = fneg $T %b; %r = call $T @llvm.fma($T %x, $T %y, $T %c)"},
		{"op_sel", "v2f16 v2f32", binary, "%x = shufflevector $T %a, $T poison, v2i32 <i32 1, i32 0>; " +
			"%y = shufflevector $T %b, $T poison, v2i32 <i32 1, i32 1>; %r = fmul $T %x, %y"},
		{"fdiv.fast", scalarFloats, binary, "%r = fdiv fast $T %a, %b"},
		{"frem", "f32", binary, "%r = frem $T %a, %b"},
		{"rsq", scalarFloats, unary, "%x = call fast $T @llvm.sqrt($T %a); %r = fdiv fast $T 1.0, %x"},
		{"fract", scalarFloats, unary, "%x = call fast $T @llvm.floor($T %a); %r = fsub fast $T %a, %x"},
		{"frexp", scalarFloats, "i32($T)", "%x = call {$T, i32} @llvm.frexp($T %a); %r = extractvalue {$T, i32} %x, 1"},
		{"med3", "f16 f32", unary,
			"%x = call nnan $T @llvm.maxnum($T %a, $T 2.0); %r = call nnan $T @llvm.minnum($T %x, $T 4.0)"},
		{"minmax", "f16 f32", ternary,
			"%x = call $T @llvm.minnum($T %a, $T %b); %r = call $T @llvm.maxnum($T %x, $T %c)"},
		{"floor.to.int", "f32", "i32($T)", "%x = call nnan $T @llvm.floor($T %a); %r = fptosi $T %x to i32"},
		{"from.bytes", "v4f16 v4f32", "$T(v4i8)", "%r = uitofp v4i8 %a to $T"},
		{"extend", "f16 bf16 f32", "f64($T)", "%r = fpext $T %a to f64"},
		{"narrow", "f16 bf16 f32", "$T(f64)", "%r = fptrunc f64 %a to $T"},
		{"extend.pair", "v2f16 v2bf16", "v2f32($T)", "%r = fpext $T %a to v2f32"},
		{"narrow.pair", "v2f16 v2bf16", "$T(v2f32)", "%r = fptrunc v2f32 %a to $T"},
		{"copysign.narrow", "f16 bf16 f32", "$T($T,f64)",
			"%x = fptrunc f64 %b to $T; %r = call $T @llvm.copysign($T %a, $T %x)"},
		{"copysign.wide", "f32 f64", "$T($T,f16)",
			"%x = fpext f16 %b to $T; %r = call $T @llvm.copysign($T %a, $T %x)"},
	},
)}

var flushFamily = family{
	name: "flush", attributes: flushDenormals + ` "amdgpu-ieee"="false"`, forms: allForms, operations: modeSensitive,
}

var strictFamily = family{name: "strict", attributes: "strictfp", forms: allForms, operations: slices.Concat(
	constrained("fadd fsub fmul", nativeFloats, "$T($T,$T,"+roundAndTrap+")"),
	constrained("fma", nativeFloats, "$T($T,$T,$T,"+roundAndTrap+")"),
	constrained("ldexp", scalarFloats, "$T($T,i32,"+roundAndTrap+")"),
	constrained("fptrunc", "f32", "$T(f64,"+roundAndTrap+")"),
	constrained("fpext", "f32 f64", `$T(f16,metadata=!"fpexcept.strict")`),
)}

func constrained(names, types, signature string) []operation {
	return intrinsics("llvm.experimental.constrained.", names, types, signature)
}

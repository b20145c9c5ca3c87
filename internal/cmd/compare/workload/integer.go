package workload

import "slices"

const (
	integers       = "i16 i32 i64 v2i16"
	scalarIntegers = "i16 i32 i64"

	unary   = "$T($T)"
	binary  = "$T($T,$T)"
	ternary = "$T($T,$T,$T)"
)

var integerFamily = family{name: "int", forms: allForms, operations: slices.Concat(
	each("add sub mul and or xor shl lshr ashr", operation{"$O", integers, binary, "%r = $O $T %a, %b"}),
	each("add mul ashr", operation{"$O", "i8 v4i8 i128", binary, "%r = $O $T %a, %b"}),
	each("udiv srem", operation{"$O", scalarIntegers, binary, "%r = $O $T %a, %b"}),
	generic("smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat", integers, binary),
	generic("ctpop bswap bitreverse", integers, unary),
	generic("abs ctlz cttz", integers, "$T($T,i1=false)"),
	generic("ctlz/nonzero cttz/nonzero", "i32 i64", "$T($T,i1=true)"),
	generic("fshl fshr", scalarIntegers, ternary),
	generic("scmp ushl.sat", "i32", binary),
	each("uadd usub sadd ssub umul smul", operation{"$O.overflow", "i32 i64", binary,
		"%s = call {$T, i1} @llvm.$O.with.overflow($T %a, $T %b); %x = extractvalue {$T, i1} %s, 0; " +
			"%o = extractvalue {$T, i1} %s, 1; %r = select i1 %o, $T 77, $T %x"}),
	each("zext sext", operation{"mulhi.$O", scalarIntegers, binary,
		"%x = $O $T %a to $W; %y = $O $T %b to $W; %m = mul $W %x, %y; " +
			"%v = bitcast $W %m to <2 x $T>; %r = extractelement <2 x $T> %v, i32 1"}),
	each("zext sext", operation{"mad.wide.$O", "i16 i32", "$W($T,$T,$W)",
		"%x = $O $T %a to $W; %y = $O $T %b to $W; %m = mul $W %x, %y; %r = add $W %m, %c"}),
	each("zext sext",
		operation{"mul.wide.$O", "i32", "$W($T,$T)", "%x = $O $T %a to $W; %y = $O $T %b to $W; %r = mul $W %x, %y"}),
	each("zext sext", operation{"mad24.$O", "i32 i64", "$T($T,i32,i32)",
		"%p = trunc i32 %b to i24; %q = trunc i32 %c to i24; %x = $O i24 %p to $T; %y = $O i24 %q to $T; %m = mul " +
			"$T %x, %y; %r = add $T %m, %a"}),
	each("add sub", operation{"$O.carry", "i32 i64", ternary,
		"%k = icmp ult $T %a, %c; %z = zext i1 %k to $T; %x = $O $T %a, %b; %r = $O $T %x, %z"}),
	each("add mul shl xor", operation{"$O.add", integers, ternary, "%x = $O $T %a, %c; %r = add $T %x, %b"}),
	each("or and shl", operation{"$O.or", "i32 i64", ternary, "%x = $O $T %a, %c; %r = or $T %x, %b"}),
	each("xor shl", operation{"add.$O", "i32", ternary, "%x = add $T %a, %b; %r = $O $T %x, %c"}),
	each("and or xor", operation{"$O.not", "i16 i32 i64", binary, "%x = xor $T %a, #-1; %r = $O $T %x, %b"}),
	each("and or", operation{"not.$O", "i32 i64", binary, "%x = $O $T %a, %b; %r = xor $T %x, #-1"}),
	each("smin smax umin umax", operation{"$O3", "i16 i32", ternary,
		"%x = call $T @llvm.$O($T %a, $T %b); %r = call $T @llvm.$O($T %x, $T %c)"}),
	each("s u", operation{"$Omed3", "i16 i32", unary,
		"%x = call $T @llvm.$Omax($T %a, $T 3); %r = call $T @llvm.$Omin($T %x, $T 300)"}),
	each("s u", operation{"$Ominmax", "i32", ternary,
		"%x = call $T @llvm.$Omin($T %a, $T %b); %r = call $T @llvm.$Omax($T %x, $T %c)"}),
	each("1 8 15", operation{"sext.inreg$O", integers, unary, "%x = shl $T %a, #$O; %r = ashr $T %x, #$O"}),
	each("32 48 56 63", operation{"sext.inreg$O", "i64", unary, "%x = shl $T %a, #$O; %r = ashr $T %x, #$O"}),
	each("zext sext", operation{"$O.from", "i1 i8 i16 i32", "i64($T)", "%r = $O $T %a to i64"}),
	each("zext sext", operation{"$O.double", "i8 i16 v2i8 v2i16 v4i8", "$W($T)", "%r = $O $T %a to $W"}),
	[]operation{
		{"trunc", "i16 i32 v2i16 v4i8 v4i16", "$T($W)", "%r = trunc $W %a to $T"},
		{"xor3", "i32 i64", ternary, "%x = xor $T %a, %b; %r = xor $T %x, %c"},
		{"bfi", integers, ternary, "%x = xor $T %b, %c; %y = and $T %x, %a; %r = xor $T %y, %c"},
		{"bfe", integers, unary, "%x = lshr $T %a, #5; %r = and $T %x, #127"},
		{"bfe.variable", "i32 i64", ternary,
			"%m = shl $T 1, %c; %k = add $T %m, -1; %x = lshr $T %a, %b; %r = and $T %x, %k"},
		{"bfm", "i32 i64", binary, "%m = shl $T 1, %a; %k = add $T %m, -1; %r = shl $T %k, %b"},
		{"rotate", "i32 i64", binary, "%r = call $T @llvm.fshl($T %a, $T %a, $T %b)"},
		{"ctpop.add", "i32", binary, "%x = call $T @llvm.ctpop($T %a); %r = add $T %x, %b"},
		{"sad", "i16 i32", ternary, "%x = call $T @llvm.umax($T %a, $T %b); %y = call $T @llvm.umin($T %a, $T %b); " +
			"%z = sub $T %x, %y; %r = add $T %z, %c"},
		{"bytes", "i32", binary,
			"%x = and $T %a, 16711935; %s = lshr $T %b, 8; %y = and $T %s, 65280; %r = or $T %x, %y"},
		{"clamp.narrow", "i64", "i16($T)", "%x = call $T @llvm.smax($T %a, $T -32768); %y = call $T @llvm.smin($T " +
			"%x, $T 32767); %r = trunc $T %y to i16"},
		{"freeze", "i1 i32 v2i64", unary, "%r = freeze $T %a"},
		{"ptrmask", "", "p1(p1,i64)", "%r = call p1 @llvm.ptrmask(p1 %a, i64 %b)"},
	},
)}

var booleanFamily = family{name: "bool", forms: allForms, operations: slices.Concat(
	each("eq ne ult ule ugt uge slt sle sgt sge", operation{"icmp.$O", scalarIntegers, "i32(i32,$T,$T)",
		"%k = icmp $O $T %b, %c; %r = select i1 %k, i32 %a, i32 9"}),
	each("oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno", operation{"fcmp.$O", scalarFloats, "i32($T,$T)",
		"%k = fcmp $O $T %a, %b; %r = zext i1 %k to i32"}),
	each("and or xor add", operation{"$O", "i32", ternary,
		"%x = icmp slt $T %a, %b; %y = icmp ne $T %b, %c; %k = $O i1 %x, %y; %r = sext i1 %k to $T"}),
	each("eq slt", operation{"compare.$O", "", "i1(i1,i1)", "%r = icmp $O i1 %a, %b"}),
	each("uitofp sitofp",
		operation{"$O", scalarFloats, "$T(i32,i32)", "%k = icmp ult i32 %a, %b; %r = $O i1 %k to $T"}),
	each("fptoui fptosi", operation{"$O", scalarFloats, "i1($T)", "%r = $O $T %a to i1"}),
	[]operation{
		{"select", "i1 i16 i64 f16 bf16 f32 f64 v2f16 v3i32 v4f32 p3", "$T(i32,$T,$T)",
			"%k = icmp sgt i32 %a, 7; %r = select i1 %k, $T %b, $T %c"},
		{"select.lanes", "v2i16 v4i32", ternary, "%k = icmp ult $T %a, %b; %r = select $B %k, $T %b, $T %c"},
		{"select.modifiers", scalarFloats, "$T(i1,$T,$T)",
			"%x = fneg $T %b; %y = call $T @llvm.fabs($T %c); %r = select i1 %a, $T %x, $T %y"},
		{"trunc", scalarIntegers, binary, "%k = trunc $T %a to i1; %r = select i1 %k, $T %b, $T 0"},
		{"not", "", "i1(i1)", "%r = xor i1 %a, true"},
		{"mask", "", "i8(v8i16,v8i16)", "%k = icmp eq v8i16 %a, %b; %r = bitcast v8i1 %k to i8"},
		{"branch", "i32 i64", binary, "%k = icmp ult $T %a, %b; br i1 %k, label %then, label %end; " +
			"then:; store volatile $T %a, p3 null; br label %end; end:; %r = phi $T [%a, %0], [3, %then]"},
		{"branch.float", scalarFloats, "i1($T,$T)", "%k = fcmp olt $T %a, %b; br i1 %k, label %then, label %end; " +
			"then:; %x = load volatile $T, p3 null; %y = fcmp une $T %x, %a; br label %end; end:; %r = phi i1 " +
			"[false, %0], [%y, %then]"},
		{"loop", "i16 i32 i64", "i1($T,$T)",
			"br label %loop; loop:; %i = phi $T [%a, %0], [%n, %loop]; %o = phi i1 [true, %0], [%r, %loop]; " +
				"store volatile $T %i, p3 null; %r = xor i1 %o, true; %n = add $T %i, 3; %k = icmp slt $T %n, %b; br " +
				"i1 %k, label %loop, label %end; end:"},
	},
)}

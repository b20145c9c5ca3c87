package workload

import (
	"fmt"
	"slices"
	"strings"
)

const (
	writablePointers = "p0 p1 p3 p5"
	accessTypes      = "i8 i16 i32 i64 v3i32 v4i32"
)

// offsets straddles the limits of each generation's immediate offset fields.
var offsets = []int{-8388612, -4100, -4096, -8, 1020, 1024, 2044, 2048, 4092, 4096, 65532, 65536, 1048572, 1048576,
	8388608}

var memoryFamily = family{
	name:  "memory",
	forms: []operandForm{divergent, kernelArguments, firstUniform},
	operations: slices.Concat(
		each(writablePointers+" p4",
			operation{"load.$O", accessTypes, "$T($O,i32)", indexed + "%r = load $T, $O %p, align 16"}),
		each("p1 p4 p6", operation{"load.wide.$O", "v8i32 v16i32", "$T($O)", "%r = load $T, $O %a, align 4"}),
		each(writablePointers,
			operation{"store.$O", accessTypes, "void($O,i32,$T)", indexed + "store $T %c, $O %p, align 16"}),
		each(writablePointers,
			operation{"unaligned.$O", "i32 i64 v3i32 v4i32", "void($O,$O)", copiesAtEachAlignment()}),
		each(writablePointers,
			operation{"offsets.$O", "i32 i64", "void($O,$T)", atEachOffset("store volatile $T %b, $O %p$N")}),
		each(writablePointers+" p4 p6", operation{"load.offsets.$O", "", "void($O,p3)",
			atEachOffset("%x$N = load i32, $O %p$N; store volatile i32 %x$N, p3 %b")}),
		each(writablePointers+" p4",
			operation{"sextload.$O", "i1 i8 i16", "i32($O)", "%x = load $T, $O %a; %r = sext $T %x to i32"}),
		each("p0 p1 p3", operation{"d16.$O", "i8 i16", "v2i16($O,v2i16)",
			"%x = load volatile $T, $O %a; %s = sext $T %x to i32; %h = trunc i32 %s to i16; %r = insertelement " +
				"v2i16 %b, i16 %h, i32 1; " +
				"%y = extractelement v2i16 %b, i32 1; %z = zext i16 %y to i32; %t = trunc i32 %z to $T; store " +
				"volatile $T %t, $O %a"}),
		each("p0 p1 p3", operation{"atomic.$O", "i8 i16 f32 i64", "$T($O,$T)",
			"%r = load atomic $T, $O %a acquire, align 8; store atomic $T %b, $O %a syncscope(\"agent\") release, " +
				"align 8"}),
		each("p1 p3", operation{"nontemporal.$O", "i32", "void($O,$O)",
			"%x = load $T, $O %a, !nontemporal !{i32 1}; store $T %x, $O %b, !nontemporal !{i32 1}"}),
		each("singlethread wavefront workgroup agent one-as", operation{"fence.$O", "", "void()",
			`fence syncscope("$O") acquire; fence syncscope("$O") release; fence syncscope("$O") seq_cst`}),
		each("p1 p3 p4 p5", operation{"to.flat.$O", "", "p0($O)", "%r = addrspacecast $O %a to p0"}),
		each("p3 p5 p6", operation{"from.flat.$O", "", "$O(p0)", "%r = addrspacecast p0 %a to $O"}),
		each("p1 p3 p5", operation{"memcpy.$O", "", "void($O,p1)",
			"call void @llvm.memcpy($O align 4 %a, p1 align 2 %b, i64 39, i1 false)"}),
		generic("memset", "p1 p3", "void($T,i8,i32,i1=false)"),
		generic("memmove", "p0", "void($T,$T,i64,i1=false)"),
		generic("prefetch", "p0 p1 p4", "void($T,i32=0,i32=3,i32=1)"),
		[]operation{
			{"invariant", "i8 i16 i32 v3i32", "$T(p1)", "%r = load $T, p1 %a, align 4, !invariant.load !{}"},
			{"fat.pointer", "i8 i32 v4f32", "$T(p8,i32)",
				"%f = addrspacecast p8 %a to p7; %p = getelementptr $T, p7 %f, i32 %b; %r = load $T, p7 %p; store " +
					"$T zeroinitializer, p7 %f"},
		},
	),
}

// indexed makes %p from the base %a, the unsigned byte offset %b and a small constant.
const indexed = "%z = zext i32 %b to i64; %q = getelementptr inbounds i8, $O %a, i64 %z; %p = getelementptr " +
	"inbounds i8, $O %q, i64 48; "

func copiesAtEachAlignment() string {
	var statements []string
	for _, align := range []int{1, 2, 4, 8} {
		statements = append(statements, fmt.Sprintf(
			"%%p%[1]d = getelementptr i8, $O %%a, i32 %[2]d; %%x%[1]d = load volatile $T, $O %%p%[1]d, align %[1]d; "+
				"store volatile $T %%x%[1]d, $O %%b, align %[1]d", align, 129*align))
	}
	return strings.Join(statements, "; ")
}

// atEachOffset repeats an access through %p$N, which is %a plus the Nth offset.
func atEachOffset(access string) string {
	var statements []string
	for i, offset := range offsets {
		statement := fmt.Sprintf("%%p$N = getelementptr inbounds i8, $O %%a, i32 %d; %s", offset, access)
		statements = append(statements, strings.ReplaceAll(statement, "$N", fmt.Sprint(i)))
	}
	return strings.Join(statements, "; ")
}

const (
	bufferTypes = "i8 i16 f32 v2i32 v3f32 v4i32 v4f16"
	formatTypes = "f32 v2f32 v3f32 v4f32 f16 v2f16 v3f16 v4f16"
)

// The divergent forms give the resource and scalar offset in VGPRs, which calls for a waterfall loop.
var bufferFamily = family{
	name:  "buffer",
	forms: []operandForm{divergent, kernelArguments, firstUniform, inlineOperand},
	operations: slices.Concat(
		amdgcn("raw.ptr.buffer.load", bufferTypes, "$T(p8,i32,i32=0,i32=0)"),
		amdgcn("raw.ptr.buffer.store", bufferTypes, "void($T,p8,i32,i32=0,i32=1)"),
		amdgcn("raw.buffer.load raw.atomic.buffer.load raw.buffer.load.format", "f32", "$T(v4i32,i32,i32,i32=3)"),
		amdgcn("struct.ptr.buffer.load struct.ptr.atomic.buffer.load", "i16 v4i32", "$T(p8,i32,i32,i32=64,i32=0)"),
		amdgcn("struct.buffer.store", "i8 v2f32", "void($T,v4i32,i32,i32=4100,i32,i32=2)"),
		amdgcn("struct.ptr.buffer.load.format", formatTypes, "$T(p8,i32,i32=8,i32=0,i32=0)"),
		amdgcn("raw.ptr.buffer.store.format", formatTypes, "void($T,p8,i32,i32=0,i32=0)"),
		amdgcn("raw.ptr.tbuffer.load", formatTypes, "$T(p8,i32,i32=0,i32=22,i32=0)"),
		amdgcn("struct.ptr.tbuffer.store", formatTypes, "void($T,p8,i32,i32,i32=0,i32=22,i32=1)"),
		amdgcn("struct.tbuffer.load", "v4i32", "$T(v4i32,i32,i32,i32,i32=22,i32=0)"),
		amdgcn("raw.tbuffer.store", "i32", "void($T,v4i32,i32=16,i32,i32=22,i32=0)"),
		amdgcn("s.buffer.load", "i8 i16 i32 v2i32 v3i32 v4f32 v8i32 v16f32", "$T(v4i32,i32,i32=0)"),
		amdgcn("raw.ptr.buffer.load.lds", "", "void(p8,p3,i32=4,i32,i32=0,i32=16,i32=0)"),
		amdgcn("struct.ptr.buffer.load.lds", "", "void(p8,p3,i32=2,i32,i32,i32=0,i32=0,i32=0)"),
		amdgcn("raw.ptr.buffer.load.lds/byte", "", "void(p8,p3,i32=1,i32=0,i32,i32=0,i32=1)"),
		amdgcn("struct.ptr.buffer.load.lds/index", "", "void(p8,p3,i32=4,i32,i32=0,i32=0,i32=0,i32=0)"),
		each("i8 i16 i32 v3i32", operation{"raw.status.$O", "", "$O(p8,i32)",
			"%x = call {$O, i32} @llvm.amdgcn.raw.ptr.buffer.load(p8 %a, i32 %b, i32 0, i32 0); " +
				"%s = extractvalue {$O, i32} %x, 1; store i32 %s, p3 null; %r = extractvalue {$O, i32} %x, 0"}),
		amdgcn("make.buffer.rsrc", "", "p8(p1,i16,i64,i32)"),
		amdgcn("s.buffer.prefetch.data", "", "void(p8,i32=128,i32)"),
		each("12 4096 2097152", operation{"s.buffer.load.offset$O", "", "i32(v4i32,i32)",
			"%o = add nuw i32 %b, $O; %r = call i32 @llvm.amdgcn.s.buffer.load(v4i32 %a, i32 %o, i32 0)"}),
		[]operation{{"status", "i32 v4f32", "$T(p8,i32)",
			"%x = call {$T, i32} @llvm.amdgcn.struct.ptr.buffer.load.format(p8 %a, i32 %b, i32 0, i32 0, i32 0); " +
				"%s = extractvalue {$T, i32} %x, 1; store i32 %s, p3 null; %r = extractvalue {$T, i32} %x, 0"}},
	),
}

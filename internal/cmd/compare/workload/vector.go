package workload

import (
	"fmt"
	"slices"
	"strings"
)

const vectors = "v4i8 v2i16 v3f16 v4f16 v8i16 v16bf16 v32i16 v2f32 v3i32 v4i32 v5f32 v6i32 v7i32 v8f32 " +
	"v9i32 v10f32 v11i32 v12f32 v16i32 v32f32 v2i64 v3f64 v4f64 v8i64 v16f64"

// An index is %b-4 or %c-4, so that the constant forms pick lane 1 and the others have an offset to fold.
var vectorFamily = family{
	name:  "vector",
	forms: []operandForm{divergent, kernelArguments, lastUniform, inlineOperand},
	operations: slices.Concat(
		shuffles("v2i16 v2f32", "0,2 1,3 1,2 3,0"),
		shuffles("v4i8 v4f16 v4i32 v4f64", "0,1,4,5 7,2,5,0"),
		shuffles("v8i16 v8f32 v16i32", "4,5,6,7 9,3,8"),
		shuffles("v4f16 v4i32", "0,1,2,3,4,5,6,7"),
		generic("vector.reduce.add vector.reduce.umax", "v4i8 v8i16 v4i32", "$E($T)"),
		[]operation{
			{"extract", vectors, "$E($T,i32)", "%x = add i32 %b, -4; %r = extractelement $T %a, i32 %x"},
			{"insert", vectors, "$T($T,$E,i32)", "%x = add i32 %c, -4; %r = insertelement $T %a, $E %b, i32 %x"},
			{"build", "v2i16 v2f16 v2bf16 v4i16 v2f32 v3i32 v2f64", "$T($E,$E)",
				"%x = insertelement $T zeroinitializer, $E %a, i32 0; %r = insertelement $T %x, $E %b, i32 1"},
			{"build.high", "v2i16 v2f16 v2i32", "$T($E)", "%r = insertelement $T poison, $E %a, i32 1"},
			{"build.low", "v2i16 v4f16 v4i32", "$T($E)", "%r = insertelement $T poison, $E %a, i32 0"},
			{"bitcast", "v8i8 v4bf16 v2f32", "f64($T)", "%x = bitcast $T %a to f64; %r = fadd f64 %x, 1.0"},
			{"phi", "v3i16 v5f32 v4f64 v32f32", "$T($T,i32)",
				"%k = icmp eq i32 %b, 0; br i1 %k, label %then, label %end; " +
					"then:; %x = load volatile $T, p1 null; br label %end; end:; %r = phi $T [%a, %0], [%x, %then]"},
		},
	),
}

// shuffles gives a row for each mask, a comma-separated list of lanes.
func shuffles(types, masks string) []operation {
	var rows []operation
	for mask := range strings.FieldsSeq(masks) {
		lanes := strings.Split(mask, ",")
		rows = append(rows, operation{
			"shuffle" + mask, types, fmt.Sprintf("<%d x $E>($T,$T)", len(lanes)),
			fmt.Sprintf("%%r = shufflevector $T %%a, $T %%b, v%di32 <i32 %s>", len(lanes),
				strings.Join(lanes, ", i32 ")),
		})
	}
	return rows
}

package workload

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// longBlockSteps each compute %v$N from the previous value, $A, and an older one, $B.
var longBlockSteps = []string{
	"%v$N = add i32 $A, $B",
	"%m$N = mul i32 $A, $B; %v$N = sub i32 %m$N, $K",
	"%s$N = lshr i32 $B, $K; %v$N = xor i32 %s$N, $A",
	"%x$N = bitcast i32 $A to float; %y$N = bitcast i32 $B to float; " +
		"%f$N = call float @llvm.fma(float %x$N, float %y$N, float 0.5); %v$N = bitcast float %f$N to i32",
	"%i$N = zext i32 $B to i64; %p$N = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %i$N; " +
		"%l$N = load i32, ptr addrspace(1) %p$N; %v$N = add i32 %l$N, $A",
}

// longBlockSource is a kernel of one basic block, which shows how selection time grows with size.
func longBlockSource(name string, steps int) Source {
	return fixedSource(name, func() []Module { return []Module{{name, longBlock(steps)}} })
}

func longBlock(steps int) string {
	const reach = 24 // how far back an operand may lie, which bounds register pressure
	random := rand.New(rand.NewPCG(1, uint64(steps)))
	var ir strings.Builder
	ir.WriteString("define amdgpu_kernel void @long_block(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias " +
		"%in) {\n" +
		"  %v0 = call i32 @llvm.amdgcn.workitem.id.x()\n")
	for n := 1; n <= steps; n++ {
		fill := strings.NewReplacer("; ", "\n  ", "$N", strconv.Itoa(n), "$K", strconv.Itoa(1+random.IntN(30)),
			"$A", fmt.Sprintf("%%v%d", n-1), "$B", fmt.Sprintf("%%v%d", n-1-random.IntN(min(n, reach))))
		fmt.Fprintf(&ir, "  %s\n", fill.Replace(longBlockSteps[random.IntN(len(longBlockSteps))]))
	}
	fmt.Fprintf(&ir, "  store i32 %%v%d, ptr addrspace(1) %%out\n  ret void\n}\n", steps)
	return ir.String()
}

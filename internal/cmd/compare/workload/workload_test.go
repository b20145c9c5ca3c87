package workload

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

func TestOperandForms(t *testing.T) {
	f := family{name: "f", forms: allForms, operations: []operation{{"sub", "v2i16", binary, "%r = sub $T %a, %b"}}}
	var got []string
	for _, module := range f.functions() {
		text := strings.ReplaceAll(module.IR, "<2 x i16>", "T")
		got = append(got, strings.Join(strings.Fields(text), " "))
	}
	want := []string{
		"define T @f_sub_v2i16.v(T %a, T %b) { %r = sub T %a, %b ret T %r }",
		"define amdgpu_kernel void @f_sub_v2i16.s(T %a, T %b, ptr addrspace(1) %out) { %r = sub T %a, %b store T " +
			"%r, ptr addrspace(1) %out ret void }",
		"define T @f_sub_v2i16.sv(T inreg %a, T %b) { %r = sub T %a, %b ret T %r }",
		"define T @f_sub_v2i16.vs(T %a, T inreg %b) { %r = sub T %a, %b ret T %r }",
		"define T @f_sub_v2i16.vk(T %a) { %r = sub T %a, splat (i16 -1234) ret T %r }",
		"define T @f_sub_v2i16.sk(T inreg %a) { %r = sub T %a, splat (i16 5) ret T %r }",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// One module holds them all, which also shows that no two functions share a name.
func TestGeneratedFunctionsAreValidIR(t *testing.T) {
	llvm := llvmtest.Require(t, "opt")
	var ir strings.Builder
	ir.WriteString(longBlock(100))
	for _, f := range families {
		for _, module := range f.functions() {
			ir.WriteString(module.IR)
		}
	}
	if _, err := llvm.Run(t.Context(), "opt", ir.String(), "-passes=verify", "-disable-output"); err != nil {
		t.Error(err)
	}
}

func TestSpecialiseDefinesControlVariables(t *testing.T) {
	const library = "@__oclc_ISA_version = external local_unnamed_addr addrspace(4) constant i32, align 4\n" +
		"@__oclc_wavefrontsize64 = external addrspace(4) constant i8, align 1\n" +
		"define linkonce_odr protected void @f()"
	const want = "@__oclc_ISA_version = internal addrspace(4) constant i32 9010\n" +
		"@__oclc_wavefrontsize64 = internal addrspace(4) constant i8 1\n" +
		"define void @f()"
	if diff := cmp.Diff(want, specialise(library, llvmtest.Target{CPU: "gfx90a"})); diff != "" {
		t.Error(diff)
	}
}

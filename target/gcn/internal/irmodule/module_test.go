package irmodule

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const sample = `source_filename = "a}.cl"
target triple = "amdgcn-amd-amdhsa"
%outer = type { i8, %"in ner", <3 x float> }
%"in ner" = type <{ i8, i32 }>
$f = comdat any
@lds = internal addrspace(3) global [4 x i32] poison, align 16, !absolute_symbol !1
@ext = external hidden addrspace(1) global i32
@"a\22b" = weak_odr protected addrspace(4) constant
   i16 7, section "mine", align 1
@alias = alias i8, getelementptr (i8, ptr @f, i64 4)
define protected amdgpu_kernel void @k(ptr addrspace(1) noalias align 4 captures(none) %0,
    ptr addrspace(4) byref(%outer) align 32 %"s t", <2 x half> inreg "amdgpu-hidden-argument" %v)
    local_unnamed_addr #0 !reqd_work_group_size !0 !kernel_arg_name !{!"x", null} {
  %slot = alloca { i32 }, addrspace(5) ; a comment with } and "
  fence syncscope("workgroup") acquire
  call void asm "}", ""()
  fence syncscope("agent") acquire
  fence syncscope("workgroup") release
  ret void
}
define linkonce_odr fastcc { i32, i32 } @f() noinline "a"="b" #1 comdat align 16 { unreachable }
declare !dbg !2 extern_weak range(i32 0, 4) i32 @g(i32, ...)
declare void @h()
attributes #0 = { norecurse memory(argmem: read) "amdgpu-flat-work-group-size"="1,64" "flag" }
attributes #1 = { nounwind }
!llvm.printf.fmts = !{!3, !3}
!3 = !{!"1:4:%d\0A"}
!0 = !{i32 64, i32 1, i32 1}
!1 = !{i32 32, i32 33}
!2 = distinct !DISubprogram(name: "g)", line: 1)
`

func mustParse(t testing.TB, text string) *Module {
	t.Helper()
	m, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestOutline(t *testing.T) {
	for _, text := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n")} {
		m := mustParse(t, text)
		k, f := m.Function("k"), m.Function("f")
		same(t, "k", k.Symbol, Symbol{"k", External, Protected, true})
		same(t, "f", f.Symbol, Symbol{"f", Weak, Default, true})
		same(t, "g", *m.Symbol("g"), Symbol{"g", ExternWeak, Default, false})
		same(t, "ext", *m.Symbol("ext"), Symbol{"ext", External, Hidden, false})
		same(t, "order", m.FunctionIndex("h"), 3)
		same(t, "conventions", k.Convention+" "+f.Convention, "amdgpu_kernel fastcc")
		same(t, "attributes", f.Attributes, Attributes{{"noinline", ""}, {"a", "b"}, {"nounwind", ""}})
		same(t, "group", k.Attributes[2], Attribute{"amdgpu-flat-work-group-size", "1,64"})
		same(t, "alignment", f.Align, 16)
		same(t, "scopes", m.SyncScopes, []string{"workgroup", "agent"})
		same(t, "allocas", k.Allocas(), []string{"slot"})
	}
}

func TestBodiesNameFunctionsOnlyInCode(t *testing.T) {
	m := mustParse(t, `define void @a() {
  call void asm "; @b() @", ""() ; @b() @llvm.lifetime.end.p5
  store ptr @b, ptr @ ; a bad name ends nothing
  call void @"c d"()
  ret void
}
define void @b() {
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %slot)
  call void @a ()
  ret void
}
declare void @"c d"()
`)
	same(t, "calls", fmt.Sprint(m.Calls()), "[[2] [0] []]")
	same(t, "lifetimes", []bool{m.Function("a").MarksLifetimes, m.Function("b").MarksLifetimes}, []bool{false, true})
}

func TestDetails(t *testing.T) {
	m := mustParse(t, sample)
	params, err := m.AppendParams(nil, m.Function("k"))
	if err != nil {
		t.Fatal(err)
	}
	same(t, "names", []string{params[0].Name, params[1].Name, params[2].Name}, []string{"", "s t", "v"})
	outer := params[1].ByRef
	same(t, "layout", []uint64{outer.Size, outer.Fields[1].Offset, outer.Fields[2].Offset}, []uint64{32, 1, 16})
	same(t, "hidden", params[2].IsHidden, true)

	size, _ := m.AppendAttached(nil, m.Function("k"), "reqd_work_group_size")
	same(t, "size", size[0].Value.Offset, 64)
	names, _ := m.AppendAttached(nil, m.Function("k"), "kernel_arg_name")
	same(t, "name", names[0].Text, "x")
	formats, _ := m.Named("llvm.printf.fmts")
	same(t, "format", formats[1][0].Text, "1:4:%d\n")
	lds, _ := m.Variable(m.Global("lds"))
	same(t, "LDS", fmt.Sprint(lds.IsFixed, lds.FixedAddress, lds.Undefined, lds.Align), "true 32 true 16")
	quoted, _ := m.Variable(m.Global(`a"b`))
	same(t, "section", fmt.Sprintf("%s %d %x", quoted.Section, quoted.Align, quoted.Bytes), "mine 1 0700")
	aliasee, _ := m.Aliasee(m.Alias("alias"))
	same(t, "aliasee", aliasee, Address{"f", 4})
}

var initialValues = map[string]string{
	`i32 -2`:                                        "feffffff",
	`i1 true`:                                       "01",
	`i24 -1`:                                        "ffffff",
	`i128 -2`:                                       "feffffffffffffffffffffffffffffff",
	`[1000 x i64] zeroinitializer`:                  "",
	`[4 x i8] c"a\5C\\\00"`:                         "615c5c",
	`float 0x3E33DE0600000000`:                      "30f09e31",
	`float 0x7FF4000000000000`:                      "0000a07f",
	`double -1.500000e+00`:                          "000000000000f8bf",
	`<2 x half> <half 0xH3C00, half 2.0>`:           "003c0040",
	`bfloat 0xR3F80`:                                "803f",
	`<3 x i1> <i1 true, i1 undef, i1 1>`:            "05",
	`<2 x i16> splat (i16 3)`:                       "03000300",
	`{ i8, i16 } { i8 1, i16 2 }`:                   "01000200",
	`<{ i8, i16 }> <{ i8 1, i16 2 }>`:               "010200",
	`ptr inttoptr (i32 -1 to ptr)`:                  "ffffffff00000000",
	`[2 x ptr] [ptr null, ptr @x]`:                  "[{8 8 {x 0}}]",
	`i32 add (i32 ptrtoint (ptr @x to i32), i32 4)`: "[{0 4 {x 4}}]",
	`ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3))`:               "ffffffff",
	`ptr getelementptr inbounds ({ i8, [4 x i32] }, ptr @x, i64 1, i32 1, i64 2)`: "[{0 8 {x 32}}]",
}

func TestInitialValues(t *testing.T) {
	for value, want := range initialValues {
		m := mustParse(t, "@v = global "+value)
		v, err := m.Variable(m.Global("v"))
		got := hex.EncodeToString(v.Bytes)
		if v.Pointers != nil {
			got += fmt.Sprint(v.Pointers)
		}
		if err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", value, got, err, want)
		}
	}
}

// readAll reads all that can be read of a module.
func readAll(text string) error {
	m, err := Parse(text)
	if err != nil {
		return err
	}
	note := func(_ any, failure error) {
		if err == nil {
			err = failure
		}
	}
	for i := range m.Functions {
		note(m.AppendParams(nil, &m.Functions[i]))
		note(m.AppendAttached(nil, &m.Functions[i], "reqd_work_group_size"))
		m.Functions[i].Allocas()
	}
	for i := range m.Globals {
		note(m.Variable(&m.Globals[i]))
	}
	for i := range m.Aliases {
		note(m.Aliasee(&m.Aliases[i]))
	}
	note(m.Named("llvm.printf.fmts"))
	return err
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"\ndefine void @f() {\n ret void":                                    "line 2 of the module: a function's body",
		"declare void @f()\ndeclare void @f()":                               "@f is declared twice",
		"%a = type { %b }\n%b = type [2 x %a]":                               "contains itself",
		"@v = global %missing zeroinitializer":                               "%missing is not defined",
		"@v = global [2 x i8] [i8 1]":                                        "has 1 elements, but its type has 2",
		"@v = global [1 x i8] [i64 1]":                                       "an element's type",
		"@v = global i8 1, align 3":                                          "not a power of two",
		"@v = global [99999999999999999 x i64] undef":                        "larger than the address space",
		"@v = global " + strings.Repeat("{", 999) + strings.Repeat("}", 999): "nested deeper",
		"@v = global ptr addrspacecast (ptr addrspace(3) @l to ptr)":         "known only at run time",
		"define void @f() !reqd_work_group_size !7 {}":                       "!7 is not defined",
		"hello": `found "hello"`,
	} {
		if err := readAll(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %s", text, err, want)
		}
	}
}

func TestCacheParsesOnce(t *testing.T) {
	var cache Cache
	first, _ := cache.Parse(sample)
	if again, _ := cache.Parse(strings.Clone(sample)); again != first {
		t.Error("the same text was parsed twice")
	}
	if other, _ := cache.Parse("declare void @f()"); len(other.Functions) != 1 {
		t.Error("another text gave the first one's module")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	for value := range initialValues {
		f.Add("@v = global " + value)
	}
	f.Fuzz(func(_ *testing.T, text string) { _ = readAll(text) })
}

func BenchmarkParse(b *testing.B) {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, "define float @f%d(float noundef %%0) local_unnamed_addr #0 {\n", i)
		text.WriteString(strings.Repeat("  %2 = fadd float %0, 1.000000e+00\n", 50) + "}\n")
	}
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		mustParse(b, text.String())
	}
}

package gcn_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/descriptor"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/examples"
)

func parseFunctions(t *testing.T, s *gcn.Selector, text string) []*dag.Function {
	t.Helper()
	functions, err := dag.Parse("k.dag", []byte(text), s.Ops())
	if err != nil {
		t.Fatal(err)
	}
	return functions
}

func compileObject(s *gcn.Selector, format gcn.Format, functions ...*dag.Function) (*gcn.Object, error) {
	object := new(gcn.Object)
	for _, f := range functions {
		compiled, err := s.CompileFunction(f, gcn.CompileOptions{Format: format})
		if err != nil {
			return nil, err
		}
		if err := object.Add(compiled); err != nil {
			return nil, err
		}
	}
	return object, nil
}

func writeObject(t *testing.T, s *gcn.Selector, format gcn.Format, functions ...*dag.Function) []byte {
	t.Helper()
	object, err := compileObject(s, format, functions...)
	if err != nil {
		t.Fatal(err)
	}
	return must(object.Append(nil, format))
}

// exported returns the address and the contents of a symbol that the loader sees.
func exported(t *testing.T, f *elf.File, name string) (address uint64, value []byte) {
	t.Helper()
	for _, s := range must(f.DynamicSymbols()) {
		if s.Name == name {
			home := f.Sections[s.Section]
			return s.Value, contents(home)[s.Value-home.Addr:][:s.Size]
		}
	}
	t.Fatalf("the object does not export %s", name)
	return 0, nil
}

func TestDescriptorLeadsToTheCode(t *testing.T) {
	s := must(gcn.NewSelector(gcn.Config{CPU: "gfx1030"}))
	f := openELF(must(s.Compile(must(examples.Saxpy(s)), must(examples.Reduce(s)))))
	for name, ldsBytes := range map[string]uint32{"saxpy": 0, "reduce": 4 * examples.GroupSize} {
		entry, _ := exported(t, f, name)
		address, value := exported(t, f, name+".kd")
		d := descriptor.Descriptor(value)
		if got := address + binary.LittleEndian.Uint64(d[descriptor.EntryOffset:]); got != entry || entry%256 != 0 {
			t.Errorf("%s is at %#x, and its descriptor leads to %#x", name, entry, got)
		}
		if got := d.Get(descriptor.LDSBytes); got != ldsBytes {
			t.Errorf("%s has %d bytes of LDS, want %d", name, got, ldsBytes)
		}
	}
}

// callers returns two kernels and their callees. One kernel reaches functions that call each other.
func callers(s *gcn.Selector) (functions []*dag.Function) {
	result := []dag.Type{dag.I32}
	for _, f := range [][2]string{{"bounded", "middle"}, {"unbounded", "ping"}} {
		b := kernel.New(s, f[0], kernel.Options{})
		b.Store(b.GlobalArray("result", dag.I32, 1, nil), b.Call(f[1], result, b.ItemID(kernel.X))[0])
		functions = append(functions, must(b.Finish()))
	}
	for _, f := range [][]string{{"ping", "pong"}, {"pong", "ping", "middle"}, {"middle", "leaf", "leaf"}, {"leaf"}} {
		b := kernel.NewFunction(s, f[0], 0)
		v := b.Param("v", dag.I32)
		for _, callee := range f[1:] {
			v = b.Op(dag.Add, v, b.Call(callee, result, v)[0])
		}
		b.Return(v)
		functions = append(functions, must(b.Finish()))
	}
	return functions
}

func TestOnlyRecursionMakesTheStackDynamic(t *testing.T) {
	s := must(gcn.NewSelector(gcn.Config{CPU: "gfx1100"}))
	kernels := must(must(compileObject(s, gcn.HSACO, callers(s)...)).Kernels())
	if len(kernels) != 2 {
		t.Fatalf("there are %d kernels, want 2", len(kernels))
	}
	for _, k := range kernels {
		if k.DynamicStack != (k.Name == "unbounded") || k.ScratchBytes == 0 {
			t.Errorf("%s has %d bytes of stack, and DynamicStack is %t", k.Name, k.ScratchBytes, k.DynamicStack)
		}
	}
}

// Run this with -race too.
func TestCompileIsConcurrentAndDeterministic(t *testing.T) {
	var selectors []*gcn.Selector
	var functions [][]*dag.Function
	var want [][]byte
	for _, cpu := range []string{"gfx942", "gfx1100"} {
		s := must(gcn.NewSelector(gcn.Config{CPU: cpu}))
		built := []*dag.Function{must(examples.Sort(s)), must(examples.Saxpy(s)), must(examples.Histogram(s))}
		for count := range built {
			selectors, functions = append(selectors, s), append(functions, built[count:])
			want = append(want, writeObject(t, s, gcn.HSACO, built[count:]...))
		}
	}
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for round := range 2 * len(want) {
				i := (worker + round) % len(want)
				if got, err := selectors[i].Compile(functions[i]...); err != nil || !bytes.Equal(got, want[i]) {
					t.Errorf("object %d differs from the first of its kind; error: %v", i, err)
				}
			}
		})
	}
	group.Wait()
}

const (
	ends    = "\n  t9: ch = AMDGPUISD::ENDPGM t0\n"
	returns = "\n  t9: ch = AMDGPUISD::RET_GLUE t0\n"
	// captured is the least that a kernel with a module needs, for gfx1200.
	captured = `function @k amdgpu_kernel
  | machineFunctionInfo: { argumentInfo: { workItemIDX: { reg: '$vgpr0' } } }` + ends
)

// withModule returns IR as the module of the functions that follow.
func withModule(ir string) string { return "module\n| " + strings.ReplaceAll(ir, "\n", "\n| ") + "\n" }

const definesK = "define amdgpu_kernel void @k() {\n ret void\n}"

// kernelWith returns a captured kernel whose module also has the given lines.
func kernelWith(ir string) string { return withModule(definesK+"\n"+ir) + captured }

func TestCompileRefuses(t *testing.T) {
	refuses := func(config gcn.Config, text, want string) {
		t.Helper()
		s := must(gcn.NewSelector(config))
		_, err := s.Compile(parseFunctions(t, s, text)...)
		placed, ok := errors.AsType[*dag.Error](err)
		if !ok || placed.File != "k.dag" || !strings.Contains(placed.Msg, want) {
			t.Errorf("got %v, want an error in k.dag with %q", err, want)
		}
	}
	refuses(gcn.Config{CPU: "gfx803"}, "function @f"+returns, "does not support gfx803")
	refuses(gcn.Config{CPU: "gfx1010"}, "function @f"+returns, "select --emit mir")
	refuses(gcn.Config{CPU: "gfx1100", Triple: "amdgcn-amd-amdpal"}, "function @f"+returns, "triple amdgcn-amd-amdpal")

	withFields := func(fields string) string { return strings.Replace(kernelWith(""), "work", fields+"work", 1) }
	const (
		version4 = "!llvm.module.flags = !{!0}\n" + `!0 = !{i32 1, !"amdhsa_code_object_version", i32 400}`
		formats  = "!llvm.printf.fmts = !{!0}\n" + `!0 = !{!"1:0:a"}`
	)
	for want, text := range map[string]string{
		"the calling convention amdgpu_cs": "function @f amdgpu_cs" + ends,
		"@f is defined twice":              "function @f" + returns + "function @f" + returns,
		"name of its descriptor":           "function @k amdgpu_kernel" + ends + "function @k.kd" + returns,
		"passes a value in VCC":            "function @f\n  livein $vcc" + returns,
		"runs off the end":                 "t1: i32 = add undef:i32, Constant:i32<1>",
		"give it param lines":              "function @k amdgpu_kernel\n  livein $sgpr0 %0" + ends,
		"does not define it":               withModule("declare void @k()") + captured,
		"line 4 of the module":             kernelWith("@v = global [2 x i8] [i8 1]"),
		"inline assembly":                  kernelWith(`module asm "s_nop 0"`),
		"@far is not defined":              kernelWith("@v = global ptr @far\ndeclare void @far()"),
		"32 bits cannot hold":              kernelWith("@v = global i32 ptrtoint (ptr @v to i32)"),
		"or to itself":                     kernelWith("@a = alias i8, ptr @b\n@b = alias i8, ptr @a"),
		"pass the limit":                   kernelWith("@v = constant [2000000000 x i8] zeroinitializer"),
		"zero byte":                        kernelWith(`@"a\00" = global i8 0`),
		"cannot have an initial value":     kernelWith("@v = addrspace(3) global i8 1"),
		"code object version 4":            kernelWith(version4),
		"not 70000":                        withFields("ldsSize: 70000, "),
		"puts that at $sgpr0":              withFields("dispatchPtr: { reg: '$sgpr4_sgpr5' }, "),
		"printf": kernelWith(formats) +
			withModule("define void @f() { ret void }\n"+formats) + "function @f" + returns,
	} {
		refuses(gcn.Config{CPU: "gfx1200"}, text, want)
	}
}

func TestUndefinedSymbolIsARelocationInAnObjectFile(t *testing.T) {
	s := must(gcn.NewSelector(gcn.Config{CPU: "gfx1200"}))
	functions := parseFunctions(t, s, kernelWith("@v = global ptr @far\ndeclare void @far()"))
	view := symbolView(writeObject(t, s, gcn.Relocatable, functions...))
	if !strings.Contains(view["@v"], "0: type 3 to far+0") || !strings.HasPrefix(view["@far"], "undefined") {
		t.Errorf("@v is %q and @far is %q", view["@v"], view["@far"])
	}
}

func TestModulesAreJoinedAsALinkerWould(t *testing.T) {
	s := must(gcn.NewSelector(gcn.Config{CPU: "gfx1200"}))
	module := func(function, linkage string, value int) string {
		return withModule(fmt.Sprintf(`define void @%s() { ret void }
@own = internal constant i8 %d
@shared = %s protected global i8 %[2]d
@%[1]s.to = protected global ptr @own`, function, value, linkage)) + "function @" + function + returns
	}
	functions := parseFunctions(t, s, module("a", "weak", 1)+module("b", "", 2)+module("c", "weak", 3))
	f := openELF(must(s.Compile(functions...)))
	if _, value := exported(t, f, "shared"); value[0] != 2 {
		t.Errorf("@shared is %d, want the 2 of the definition that is not weak", value[0])
	}
	pointers, constants := make([]elf.Rela64, 3), f.Section(".rodata")
	must(binary.Decode(contents(f.Section(".rela.dyn")), binary.LittleEndian, pointers))
	for i, pointer := range pointers {
		if got := contents(constants)[uint64(pointer.Addend)-constants.Addr]; int(got) != i+1 {
			t.Errorf("module %d reaches the @own of module %d", i+1, got)
		}
	}
	_, err := must(compileObject(s, gcn.Assembly, functions...)).Append(nil, gcn.Assembly)
	if err == nil || !strings.Contains(err.Error(), "two modules have a @own") {
		t.Errorf("as assembly, got %v", err)
	}
}

func TestTargetIDComesFromTheModule(t *testing.T) {
	ir := withModule(`define void @f() "target-features"="+dpp,-xnack,+sramecc" { ret void }`)
	for cpu, want := range map[string]string{"gfx90a": ":sramecc+:xnack-", "gfx90a:xnack+": ":sramecc+:xnack+"} {
		s := must(gcn.NewSelector(gcn.Config{CPU: cpu}))
		file := must(s.Compile(parseFunctions(t, s, ir+"function @f"+returns)...))
		if !bytes.Contains(file, []byte("gfx90a"+want)) {
			t.Errorf("for %s, the metadata lacks %s", cpu, want)
		}
	}
}

func TestObjectRefuses(t *testing.T) {
	compile := func(cpu string) *gcn.Compiled {
		s := must(gcn.NewSelector(gcn.Config{CPU: cpu}))
		return must(s.CompileFunction(must(examples.Saxpy(s)), gcn.CompileOptions{}))
	}
	expect := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	var object gcn.Object
	_, err := object.Append(nil, gcn.HSACO)
	expect(err, "no function")
	if err := object.Add(compile("gfx1100")); err != nil {
		t.Fatal(err)
	}
	expect(object.Add(compile("gfx1101")), "compile it separately")
	_, err = object.Append(nil, gcn.Assembly)
	expect(err, "not compiled with the format asm")
}

func TestPrintAfter(t *testing.T) {
	s := must(gcn.NewSelector(gcn.Config{CPU: "gfx1100"}))
	var log strings.Builder
	must(s.CompileFunction(must(examples.Saxpy(s)), gcn.CompileOptions{PrintAfter: "all", Log: &log}))
	for _, pass := range gcn.Passes() {
		if !strings.Contains(log.String(), "; @saxpy after "+pass+"\nbb.0:") {
			t.Errorf("nothing is printed after %s", pass)
		}
	}
	_, err := s.CompileFunction(must(examples.Saxpy(s)), gcn.CompileOptions{PrintAfter: "alocate", Log: &log})
	if err == nil || !strings.Contains(err.Error(), "the passes are select, ") {
		t.Errorf("for a misspelt pass, got %v", err)
	}
}

// Whatever a module defines, it is refused or gives files that can be read.
func FuzzCompileModule(f *testing.F) {
	f.Add("@a = global { ptr, i8 } { ptr @b, i8 1 }, section \"s\"\n@b = weak alias i8, ptr @k")
	f.Add("@a = global ptr @b\n@b = extern_weak global i8")
	f.Add("@a = internal constant [0 x i8] zeroinitializer, align 8192\n@b = hidden global ptr @a, section \".bss\"")
	s := must(gcn.NewSelector(gcn.Config{CPU: "gfx1200"}))
	largeNumber := regexp.MustCompile(`\d{6}`) // sizes near the limit would only be slow
	f.Fuzz(func(t *testing.T, ir string) {
		functions, err := dag.Parse("k.dag", []byte(kernelWith(ir)), s.Ops())
		if err != nil || largeNumber.MatchString(ir) {
			return
		}
		object, err := compileObject(s, gcn.Assembly, functions...)
		if err != nil {
			return
		}
		for _, format := range []gcn.Format{gcn.HSACO, gcn.Relocatable, gcn.Assembly} {
			if file, err := object.Append(nil, format); err == nil && !format.IsText() {
				loadedView(file)
				must(openELF(file).Symbols())
			}
		}
	})
}

func BenchmarkCompile(b *testing.B) {
	s := must(gcn.NewSelector(gcn.Config{CPU: "gfx1100"}))
	for _, kernel := range []struct {
		name  string
		build func(*gcn.Selector) (*dag.Function, error)
	}{{"saxpy", examples.Saxpy}, {"reduce", examples.Reduce}, {"sort", examples.Sort}} {
		b.Run(kernel.name+"/built", func(b *testing.B) {
			f := must(kernel.build(s))
			b.ReportAllocs()
			for b.Loop() {
				must(s.Compile(f))
			}
		})
		b.Run(kernel.name+"/building", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(s.Compile(must(kernel.build(s))))
			}
		})
	}
}

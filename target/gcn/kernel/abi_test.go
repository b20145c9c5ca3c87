package kernel_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

func TestIDsAndSizesAlongEachAxis(t *testing.T) {
	grid := verify.Grid{Groups: [3]uint32{2, 3, 4}, GroupSize: [3]uint32{5, 7, 2}}
	const width, height, depth = 10, 21, 8
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		b := kernel.New(s, "ids", kernel.Options{})
		out, index, packed := b.Pointer("out", kernel.Global), b.I32(0), b.I32(0)
		for _, axis := range []kernel.Axis{kernel.Z, kernel.Y, kernel.X} {
			index = b.Add(b.Mul(index, b.Mul(b.GroupCount(axis), b.GroupSize(axis))), b.GlobalID(axis))
			packed = b.Add(b.Mul(packed, b.I32(100)), b.Add(b.Mul(b.GroupID(axis), b.I32(10)), b.ItemID(axis)))
		}
		b.Store(b.Index(out, dag.I32, index), packed)
		f, err := b.Finish()
		got := make([]byte, 4*width*height*depth)
		if err := verify.Launch(s, kerneltest.Select(t, s, f, err), grid, verify.Buffer(got)); err != nil {
			t.Fatal(err)
		}
		for i := range uint32(width * height * depth) {
			x, y, z := i%width, i/width%height, i/width/height
			if word, want := binary.LittleEndian.Uint32(got[4*i:]),
				z/2*100000+z%2*10000+y/7*1000+y%7*100+x/5*10+x%5; word != want {
				t.Fatalf("work-item %d,%d,%d stored %06d, want %06d", x, y, z, word, want)
			}
		}
	})
}

func TestParametersOfEverySize(t *testing.T) {
	types := []dag.Type{dag.I8, dag.I16, dag.I8, dag.F64, dag.I32, dag.I64, dag.F32, dag.I16}
	args := []verify.Arg{verify.Scalar[uint8](0x81), verify.Scalar[uint16](0x8283), verify.Scalar[uint8](0x84),
		verify.Scalar[uint64](0x85868788898a8b8c),
		verify.Scalar[uint32](0x8d8e8f90), verify.Scalar[uint64](0x9192939495969798), verify.Scalar[uint32](0x999a9b9c),
		verify.Scalar[uint16](0x9d9e)}
	values := []uint64{0x81, 0x8283, 0x84, 0x85868788898a8b8c, 0x8d8e8f90, 0x9192939495969798, 0x999a9b9c, 0x9d9e}
	for _, target := range []string{"gfx700", "gfx1100"} {
		s := kerneltest.Selector(t, target)
		// Which are read decides how loads are merged.
		for used := 0; used < 1<<len(types); used += kerneltest.Count(11, 1) {
			b := kernel.New(s, "k", kernel.Options{})
			out, want := b.Pointer("out", kernel.Global), make([]byte, 8*len(types))
			for i, typ := range types {
				if v := b.Param("", typ); used>>i&1 != 0 {
					b.Store(b.Index(out, dag.I64, b.I32(int64(i))), v)
					binary.LittleEndian.PutUint64(want[8*i:], values[i])
				}
			}
			f, err := b.Finish()
			got := make([]byte, len(want))
			err = verify.Launch(s, kerneltest.Select(t, s, f, err), verify.Grid{},
				append([]verify.Arg{verify.Buffer(got)}, args...)...)
			if err != nil || !bytes.Equal(got, want) {
				t.Fatalf("%s, reading %08b: stored %x, want %x; %v", target, used, got, want, err)
			}
		}
	}
}

func selectText(t *testing.T, s *gcn.Selector, text string) []*isel.Function {
	t.Helper()
	functions, err := dag.Parse("k.dag", []byte(text), s.Ops())
	if err != nil {
		t.Fatal(err)
	}
	var selected []*isel.Function
	for _, f := range functions {
		code, err := s.Select(f)
		if err != nil {
			t.Fatal(err)
		}
		if report := verify.Function(s, f, code, verify.Options{Runs: 5}); report.Status != verify.OK {
			t.Errorf("@%s: %v", f.Name, report)
		}
		selected = append(selected, code)
	}
	return selected
}

// Each input is stored by a kernel in text and by the same kernel in IR. llc must give both the
// same descriptor, and read the input from the same register.
func TestInputsAreWhereLLVMPutsThem(t *testing.T) {
	llvm := llvmtest.Require(t, "opt")
	var text, ir strings.Builder
	for i, input := range []string{"workitem.id.x", "workitem.id.y", "workitem.id.z", "workgroup.id.x",
		"workgroup.id.y", "workgroup.id.z",
		"dispatch.ptr", "queue.ptr", "dispatch.id", "kernarg.segment.ptr"} {
		typ, irType := "i64", "ptr addrspace(4)"
		if strings.HasPrefix(input, "work") {
			typ = "i32"
		}
		if !strings.HasSuffix(input, "ptr") {
			irType = typ
		}
		fmt.Fprintf(&text, `function @k%d amdgpu_kernel
			param %%0 ptr addrspace(1)
			t1: %s = llvm.amdgcn.%s
			t2: i64,ch = CopyFromReg t0, Register:i64 %%0
			t3: ch = store<(store (s%s), addrspace 1)> t0, t1, t2
			t4: ch = AMDGPUISD::ENDPGM t3
			`, i, typ, input, typ[1:])
		fmt.Fprintf(&ir, "define amdgpu_kernel void @k%d(ptr addrspace(1) %%p) { %%x = call %s @llvm.amdgcn.%s()\n"+
			" store %[2]s %%x, ptr addrspace(1) %%p\n ret void }\n", i, irType, input)
	}
	fields := regexp.MustCompile(
		`(?m)\.amdhsa_(kernel|user_|system_|enable_|kernarg).*|^\s*v_(?:mov_b32|dual_mov_b32).*|ttmp\d+`)
	sources := regexp.MustCompile(`\bttmp\d+|\bs1[0-5]\b`)
	summary := func(assembly string) (lines []string) {
		for _, line := range fields.FindAllString(assembly, -1) {
			if strings.Contains(line, "v_") {
				lines = append(lines, sources.FindAllString(line, -1)...)
			} else {
				lines = append(lines, line)
			}
		}
		return slices.Compact(lines)
	}
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		target := llvmtest.Target{CPU: s.Target().CPU, Wave64: s.Target().Features != ""}
		optimized, err := llvm.Run(t.Context(), "opt", ir.String(),
			append(target.Flags(), "-mtriple="+llvmtest.Triple, "-passes=amdgpu-attributor", "-S")...)
		if err != nil {
			t.Fatal(err)
		}
		theirs, err := llvm.CompileIR(t.Context(), optimized, target)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(summary(theirs),
			summary(kerneltest.Assembly(t, s, selectText(t, s, text.String())...))); diff != "" {
			t.Errorf("(-LLVM +ours):\n%s", diff)
		}
	})
}

// The scopes of fences are numbers in MIR, which an atomic's scope name must not disturb.
func TestFenceScopesReachLLC(t *testing.T) {
	s := kerneltest.Selector(t, "gfx1200")
	for scope, want := range map[kernel.Scope]string{kernel.System: "SCOPE_SYS", kernel.Agent: "SCOPE_DEV",
		kernel.WorkGroup: "SCOPE_SE", kernel.Wave: ""} {
		b := newFixture(s, "k")
		b.Atomic(dag.AtomicAdd, b.out, b.item, dag.Monotonic, kernel.Wave)
		b.Fence(dag.Acquire, scope)
		f, err := b.Finish()
		assembly := kerneltest.Assembly(t, s, kerneltest.Select(t, s, f, err))
		if got := regexp.MustCompile(`SCOPE_\w+`).FindString(assembly); got != want {
			t.Errorf("scope %d gave %q, want %q", scope, got, want)
		}
	}
}

func TestBareEntryPointsWithAStackPassLLC(t *testing.T) {
	for _, config := range []gcn.Config{
		{CPU: "gfx803"}, {CPU: "gfx1100"}, {CPU: "gfx900", Features: "+enable-flat-scratch"},
		{CPU: "gfx900", Triple: "amdgcn-amd-amdpal"}, {CPU: "gfx1030", Triple: "amdgcn-amd-amdpal"},
	} {
		s, err := gcn.NewSelector(config)
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		for _, convention := range []string{"amdgpu_kernel", "amdgpu_cs", "amdgpu_ps"} {
			text.WriteString("function @" + convention + " " + convention + `
				livein $vgpr0 %1
				livein $sgpr4_sgpr5 %2
				t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %1
				t2: i64,ch = CopyFromReg t0, Register:i64 %2
				t3: ch = store<(volatile store (s32), addrspace 5)> # D:1 t0, t1, FrameIndex:i32<0>
				t4: ch = store<(store (s32), addrspace 1)> # D:1 t3, t1, t2
				t5: ch = AMDGPUISD::ENDPGM t4
			`)
		}
		kerneltest.Assembly(t, s, selectText(t, s, text.String())...)
	}
}

func TestImpossibleKernelsAreRefused(t *testing.T) {
	s := kerneltest.Selector(t, "gfx900")
	for header, want := range map[string]string{
		"kernel lds=65537":                                      "at most 65536 bytes of LDS",
		"kernel group-size=65536,65536":                         "at most 1024 work-items",
		"kernel group-size=8,0":                                 "cannot be 0",
		"kernel group-size=8,8 max-group-size=32":               "exceeds the maximum",
		"kernel size=8":                                         "lds=, group-size= or max-group-size=",
		"bb.0 -> %bb.0, %bb.1:\nbb.1:":                          "leads to the entry block",
		"param %0 i32\nbb.0 -> none:\nbb.1:":                    "runs off the end of bb.0",
		"livein $vgpr0 %1\nt2: i32 = llvm.amdgcn.workitem.id.x": "only a kernel has this input",
		"param %0 v2i1":                                         "no layout in memory",
		"param %0 i32\nlivein $vgpr0 %1":                        "cannot bring its own",
	} {
		functions, err := dag.Parse("k.dag",
			[]byte("function @k amdgpu_kernel\n"+header+"\nt1: ch = AMDGPUISD::ENDPGM t0"), s.Ops())
		if err == nil {
			_, err = s.Select(functions[0])
		}
		if err == nil || !strings.HasPrefix(err.Error(), "k.dag:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", header, err, want)
		}
	}
}

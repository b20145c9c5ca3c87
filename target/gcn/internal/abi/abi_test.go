package abi_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// selection is a kernel's text, selected for one processor.
type selection struct {
	*gcn.Selector
	code *isel.Function
}

func selectText(t *testing.T, cpu, text string) (selection, error) {
	t.Helper()
	s, err := gcn.NewSelector(gcn.Config{CPU: cpu})
	if err != nil {
		t.Fatal(err)
	}
	functions, err := dag.Parse("k.dag", []byte(text), s.Ops())
	if err != nil {
		return selection{}, err
	}
	code, err := s.Select(functions[0])
	return selection{s, code}, err
}

// storing returns a kernel that stores t1, which the lines define, at LDS address 0.
func storing(lines string) string {
	return "function @k amdgpu_kernel\n" + lines + `
		t8: ch = store<(store (s32), addrspace 3)> t0, t1, Constant:i32<0>
		t9: ch = AMDGPUISD::ENDPGM t8`
}

func mustSelect(t *testing.T, cpu, lines string) selection {
	t.Helper()
	s, err := selectText(t, cpu, storing(lines))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s selection) layout(t *testing.T) abi.Layout {
	c, err := chip.New(s.Target())
	if err != nil {
		t.Fatal(err)
	}
	return abi.New(c, s.Ops()).Layout(s.code.Source())
}

func TestInputsGetTheirRegisters(t *testing.T) {
	const readsIDs = `param %0 i32
		t2: i32 = llvm.amdgcn.workgroup.id.z
		t3: i32 = llvm.amdgcn.workitem.id.y
		t1: i32 = add t2, t3`
	for cpu, want := range map[string]struct {
		kernarg, groupZ, itemY abi.Register
		user, padding          int
	}{
		"gfx900":  {abi.Register{First: 4, Words: 2}, word(7), word(isa.VGPR0 + 1), 6, 0},
		"gfx942":  {abi.Register{First: 0, Words: 2}, word(3), word(isa.VGPR0), 2, 0},
		"gfx1100": {abi.Register{First: 0, Words: 2}, word(15), word(isa.VGPR0), 14, 12},
		"gfx1200": {abi.Register{First: 0, Words: 2}, word(isa.TTMP0 + 7), word(isa.VGPR0), 2, 0},
	} {
		l := mustSelect(t, cpu, readsIDs).layout(t)
		if l.Registers[abi.KernargPointer] != want.kernarg || l.Registers[abi.GroupZ] != want.groupZ ||
			l.Registers[abi.ItemY] != want.itemY || l.UserRegisters != want.user || l.Padding != want.padding ||
			l.Has(abi.GroupY) || l.Has(abi.DispatchPointer) {
			t.Errorf("%s: got %+v, want %+v", cpu, l, want)
		}
	}
}

func word(first machine.PhysReg) abi.Register { return abi.Register{First: first, Words: 1} }

func TestAnIDThatIsAlwaysZeroIsNotAskedFor(t *testing.T) {
	s := mustSelect(t, "gfx900", "kernel group-size=64,1,1\nt1: i32 = llvm.amdgcn.workitem.id.y")
	if l := s.layout(t); l.Has(abi.ItemY) || strings.Contains(s.code.String(), "COPY $vgpr") {
		t.Errorf("the kernel reads the id:\n%v", s.code)
	}
}

// The runtime writes each parameter where llc's metadata says.
func TestParametersLieWhereLLVMPutsThem(t *testing.T) {
	var lines strings.Builder
	for i, param := range []string{
		"i8", "i128", "i1", "v3i16", "i16", "ptr addrspace(3)", "v3f32", "i8", "struct size=6 align=2", "f64", "v16i32",
	} {
		fmt.Fprintf(&lines, "param %%%d %s\n", i, param)
	}
	s := mustSelect(t, "gfx900", lines.String()+"t1: i32 = llvm.amdgcn.workitem.id.x")
	var got []int
	for _, at := range abi.Arguments(s.code.Source().Params) {
		got = append(got, at.Offset)
	}
	if want := []int{0, 16, 32, 40, 48, 52, 64, 80, 82, 88, 128}; !slices.Equal(got, want) {
		t.Errorf("the offsets are %v, want %v", got, want)
	}

	var mir strings.Builder
	if err := s.WriteMIR(&mir, s.code); err != nil {
		t.Fatal(err)
	}
	assembly, err := llvmtest.Require(t).FinishMIR(t.Context(), mir.String(), "-mcpu=gfx900")
	if err != nil {
		t.Fatal(err)
	}
	var theirs []int
	for _, match := range regexp.MustCompile(`\.offset: +(\d+)`).FindAllStringSubmatch(assembly, -1) {
		offset, _ := strconv.Atoi(match[1]) // the pattern has only digits
		theirs = append(theirs, offset)
	}
	if !slices.Equal(got, theirs) || !regexp.MustCompile(`\.pointee_align: +16`).MatchString(assembly) {
		t.Errorf("the offsets are %v, but llc's metadata is\n%s", got, assembly)
	}
}

func TestLDSVariablesFollowEachOther(t *testing.T) {
	const variables = `kernel lds=6
		global @rest addrspace(3) size=0 align=16
		global @words addrspace(3) size=12 align=4
		global @byte addrspace(3) size=1 align=1
		`
	for name, want := range map[string]string{"@words> + 4": "12", "@byte>": "20", "@rest>": "32"} {
		s := mustSelect(t, "gfx900", variables+"t1: i32 = freeze GlobalAddress:i32<ptr addrspace(3) "+name)
		lowered := s.code.Source()
		hasAddress := regexp.MustCompile(`MOV_B32\w* ` + want + `\b`).MatchString(s.code.String())
		if size := lowered.Kernel.LDSBytes; size != 32 || len(lowered.Globals) > 0 || !hasAddress {
			t.Errorf("%s: want the address %s in 32 bytes, but there are %d, and\n%v", name, want, size, s.code)
		}
	}
}

func TestWhatCannotBeReachedIsRefused(t *testing.T) {
	const item = "t2: i32 = llvm.amdgcn.workitem.id.x\n"
	for _, c := range []struct{ cpu, text, want string }{
		{"gfx900", storing(item + "t1: i32 = addrspacecast[3 -> 5] t2"), "no pointer to address space 3"},
		{"gfx900", storing(item + "t1: i32 = addrspacecast[0 -> 3] t2"), "takes an i64"},
		{"gfx600", storing(item + "t3: i64 = addrspacecast[3 -> 0] t2\nt1: i32 = truncate t3"), "no flat addresses"},
		{"gfx600", storing("global @big addrspace(3) size=40000\nt1: i32 = freeze undef:i32"), "at most 32768 bytes"},
		{"gfx900", storing("global @set addrspace(3) size=1 data=01\nt1: i32 = freeze undef:i32"), "initial data"},
		{"gfx900", "function @f\nglobal @mine addrspace(3) size=4\nt1: ch = AMDGPUISD::RET_GLUE t0", "only a kernel"},
		{"gfx803", "function @f amdgpu_ps\nt1: ch = trap t0\nt2: ch = AMDGPUISD::ENDPGM t1", "hidden arguments"},
	} {
		_, err := selectText(t, c.cpu, c.text)
		if err == nil || !strings.HasPrefix(err.Error(), "k.dag:") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\ngave %v, want %s", c.text, err, c.want)
		}
	}
}

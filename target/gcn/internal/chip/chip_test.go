package chip

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

func mustNew(t *testing.T, target dag.Target) *Chip {
	t.Helper()
	c, err := New(target)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestFeaturesAreLLVMs(t *testing.T) {
	reported, err := llvmtest.Require(t).Subtargets(t.Context())
	llvmtest.StopOn(t, err)
	current := slices.DeleteFunc(slices.Sorted(maps.Keys(known())), func(name string) bool {
		return hasWord(retired, name)
	})
	if diff := cmp.Diff(reported["features"], current); diff != "" {
		t.Errorf("the names of features (-LLVM +ours):\n%s", diff)
	}
	for _, name := range []string{"features", "gfx1250", "gfx1251", "generic", "generic-hsa"} {
		delete(reported, name)
	}
	if want := len(processors) + len(oldNames) - 2; len(reported) != want {
		t.Errorf("LLVM has %d names of processors, and the table %d", len(reported), want)
	}
	for name, want := range reported {
		c := mustNew(t, dag.Target{CPU: name, Triple: "amdgcn--", Features: "-flat-for-global,-xnack,-sramecc"})
		got := slices.DeleteFunc(slices.Clone(current), func(f string) bool {
			return !c.Has(f) || hasWord(defaultOptions, f)
		})
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-LLVM +ours):\n%s", name, diff)
		}
	}
}

func sweep() []dag.Target {
	targets := []dag.Target{
		{CPU: "tonga"}, {CPU: "gfx90a:sramecc+:xnack-"}, {CPU: "gfx906:xnack+"}, {CPU: "gfx950"}, {CPU: "gfx1010"},
		{CPU: "gfx11-generic"}, {CPU: "gfx1151", Features: "+wavefrontsize64"}, {CPU: "gfx1030", Features: "+cumode"},
	}
	for _, name := range Names() {
		if llvmtest.Long() && !strings.HasPrefix(name, "gfx6") { // amdhsa starts at gfx7
			targets = append(targets, dag.Target{CPU: name})
		}
	}
	return targets
}

// The kernel's 100 VGPRs bound its occupancy on every processor, and by the size of the register file.
const probeKernel = `define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="1,64" {
  call void asm sideeffect "", "~{v99}"()
  ret void
}
define amdgpu_kernel void @empty() "amdgpu-flat-work-group-size"="1,64" { ret void }`

func TestObjectsAndResourcesAreLLVMs(t *testing.T) {
	llvm := llvmtest.Require(t)
	for _, target := range sweep() {
		c := mustNew(t, target)
		compile := func(filetype string) string {
			output, err := llvm.Run(t.Context(), "llc", probeKernel, "-mtriple="+c.Triple, "-mcpu="+c.CPU,
				"-mattr="+c.LLVMFeatures(), "-filetype="+filetype, "-o", "-")
			llvmtest.StopOn(t, err)
			return output
		}
		const flagsOffset = 0x30
		if flags := binary.LittleEndian.Uint32([]byte(compile("obj")[flagsOffset:])); flags != c.ELFFlags() {
			t.Errorf("%s: the ELF flags are %#x, and LLVM's %#x", target.CPU, c.ELFFlags(), flags)
		}
		allocated := (100 + c.VGPRGranule - 1) / c.VGPRGranule * c.VGPRGranule
		assembly, mostWaves := compile("asm"), c.WavesPerSIMD
		if c.Has("sgpr-init-bug") { // every wave takes all its SGPRs
			mostWaves = c.SGPRFile / c.SGPRs
		}
		for _, want := range []string{
			fmt.Sprintf(".amdgcn_target %q\n", c.TargetID()),
			fmt.Sprintf("; VGPRBlocks: %d\n", 99/c.VGPREncodingGranule),
			fmt.Sprintf("; Occupancy: %d\n", c.VGPRFile/allocated),
			fmt.Sprintf("; Occupancy: %d\n", mostWaves),
		} {
			if !strings.Contains(assembly, want) {
				t.Errorf("%s: LLVM's assembly lacks %q", target.CPU, want)
			}
		}
	}
}

func TestSettings(t *testing.T) {
	for _, test := range []struct{ cpu, features, want string }{
		{"gfx90a", "", "gfx90a wave64 xnack=true "},
		{"gfx90a:xnack-:sramecc+", "", "gfx90a:sramecc+:xnack- wave64 xnack=false -xnack,+sramecc"},
		{"gfx90a:xnack-", "+xnack", "gfx90a:xnack+ wave64 xnack=true +xnack"},
		{"fiji", "+xnack", "gfx803 wave64 xnack=false +xnack"},
		{"gfx1030", "+wavefrontsize32,+wavefrontsize64", "gfx1030 wave64 xnack=false +wavefrontsize64"},
		{"gfx1030", "+wavefrontsize64,-wavefrontsize64", "gfx1030 wave32 xnack=false -wavefrontsize64"},
		{"gfx1030", "-wavefrontsize32,+register-banking", "gfx1030 wave32 xnack=false -wavefrontsize32"},
	} {
		c := mustNew(t, dag.Target{CPU: test.cpu, Features: test.features})
		id := strings.TrimPrefix(c.TargetID(), DefaultTriple+"--")
		if got := fmt.Sprintf("%s wave%d xnack=%t %s", id, c.WaveSize, c.Has("xnack"),
			c.LLVMFeatures()); got != test.want {
			t.Errorf("%s %s: got %q, want %q", test.cpu, test.features, got, test.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, target := range map[string]dag.Target{
		`"gfx1250": its instruction set`:  {CPU: "gfx1250"},
		"must be one of gfx600, ":         {CPU: "gfx1"},
		"gfx1100 has no xnack setting":    {CPU: "gfx1100:xnack+"},
		"must be xnack or sramecc":        {CPU: "gfx90a:xnack"},
		"gives xnack twice":               {CPU: "gfx90a:xnack+:xnack-"},
		"gfx900 has no wave32":            {CPU: "gfx900", Features: "+wavefrontsize32"},
		"gfx1030 has no wave16":           {CPU: "gfx1030", Features: "+wavefrontsize16"},
		"tahiti has no flat instructions": {CPU: "tahiti", Features: "+flat-for-global"},
		"unsupported target triple":       {CPU: "gfx900", Triple: "r600--"},
	} {
		if _, err := New(target); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got the error %v, want %q", target, err, want)
		}
	}
	if err := CheckFeatures("+localmemorysize65536,-dot1-insts,+wavefrontsize46"); !strings.Contains(fmt.Sprint(err),
		"46") {
		t.Errorf("got the error %v", err)
	}
}

package backend_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// capture returns the DAGs of a file in testdata, and a selector for them.
func capture(t *testing.T, file, name string) (*gcn.Selector, []*dag.Function) {
	t.Helper()
	llvm := llvmtest.RequireDagcap(t)
	ir, err := os.ReadFile(filepath.Join("testdata", file))
	check(t, err)
	target, err := llvmtest.ParseTarget(name)
	check(t, err)
	captured, err := llvm.Capture(t.Context(), string(ir), target)
	check(t, err)
	config := gcn.Config{CPU: target.CPU}
	if target.Wave64 {
		config.Features = "+wavefrontsize64"
	}
	selector, err := gcn.NewSelector(config)
	check(t, err)
	functions, err := dag.Parse(file, []byte(captured.DAG), selector.Ops())
	check(t, err)
	return selector, functions
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func verifyCompiled(t *testing.T, selector *gcn.Selector, functions []*dag.Function) {
	t.Helper()
	program, err := verify.Compile(selector, functions...)
	check(t, err)
	for _, f := range functions {
		if report := program.Check(f, verify.Options{Runs: 8}); report.Status != verify.OK {
			t.Errorf("@%s: %s", f.Name, report)
		}
	}
}

func assemble(t *testing.T, selector *gcn.Selector, functions ...*dag.Function) string {
	t.Helper()
	var object gcn.Object
	for _, f := range functions {
		compiled, err := selector.CompileFunction(f, gcn.CompileOptions{Format: gcn.Assembly})
		check(t, err)
		check(t, object.Add(compiled))
	}
	text, err := object.Append(nil, gcn.Assembly)
	check(t, err)
	return string(text)
}

func TestCompiledProgramsComputeWhatTheirDAGsDo(t *testing.T) {
	usual := []string{"gfx900", "gfx1100"}
	if llvmtest.Long() {
		usual = append(usual, "gfx942", "gfx1030", "gfx1100-w64", "gfx1200")
	}
	targets := map[string][]string{
		"lanes.ll": usual, "frames.ll": usual, "merges.ll": usual, "spills.ll": usual,
		"accumulator.ll": {"gfx908", "gfx942"}, "scaled.ll": {"gfx950"},
		"rejoins.ll": {"gfx900", "gfx1100-w64"},
	}
	for file, names := range targets {
		for _, name := range names {
			t.Run(file+"/"+name, func(t *testing.T) {
				t.Parallel()
				selector, functions := capture(t, file, name)
				verifyCompiled(t, selector, functions)
			})
		}
	}
}

func TestCodeHasWhatIsExpected(t *testing.T) {
	for _, test := range []struct{ file, target, function, has, lacks string }{
		{"merges.ll", "gfx900", "loads", `global_load_dwordx2`, `global_load_dword `},
		{"merges.ll", "gfx900", "lds_pairs", `ds_read2_b32(?s:.*)ds_write2_b32`, `ds_(read|write)_b32`},
		{"merges.ll", "gfx900", "apart", `ds_read2_b32(?s:.*)ds_write2_b32`, `ds_(read|write)_b32`},
		{"merges.ll", "gfx900", "store_between", `ds_read_b32`, `ds_read2`},
		{"merges.ll", "gfx900", "load_between", `ds_write_b32`, `ds_write2`},
		{"merges.ll", "gfx900", "far_fields", `global_load_dwordx2`, `v_addc(?s:.*)v_addc`},
		{"merges.ll", "gfx942", "far_fields", `v_lshl_add_u64`, `v_addc|v_lshl_add_u64(?s:.*)v_lshl_add_u64`},
		{"frames.ll", "gfx900", "over_aligned", `off, s\[0:3\], s\d\b`, `s_and_b32(?s:.*)s_and_b32|offen`},
		{"spills.ll", "gfx900", "reloaded_once", `buffer_store`, `buffer_load.*, 0\n(?s:.*)buffer_load.*, 0\n`},
		{"lanes.ll", "gfx900", "uniform_index", `s_set_gpr_idx_on`, `v_cndmask`},
		{"lanes.ll", "gfx1100", "uniform_index", `v_movreld`, `v_cndmask`},
		{"descriptor.ll", "gfx900", "private_without_stack", `s\[2:3\]\n.*s_add_u32(?s:.*)buffer_store`, `s32`},
		{"accumulator.ll", "gfx942", "accumulate", `v_mfma`, `\.bb\d+:\n(\t.*\n)*\tv_accvgpr.*\n(\t.*\n)*\ts_cbranch`},
		{"accumulator.ll", "gfx942", "from_scalars", `v_accvgpr_write_b32 a\d, s`, `v_accvgpr_write_b32 a\d, v`},
		{"accumulator.ll", "gfx908", "from_scalars", `v_accvgpr_write_b32 a\d, v`, `v_accvgpr_write_b32 a\d, s`},
		{"accumulator.ll", "gfx942", "three_tiles", `a\[64:95\]`, `scratch_store|\bv[1-9]\d\b`},
	} {
		t.Run(test.function+"/"+test.target, func(t *testing.T) {
			t.Parallel()
			selector, functions := capture(t, test.file, test.target)
			functions = slices.DeleteFunc(functions, func(f *dag.Function) bool { return f.Name != test.function })
			text := assemble(t, selector, functions...)
			if !regexp.MustCompile(test.has).MatchString(text) || regexp.MustCompile(test.lacks).MatchString(text) {
				t.Errorf("want %s and no %s in:\n%s", test.has, test.lacks, text)
			}
		})
	}
}

func TestArgumentInTheScratchDescriptorIsRefused(t *testing.T) {
	selector, functions := capture(t, "descriptor.ll", "gfx900")
	_, err := selector.Compile(functions...)
	if err == nil || !strings.Contains(err.Error(), "the call passes an argument in s[0:3]") {
		t.Errorf("got %v, want the call refused", err)
	}
}

// The comparison reads an alloca's pointer as lowering does, so only a known result shows that both are right.
func TestDynamicAllocaHasOneAddress(t *testing.T) {
	for _, target := range []string{"gfx900", "gfx1030", "gfx1100"} {
		selector, functions := capture(t, "dynamic.ll", target)
		verifyCompiled(t, selector, functions)
		program, err := verify.Compile(selector, functions...)
		check(t, err)
		sums := make([]byte, 8)
		check(t, program.Launch("dynamic_launched", verify.Grid{GroupSize: [3]uint32{2}}, verify.Buffer(sums),
			verify.Scalar[int32](3)))
		if want := []byte{16, 0, 0, 0, 16, 0, 0, 0}; !slices.Equal(sums, want) {
			t.Errorf("%s: got %v, want %v", target, sums, want)
		}
	}
}

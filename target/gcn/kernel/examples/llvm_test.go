package examples_test

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
)

// mostInstructions is how many instructions a kernel may have for each of clang's.
const mostInstructions = 1.05

func TestKernelsLinkAndMatchClang(t *testing.T) {
	llvm := llvmtest.Require(t, "clang", "ld.lld")
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		run := func(tool, stdin string, args ...string) string {
			t.Helper()
			out, err := llvm.Run(t.Context(), tool, stdin, args...)
			if err != nil {
				t.Fatal(err)
			}
			return out
		}
		var kernels []*isel.Function
		for _, e := range examplesFor(s) {
			f, err := e.build(s)
			kernels = append(kernels, kerneltest.Select(t, s, f, err))
		}
		mir, cpu := kerneltest.MIR(t, s, kernels...), "-mcpu="+s.Target().CPU
		llc := []string{"-x", "mir", "-start-after=amdgpu-isel", "-verify-machineinstrs", cpu,
			"-mattr=" + s.Target().Features}
		ours := run("llc", mir, append(llc, "-o", "-")...)
		// The last two options give clang the builder's defaults: whole work-groups, and denormals.
		theirs := run("clang", "", "-target", llvmtest.Triple, cpu, "-nogpulib", "-O2", "-S", "-o", "-",
			"testdata/kernels.cl",
			map[int]string{32: "-mno-wavefrontsize64", 64: "-mwavefrontsize64"}[s.WaveSize()],
			fmt.Sprint("-DWAVE=", s.WaveSize()),
			"-cl-uniform-work-group-size", "-Xclang", "-fdenormal-fp-math-f32=ieee")

		object, linked := filepath.Join(t.TempDir(), "k.o"), filepath.Join(t.TempDir(), "k.hsaco")
		run("llc", mir, append(llc, "-filetype=obj", "-o", object)...)
		run("ld.lld", "", "-shared", object, "-o", linked)
		exported := exportedSymbols(t, linked)

		for _, e := range examplesFor(s) {
			if !slices.Contains(exported, e.name) || !slices.Contains(exported, e.name+".kd") {
				t.Errorf("the code object exports %v, without %s and its descriptor", exported, e.name)
			}
			if diff := cmp.Diff(interfaceOf(t, theirs, e.name), interfaceOf(t, ours, e.name)); diff != "" {
				t.Errorf("%s: descriptor and metadata (-clang +ours):\n%s", e.name, diff)
			}
			ours, theirs := codeOf(t, ours, e.name), codeOf(t, theirs, e.name)
			got, want := len(llvmtest.Instructions(ours)), len(llvmtest.Instructions(theirs))
			t.Logf("%s: %d instructions, clang %d", e.name, got, want)
			if float64(got) > mostInstructions*float64(want) {
				t.Errorf("%s is too long.\nOurs:%s\nclang's:%s", e.name, ours, theirs)
			}
		}
	})
}

func exportedSymbols(t *testing.T, path string) (names []string) {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	object, err := elf.NewFile(file)
	if err != nil || object.Machine != elf.EM_AMDGPU || object.Type != elf.ET_DYN {
		t.Fatalf("%s is not an AMDGPU shared object: %v", path, err)
	}
	symbols, err := object.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	for _, symbol := range symbols {
		names = append(names, symbol.Name)
	}
	return names
}

func between(t *testing.T, text, start, end string) string {
	_, rest, found := strings.Cut(text, start)
	inside, _, ended := strings.Cut(rest, end)
	if !found || !ended {
		t.Fatalf("the assembly has no %q followed by %q", start, end)
	}
	return inside
}

func codeOf(t *testing.T, assembly, name string) string {
	return between(t, assembly, "\n"+name+":", "\t.section\t.rodata")
}

// incidental matches the fields that follow from register allocation or from the source language.
var incidental = regexp.MustCompile(`_next_free_|_reserve_vcc|_accum_offset|_inst_pref_size|` +
	`[sva]gpr_count:|\.language|\.type_name|\.is_const|\.name:`)

// interfaceOf returns the lines of a kernel's descriptor and metadata.
func interfaceOf(t *testing.T, assembly, name string) (lines []string) {
	text := between(t, assembly, ".amdhsa_kernel "+name+"\n", ".end_amdhsa_kernel")
	for entry := range strings.SplitSeq(between(t, assembly, "amdhsa.kernels:", "amdhsa.target:"), "\n  - ") {
		if strings.Contains(entry, " "+name+".kd\n") {
			text += regexp.MustCompile(`\.language_version:\s+- \d\s+- \d`).ReplaceAllString(entry, "")
		}
	}
	for line := range strings.Lines(text) {
		if line = strings.Trim(line, " \t\n-"); line != "" && !incidental.MatchString(line) {
			lines = append(lines, line)
		}
	}
	if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, ".symbol:") }) {
		t.Fatalf("%s has no metadata", name)
	}
	return lines
}

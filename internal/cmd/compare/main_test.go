package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

// runWithStub runs the command on some IR, and returns its output with runs of spaces squeezed.
func runWithStub(t *testing.T, ir string, args ...string) string {
	t.Helper()
	llvmtest.RequireDagcap(t)
	t.Setenv(stubVariable, "1")
	stub, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "in.ll")
	if err := os.WriteFile(path, []byte(ir), 0o644); err != nil {
		t.Fatal(err)
	}
	output, err := execute(t, append(args, "--tool", stub, "--cpu", "gfx900", path)...)
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(" +").ReplaceAllString(output, " ")
}

func execute(t *testing.T, args ...string) (string, error) {
	t.Helper()
	var output strings.Builder
	command := newCommand()
	command.SetArgs(args)
	command.SetOut(&output)
	command.SetErr(&output)
	err := command.ExecuteContext(t.Context())
	return output.String(), err
}

func kernels(names ...string) string {
	var ir strings.Builder
	for _, name := range names {
		ir.WriteString("define amdgpu_kernel void @" + name +
			"(ptr addrspace(1) %p) {\n store i32 1, ptr addrspace(1) %p\n ret void\n}\n")
	}
	return ir.String()
}

const beyondGfx900 = "define i32 @too_new(i32 %x) {\n %r = call i32 @llvm.amdgcn.permlane64(i32 %x)\n ret i32 %r\n}\n"

func wantAll(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("no %q in:\n%s", part, output)
		}
	}
}

func TestLLVMScoresEvenWithItself(t *testing.T) {
	keep := t.TempDir()
	output := runWithStub(t, kernels("plain")+beyondGfx900, "score", "--keep", keep)
	wantAll(t, output, "all 1 100.0% 100.0% 100.0% 100.0% 1.000 1.000 1\n")
	for _, suffix := range []string{".ll", ".dag", ".mir", ".s", ".llvm.mir", ".llvm.s"} {
		text, err := os.ReadFile(filepath.Join(keep, "in.ll", "gfx900", "plain"+suffix))
		if err != nil {
			t.Fatal(err)
		}
		wantAll(t, string(text), "plain")
	}
}

func TestEachShortfallIsReportedApart(t *testing.T) {
	ir := kernels("unselectable", "unselectable_too", "plain", "drops_store", "miscompiled",
		"wrong_mode") + beyondGfx900
	wantAll(t, runWithStub(t, ir, "score", "-v", "--verify"),
		"2 x compare.test: error: cannot select",
		"drops_store: effects: 0 stores",
		"miscompiled: verify: ",
		`wrong_mode: abi: ours [".amdhsa_ieee_mode 0"]`,
		"too_new: left out: ",
		"all 6 33.3% 33.3% 33.3% 16.6% 1.000 1.000 1\n")
}

func TestMatchAndEveryChooseCases(t *testing.T) {
	ir := kernels("plain1", "unselectable", "plain2", "plain3")
	wantAll(t, runWithStub(t, ir, "score", "--match", "gfx900/plain", "--every", "2"), "all 2 100.0%")
}

func TestSpeedLeavesOutWhatLLVMRefuses(t *testing.T) {
	output := runWithStub(t, kernels("plain")+beyondGfx900, "speed", "--rounds", "1")
	if !regexp.MustCompile(`in.ll/gfx900 \d+ \d+ \d+ [\d.]+x \d+ [\d.]+x 1\n`).MatchString(output) {
		t.Errorf("no row of times in:\n%s", output)
	}
}

func TestCompileSpeedTimesEachCommand(t *testing.T) {
	output := runWithStub(t, kernels("plain")+beyondGfx900, "speed", "--compile", "--rounds", "1")
	if !regexp.MustCompile(`in.ll/gfx900 [\d.]+ [\d.]+ [\d.]+x [\d.]+ [\d.]+ 1\n`).MatchString(output) {
		t.Errorf("no row of times in:\n%s", output)
	}
}

func TestBadUsage(t *testing.T) {
	for args, want := range map[string]string{
		"score":                          "nothing to compare",
		"score --suite none":             "unknown suite",
		"score --suite int --cpu tahiti": "not a processor",
		"score --suite int --every 0":    "at least 1",
		"speed --suite int --rounds 0":   "at least 1",
		"score main.go":                  "no .ll or .cl file",
	} {
		if _, err := execute(t, strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("compare %s: error %v, want %q", args, err, want)
		}
	}
}

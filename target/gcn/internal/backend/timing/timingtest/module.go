package timingtest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
)

// Module is a MIR file of allocated functions, for llc to run passes on.
type Module struct {
	ir, documents strings.Builder
	functions     int
}

// Add adds a function as it is now.
func (m *Module) Add(u *unit.Unit) {
	convention := ""
	if u.IsKernel() {
		convention = "amdgpu_kernel"
	}
	fmt.Fprintf(&m.ir, "  define %s void @f%d() { ret void }\n", convention, m.functions)
	fmt.Fprintf(&m.documents, "---\nname: f%d\nmachineFunctionInfo: {isEntryFunction: %t}\nbody: |\n%s...\n",
		m.functions, u.IsKernel(), u.AppendBody(nil, machine.Style{Indent: "  "}))
	m.functions++
}

var freesVGPRs = regexp.MustCompile(`( +S_NOP 0\n)? +S_SENDMSG 3,.*\n`)

// Run returns the lines of each function after some of llc's passes. It leaves out the optional
// message that frees VGPRs early, and the copy of a wait that LLVM adds even where it is there.
func (m *Module) Run(t *testing.T, llvm *llvmtest.Toolchain, target, passes string) (functions [][]string) {
	t.Helper()
	cpu, features, _ := strings.Cut(target, ":")
	output, err := llvm.Run(t.Context(), "llc", "--- |\n"+m.ir.String()+"...\n"+m.documents.String(),
		"-mtriple=amdgcn-amd-amdhsa", "-mcpu="+cpu, "-mattr="+features, "-x=mir", "-run-pass="+passes, "-o", "-")
	if err != nil {
		t.Fatal(err)
	}
	repeats := func(a, b string) bool { return a == b && strings.Contains(a, "S_WAITCNT_DEPCTR") }
	for _, document := range strings.Split(freesVGPRs.ReplaceAllString(output, ""), "\nbody:")[1:] {
		body, _, _ := strings.Cut(document, "\n...")
		functions = append(functions, slices.CompactFunc(strings.Split(body, "\n"), repeats))
	}
	return functions
}

package verify_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
)

var (
	effort = flag.Int("effort", 1, "multiplies the number of generated functions; above 1, llc is given all of them")
	seed   = flag.Uint64("seed", 0, "chooses other generated functions")
)

func selectorFor(t testing.TB, target dag.Target) *gcn.Selector {
	t.Helper()
	s, err := gcn.NewSelector(gcn.Config{CPU: target.CPU, Features: target.Features})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// selectText selects the one function of a text.
func selectText(t testing.TB, s *gcn.Selector, text string) (*dag.Function, *isel.Function) {
	t.Helper()
	functions, err := dag.Parse("test.dag", []byte(text), s.Ops())
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	code, err := s.Select(functions[0])
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return functions[0], code
}

// checkWithLLC has llc read the functions as one file. If it refuses, the half at fault is tried,
// until the function is found.
func checkWithLLC(t *testing.T, s *gcn.Selector, texts []string, flags ...string) {
	t.Helper()
	llvm := llvmtest.Require(t)
	type function struct {
		gcn.Declaration
		text, mir string
	}
	var all []function
	for i, text := range texts {
		_, code := selectText(t, s, strings.Replace(text, "function @f", fmt.Sprint("function @f", i), 1))
		all = append(all, function{s.Declare(code), text, withResultsUsed(s, code)})
	}
	finish := func(functions []function) error {
		var module gcn.Module
		var head, bodies strings.Builder
		for _, f := range functions {
			if err := module.Add(f.Declaration); err != nil {
				return err
			}
			bodies.WriteString(f.mir)
		}
		if err := module.WriteMIR(&head); err != nil {
			return err
		}
		_, err := llvm.FinishMIR(t.Context(), head.String()+bodies.String(), append(flags, "-mcpu="+s.Target().CPU, "-mattr="+s.Target().Features)...)
		return err
	}
	for failures := 0; failures < 3 && len(all) > 0 && finish(all) != nil; failures++ {
		first, end := 0, len(all)
		for end-first > 1 {
			if middle := (first + end) / 2; finish(all[first:middle]) != nil {
				end = middle
			} else {
				first = middle
			}
		}
		t.Errorf("%v\n%s\n%s", finish(all[first:end]), all[first].text, all[first].mir)
		all = all[end:]
	}
}

// withResultsUsed returns a function's MIR. If that is one open block, each register that it
// leaves behind gets a use, or llc would delete the code before it tried to encode it.
func withResultsUsed(s *gcn.Selector, code *isel.Function) string {
	mir, f := string(s.AppendMIR(nil, code, gcn.MIRStyle{})), code.Source()
	for in := range code.Instructions() {
		if in.Opcode().IsTerminator() {
			return mir
		}
	}
	use := "    S_ENDPGM 0"
	for id := range dag.NodeID(f.Len()) {
		if n := f.Node(id); n.Op == dag.CopyToReg {
			if r := dag.Reg(f.Def(f.Operand(n, 1)).Bits()); r.IsVirtual() {
				use += fmt.Sprint(", implicit %", f.Regs[r].Number)
			}
		}
	}
	return strings.TrimSuffix(mir, "...\n") + use + "\n...\n"
}

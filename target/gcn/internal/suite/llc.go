package suite

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
)

// selected is a function that waits for llc.
type selected struct {
	gcn.Declaration
	text, mir string
}

// Finish has llc verify and compile the code of some functions, as one file. If seen is not nil,
// it skips a function whose opcodes are all in seen, and adds those of the others.
func Finish(ctx context.Context, llvm *llvmtest.Toolchain, selector *gcn.Selector, texts []string, seen map[string]bool) error {
	const mostFailures = 3
	var all []selected
	for i, text := range texts {
		_, code, err := Select(selector, strings.Replace(text, "function @f", fmt.Sprint("function @f", i), 1))
		if err != nil {
			return err
		}
		if seen == nil || addsOpcode(seen, code) {
			all = append(all, selected{selector.Declare(code), text, withResultsUsed(selector, code)})
		}
	}
	finish := func(functions []selected) error { return finish(ctx, llvm, selector.Target(), functions) }
	var failures []error
	for len(failures) < mostFailures && len(all) > 0 && finish(all) != nil {
		first, end := 0, len(all)
		for end-first > 1 {
			if middle := (first + end) / 2; finish(all[first:middle]) != nil {
				end = middle
			} else {
				first = middle
			}
		}
		failures, all = append(failures, fmt.Errorf("%w\n%s\n%s", finish(all[first:end]), all[first].text, all[first].mir)), all[end:]
	}
	return errors.Join(failures...)
}

func addsOpcode(seen map[string]bool, code *isel.Function) bool {
	before := len(seen)
	for in := range code.Instructions() {
		seen[in.Opcode().Name()] = true
	}
	return len(seen) > before
}

func finish(ctx context.Context, llvm *llvmtest.Toolchain, target dag.Target, functions []selected) error {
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
	_, err := llvm.FinishMIR(ctx, head.String()+bodies.String(), "-mcpu="+target.CPU, "-mattr="+target.Features)
	return err
}

// withResultsUsed returns a function's MIR. If that is one open block, each register that it
// leaves behind gets a use, or llc would delete the code before it tried to encode it.
func withResultsUsed(selector *gcn.Selector, code *isel.Function) string {
	mir, f := string(selector.AppendMIR(nil, code, gcn.MIRStyle{})), code.Source()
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

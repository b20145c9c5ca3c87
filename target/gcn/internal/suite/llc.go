package suite

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
)

// selected is a function that waits for llc.
type selected struct {
	gcn.Declaration
	number    int // it is named f and this
	text, mir string
}

// Finish has llc verify and compile the code of some functions, as one file. If seen is not nil,
// it skips a function whose opcodes are all in seen, and adds those of the others.
func Finish(
	ctx context.Context, llvm *llvmtest.Toolchain, selector *gcn.Selector, texts []string, seen map[string]bool,
) error {
	const mostFailures = 10
	var all []selected
	for i, text := range texts {
		_, code, err := Select(selector, strings.Replace(text, "function @f", fmt.Sprint("function @f", i), 1))
		if err != nil {
			return err
		}
		code.Source().Module = "" // an empty one would not declare the function
		if seen == nil || addsOpcode(seen, code) {
			all = append(all, selected{selector.Declare(code), i, text, withResultsUsed(selector, code)})
		}
	}
	var failures []error
	for len(failures) < mostFailures && len(all) > 0 {
		err := finish(ctx, llvm, selector.Target(), all)
		at := culprit(err)
		if at < 0 {
			failures = append(failures, err)
			break
		}
		at = slices.IndexFunc(all, func(f selected) bool { return f.number == at })
		failures = append(failures, fmt.Errorf("%w\n%s\n%s", err, all[at].text, all[at].mir))
		all = slices.Delete(all, at, at+1)
	}
	return errors.Join(failures...)
}

var functionInError = regexp.MustCompile(`function:? +'?@?f(\d+)`)

// culprit returns the number of the function that llc failed on, or -1.
func culprit(err error) int {
	if exit, ok := errors.AsType[*llvmtest.ExitError](err); ok {
		if match := functionInError.FindStringSubmatch(exit.Stderr); match != nil {
			number, _ := strconv.Atoi(match[1]) // it is digits that we wrote
			return number
		}
	}
	return -1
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
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute) // llc loops for ever on some bad code
	defer cancel()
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

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

// referenceFormat must change whenever a reference's fields or the way they are made do.
const referenceFormat = "2"

// caseTimeout bounds each side's work on a case, so that a hang costs only that case.
const caseTimeout = 2 * time.Minute

// A reference is LLVM's side of a case.
type reference struct {
	Refusal string // why LLVM cannot compile the case, if so
	IR      string
	DAG     string
	MIR     string
	// Assembly is MIR finished by the same hand-off as ours, so that the two differ only by selection.
	Assembly string
	// ABI is from a compile straight through llc, since the hand-off itself can corrupt it.
	ABI []string
}

func (c *comparison) reference(ctx context.Context, tc testCase) (reference, error) {
	var ref reference
	key := []string{referenceFormat, c.dagcap, tc.target.String(), tc.digest, tc.function}
	path, err := llvmtest.Cached("reference", key, func(path string) error {
		made, err := c.makeReference(ctx, tc)
		if err != nil {
			return fmt.Errorf("%s: %w", tc, err)
		}
		encoded, err := json.Marshal(made)
		if err != nil {
			return err
		}
		return os.WriteFile(path, encoded, 0o644)
	})
	if errors.Is(err, context.DeadlineExceeded) { // not cached: the machine may just be busy
		return reference{Refusal: err.Error()}, nil
	} else if err != nil {
		return ref, err
	}
	encoded, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(encoded, &ref)
	}
	return ref, err
}

func (c *comparison) makeReference(ctx context.Context, tc testCase) (reference, error) {
	ctx, cancel := context.WithTimeout(ctx, caseTimeout)
	defer cancel()
	ir, err := c.keepOnly(ctx, tc.module, tc.function)
	if err != nil {
		return reference{}, err // malformed IR is the user's to fix, and no refusal
	}
	ref, err := c.compileWithLLVM(ctx, ir, tc.target)
	if _, refused := errors.AsType[*llvmtest.ExitError](err); refused {
		return reference{IR: ir, Refusal: err.Error()}, nil
	}
	return ref, err
}

var targetCPUAttribute = regexp.MustCompile(`"target-cpu"="\w*"`)

// forProcessor makes IR name a processor. dagcap overrides a function's own, where llc would obey it.
func forProcessor(ir string, target llvmtest.Target) string {
	return targetCPUAttribute.ReplaceAllString(ir, `"target-cpu"="`+target.CPU+`"`)
}

func (c *comparison) compileWithLLVM(ctx context.Context, ir string, target llvmtest.Target) (reference, error) {
	capture, err := c.llvm.Capture(ctx, ir, target)
	if err != nil {
		return reference{}, err
	}
	assembly, err := c.llvm.FinishMIR(ctx, capture.MIR, target.Flags()...)
	if err != nil {
		return reference{}, err
	}
	ref := reference{IR: ir, DAG: capture.DAG, MIR: capture.MIR, Assembly: assembly}
	if len(abiDirectives(assembly)) == 0 {
		return ref, nil // no kernel
	}
	direct, err := c.llvm.CompileIR(ctx, forProcessor(ir, target), target)
	ref.ABI = abiDirectives(direct)
	return ref, err
}

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

// With stubVariable set, the test binary stands in for gcn-isel. It replays LLVM's own MIR for the
// module in a .dag file, and misbehaves as the names of the functions ask. The carried module
// has already been structurized, so the stub can replay only code without divergent branches.
const stubVariable = "GCN_ISEL_COMPARE_STUB"

func TestMain(m *testing.M) {
	if os.Getenv(stubVariable) == "" {
		os.Exit(m.Run())
	}
	if err := runStub(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runStub(args []string) error {
	read := func() ([]byte, error) { return io.ReadAll(os.Stdin) }
	if path := args[len(args)-1]; path != "-" {
		read = func() ([]byte, error) { return os.ReadFile(path) }
	}
	input, err := read()
	if err != nil {
		return err
	}
	dag := string(input)
	switch {
	case strings.Contains(dag, "@unselectable"):
		return fmt.Errorf("<stdin>:%d:3: error: cannot select t%[1]d", len(dag))
	case args[0] == "verify" && strings.Contains(dag, "@miscompiled"):
		return errors.New("error: results differ")
	case args[0] == "verify":
		return nil
	}
	mir, err := replayLLVM(dag)
	if strings.Contains(dag, "@drops_store") {
		mir = regexp.MustCompile(`.*_STORE_.*\n`).ReplaceAllString(mir, "")
	}
	if strings.Contains(dag, "@wrong_mode") {
		mir = strings.Replace(mir, "machineFunctionInfo:\n", "machineFunctionInfo:\n  mode: { ieee: false }\n", 1)
	}
	if slices.Contains(args, "--stats") {
		fmt.Fprintln(os.Stderr, `{"nodes": 1, "select_ns": 1000}`)
	}
	fmt.Print(mir)
	return err
}

func replayLLVM(dag string) (string, error) {
	llvm, err := llvmtest.Find()
	if err != nil {
		return "", err
	}
	var ir strings.Builder
	for line := range strings.Lines(dag) {
		if carried, ok := strings.CutPrefix(line, "| "); ok {
			ir.WriteString(carried)
		}
	}
	cpu := regexp.MustCompile(`(?m)^target \S+ (\w+)`).FindStringSubmatch(dag)[1]
	capture, err := llvm.Capture(context.Background(), ir.String(), llvmtest.Target{CPU: cpu})
	return capture.MIR, err
}

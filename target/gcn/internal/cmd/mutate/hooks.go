package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/cmd/mutate/active"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/suite"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

const self = "github.com/gcn-isel/gcn-isel/target/gcn/internal/cmd/mutate"

// instrumenter puts every mutation of the hooks behind a switch. A mutation's number is its index.
type instrumenter struct {
	mutations []mutation
	files     map[string]string // the instrumented text, by path

	positions  *token.FileSet
	name, text string // of the file being read
}

func instrumentHooks(root string) (*instrumenter, error) {
	paths, err := filepath.Glob(filepath.Join(root, "target", "gcn", "internal", "hooks", "*.go"))
	in := &instrumenter{files: map[string]string{}}
	for _, path := range paths {
		text, readErr := os.ReadFile(path)
		// names.go only words messages and spells registers.
		if readErr == nil && !strings.HasSuffix(path, "_test.go") && filepath.Base(path) != "names.go" {
			in.files[path], readErr = in.instrument(filepath.Base(path), string(text))
		}
		err = cmp.Or(err, readErr)
	}
	return in, err
}

func (in *instrumenter) instrument(name, text string) (string, error) {
	in.positions, in.name, in.text = token.NewFileSet(), name, text
	file, err := parser.ParseFile(in.positions, name, text, parser.SkipObjectResolution)
	if err != nil {
		return "", err
	}
	head := in.offset(file.Name.End())
	rest := in.inside(file, head, len(text))
	return fmt.Sprintf("%s; import %q%s\nvar _ = active.Is\n", text[:head], self+"/active", rest), nil
}

func (in *instrumenter) offset(p token.Pos) int { return in.positions.Position(p).Offset }

func (in *instrumenter) source(n ast.Node) string {
	return in.text[in.offset(n.Pos()):in.offset(n.End())]
}

// inside returns the text from start to end, with the expressions below n instrumented.
func (in *instrumenter) inside(n ast.Node, start, end int) (text string) {
	ast.Inspect(n, func(child ast.Node) bool {
		if declaration, ok := child.(*ast.GenDecl); ok && declaration.Tok == token.CONST {
			return false
		}
		e, isExpression := child.(ast.Expr)
		_, isSignature := child.(*ast.FuncType)
		if !isExpression || isSignature || child == n || in.offset(e.Pos()) < start {
			return true
		}
		text, start = text+in.text[start:in.offset(e.Pos())]+in.expression(e), in.offset(e.End())
		return false
	})
	return text + in.text[start:end]
}

// add notes a mutation, and returns its number.
func (in *instrumenter) add(n ast.Node, kind, replacement string) int {
	old := strings.Join(strings.Fields(in.source(n)), " ")
	line := in.positions.Position(n.Pos()).Line
	in.mutations = append(in.mutations, mutation{file: in.name, line: line, kind: kind, old: old, new: replacement})
	return len(in.mutations) - 1
}

var offByOne = map[token.Token]token.Token{
	token.LSS: token.LEQ, token.LEQ: token.LSS, token.GTR: token.GEQ, token.GEQ: token.GTR,
}

func (in *instrumenter) expression(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.BinaryExpr:
		if other, ok := offByOne[e.Op]; ok {
			x, y := in.source(e.X), in.source(e.Y)
			return fmt.Sprintf("(active.Is(%[1]d) && %[2]s %[4]s %[3]s || !active.Is(%[1]d) && %[2]s %[5]s %[3]s)",
				in.add(e, "limit off by one", other.String()), x, y, other, e.Op)
		}
		if e.Op == token.LAND {
			return in.droppable(e.X) + " && " + in.droppable(e.Y)
		}
	case *ast.CallExpr:
		if in.source(e.Fun) == "isel.Imm" {
			return fmt.Sprintf("isel.Imm((%s) + active.One(%d))",
				in.expression(e.Args[0]), in.add(e, "constant off by one", "one more"))
		}
	}
	return in.inside(e, in.offset(e.Pos()), in.offset(e.End()))
}

// droppable instruments an operand of &&.
func (in *instrumenter) droppable(e ast.Expr) string {
	if and, ok := e.(*ast.BinaryExpr); ok && and.Op == token.LAND {
		return in.expression(e)
	}
	return fmt.Sprintf("(active.Is(%d) || %s)", in.add(e, "dropped predicate", "true"), in.expression(e))
}

// runInstrumented builds this command again with the instrumented hooks in place of the real ones.
func runInstrumented(ctx context.Context, root string) error {
	in, err := instrumentHooks(root)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "mutate")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // it holds only copies
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for path, text := range in.files {
		overlay.Replace[path] = filepath.Join(dir, filepath.Base(path))
		err = cmp.Or(err, os.WriteFile(overlay.Replace[path], []byte(text), 0o600))
	}
	description, jsonErr := json.Marshal(overlay)
	if err = cmp.Or(err, jsonErr, os.WriteFile(filepath.Join(dir, "overlay.json"), description, 0o600)); err != nil {
		return err
	}
	run := []string{"run", "-overlay", filepath.Join(dir, "overlay.json"), self, "-instrumented"}
	cmd := exec.CommandContext(ctx, "go", append(run, os.Args[1:]...)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

func mutateHooks(ctx context.Context, root string, llvm *llvmtest.Toolchain) error {
	in, err := instrumentHooks(root)
	if err != nil {
		return err
	}
	set, err := rules.Compile(rules.Source{})
	if err != nil {
		return err
	}
	reachedBy, err := findReach(set)
	if err != nil {
		return err
	}
	hookRules, err := suite.Suite{Set: set}.HookRules()
	if err != nil {
		return err
	}
	counts := tally{}
	for _, number := range order(len(in.mutations))[:min(*hookCount, len(in.mutations))] {
		active.Mutation = number
		t := trial{root: root, set: set, affected: reachedBy[number], hookRules: hookRules, llvm: llvm}
		t.differs = func(target dag.Target, texts []string) bool {
			mutated := codeOf(set, target, texts)
			active.Mutation = active.None
			defer func() { active.Mutation = number }()
			return mutated != codeOf(set, target, texts)
		}
		result, failure := t.judge(ctx)
		if result == unchanged && len(t.affected) == 0 {
			result = unreached
		}
		counts.add(in.mutations[number], result, failure)
	}
	counts.print("hooks")
	return nil
}

// findReach returns, for each mutation, the rules in whose functions its code runs.
func findReach(set *rules.Set) (map[int][]int, error) {
	s := suite.Suite{Set: set, Effort: 1}
	// One function for each rule and target shows where it reaches.
	reports, err := verify.Rules(set, verify.RuleOptions{Cases: 1, Options: verify.Options{Runs: 1}})
	if err != nil {
		return nil, err
	}
	reports = slices.DeleteFunc(reports, func(r verify.RuleReport) bool { return r.Status != verify.OK })
	defer func() { active.Reached = nil }()
	reachedBy := map[int][]int{}
	for _, target := range verify.Targets() {
		active.Reached = map[int]bool{}
		selector, err := s.Selector(target)
		if err != nil {
			return nil, err
		}
		atStart := active.Reached // what runs when a selector is made may affect any rule
		for _, report := range reports {
			active.Reached = maps.Clone(atStart)
			for _, text := range report.Cases {
				if suite.TargetOf(text) == target {
					_, _, _ = suite.Select(selector, text) // it has just passed
				}
			}
			for number := range active.Reached {
				reachedBy[number] = append(reachedBy[number], report.Rule.Index)
			}
		}
	}
	for number, indices := range reachedBy {
		reachedBy[number] = slices.Compact(slices.Sorted(slices.Values(indices)))
	}
	return reachedBy, nil
}

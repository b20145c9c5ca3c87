package suite

import (
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"path"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

var (
	effort = flag.Int("effort", 1, "multiplies the number of generated functions; above 1, llc is given all of them")
	seed   = flag.Uint64("seed", 0, "chooses other generated functions")
	file   = flag.String("file", "", "limits TestEveryRule to the rules of one file, such as float.td")

	compiled = sync.OnceValues(func() (*rules.Set, error) { return rules.Compile(rules.Source{}) })
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // the live heap is the rules, which each collection would walk again
	debug.SetMemoryLimit(1 << 30)
	m.Run()
}

func builtin(t testing.TB) Suite {
	t.Helper()
	set, err := compiled()
	if err != nil {
		t.Fatal(err)
	}
	return Suite{set, *effort, *seed}
}

// stride is how many rules or targets a test steps over at a time: 1 in a long run, else n.
func stride(n int) int {
	if llvmtest.Long() || *effort > 1 {
		return 1
	}
	return n
}

// onEachTarget runs a test for each target, or in a short run for a few, in parallel.
func onEachTarget(t *testing.T, test func(*testing.T, dag.Target, *gcn.Selector)) {
	for targets := range slices.Chunk(verify.Targets(), stride(7)) {
		target := targets[len(targets)-1]
		t.Run(target.CPU+target.Features, func(t *testing.T) {
			t.Parallel()
			selector, err := builtin(t).Selector(target)
			if err != nil {
				t.Fatal(err)
			}
			test(t, target, selector)
		})
	}
}

func TestEveryRule(t *testing.T) {
	leastTested := 0.98
	if stride(2) > 1 || *file != "" {
		leastTested = 0.9 // a sample may have more than its share of untestable rules
	}
	passed, reports := runChosenRules(t)
	tested := 0
	for _, r := range reports {
		if r.Status == verify.OK {
			tested++
		}
	}
	t.Logf("%d of %d rules were tested by execution", tested, len(reports))
	if float64(tested) < leastTested*float64(len(reports)) {
		t.Errorf("fewer than %.0f%% of the rules were tested", 100*leastTested)
	}
	onEachTarget(t, func(t *testing.T, target dag.Target, selector *gcn.Selector) {
		var seen map[string]bool
		if *effort == 1 {
			seen = map[string]bool{}
		}
		if base := (dag.Target{CPU: target.CPU}); seen != nil && base != target {
			noteOpcodes(t, seen, base, passed[base]) // a feature is tried on the opcodes that it adds
		}
		if err := Finish(t.Context(), llvmtest.Require(t), selector, passed[target], seen); err != nil {
			t.Error(err)
		}
	})
}

func isChosen(r isel.Rule) bool {
	if *file != "" {
		return path.Base(r.File) == *file
	}
	// Commuted forms share these, and adding a rule leaves the others' places in the sample alone.
	return int(crc32.ChecksumIEEE(fmt.Append(nil, r.Name, r.File)))%stride(48) == 0
}

// runChosenRules gives a rule that many targets have one function on each, and any other rule the usual number.
func runChosenRules(t *testing.T) (Passed, []verify.RuleReport) {
	const many = 8
	s := builtin(t)
	targetsWith := make([]int, len(s.Set.Compiled.Rules))
	for _, target := range verify.Targets() {
		selector, err := s.Selector(target)
		if err != nil {
			t.Fatal(err)
		}
		for index := range targetsWith {
			if selector.HasRule(index) {
				targetsWith[index]++
			}
		}
	}
	passed, reports, rareErr := s.Rules(func(r isel.Rule) bool { return isChosen(r) && targetsWith[r.Index] < many })
	more, moreReports, err := s.rules(func(r isel.Rule) bool { return isChosen(r) && targetsWith[r.Index] >= many }, 1)
	if err = errors.Join(rareErr, err); err != nil {
		t.Error(err)
	}
	for target, texts := range more {
		passed[target] = append(passed[target], texts...)
	}
	return passed, append(reports, moreReports...)
}

func noteOpcodes(t *testing.T, seen map[string]bool, target dag.Target, texts []string) {
	selector, err := builtin(t).Selector(target)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range texts {
		if _, code, err := Select(selector, text); err == nil {
			addsOpcode(seen, code)
		}
	}
}

func TestEveryHook(t *testing.T) {
	s := builtin(t)
	indices, err := s.HookRules()
	if err != nil {
		t.Fatal(err)
	}
	var sample []int
	for some := range slices.Chunk(indices, stride(4)) {
		sample = append(sample, some[0])
	}
	const functionsPerTarget = 16 // with -effort 4, about as many as a mutated hook gets
	s.Effort *= functionsPerTarget / casesPerRule / stride(8)
	if _, err = s.Listed(sample); err != nil {
		t.Error(err)
	}
}

func TestRandomPrograms(t *testing.T) {
	const forLLC = 20
	onEachTarget(t, func(t *testing.T, _ dag.Target, selector *gcn.Selector) {
		agreed, err := builtin(t).Programs(selector)
		if err != nil {
			t.Fatal(err)
		}
		if *effort == 1 {
			agreed = agreed[:forLLC]
		}
		if err := Finish(t.Context(), llvmtest.Require(t), selector, agreed, nil); err != nil {
			t.Error(err)
		}
	})
}

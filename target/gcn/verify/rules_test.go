package verify_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// TestEveryRule fails for a built-in rule that is wrong, that never fires, or that cannot be run
// and is not marked Untestable.
func TestEveryRule(t *testing.T) {
	const cases, runs, leastTested = 2, 18, 0.98
	set, err := rules.Compile(rules.Source{})
	if err != nil {
		t.Fatal(err)
	}
	reports, err := verify.Rules(set, verify.RuleOptions{Cases: cases * *effort, Options: verify.Options{Runs: runs, Seed: *seed}})
	if err != nil {
		t.Fatal(err)
	}
	tested, passed := 0, map[string][]string{} // by target line
	for _, r := range reports {
		switch {
		case r.Status == verify.OK:
			tested++
			for _, text := range r.Cases {
				target, _, _ := strings.Cut(text, "\n")
				passed[target] = append(passed[target], text)
			}
		case !r.Marked:
			t.Errorf("%v: %v\n%s\n%s", r.Rule, r.Report, r.Source, strings.Join(r.Cases, ""))
		}
	}
	if t.Logf("%d of %d rules were tested by execution", tested, len(reports)); float64(tested) < leastTested*float64(len(reports)) {
		t.Errorf("fewer than %.0f%% of the rules were tested", 100*leastTested)
	}
	for line, texts := range passed {
		t.Run("llc/"+strings.Join(strings.Fields(line)[2:], ""), func(t *testing.T) {
			t.Parallel()
			fields := strings.Fields(line)
			s := selectorFor(t, dag.Target{CPU: fields[2], Features: strings.Join(fields[3:], ",")})
			if *effort == 1 {
				// The features matter to few instructions, and another test has them with the default ones.
				seen := map[string]bool{}
				var novel []string
				for _, text := range texts {
					_, code := selectText(t, s, text)
					if addsOpcode(seen, code) {
						novel = append(novel, text)
					}
				}
				texts = novel
			}
			checkWithLLC(t, s, texts)
		})
	}
}

// addsOpcode notes the opcodes of some code, and reports whether any is new.
func addsOpcode(seen map[string]bool, code *isel.Function) bool {
	before := len(seen)
	for in := range code.Instructions() {
		seen[in.Opcode().Name()] = true
	}
	return len(seen) > before
}

func TestAddedRules(t *testing.T) {
	for _, c := range []struct {
		name, rule string
		want       verify.Status
		reason     string
	}{
		{"right", `def : GCNPat<(i32 (sub (not $a), (not $b))), (sub $b, $a)>;`, verify.OK, ""},
		{"swapped", `def : GCNPat<(i32 (sub (not $a), (not $b))), (sub $a, $b)>;`, verify.Mismatch, "differs"},
		{"wrong only for zeros", `def : GCNPat<(f32 (fneg (fsub $a, $b))), (fsub $b, $a)>;`, verify.Mismatch, "differs"},
		{"shadowed", `let AddedComplexity = -50 in def : GCNPat<(i32 (bitreverse $a)), (S_BREV_B32 $a)>;`, verify.Unchecked, "S_BREV_B32 (target"},
		{"no processor", `let Predicates = [isGFX6GFX7, isWave32] in def : GCNPat<(i32 (abs $a)), (COPY $a)>;`, verify.Unchecked, "no processor"},
		{"no model", `def V_NEW_B32 : VALU<(outs VGPR_32:$d), (ins VGPR_32:$a)> { let Pattern = [(i32 (ctpop (bswap $a)))]; }`, verify.Unchecked, "no model"},
		{"marked", `let Untestable = "it is a secret" in def : GCNPat<(i32 (abs $a)), (COPY $a)>;`, verify.Unchecked, "it is a secret"},
	} {
		t.Run(c.name, func(t *testing.T) {
			set, err := rules.Compile(rules.Source{FS: fstest.MapFS{"mine.td": {Data: []byte(c.rule)}}, Files: []string{"mine.td"}})
			if err != nil {
				t.Fatal(err)
			}
			reports, err := verify.Rules(set, verify.RuleOptions{Only: func(r isel.Rule) bool { return r.File == "mine.td" }})
			if err != nil || len(reports) != 1 {
				t.Fatalf("got %d reports and the error %v, want one report", len(reports), err)
			}
			if r := reports[0]; r.Status != c.want || !strings.Contains(r.Reason, c.reason) || r.Marked != (c.name == "marked") {
				t.Errorf("got %v, want %v with %q", r.Report, c.want, c.reason)
			}
		})
	}
}

func TestEmbeddedRulesAreRefused(t *testing.T) {
	if _, err := verify.Rules(rules.Builtin(), verify.RuleOptions{}); err == nil {
		t.Error("a set with no source patterns was tested")
	}
}

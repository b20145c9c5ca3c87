package verify_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

func TestAddedRules(t *testing.T) {
	cases := []struct {
		name, rule string
		want       verify.Status
		reason     string
	}{
		{"right", `def : GCNPat<(i32 (sub (not $a), (not $b))), (sub $b, $a)>;`, verify.OK, ""},
		{"swapped", `def : GCNPat<(i32 (sub (add $a, 7), (add $b, 7))), (sub $b, $a)>;`,
			verify.Mismatch, "differs"},
		{"wrong only for zeros", `def : GCNPat<(f32 (fneg (fsub $a, $b))), (fsub $b, $a)>;`,
			verify.Mismatch, "differs"},
		{"shadowed", `let AddedComplexity = -50 in def : GCNPat<(i32 (bitreverse $a)), (S_BREV_B32 $a)>;`,
			verify.Unchecked, "S_BREV_B32 (target"},
		{"no processor", `let Predicates = [isGFX6GFX7, isWave32] in def : GCNPat<(i32 (abs $a)), (COPY $a)>;`,
			verify.Unchecked, "no processor"},
		{"no model",
			`def V_NEW_B32 : VALU<(outs VGPR_32:$d), (ins VGPR_32:$a)> { let Pattern = [(i32 (ctpop (bswap $a)))]; }`,
			verify.Unchecked, "no model"},
		{"marked", `let Untestable = "it is a secret" in def : GCNPat<(i32 (abs $a)), (COPY $a)>;`,
			verify.Unchecked, "it is a secret"},
	}
	var text []byte
	for _, c := range cases {
		text = append(text, c.rule+"\n"...)
	}
	set, err := rules.Compile(rules.Source{FS: fstest.MapFS{"mine.td": {Data: text}}, Files: []string{"mine.td"}})
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			isMine := func(r isel.Rule) bool { return r.File == "mine.td" && r.Line == i+1 }
			reports, err := verify.Rules(set, verify.RuleOptions{Only: isMine})
			if err != nil || len(reports) != 1 {
				t.Fatalf("got %d reports and the error %v, want one report", len(reports), err)
			}
			r := reports[0]
			if r.Status != c.want || !strings.Contains(r.Reason, c.reason) || r.Marked != (c.name == "marked") {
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

package rules

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

func TestEmbeddedTable(t *testing.T) {
	set, content, err := Precompile(nil)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(content, precompiled) {
		t.Error("table.bin is stale: run go generate ./target/gcn/rules")
	}
	if !llvmtest.Long() {
		return
	}
	// This finds a field that the codec forgets.
	if diff := cmp.Diff(set.Table, builtinTable(), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("the table changes when it is encoded and decoded (-compiled +decoded):\n%.2000s", diff)
	}
}

func TestExtendRanksAsCompileDoes(t *testing.T) {
	source := Source{Text: `
		foreach added = [-1, 0, 1, 100] in let AddedComplexity = added in {
		  def : GCNPat<(i32 (mul i32:$a, i32:$b)), (V_MUL_LO_U32_e64 $b, $a)>;
		  def : GCNPat<(i32 (mul i32:$a, i32:$b)), (V_MOV_B32_e32 (V_MUL_LO_U32_e64 $b, $a))>;
		}`}
	order := func(set *Set, err error) (places []string) {
		if err != nil {
			t.Fatal(err)
		}
		compiled := set.Compiled.Table
		for _, rule := range compiled.Rules {
			file := compiled.Files[rule.Pos.File]
			places = append(places, fmt.Sprint(file, rule.Pos.Line, compiled.StringOf(rule.Name), rule.Complexity))
		}
		return places
	}
	if diff := cmp.Diff(order(Compile(source)), order(source.Extend())); diff != "" {
		t.Errorf("(-Compile +Extend):\n%.2000s", diff)
	}
}

// BenchmarkExtend measures what --rules adds to a run. The target is 5 ms.
func BenchmarkExtend(b *testing.B) {
	source := Source{Text: "def : GCNPat<(i32 (mul i32:$a, 3)), (V_ADD3_U32_e64 $a, $a, $a)>;"}
	for b.Loop() {
		if _, err := source.Extend(); err != nil {
			b.Fatal(err)
		}
	}
}

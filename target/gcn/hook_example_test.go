package gcn_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// A leaf with C++ in a rule file is bound to the Go function of its name.
func ExampleConfig_hook() {
	files := fstest.MapFS{"mine.td": {Data: []byte(`
		def odd : ImmLeaf<i32, [{ return Imm & 1; }]>;
		def ByOdd : GCNPat<(mul i32:$x, odd:$n), (V_MUL_LO_U32_e64 $n, $x)>;`)}}
	set, err := rules.Compile(rules.Source{FS: files, Files: []string{"mine.td"}})
	if err != nil {
		log.Fatal(err)
	}
	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx900", Rules: set, Hooks: isel.Hooks{
		Predicates: map[string]isel.Predicate{"odd": func(m *isel.Match, v dag.Value) bool {
			n, _ := m.Func().Constant(v)
			return n&1 == 1 || m.Reject("%d is even", n)
		}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	code, err := selector.Select(readDAG(selector, "t2: i32 = mul # D:1 t1, Constant:i32<11>"))
	if err != nil {
		log.Fatal(err)
	}
	for in := range code.Instructions() {
		if rule, ok := in.Rule(); ok {
			fmt.Println(rule.Name)
		}
	}
	// Output: ByOdd
}

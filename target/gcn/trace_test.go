package gcn_test

import (
	"errors"
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
)

func ExampleSelector_Trace() {
	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx900"})
	if err != nil {
		panic(err)
	}
	functions, err := dag.Parse("example.dag", []byte(`
t0: ch = EntryToken
t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %0
t2: i32 = add nuw # D:1 t1, Constant:i32<24>
t3: f32,ch = load<(load (s32), addrspace 5)> # D:1 t0, t2, undef:i32
t4: f32 = ftan # D:1 t3`), selector.Ops())
	if err != nil {
		panic(err)
	}
	f := functions[0]
	trace, err := selector.Trace(f)
	fmt.Println("failed:", errors.As(err, new(*isel.Error)))
	for id, node := range trace.Nodes {
		for _, root := range node.FoldedInto {
			fmt.Println(f.NodeName(dag.NodeID(id)), "is folded into", f.NodeName(root))
		}
		for _, choice := range node.Choices {
			if choice.Err != nil {
				fmt.Println(choice.Node, "has no rule")
			} else {
				fmt.Println(choice.Node, "is selected by", choice.Rule.Name)
			}
		}
	}
	// Output:
	// failed: true
	// t2 is folded into t3
	// t3 is selected by BUFFER_LOAD_DWORD_OFFEN
	// t4 has no rule
}

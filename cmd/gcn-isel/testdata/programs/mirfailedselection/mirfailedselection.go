// Package mirfailedselection is the program of the script api-mir-failed-selection.
package mirfailedselection

import (
	"fmt"
	"io"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
)

// Main runs the program.
func Main() {
	selector, _ := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
	var code isel.Function
	try := func(label string, op dag.Op) {
		b := kernel.New(selector, "k", kernel.Options{})
		out, x := b.Pointer("out", kernel.Global), b.Param("x", dag.F64)
		b.Store(out, b.Op(op, x, x))
		f, _ := b.Finish()
		fmt.Println(label, "selected:", selector.SelectInto(f, &code) == nil)
		fmt.Println(label+":", selector.WriteMIR(io.Discard, &code))
	}
	try("right", dag.FDiv)
	try("failed", dag.FPow) // it needs a library function
}

// Package flatatomicprivate is the program of the script code-flat-atomic-private.
package flatatomicprivate

import (
	"log"
	"os"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
)

// Main runs the program.
func Main() {
	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx900"})
	check(err)
	b := kernel.NewFunction(selector, "f", 0)
	p, x := b.Pointer("p", kernel.Flat), b.Param("x", dag.I64)
	b.Atomic(dag.AtomicAdd, p, x, dag.Monotonic, kernel.Agent)
	f, err := b.Finish()
	check(err)
	code, err := selector.Select(f)
	check(err)
	check(selector.WriteMIR(os.Stdout, code))
}

func check(err error) {
	if err != nil {
		log.Fatal("error: ", err)
	}
}

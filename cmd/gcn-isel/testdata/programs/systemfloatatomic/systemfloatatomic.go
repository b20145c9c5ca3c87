// Package systemfloatatomic is the program of the script code-system-float-atomic.
package systemfloatatomic

import (
	"log"
	"os"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
)

// Main runs the program.
func Main() {
	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx90a"})
	check(err)
	b := kernel.New(selector, "k", kernel.Options{})
	p, x := b.Pointer("p", kernel.Global), b.Param("x", dag.F64)
	b.Atomic(dag.AtomicFAdd, p, x, dag.Monotonic, kernel.System)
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

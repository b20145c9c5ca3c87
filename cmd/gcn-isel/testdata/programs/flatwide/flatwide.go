// Package flatwide is the program of the script code-flat-wide.
package flatwide

import (
	"log"
	"os"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
)

// Main runs the program.
func Main() {
	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx803"})
	check(err)
	b := kernel.NewFunction(selector, "f", 0)
	from, to := b.Pointer("from", kernel.Flat), b.Pointer("to", kernel.Global)
	b.Store(to, b.Load(dag.Vector(dag.I32, 4), from))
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

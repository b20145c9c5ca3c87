// Package flatunaligned is the program of the script code-flat-unaligned.
package flatunaligned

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
	b.Store(to, b.LoadWith(dag.I32, from, kernel.Access{Align: 1}))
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

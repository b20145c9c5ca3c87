// Package mirotherprocessor is the program of the script api-mir-other-processor.
package mirotherprocessor

import (
	"fmt"
	"io"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
)

// Main runs the program.
func Main() {
	selector, _ := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
	b := kernel.New(selector, "k", kernel.Options{})
	b.Store(b.Pointer("out", kernel.Global), b.Param("value", dag.I32))
	f, _ := b.Finish()
	code, _ := selector.Select(f)
	older, _ := gcn.NewSelector(gcn.Config{CPU: "gfx803"})
	fmt.Println("right:", selector.WriteMIR(io.Discard, code))
	fmt.Println("other:", older.WriteMIR(io.Discard, code))
}

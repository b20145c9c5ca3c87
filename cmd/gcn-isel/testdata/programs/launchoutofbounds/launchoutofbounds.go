// Package launchoutofbounds is the program of the script api-launch-out-of-bounds.
package launchoutofbounds

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// Main runs the program.
func Main() {
	selector, _ := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
	b := kernel.New(selector, "k", kernel.Options{})
	out, index := b.Pointer("out", kernel.Global), b.Param("index", dag.I32)
	b.Store(b.Index(out, dag.I32, index), b.I32(7))
	f, _ := b.Finish()
	code, _ := selector.Select(f)
	data := verify.Buffer(make([]byte, 16))
	fmt.Println("right:", verify.Launch(selector, code, verify.Grid{}, data, verify.Scalar(int32(3))))
	fmt.Println("outside:", verify.Launch(selector, code, verify.Grid{}, data, verify.Scalar(int32(1000))))
}

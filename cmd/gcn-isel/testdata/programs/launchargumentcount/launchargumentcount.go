// Package launchargumentcount is the program of the script api-launch-argument-count.
package launchargumentcount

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
	b.Store(b.Pointer("out", kernel.Global), b.Param("value", dag.I32))
	f, _ := b.Finish()
	code, _ := selector.Select(f)
	out := verify.Buffer(make([]byte, 4))
	fmt.Println("right:", verify.Launch(selector, code, verify.Grid{}, out, verify.Scalar(int32(7))))
	fmt.Println("fewer:", verify.Launch(selector, code, verify.Grid{}, out))
	seven, eight := verify.Scalar(int32(7)), verify.Scalar(int32(8))
	fmt.Println("more:", verify.Launch(selector, code, verify.Grid{}, out, seven, eight))
}

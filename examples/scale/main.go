// Scale builds a kernel that multiplies an array, writes it to scale.hsaco, and runs it with no GPU.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

func main() {
	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
	check(err)

	b := kernel.New(selector, "scale", kernel.Options{})
	data, n, factor := b.Pointer("data", kernel.Global), b.Param("n", dag.I32), b.Param("factor", dag.I32)
	i := b.GlobalID(kernel.X)
	b.If(b.Compare(dag.SetULT, i, n), func() {
		element := b.Index(data, dag.I32, i)
		b.Store(element, b.Mul(b.Load(dag.I32, element), factor))
	})
	f, err := b.Finish()
	check(err)

	hsaco, err := selector.Compile(f)
	check(err)
	check(os.WriteFile("scale.hsaco", hsaco, 0o666))

	program, err := verify.Compile(selector, f)
	check(err)

	// Multiply the first two of three words by 7.
	memory := []byte{1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0}
	grid := verify.Grid{GroupSize: [3]uint32{64}}
	err = program.Launch("scale", grid, verify.Buffer(memory), verify.Scalar[int32](2), verify.Scalar[int32](7))
	check(err)
	fmt.Printf("%d\n", memory)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

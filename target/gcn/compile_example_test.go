package gcn_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"log"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/examples"
)

// The result is what hipModuleLoadData takes.
func ExampleSelector_Compile() {
	selector, _ := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})

	b := kernel.New(selector, "fill", kernel.Options{})
	out, id := b.Pointer("out", kernel.Global), b.GlobalID(kernel.X)
	b.Store(b.Index(out, dag.I32, id), id)
	fill, err := b.Finish()
	if err != nil {
		log.Fatal(err)
	}

	hsaco, err := selector.Compile(fill)
	if err != nil {
		log.Fatal(err)
	}
	file, _ := elf.NewFile(bytes.NewReader(hsaco))
	symbols, _ := file.DynamicSymbols()
	fmt.Println(file.Machine, symbols[0].Name, symbols[1].Name)
	// Output: EM_AMDGPU fill fill.kd
}

// A host program learns where to put each argument.
func ExampleObject_Kernels() {
	selector, _ := gcn.NewSelector(gcn.Config{CPU: "gfx942"})
	reduce, _ := examples.Reduce(selector)
	compiled, err := selector.CompileFunction(reduce, gcn.CompileOptions{Format: gcn.Assembly})
	if err != nil {
		log.Fatal(err)
	}
	var object gcn.Object
	err = object.Add(compiled)
	if err != nil {
		log.Fatal(err)
	}
	text, err := object.Append(nil, gcn.Assembly)
	if err != nil {
		log.Fatal(err)
	}
	kernels, err := object.Kernels()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(bytes.Contains(text, []byte(".amdhsa_kernel reduce")))
	for _, k := range kernels {
		fmt.Printf("%s: %d bytes of LDS, %d of scratch, %d waves\n", k.Name, k.LDSBytes, k.ScratchBytes, k.Occupancy)
		for _, a := range k.Arguments {
			fmt.Printf("%s: %d bytes at %d\n", a.Name, a.Size, a.Offset)
		}
	}
	// Output:
	// true
	// reduce: 1024 bytes of LDS, 0 of scratch, 8 waves
	// in: 8 bytes at 0
	// out: 8 bytes at 8
	// n: 4 bytes at 16
}

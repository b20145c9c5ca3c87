package verify_test

import (
	"fmt"
	"log"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

const addTo = `function @add_to amdgpu_kernel
  param %0 ptr addrspace(1) data
  param %1 i32 amount
  t1: i64,ch = CopyFromReg t0, Register:i64 %0
  t2: i32,ch = CopyFromReg t0, Register:i32 %1
  t3: i32,ch = AtomicLoadAdd<(load store monotonic (s32), addrspace 1)> t0, t1, t2
  t4: ch = AMDGPUISD::ENDPGM t3:1
`

// Check a kernel's code against its DAG, and then run it on the host.
func Example() {
	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
	if err != nil {
		log.Fatal(err)
	}
	functions, err := dag.Parse("add_to.dag", []byte(addTo), selector.Ops())
	if err != nil {
		log.Fatal(err)
	}
	code, err := selector.Select(functions[0])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(verify.Function(selector, functions[0], code, verify.Options{}))

	data := []byte{1, 0, 0, 0}
	grid := verify.Grid{Groups: [3]uint32{2}, GroupSize: [3]uint32{40}}
	if err := verify.Launch(selector, code, grid, verify.Buffer(data), verify.Scalar[int32](3)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(data[0])
	// Output:
	// ok in 45 runs
	// 241
}

package kernel_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/examples"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// A kernel is built, selected, run on the host, and written as MIR for llc.
func Example() {
	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
	if err != nil {
		log.Fatal(err)
	}

	b := kernel.New(selector, "scale", kernel.Options{})
	data, n, factor := b.Pointer("data", kernel.Global), b.Param("n", dag.I32), b.Param("factor", dag.I32)
	i := b.GlobalID(kernel.X)
	b.If(b.Compare(dag.SetULT, i, n), func() {
		element := b.Index(data, dag.I32, i)
		b.Store(element, b.Mul(b.Load(dag.I32, element), factor))
	})
	f, err := b.Finish()
	if err != nil {
		log.Fatal(err)
	}

	hsaco, err := selector.Compile(f)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", hsaco[:4])

	code, err := selector.Select(f)
	if err != nil {
		log.Fatal(err)
	}
	memory := []byte{1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0}
	grid := verify.Grid{Groups: [3]uint32{1}, GroupSize: [3]uint32{64}}
	if err := verify.Launch(selector, code, grid, verify.Buffer(memory), verify.Scalar[int32](2),
		verify.Scalar[int32](7)); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d %v\n", memory, selector.WriteMIR(io.Discard, code))
	// Output:
	// "\x7fELF"
	// [7 0 0 0 14 0 0 0 3 0 0 0] <nil>
}

// Each work-item sums the numbers below its id, and stops once the sum is past 9.
func ExampleBuilder_NewBlock() {
	selector, _ := gcn.NewSelector(gcn.Config{CPU: "gfx942"})
	b := kernel.New(selector, "sums", kernel.Options{})
	out, item := b.Pointer("out", kernel.Global), b.ItemID(kernel.X)

	sum := b.Var(dag.I32)
	head, body, done := b.NewBlock(), b.NewBlock(), b.NewBlock()
	i := b.BlockParam(head, dag.I32)
	b.Jump(head, b.I32(0))

	b.Enter(head)
	b.Branch(b.Compare(dag.SetULT, i, item), body, done)

	b.Enter(body)
	b.Set(sum, b.Add(b.Get(sum), i))
	b.If(b.Compare(dag.SetUGT, b.Get(sum), b.I32(9)), func() { b.Jump(done) }) // a break
	b.Jump(head, b.Add(i, b.I32(1)))

	b.Enter(done)
	b.Store(b.Index(out, dag.I8, item), b.Convert(dag.Truncate, dag.I8, b.Get(sum)))

	f, _ := b.Finish()
	program, _ := verify.Compile(selector, f)
	sums := make([]byte, 8)
	err := program.Launch("sums", verify.Grid{GroupSize: [3]uint32{8}}, verify.Buffer(sums))
	fmt.Printf("%d %v\n", sums, err)
	// Output: [0 0 1 3 6 10 10 10] <nil>
}

// Each work-item counts its own steps to 1 in the Collatz sequence.
func ExampleBuilder_While() {
	selector, _ := gcn.NewSelector(gcn.Config{CPU: "gfx900"})
	b := kernel.New(selector, "collatz", kernel.Options{})
	out, item, one := b.Pointer("out", kernel.Global), b.ItemID(kernel.X), b.I32(1)

	last := b.While([]kernel.Value{b.Add(item, one), b.I32(0)},
		func(carried []kernel.Value) kernel.Value { return b.Compare(dag.SetNE, carried[0], one) },
		func(carried []kernel.Value) []kernel.Value {
			x, steps := carried[0], carried[1]
			next := b.IfElse(b.Compare(dag.SetEQ, b.And(x, one), one),
				func() []kernel.Value { return []kernel.Value{b.Add(b.Mul(x, b.I32(3)), one)} },
				func() []kernel.Value { return []kernel.Value{b.Op(dag.Srl, x, one)} })
			return []kernel.Value{next[0], b.Add(steps, one)}
		})
	b.Store(b.Index(out, dag.I8, item), b.Convert(dag.Truncate, dag.I8, last[1]))

	f, _ := b.Finish()
	code, _ := selector.Select(f)
	steps := make([]byte, 9)
	err := verify.Launch(selector, code, verify.Grid{GroupSize: [3]uint32{9}}, verify.Buffer(steps))
	fmt.Printf("%d %v\n", steps, err)
	// Output: [0 1 7 2 5 8 16 3 19] <nil>
}

// Finish gives a function that can be written as text, like any other.
func ExampleBuilder_Finish() {
	selector, _ := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
	b := kernel.New(selector, "fill", kernel.Options{GroupSize: [3]uint32{64}})
	b.Store(b.Index(b.Pointer("out", kernel.Global), dag.I32, b.ItemID(kernel.X)), b.Mul(b.I32(6), b.I32(7)))
	f, _ := b.Finish()
	_ = dag.Write(os.Stdout, f)
	// Output:
	// target amdgcn-amd-amdhsa gfx1100
	//
	// function @fill amdgpu_kernel
	//   kernel lds=0 group-size=64,1,1
	//   portable
	//   param %0 ptr addrspace(1) out
	// bb.0:
	//   t0: ch,glue = EntryToken
	//   t1: i32 = llvm.amdgcn.workitem.id.x # D:1 TargetConstant:i64<0>
	//   t2: i32 = shl # D:1 t1, Constant:i32<2>
	//   t3: i64,ch = CopyFromReg t0, Register:i64 %0
	//   t4: i64 = zero_extend # D:1 t2
	//   t5: i64 = add nuw inbounds # D:1 t3, t4
	//   t6: ch = store<(store (s32), addrspace 1)> # D:1 t0, Constant:i32<42>, t5, undef:i64
	//   t7: ch = AMDGPUISD::ENDPGM t6
}

func ExampleError() {
	selector, _ := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
	b := kernel.New(selector, "k", kernel.Options{})
	b.Add(b.Param("n", dag.I32), b.Float(dag.F32, 1))
	_, err := b.Finish()
	if misuse, ok := errors.AsType[*kernel.Error](err); ok {
		fmt.Println(misuse.Call, misuse.Operands)
		fmt.Println(misuse.Cause)
	}
	// Output:
	// Add [i32 f32]
	// in add, value 2 is f32, but must have the type of the result, which is i32
}

// The kernels of package examples pass verification.
func Example_fiveKernels() {
	selector, _ := gcn.NewSelector(gcn.Config{CPU: "gfx1200"})
	for _, build := range []func(*gcn.Selector) (*dag.Function, error){
		examples.Saxpy, examples.Reduce, examples.Histogram, examples.Sort, examples.TileProduct,
	} {
		f, _ := build(selector)
		code, _ := selector.Select(f)
		fmt.Println(f.Name, verify.Function(selector, f, code, verify.Options{Runs: 5}).Status)
	}
	// Output:
	// saxpy ok
	// reduce ok
	// histogram ok
	// sort ok
	// tile_product ok
}

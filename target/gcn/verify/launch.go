package verify

import (
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval"
)

// Grid is the shape of a launch. A size of 0 stands for 1.
type Grid struct {
	Groups    [3]uint32         // work-groups along each axis
	GroupSize [3]uint32         // work-items of a group along each axis; at most 1,024 in all
	Globals   map[string][]byte // the contents of global variables, by name; read back like buffers
	LDSBytes  uint32            // the work-group memory that the launch adds to the kernel's own
}

// Arg is one of a kernel's arguments. [Buffer], [Scalar] and [Bytes] make them.
type Arg struct{ arg eval.Arg }

// Buffer passes a pointer to global memory that holds data. [Launch] copies the memory back into
// data when the kernel is done. Slices that overlap give pointers that do.
func Buffer(data []byte) Arg { return Arg{eval.Buffer(data)} }

// Scalar passes a number by value. An unsigned one stands for the bits of any parameter of its size,
// such as an f16.
func Scalar[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64](x T) Arg {
	return Arg{eval.Scalar(x)}
}

// Bytes passes a structure or a vector by value.
func Bytes(data []byte) Arg { return Arg{eval.Bytes(data)} }

// Launch runs on the host a kernel that s selected. It fails if the arguments or the grid do not fit the
// kernel, or if that traps, does not end, or goes outside its buffers. A kernel that makes calls must be
// compiled: see [Program.Launch].
func Launch(s *gcn.Selector, kernel *isel.Function, grid Grid, args ...Arg) error {
	c, code, err := new(rereader).readBack(s, kernel, gcn.MIRStyle{})
	if err != nil {
		return err
	}
	return launch(eval.Kernel{Chip: c, Source: kernel.Source(), Code: code}, grid, args)
}

func launch(kernel eval.Kernel, grid Grid, args []Arg) error {
	values := make([]eval.Arg, len(args))
	for i := range args {
		values[i] = args[i].arg
	}
	return eval.Launch(kernel, eval.Grid(grid), values)
}

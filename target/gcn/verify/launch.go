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
}

// Arg is one of a kernel's arguments. [Buffer] and [Scalar] make them.
type Arg = eval.Arg

// Buffer passes a pointer to global memory that holds data. [Launch] copies the memory back into
// data when the kernel is done.
func Buffer(data []byte) Arg { return eval.Buffer(data) }

// Scalar passes a number by value.
func Scalar[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64](x T) Arg {
	return eval.Scalar(x)
}

// Launch runs on the host a kernel that s selected. It fails if the kernel traps, makes a call,
// does not end, or writes just outside a buffer.
func Launch(s *gcn.Selector, kernel *isel.Function, grid Grid, args ...Arg) error {
	m, err := readBack(s, kernel)
	if err != nil {
		return err
	}
	return eval.Launch(m, eval.LaunchConfig{
		CPU: s.Target().CPU, Features: s.Target().Features,
		Groups: grid.Groups, GroupSize: grid.GroupSize, Globals: grid.Globals, Args: args,
	})
}

package eval

import (
	"encoding/binary"
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
)

// Arg is one of a kernel's arguments.
type Arg struct {
	bytes []byte
	kind  valueKind
}

// valueKind is how the bytes of an argument or a parameter are meant.
type valueKind uint8

const (
	plainBits valueKind = iota // an unsigned number, or bytes; they may stand for anything of their size
	integer
	float
	pointer // to global memory
)

// Buffer passes a pointer to global memory that holds data. [Launch] copies the memory back into
// data when the kernel is done.
func Buffer(data []byte) Arg { return Arg{data, pointer} }

// Bytes passes a structure or a vector by value.
func Bytes(data []byte) Arg { return Arg{data, plainBits} }

// Scalar passes a number by value.
func Scalar[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64](x T) Arg {
	var arg Arg
	arg.bytes, _ = binary.Append(nil, binary.LittleEndian, x) // every T has a fixed size
	switch any(x).(type) {
	case int8, int16, int32, int64:
		arg.kind = integer
	case float32, float64:
		arg.kind = float
	}
	return arg
}

// parameter is the place of an argument in the kernarg segment.
type parameter struct {
	name         string
	offset       uint64
	size, padded int // it takes an argument of either size
	kind         valueKind
}

func describeValue(kind valueKind, size int) string {
	if kind == pointer {
		return "a buffer"
	}
	return fmt.Sprintf("%s of %d bytes", [...]string{"a value", "an integer", "a float"}[kind], size)
}

func (p *parameter) check(index int, arg Arg) error {
	isAccepted := arg.kind == p.kind || arg.kind == plainBits || arg.kind == integer && p.kind != float
	hasSize := len(arg.bytes) == p.size || len(arg.bytes) == p.padded || arg.kind == pointer
	if isAccepted && hasSize {
		return nil
	}
	name := "its parameter"
	if p.name != "" {
		name = "the parameter " + p.name
	}
	return fmt.Errorf("argument %d is %s, but %s takes %s",
		index+1, describeValue(arg.kind, len(arg.bytes)), name, describeValue(p.kind, p.size))
}

func pointerKind(space dag.AddrSpace) valueKind {
	if chip.IsWide(space) {
		return pointer
	}
	return integer
}

// parametersOf returns those that a kernel declares, or that its module does.
func parametersOf(f *dag.Function) (params []parameter, err error) {
	if f.Module != "" && len(f.Params) == 0 {
		return parametersInModule(f)
	}
	for i, place := range abi.Arguments(f.Params) {
		declared := f.Params[i]
		p := parameter{declared.Name, uint64(place.Offset), (declared.Type.Bits() + 7) / 8, place.Size, integer}
		switch {
		case declared.Size != 0:
			p.size, p.kind = place.Size, plainBits
		case declared.Pointer:
			p.kind = pointerKind(declared.Space)
		case declared.Type.IsVector():
			p.kind = plainBits
		case declared.Type.IsFloat():
			p.kind = float
		}
		params = append(params, p)
	}
	return params, nil
}

func parametersInModule(f *dag.Function) (params []parameter, err error) {
	module, err := irmodule.Parse(f.Module)
	if err != nil {
		return nil, err
	}
	at := module.FunctionIndex(irmodule.PlainName(f.Name))
	if at < 0 {
		return nil, fmt.Errorf("the module of @%s does not define it", f.Name)
	}
	declared, err := module.AppendParams(nil, &module.Functions[at])
	var end uint64
	for _, param := range declared {
		t, align, kind := param.Type, param.Type.Align, plainBits
		switch {
		case param.IsHidden:
			continue
		case param.ByRef != nil:
			t, align = param.ByRef, max(param.Align, param.ByRef.Align)
		case t.Kind == irmodule.Pointer:
			kind = pointerKind(dag.AddrSpace(t.Space))
		case t.Kind == irmodule.Float || t.Kind == irmodule.Double:
			kind = float
		case t.Kind == irmodule.Integer:
			kind = integer
		}
		offset := round.Up(end, align)
		params, end = append(params, parameter{param.Name, offset, int(t.Size), int(t.Size), kind}), offset+t.Size
	}
	return params, err
}

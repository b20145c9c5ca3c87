package abi

import (
	"iter"
	"math/bits"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/round"
)

// Offsets in the hidden arguments.
const (
	HiddenGroupCounts = 0  // 32 bits for each axis
	HiddenGroupSizes  = 12 // 16 bits for each axis
	hiddenPrivateBase = 192
	hiddenSharedBase  = 196
	HiddenQueue       = 200
)

// The size and the alignment of the hidden arguments.
const (
	HiddenBytes = 256
	HiddenAlign = 8
)

const kernargAlign = 16

// LocalPointerAlign is the alignment at which the runtime is asked to place the LDS of a pointer
// parameter. It suits the widest access.
const LocalPointerAlign = 16

// Argument is the place of a parameter in the kernarg segment, in bytes.
type Argument struct{ Offset, Size, Align int }

// Arguments yields each parameter's index and place. A structure has its own size and alignment. For
// any other parameter both are its size, rounded up to a power of two.
func Arguments(params []dag.Param) iter.Seq2[int, Argument] {
	return func(yield func(int, Argument) bool) {
		end := 0
		for i, param := range params {
			room := 1 << bits.Len(uint((param.Type.Bits()+7)/8-1))
			at := Argument{Size: room, Align: room}
			if param.Size > 0 {
				at = Argument{Size: int(param.Size), Align: max(int(param.Align), 1)}
			}
			at.Offset = round.Up(end, at.Align)
			end = at.Offset + at.Size
			if !yield(i, at) {
				return
			}
		}
	}
}

// ExplicitArguments returns the size and the alignment of the parameters together.
func ExplicitArguments(params []dag.Param) (size, align int) {
	align = 1
	for _, at := range Arguments(params) {
		size, align = at.Offset+at.Size, max(align, at.Align)
	}
	return size, align
}

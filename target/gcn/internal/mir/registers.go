package mir

import "github.com/gcn-isel/gcn-isel/internal/machine"

// registerIndex finds a function's virtual registers by their numbers.
type registerIndex struct {
	low  []machine.Reg
	high map[uint32]machine.Reg
}

// lowNumbers bounds the numbers that go in a slice, so that one great number costs nothing.
const lowNumbers = 1 << 14

func (x *registerIndex) reset() { x.low, x.high = x.low[:0], nil }

// get returns NoReg for a number that has no register yet.
func (x *registerIndex) get(number uint32) machine.Reg {
	if number < uint32(len(x.low)) {
		return x.low[number]
	}
	return x.high[number]
}

func (x *registerIndex) set(number uint32, r machine.Reg) {
	if number < lowNumbers {
		x.low = append(x.low, make([]machine.Reg, max(int(number)+1-len(x.low), 0))...)
		x.low[number] = r
		return
	}
	if x.high == nil {
		x.high = map[uint32]machine.Reg{}
	}
	x.high[number] = r
}

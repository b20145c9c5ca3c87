package hooks

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/knownbits"
	"github.com/gcn-isel/gcn-isel/isel"
)

// bitFact says what is known of the bits of a target node's result.
type bitFact uint8

const (
	noFact bitFact = iota
	product24
	unsignedField
	byteValue
	halfValue
	laneCount
	sameAsOperand
)

func bitFacts(ops *dag.OpSet) []bitFact {
	facts := make([]bitFact, ops.Len())
	for name, fact := range map[string]bitFact{
		"AMDGPUISD::MUL_U24": product24, "AMDGPUISD::BFE_U32": unsignedField, "AMDGPUISD::FP_TO_FP16": halfValue,
		"AMDGPUISD::BUFFER_LOAD_UBYTE": byteValue, "AMDGPUISD::BUFFER_LOAD_USHORT": halfValue,
		"llvm.amdgcn.mbcnt.lo": laneCount, "llvm.amdgcn.mbcnt.hi": laneCount,
		"llvm.amdgcn.readfirstlane": sameAsOperand,
	} {
		facts[ops.Lookup(name)] = fact
	}
	facts[dag.NoOp] = noFact
	return facts
}

// maxPrivateAddress bounds the stack of one lane on every generation.
const maxPrivateAddress = 1<<21 - 1

func knownOf(m *isel.Match, v dag.Value) knownbits.Bits {
	zero, one := m.KnownBits(v)
	return knownbits.Bits{Zero: zero, One: one}
}

func (h *hooks) knownBits(f *dag.Function, v dag.Value, depth int) knownbits.Bits {
	n := f.Def(v)
	if n.Op == dag.FrameIndex || n.Op == dag.TargetFrameIndex {
		return frameIndexBits(f, int32(n.Bits()))
	}
	if int(n.Op) >= len(h.ops.facts) || v.Result() != 0 || n.Types[0] != dag.I32 {
		return knownbits.Bits{}
	}
	of := func(i int) knownbits.Bits { return knownbits.Of(f, f.Operand(n, i), depth+1, h.knownBits) }
	switch h.ops.facts[n.Op] {
	case product24:
		a, b := of(0), of(1)
		known := knownbits.AtMost(a.Max(32)&0xffffff*(b.Max(32)&0xffffff), 32)
		known.Zero |= 1<<min(min(a.TrailingZeros(), 24)+min(b.TrailingZeros(), 24), 32) - 1
		return known
	case unsignedField:
		if width, ok := f.Constant(f.Operand(n, 2)); ok {
			return knownbits.AtMost(1<<(width&31)-1, 32)
		}
	case byteValue:
		return knownbits.AtMost(0xff, 32)
	case halfValue:
		return knownbits.AtMost(0xffff, 32)
	case laneCount:
		return knownbits.AtMost(of(1).Max(32)+32, 32)
	case sameAsOperand:
		return of(0)
	}
	return knownbits.Bits{}
}

func frameIndexBits(f *dag.Function, index int32) knownbits.Bits {
	known := knownbits.AtMost(maxPrivateAddress, 32)
	if object := stackObject(f, index); object != nil && object.Align > 0 {
		known.Zero |= 1<<bits.TrailingZeros64(uint64(object.Align)) - 1
	}
	return known
}

// stackObject finds a slot. Slots are usually listed in order, which spares a search.
func stackObject(f *dag.Function, index int32) *dag.StackObject {
	if len(f.Stack) > 0 {
		if at := int(index) - int(f.Stack[0].Index); at >= 0 && at < len(f.Stack) && f.Stack[at].Index == index {
			return &f.Stack[at]
		}
	}
	for i := range f.Stack {
		if f.Stack[i].Index == index {
			return &f.Stack[i]
		}
	}
	return nil
}

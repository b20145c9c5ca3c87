// Package abi lays out the HSA kernel ABI: where a kernel finds its parameters and ids, and what
// llc must be told so that the kernel descriptor asks the hardware for just those.
//
// A kernel as a person or the builder writes it has parameters and calls intrinsics such as
// llvm.amdgcn.workitem.id.x. [Lowering.Lower] turns those into live-in registers and scalar loads.
package abi

import (
	"cmp"
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// Convention is the calling convention of a kernel.
const Convention = "amdgpu_kernel"

// The limits of every supported processor.
const (
	MaxGroupSize = 1024
	MaxLDSBytes  = 64 << 10
)

// Offsets in the hidden arguments, of the first of three values: one for each axis.
const (
	HiddenGroupCounts = 0  // 32 bits each
	HiddenGroupSizes  = 12 // 16 bits each
	hiddenBytes       = 256
	hiddenAlign       = 8
	kernargAlign      = 16
)

// input is something that a kernel can be given. The scalar ones are in the order of their registers.
type input uint8

const (
	privateSegment input = iota
	dispatchPointer
	queuePointer
	kernargPointer
	dispatchID
	flatScratchInit
	groupX // the first system register
	groupY
	groupZ
	waveOffset
	itemX
	itemY
	itemZ
	hiddenArguments
	numInputs
)

var inputs = [numInputs]struct {
	words     int
	field     string // in argumentInfo
	attribute string // after "amdgpu-no-", it tells llc that the kernel does without the input
	intrinsic string // after "llvm.amdgcn."
}{
	privateSegment:  {4, "privateSegmentBuffer", "", ""},
	dispatchPointer: {2, "dispatchPtr", "dispatch-ptr", "dispatch.ptr"},
	queuePointer:    {2, "queuePtr", "queue-ptr", "queue.ptr"},
	kernargPointer:  {2, "kernargSegmentPtr", "", "kernarg.segment.ptr"},
	dispatchID:      {2, "dispatchID", "dispatch-id", "dispatch.id"},
	flatScratchInit: {2, "flatScratchInit", "flat-scratch-init", ""},
	groupX:          {1, "workGroupIDX", "workgroup-id-x", "workgroup.id.x"},
	groupY:          {1, "workGroupIDY", "workgroup-id-y", "workgroup.id.y"},
	groupZ:          {1, "workGroupIDZ", "workgroup-id-z", "workgroup.id.z"},
	waveOffset:      {1, "privateSegmentWaveByteOffset", "", ""},
	itemX:           {1, "workItemIDX", "workitem-id-x", "workitem.id.x"},
	itemY:           {1, "workItemIDY", "workitem-id-y", "workitem.id.y"},
	itemZ:           {1, "workItemIDZ", "workitem-id-z", "workitem.id.z"},
	hiddenArguments: {0, "", "implicitarg-ptr", "implicitarg.ptr"},
}

// inputSet is what dag.Kernel.Inputs holds.
type inputSet uint32

func (s inputSet) has(in input) bool { return s>>in&1 != 0 }

func (s *inputSet) addIf(condition bool, in input) {
	if condition {
		*s |= 1 << in
	}
}

// The packed work-item ids share vgpr0.
const (
	itemIDBits = 10
	itemIDMask = 1<<itemIDBits - 1
)

// registerNames holds, by length and first register, every run of SGPRs that an input can take.
var registerNames = func() (names [5][24]string) {
	for first := range names[1] {
		var parts []string
		for words := 1; words < len(names); words++ {
			parts = append(parts, "sgpr"+strconv.Itoa(first+words-1))
			names[words][first] = strings.Join(parts, "_")
		}
	}
	return names
}()

// layout says in which register each input arrives.
type layout struct {
	registers [numInputs]string // empty for an input that has none
	// The padding is user registers that hold nothing.
	firstPadding, padding int
	packedItems           bool // vgpr0 holds more than one id
}

func (l *Lowering) layOut(set inputSet) (at layout) {
	next := 0
	for in := range itemX {
		if in == groupX && l.padsUserRegisters {
			// The hardware fills the system registers wrongly unless at least 16 are set up.
			const leastRegisters = 16
			system := bits.OnesCount32(uint32(set>>groupX) & 7)
			at.firstPadding, at.padding = next, leastRegisters-system-next
			next += at.padding
		}
		switch {
		case !set.has(in):
		case l.groupsInTrapRegisters && in >= groupX && in <= groupZ:
			at.registers[in] = [...]string{"ttmp9", "ttmp7", "ttmp7"}[in-groupX]
		default:
			at.registers[in] = registerNames[inputs[in].words][next]
			next += inputs[in].words
		}
	}
	at.packedItems = l.packsItems && set.has(itemY)
	for in := itemX; in <= itemZ && set.has(in); in++ {
		if at.registers[in] = "vgpr0"; !l.packsItems {
			at.registers[in] = [...]string{"vgpr0", "vgpr1", "vgpr2"}[in-itemX]
		}
	}
	return at
}

// complete adds to the inputs that a kernel reads those that the hardware or llc need with them.
func (l *Lowering) complete(set inputSet, f *dag.Function) inputSet {
	set |= 1<<groupX | 1<<itemX
	set.addIf(set.has(itemZ), itemY)
	set.addIf(set.has(queuePointer), hiddenArguments) // the runtime passes the queue there too
	set.addIf(len(f.Params) > 0 || set.has(hiddenArguments), kernargPointer)
	set.addIf(!l.flatScratch, privateSegment)
	set.addIf(!l.architectedScratch, waveOffset)
	set.addIf(!l.architectedScratch && (l.flatScratch || mayReachStackByFlat(f)), flatScratchInit)
	return set
}

func mayReachStackByFlat(f *dag.Function) bool {
	for i := range f.Memory {
		if f.Memory[i].Space == chip.Flat {
			return len(f.Stack) > 0
		}
	}
	return false
}

// paramSize returns the room that a parameter takes in the kernarg segment, which is its alignment too.
func paramSize(t dag.Type) int { return 1 << bits.Len(uint((t.Bits()+7)/8-1)) }

func alignUp(n, to int) int { return (n + to - 1) &^ (to - 1) }

// explicitArguments returns the size and the alignment of the parameters together.
func explicitArguments(params []dag.Param) (size, align int) {
	align = 1
	for _, param := range params {
		room := paramSize(param.Type)
		size, align = alignUp(size, room)+room, max(align, room)
	}
	return size, align
}

// GroupLimit returns the most work-items that a work-group has.
func GroupLimit(k dag.Kernel) uint32 {
	return cmp.Or(k.GroupSize[0]*k.GroupSize[1]*k.GroupSize[2], k.MaxGroupSize, MaxGroupSize)
}

// MaxItemID returns the greatest work-item id along an axis.
func MaxItemID(k dag.Kernel, axis int) uint32 { return cmp.Or(k.GroupSize[axis], GroupLimit(k)) - 1 }

// CheckLaunch reports a kernel that no processor could launch.
func CheckLaunch(k dag.Kernel) error {
	x, y, z := k.GroupSize[0], k.GroupSize[1], k.GroupSize[2]
	switch {
	case k.LDSBytes > MaxLDSBytes:
		return fmt.Errorf("a work-group has at most %d bytes of LDS, not %d", MaxLDSBytes, k.LDSBytes)
	case max(x, y, z, k.MaxGroupSize, x*y*z) > MaxGroupSize:
		return fmt.Errorf("a work-group has at most %d work-items", MaxGroupSize)
	case min(x, y, z) == 0 && max(x, y, z) > 0:
		return fmt.Errorf("the work-group size %v has an axis of 0; an unused axis is 1", k.GroupSize)
	case k.MaxGroupSize != 0 && x*y*z > k.MaxGroupSize:
		return fmt.Errorf("the work-group size %v exceeds the maximum, %d", k.GroupSize, k.MaxGroupSize)
	}
	return nil
}

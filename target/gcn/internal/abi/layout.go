// Package abi knows how the HSA runtime and a function meet: where a kernel finds its parameters and
// ids, how variables and other address spaces are reached, and what the kernel descriptor must ask for.
//
// A function as a person or the builder writes it has parameters, names its variables, and calls
// intrinsics such as llvm.amdgcn.workitem.id.x. [Runtime] and [Kernels] are the passes that turn those
// into live-in registers, scalar loads and relative addresses.
package abi

import (
	"math/bits"
	"strconv"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// Convention is the calling convention of a kernel.
const Convention = "amdgpu_kernel"

// Input is something that a kernel can be given.
type Input uint8

// The inputs. The scalar ones are in the order of their registers.
const (
	PrivateSegment Input = iota
	DispatchPointer
	QueuePointer
	KernargPointer
	DispatchID
	FlatScratchInit
	GroupX // the first system register
	GroupY
	GroupZ
	WaveOffset
	ItemX
	ItemY
	ItemZ
	HiddenArguments // they follow the parameters, and have no register
	NumInputs
)

var inputs = [NumInputs]struct {
	words     int
	field     string // in argumentInfo
	attribute string // after "amdgpu-no-", it tells llc that the kernel does without the input
	intrinsic string // after "llvm.amdgcn."
}{
	PrivateSegment:  {4, "privateSegmentBuffer", "", ""},
	DispatchPointer: {2, "dispatchPtr", "dispatch-ptr", "dispatch.ptr"},
	QueuePointer:    {2, "queuePtr", "queue-ptr", "queue.ptr"},
	KernargPointer:  {2, "kernargSegmentPtr", "", "kernarg.segment.ptr"},
	DispatchID:      {2, "dispatchID", "dispatch-id", "dispatch.id"},
	FlatScratchInit: {2, "flatScratchInit", "flat-scratch-init", ""},
	GroupX:          {1, "workGroupIDX", "workgroup-id-x", "workgroup.id.x"},
	GroupY:          {1, "workGroupIDY", "workgroup-id-y", "workgroup.id.y"},
	GroupZ:          {1, "workGroupIDZ", "workgroup-id-z", "workgroup.id.z"},
	WaveOffset:      {1, "privateSegmentWaveByteOffset", "", ""},
	ItemX:           {1, "workItemIDX", "workitem-id-x", "workitem.id.x"},
	ItemY:           {1, "workItemIDY", "workitem-id-y", "workitem.id.y"},
	ItemZ:           {1, "workItemIDZ", "workitem-id-z", "workitem.id.z"},
	HiddenArguments: {0, "", "implicitarg-ptr", "implicitarg.ptr"},
}

// Field returns the input's name in MIR's argumentInfo.
func (in Input) Field() string { return inputs[in].field }

// Words returns how many registers the input takes.
func (in Input) Words() int { return inputs[in].words }

// inputSet is what dag.Kernel.Inputs holds.
type inputSet uint32

func (s inputSet) has(in Input) bool { return s>>in&1 != 0 }

func (s *inputSet) addIf(condition bool, in Input) {
	if condition {
		*s |= 1 << in
	}
}

// The packed work-item ids share vgpr0.
const (
	itemIDBits = 10
	itemIDMask = 1<<itemIDBits - 1
)

// Lowering holds the ABI of one processor, for functions that are made with one OpSet. It is safe for
// concurrent use.
type Lowering struct {
	chip *chip.Chip
	ops  targetOps

	flatScratch, architectedScratch                      bool
	packsItems, padsUserRegisters, groupsInTrapRegisters bool

	inputOf []inputSet // by dag.Op: the input that an intrinsic gives
}

// targetOps are the operations of the target that the passes look for or make.
type targetOps struct {
	call, relativeAddress, hiddenArguments dag.Op
	cast, isShared, isPrivate              dag.Op
	trap                                   dag.Op
}

// New returns the ABI of a processor.
func New(c *chip.Chip, ops *dag.OpSet) *Lowering {
	a := &Lowering{
		chip: c,
		ops: targetOps{
			call:            ops.Lookup("AMDGPUISD::CALL"),
			relativeAddress: ops.Lookup("AMDGPUISD::PC_ADD_REL_OFFSET"),
			hiddenArguments: ops.Lookup("llvm.amdgcn.implicitarg.ptr"),
			cast:            ops.Lookup("addrspacecast"),
			isShared:        ops.Lookup("llvm.amdgcn.is.shared"),
			isPrivate:       ops.Lookup("llvm.amdgcn.is.private"),
			trap:            ops.Lookup("trap"),
		},
		flatScratch:           c.FlatScratch(),
		architectedScratch:    c.Has("architected-flat-scratch"),
		packsItems:            c.Has("packed-tid"),
		padsUserRegisters:     c.Has("user-sgpr-init16-bug") && c.WaveSize == 32,
		groupsInTrapRegisters: c.Has("architected-sgprs"),
		inputOf:               make([]inputSet, ops.Len()),
	}
	for in, info := range inputs {
		if op := ops.Lookup("llvm.amdgcn." + info.intrinsic); op != dag.NoOp {
			a.inputOf[op] = 1 << in
		}
	}
	return a
}

// Register is a run of physical registers. The zero Register is none.
type Register struct {
	First machine.PhysReg
	Words int
}

// sgprNames holds, by length and first register, every run of SGPRs that an input can take.
var sgprNames = sync.OnceValue(func() *[5][24]string {
	names := new([5][24]string)
	for first := range names[1] {
		names[1][first] = "sgpr" + strconv.Itoa(first)
		for words := 2; words < len(names); words++ {
			names[words][first] = names[words-1][first] + "_sgpr" + strconv.Itoa(first+words-1)
		}
	}
	return names
})

// name returns the name of an input's register, without the $.
func (r Register) name() string {
	switch {
	case isa.IsVGPR(r.First):
		return [...]string{"vgpr0", "vgpr1", "vgpr2"}[r.First-isa.VGPR0]
	case r.isTrapRegister():
		return [...]string{7: "ttmp7", 9: "ttmp9"}[r.First-isa.TTMP0]
	}
	return sgprNames()[r.Words][r.First]
}

func (r Register) isTrapRegister() bool { return r.First >= isa.TTMP0 && isa.IsScalar(r.First) }

// Layout says which inputs a kernel has, and in which register each arrives.
type Layout struct {
	Registers [NumInputs]Register
	// UserRegisters counts the SGPRs before the system registers. The last Padding of them hold nothing.
	UserRegisters, Padding int
	// PackedItems says that vgpr0 holds more than one work-item id.
	PackedItems bool

	set inputSet
}

// Has reports whether the kernel is given an input.
func (l *Layout) Has(in Input) bool { return l.set.has(in) }

// IsLowered reports whether f is a kernel that [Kernels.Lower] gave.
func IsLowered(f *dag.Function) bool { return f.Kernel.Inputs != 0 }

// Layout returns the layout of a lowered kernel.
func (a *Lowering) Layout(f *dag.Function) Layout {
	l := Layout{set: inputSet(f.Kernel.Inputs)}
	next := 0
	take := func(in Input) {
		if l.Has(in) {
			l.Registers[in] = Register{isa.SGPR0 + machine.PhysReg(next), inputs[in].words}
			next += inputs[in].words
		}
	}
	for in := range GroupX {
		take(in)
	}
	if a.padsUserRegisters {
		// The hardware fills the system registers wrongly unless at least 16 are set up.
		const leastRegisters, groupInputs = 16, 1<<GroupX | 1<<GroupY | 1<<GroupZ
		l.Padding = leastRegisters - bits.OnesCount32(uint32(l.set&groupInputs)) - next
		next += l.Padding
	}
	l.UserRegisters = next

	for axis, trapRegister := range [...]machine.PhysReg{9, 7, 7} {
		if in := GroupX + Input(axis); !a.groupsInTrapRegisters {
			take(in)
		} else if l.Has(in) {
			l.Registers[in] = Register{isa.TTMP0 + trapRegister, 1}
		}
	}
	take(WaveOffset)

	l.PackedItems = a.packsItems && l.Has(ItemY)
	for in := ItemX; in <= ItemZ && l.Has(in); in++ {
		l.Registers[in] = Register{isa.VGPR0, 1}
		if !a.packsItems {
			l.Registers[in].First += machine.PhysReg(in - ItemX)
		}
	}
	return l
}

// complete adds to the inputs that a kernel reads those that the hardware or llc need with them.
func (a *Lowering) complete(set inputSet, f *dag.Function, calls bool) inputSet {
	set |= 1<<GroupX | 1<<ItemX
	set.addIf(set.has(ItemZ), ItemY)
	set.addIf(set.has(QueuePointer), HiddenArguments) // the runtime passes the queue there too
	set.addIf(len(f.Params) > 0 || set.has(HiddenArguments), KernargPointer)
	set.addIf(!a.flatScratch, PrivateSegment)
	set.addIf(!a.architectedScratch, WaveOffset)
	// A callee may reach its own stack through a flat pointer.
	set.addIf(!a.architectedScratch && (a.flatScratch || calls || mayReachStackByFlat(f)), FlatScratchInit)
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

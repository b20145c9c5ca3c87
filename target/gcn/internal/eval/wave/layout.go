package wave

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
)

// Where things lie in a lane's scratch. LLVM knows the high bits of a stack address to be zero.
const (
	incomingArguments = 0x100
	firstStackObject  = 0x1000
	stackTop          = 0x1c300
)

// Layout gives stack objects and globals their addresses. Both sides of a comparison share one.
type Layout struct {
	objects map[int64]uint64
	used    uint64
	globals map[string]uint64
	// Spacious keeps LDS globals of any size apart. Otherwise they lie in the first 64 KiB, as
	// LLVM knows them to, and may overlap, which both sides see alike.
	Spacious bool
}

// NewLayout returns a layout with nothing in it.
func NewLayout() *Layout { return &Layout{objects: map[int64]uint64{}, globals: map[string]uint64{}} }

// StackObject returns the address of a stack object, which it places on first sight.
func (l *Layout) StackObject(id, size, align int64) uint64 {
	if _, placed := l.objects[id]; !placed {
		// An odd multiple of the alignment, so that no more alignment can be relied on.
		step := uint64(max(align, 4))
		l.objects[id] = ((firstStackObject+l.used)/step + 1 | 1) * step
		l.used = l.objects[id] + uint64(max(size, 4)) - firstStackObject
	}
	return l.objects[id]
}

// FixedObject returns the address of the incoming stack argument at an offset.
func (l *Layout) FixedObject(offset int64) uint64 { return uint64(incomingArguments + offset) }

// Global returns the address of a global. Its low word serves as the address of one in LDS.
func (l *Layout) Global(name string) uint64 {
	name = strings.Trim(name, `"`)
	if _, placed := l.globals[name]; !placed {
		h := ops.Hash(name)
		l.globals[name] = (h>>52|0x7000)<<32 | h&0x7f00
		if l.Spacious {
			l.globals[name] = 0x7000<<32 | uint64(len(l.globals))<<24
		}
	}
	return l.globals[name]
}

// Relocation says which part of which address a reference to a global stands for.
type Relocation struct{ High, ThroughGOT bool }

// Reference returns the value of a reference to a global.
func (l *Layout) Reference(name string, offset int64, r Relocation) uint64 {
	if r.ThroughGOT {
		name = strings.Trim(name, `"`) + "@got"
	}
	return (l.Global(name) + uint64(offset)) >> (32 * ops.Bit(r.High))
}

// The addresses of what the runtime gives a kernel.
const (
	KernargAddress  = 0x6000_0000_1000
	DispatchAddress = 0x6001_0000_1000
	QueueAddress    = 0x6002_0000_1000
)

// Dispatch is a wave's place in its grid.
type Dispatch struct {
	Launched     bool // the wave runs for Launch, not for Compare
	Group        [3]uint32
	GroupSize    [3]uint32
	FirstItem    int    // the number within the group of lane 0's work-item
	ImplicitArgs uint64 // their address
}

// ItemID returns a lane's work-item id along one axis.
func (d *Dispatch) ItemID(lane, axis int) uint32 {
	item := uint32(d.FirstItem + lane)
	for _, size := range d.GroupSize[:axis] {
		item /= size
	}
	return item % d.GroupSize[axis]
}

// ABIValue is something that a kernel is given in a register.
type ABIValue struct {
	Argument  string // its name in argumentInfo
	Intrinsic string
	Value     func(d *Dispatch, lane int) uint64
}

// ABIValues lists what the hardware and the runtime give a kernel.
var ABIValues = []ABIValue{
	{"kernargSegmentPtr", "llvm.amdgcn.kernarg.segment.ptr", func(*Dispatch, int) uint64 { return KernargAddress }},
	{"dispatchPtr", "llvm.amdgcn.dispatch.ptr", func(*Dispatch, int) uint64 { return DispatchAddress }},
	{"queuePtr", "llvm.amdgcn.queue.ptr", func(*Dispatch, int) uint64 { return QueueAddress }},
	{"dispatchID", "llvm.amdgcn.dispatch.id", func(*Dispatch, int) uint64 { return 1 }},
	{"implicitArgPtr", "llvm.amdgcn.implicitarg.ptr", func(d *Dispatch, _ int) uint64 { return d.ImplicitArgs }},
	{"workGroupIDX", "llvm.amdgcn.workgroup.id.x", groupID(0)},
	{"workGroupIDY", "llvm.amdgcn.workgroup.id.y", groupID(1)},
	{"workGroupIDZ", "llvm.amdgcn.workgroup.id.z", groupID(2)},
	{"workItemIDX", "llvm.amdgcn.workitem.id.x", itemID(0)},
	{"workItemIDY", "llvm.amdgcn.workitem.id.y", itemID(1)},
	{"workItemIDZ", "llvm.amdgcn.workitem.id.z", itemID(2)},
}

func groupID(axis int) func(*Dispatch, int) uint64 {
	return func(d *Dispatch, _ int) uint64 { return uint64(d.Group[axis]) }
}

func itemID(axis int) func(*Dispatch, int) uint64 {
	return func(d *Dispatch, lane int) uint64 { return uint64(d.ItemID(lane, axis)) }
}

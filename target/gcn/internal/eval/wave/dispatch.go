package wave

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
	PerLane   bool
	Value     func(d *Dispatch, lane int) uint64
}

// ABIValues lists what the hardware and the runtime give a kernel.
var ABIValues = []ABIValue{
	{"kernargSegmentPtr", "llvm.amdgcn.kernarg.segment.ptr", false, fixed(KernargAddress)},
	{"dispatchPtr", "llvm.amdgcn.dispatch.ptr", false, fixed(DispatchAddress)},
	{"queuePtr", "llvm.amdgcn.queue.ptr", false, fixed(QueueAddress)},
	{"dispatchID", "llvm.amdgcn.dispatch.id", false, fixed(1)},
	{"implicitArgPtr", "llvm.amdgcn.implicitarg.ptr", false, implicitArgs},
	{"workGroupIDX", "llvm.amdgcn.workgroup.id.x", false, groupID(0)},
	{"workGroupIDY", "llvm.amdgcn.workgroup.id.y", false, groupID(1)},
	{"workGroupIDZ", "llvm.amdgcn.workgroup.id.z", false, groupID(2)},
	{"workItemIDX", "llvm.amdgcn.workitem.id.x", true, itemID(0)},
	{"workItemIDY", "llvm.amdgcn.workitem.id.y", true, itemID(1)},
	{"workItemIDZ", "llvm.amdgcn.workitem.id.z", true, itemID(2)},
}

func fixed(x uint64) func(*Dispatch, int) uint64 { return func(*Dispatch, int) uint64 { return x } }

func implicitArgs(d *Dispatch, _ int) uint64 { return d.ImplicitArgs }

func groupID(axis int) func(*Dispatch, int) uint64 {
	return func(d *Dispatch, _ int) uint64 { return uint64(d.Group[axis]) }
}

func itemID(axis int) func(*Dispatch, int) uint64 {
	return func(d *Dispatch, lane int) uint64 { return uint64(d.ItemID(lane, axis)) }
}

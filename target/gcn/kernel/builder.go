package kernel

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/irtext"
	"github.com/gcn-isel/gcn-isel/internal/knownbits"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
)

// Options are the facts about a kernel that its code does not show.
type Options struct {
	// GroupSize is the work-group size of every launch, if that is fixed. An axis left 0 is 1.
	GroupSize [3]uint32
	// MaxGroupSize bounds the work-items in a group whose size is not fixed. The default is 1,024.
	MaxGroupSize uint32
	// Mode is the floating-point mode. The default is IEEE, with denormals.
	Mode dag.Mode
}

// Builder builds one function. It is not safe for concurrent use, but many may share a selector.
type Builder struct {
	selector *gcn.Selector
	err      *Error

	*workspace  // nil once finished
	current     blockID
	control     controlID // the innermost if or loop that is being built
	spareFiller blockID   // or the entry, if there is none
	// epoch changes at each block and at each side effect.
	epoch int32
	// isFree says that the program has blocks or variables of its own. What dominates what, and what
	// a variable holds, is then unknown until Finish.
	isFree bool
	// isFinishing says that the flow graph is complete, and nodes are being placed in it.
	isFinishing bool

	floatFlags dag.Flags
	promises   dag.MemFlags

	labels       int32
	privateBytes int64
	argumentRegs int
	results      []Value // of the first return, for their types
	hasReturn    bool
	symbols      map[string]declaration // of variables and functions
}

// workspace is the memory of a builder, which Finish hands on to a later one.
type workspace struct {
	// g holds the program as one graph without chains or copies, whose operands may cross
	// blocks. The result copies its registers and memory operands, and takes its other fields.
	g              dag.Function
	nodes          []nodeInfo // by NodeID
	leaves, shared nodeTable  // the second has the inner nodes

	blocks    []block
	lists     reuse.Lists[dag.Value] // the blocks' parameters and the edges' arguments
	controls  []control
	variables []variable
	accesses  []variableAccess

	knownOfSource knownbits.Target // made once, as a method value is allocated

	// The rest is for Finish.
	graph    flow.Graph[blockID]
	reaching flow.Reaching[blockID]
	pending  []dag.Value
	worklist []blockID
	writer   writer
}

var workspaces = sync.Pool{New: func() any {
	w := new(workspace)
	w.knownOfSource = w.knownFromBound
	return w
}}

func newWorkspace() *workspace {
	w := workspaces.Get().(*workspace)
	w.g = dag.Function{Graph: w.g.Graph, Regs: w.g.Regs[:0], Memory: w.g.Memory[:0], Portable: true}
	w.g.Reset()
	w.leaves.reset(0)
	w.shared.reset(0)
	w.lists.Reset()
	w.nodes, w.blocks, w.variables, w.accesses = w.nodes[:0], w.blocks[:0], w.variables[:0], w.accesses[:0]
	w.controls = append(w.controls[:0], control{isOpen: true, isLive: true})
	return w
}

// release lets go of the workspace.
func (b *Builder) release() {
	workspaces.Put(b.workspace)
	b.workspace = nil
}

// New starts a kernel for the selector's processor. The runtime finds it by name.
func New(selector *gcn.Selector, name string, options Options) *Builder {
	b := start(selector, name, options.Mode)
	b.g.CallingConv, b.g.Kernel.MaxGroupSize = abi.Convention, options.MaxGroupSize
	if size := options.GroupSize; size != [3]uint32{} {
		b.g.Kernel.GroupSize = [3]uint32{max(size[0], 1), max(size[1], 1), max(size[2], 1)}
	}
	if err := abi.CheckGroupSize(b.g.Kernel); err != nil {
		b.fail(nil, "%v", err)
	}
	return b
}

// NewFunction starts a device function in the C calling convention, for [Builder.Call]. Its parameters
// and results are in vector registers. It has no ids, and reaches LDS only through a pointer.
func NewFunction(selector *gcn.Selector, name string, mode dag.Mode) *Builder {
	return start(selector, name, mode)
}

func start(selector *gcn.Selector, name string, mode dag.Mode) *Builder {
	b := &Builder{selector: selector, workspace: newWorkspace()}
	b.enter(b.newBlock())
	if b.isSymbol(name) {
		b.g.Ops, b.g.Name, b.g.Target, b.g.Mode = selector.Ops(), irtext.Word(name), selector.Target(), mode
		const few = 4 // which spares most kernels any growing
		b.g.Params = make([]dag.Param, 0, few)
	}
	return b
}

func (b *Builder) isSymbol(name string) bool {
	isPlain := name != "" && !strings.HasPrefix(name, "llvm.") && !strings.ContainsFunc(name, unicode.IsControl)
	return b.usable() && b.require(isPlain,
		`the name must not be empty, start with "llvm." or hold a control character`)
}

// WaveSize returns the number of lanes in a wave: 32 or 64. The function is then for that size alone.
func (b *Builder) WaveSize() int {
	if b.usable() && b.assume("wavefrontsize32") {
		return 32
	}
	return 64
}

func (b *Builder) isKernel() bool { return b.g.CallingConv != "" }

// has is for a choice between forms that on any processor are right, or else refused.
func (b *Builder) has(feature string) bool { return b.selector.HasFeature(feature) }

// assume is for any other choice. It keeps the function from processors that would answer otherwise.
func (b *Builder) assume(feature string) bool {
	assumption := dag.Assumption{Feature: feature, Holds: b.has(feature)}
	if !slices.Contains(b.g.Assumptions, assumption) {
		b.g.Assumptions = append(b.g.Assumptions, assumption)
	}
	return assumption.Holds
}

func (b *Builder) value(v dag.Value) Value { return b.pointer(v, 0) }

func (b *Builder) pointer(v dag.Value, space Space) Value { return Value{b, v, b.g.Type(v), space} }

package kernel

import (
	"math"
	"math/bits"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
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

	*workspace // nil once finished
	scope      scopeID

	floatFlags dag.Flags
	// firstClobber is the first node from which on global memory may have changed.
	firstClobber dag.NodeID
	privateBytes int64
	argumentRegs int
}

// workspace is the memory of a builder, which Finish hands on to a later one.
type workspace struct {
	// g holds the program as one graph without chains or copies, whose operands may cross
	// blocks. Its other fields are already those of the result.
	g      dag.Function
	nodes  []nodeInfo // by NodeID
	shared map[nodeKey]dag.Value

	blocks   []block // in layout order; the last is being built
	scopes   []scope
	controls []control
	phis     []phi

	// The rest is for Finish.
	edges   []useEdge
	pending []dag.Value
	chains
}

var workspaces = sync.Pool{New: func() any { return &workspace{shared: map[nodeKey]dag.Value{}} }}

func newWorkspace() *workspace {
	w := workspaces.Get().(*workspace)
	w.g = dag.Function{Graph: w.g.Graph}
	w.g.Reset()
	clear(w.shared)
	w.nodes, w.controls, w.phis = w.nodes[:0], w.controls[:0], w.phis[:0]
	w.blocks, w.scopes = append(w.blocks[:0], block{}), append(w.scopes[:0], scope{open: true, control: noControl})
	return w
}

// release lets go of the workspace. A large one is not kept, as clearing it would slow small kernels.
func (b *Builder) release() {
	const mostKept = 1 << 12
	if len(b.nodes) <= mostKept {
		workspaces.Put(b.workspace)
	}
	b.workspace = nil
}

// The operations that only the builder's graph has.
const (
	opPhi      dag.Op = math.MaxUint16 - iota // its detail indexes Builder.phis
	opRegister                                // its detail is a dag.Reg that is set on entry
)

type nodeInfo struct {
	block blockID
	scope scopeID
	marks nodeMarks
	// bound is the greatest value of a node that known bits cannot look into, plus one; 0 if unknown.
	bound uint32

	// The rest is for Finish.
	firstUse, uses int32
	reg            dag.Reg   // if exported, or a phi
	emitted        dag.Value // its value in the result, if emittedIn is the block being written
	emittedIn      blockID
}

type nodeMarks uint8

const (
	effect   nodeMarks = 1 << iota // it stays even if unused, and is ordered against all accesses
	floating                       // each block that uses it computes it afresh
	exported                       // another block reads it from a register
)

// nodeKey identifies an operation that can be shared.
type nodeKey struct {
	op       dag.Op
	t        dag.Type
	count    uint8
	flags    dag.Flags
	operands [3]dag.Value // of a leaf: its bits
	block    blockID      // if the result depends on which lanes are active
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

// NewFunction starts a device function in the C calling convention. Its parameters and results
// are in vector registers, so each must be a whole number of 32-bit words. It has no ids and no LDS.
func NewFunction(selector *gcn.Selector, name string, mode dag.Mode) *Builder {
	b := start(selector, name, mode)
	b.firstClobber = 0
	return b
}

func start(selector *gcn.Selector, name string, mode dag.Mode) *Builder {
	b := &Builder{selector: selector, workspace: newWorkspace(), firstClobber: math.MaxInt32}
	if b.usable() && b.require(isSymbol(name), "the name must not be empty, start with \"llvm.\" or hold a control character") {
		b.g.Ops, b.g.Name, b.g.Target, b.g.Mode = selector.Ops(), abi.Quote(name), selector.Target(), mode
		const few = 8 // which spares most kernels any growing
		b.g.Params, b.g.Regs, b.g.Memory = make([]dag.Param, 0, few/2), make([]dag.VirtualReg, 0, few), make([]dag.MemOperand, 0, few/2)
	}
	return b
}

// WaveSize returns the number of lanes in a wave: 32 or 64.
func (b *Builder) WaveSize() int {
	if !b.usable() {
		return 64
	}
	return b.selector.WaveSize()
}

func (b *Builder) isKernel() bool { return b.g.CallingConv != "" }

func (b *Builder) value(v dag.Value) Value { return b.pointer(v, 0) }

func (b *Builder) pointer(v dag.Value, space Space) Value { return Value{b, v, b.g.Type(v), space} }

func (b *Builder) info(v dag.Value) *nodeInfo { return &b.nodes[v.Node()] }

func (b *Builder) inScope(v dag.Value) bool { return b.scopes[b.info(v).scope].open }

func (b *Builder) currentBlock() blockID { return blockID(len(b.blocks) - 1) }

// add adds a node that is never shared. One with no result has the type Chain.
func (b *Builder) add(op dag.Op, t dag.Type, flags dag.Flags, detail uint32, operands ...dag.Value) dag.Value {
	b.nodes = append(b.nodes, nodeInfo{block: b.currentBlock(), scope: b.scope})
	return b.g.AddNode(dag.Node{Op: op, Flags: flags, Types: [dag.MaxResults]dag.Type{t}}, detail, operands...).Value(0)
}

// pure returns a node with no side effect: an equal one that is in scope, or else a new one.
func (b *Builder) pure(op dag.Op, t dag.Type, flags dag.Flags, operands ...dag.Value) dag.Value {
	return b.share(nodeKey{op: op, t: t, flags: flags}, 0, operands...)
}

func (b *Builder) share(key nodeKey, detail uint32, operands ...dag.Value) dag.Value {
	if len(operands) > len(key.operands) {
		return b.add(key.op, key.t, key.flags, detail, operands...)
	}
	key.count = uint8(copy(key.operands[:], operands))
	v, found := b.shared[key]
	if !found || !b.inScope(v) {
		v = b.add(key.op, key.t, key.flags, detail, operands...)
		b.shared[key] = v
	}
	return v
}

// leaf returns a leaf, which is in scope everywhere.
func (b *Builder) leaf(op dag.Op, t dag.Type, bits int64) dag.Value {
	key := nodeKey{op: op, t: t, operands: [3]dag.Value{dag.Value(bits), dag.Value(bits >> 32)}}
	v, found := b.shared[key]
	if !found {
		b.nodes = append(b.nodes, nodeInfo{marks: floating})
		v = b.g.AddLeaf(op, t, bits)
		b.shared[key] = v
	}
	return v
}

// constant returns an integer constant, cut to the width of the scalar type t.
func (b *Builder) constant(t dag.Type, n int64) dag.Value {
	spare := max(64-t.Bits(), 0)
	return b.leaf(dag.Constant, t, n<<spare>>spare)
}

// intOf returns the value of an integer constant of up to 64 bits, sign-extended.
func (b *Builder) intOf(v dag.Value) (n int64, ok bool) {
	def := b.g.Def(v)
	return def.Bits(), def.Op == dag.Constant && def.Types[0] != dag.I128
}

func (b *Builder) known(v dag.Value) dag.KnownBits { return b.g.KnownBits(v, 0, b.knownOfSource) }

// maxPrivateBytes is the most that every processor lets one work-item have, in either wave size.
const maxPrivateBytes = 128<<10 - 256

func (b *Builder) knownOfSource(_ *dag.Function, v dag.Value, _ int) dag.KnownBits {
	if bound := b.info(v).bound; bound != 0 {
		return dag.KnownAtMost(uint64(bound-1), b.g.Type(v).Bits())
	}
	return dag.KnownBits{}
}

// greatest returns a number that an unsigned integer does not exceed, or all ones for a vector.
func (b *Builder) greatest(v dag.Value) uint64 {
	t := b.g.Type(v)
	if t.IsVector() || t.Bits() > 64 {
		return math.MaxUint64
	}
	if bound := b.info(v).bound; bound != 0 {
		return uint64(bound - 1)
	}
	return b.known(v).Max(t.Bits())
}

// limit notes that a node with no operands to learn from never exceeds greatest.
func (b *Builder) limit(v dag.Value, greatest uint64) {
	if greatest < math.MaxUint32 {
		b.info(v).bound = uint32(greatest) + 1
	}
}

func ones(width int) uint64 { return math.MaxUint64 >> max(64-width, 0) }

func log2(n uint64) (shift int64, isPower bool) {
	return int64(bits.TrailingZeros64(n)), bits.OnesCount64(n) == 1
}

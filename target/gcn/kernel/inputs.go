package kernel

import (
	"math/bits"
	"strconv"
	"strings"
	"unicode"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// Param declares the next parameter, which is passed by value. The name goes in the code object's
// metadata; it may be empty, and must have no spaces.
func (b *Builder) Param(name string, t dag.Type) Value {
	if !b.usable() || !isData(t) || t != dag.I1 && t.Elem() == dag.I1 {
		return b.fail(nil, "a parameter cannot have the type %s", t)
	}
	return b.param(dag.Param{Name: name, Type: t})
}

// Pointer declares the next parameter, which is a pointer. A kernel's Local pointer gets LDS of a
// size that the launch gives.
func (b *Builder) Pointer(name string, space Space) Value {
	if !b.usable() || !b.require(space.valid() && (space != Private || !b.isKernel()), "a parameter cannot point to this kind of memory") {
		return Value{}
	}
	p := b.param(dag.Param{Name: name, Type: spaces[space].address, Pointer: true, Space: spaces[space].number})
	p.space = space
	return p
}

func isSymbol(name string) bool {
	return name != "" && !strings.HasPrefix(name, "llvm.") && !strings.ContainsFunc(name, unicode.IsControl)
}

func (b *Builder) param(param dag.Param) Value {
	breaksText := func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) || r == ';' || r == '"' }
	if strings.ContainsFunc(param.Name, breaksText) {
		return b.fail(nil, "the name %q has a space, a quote or a semicolon", param.Name)
	}
	if !b.isKernel() {
		return b.argument(param.Type)
	}
	param.Reg = newReg(&b.g, dag.VirtualReg{Type: param.Type})
	b.g.Params = append(b.g.Params, param)
	return b.value(b.entryValue(param.Reg))
}

func newReg(f *dag.Function, reg dag.VirtualReg) dag.Reg {
	reg.Number = uint32(len(f.Regs))
	f.Regs = append(f.Regs, reg)
	return dag.Reg(reg.Number)
}

func (b *Builder) entryValue(r dag.Reg) dag.Value {
	v := b.add(opRegister, b.g.Regs[r].Type, 0, uint32(r))
	*b.info(v) = nodeInfo{marks: floating}
	return v
}

// argumentRegisters is how many words a device function takes or returns in registers. The next
// register is reserved for the work-item ids.
const argumentRegisters = 31

// argument takes a device function's next parameter from vector registers.
func (b *Builder) argument(t dag.Type) Value {
	whole, ok := wordsOf(t)
	if !ok || b.argumentRegs+whole.Lanes() > argumentRegisters {
		return b.fail(nil, "a device function takes whole 32-bit words, at most %d in all, so it cannot take this %s", argumentRegisters, t)
	}
	words := make([]Value, whole.Lanes())
	for i := range words {
		r := newReg(&b.g, dag.VirtualReg{Type: dag.I32, Divergent: true})
		b.g.LiveIns = append(b.g.LiveIns, dag.LiveIn{Physical: b.vectorRegister(b.argumentRegs), Virtual: r})
		words[i] = b.value(b.entryValue(r))
		b.argumentRegs++
	}
	if len(words) > 1 {
		words[0] = b.Vector(words...)
	}
	return b.Convert(dag.Bitcast, t, words[0])
}

// wordsOf returns i32, or the vector of it, that is as wide as t.
func wordsOf(t dag.Type) (whole dag.Type, ok bool) {
	if whole = dag.I32; t.Bits() > 32 {
		whole = dag.Vector(dag.I32, t.Bits()/32)
	}
	return whole, whole.Bits() == t.Bits() && t.Elem() != dag.I1
}

func (b *Builder) vectorRegister(number int) dag.Reg {
	for len(b.g.Symbols) <= number { // the builder has no other symbols
		b.g.Symbols = append(b.g.Symbols, dag.Symbol{Name: "vgpr" + strconv.Itoa(len(b.g.Symbols))})
	}
	return ^dag.Reg(number)
}

// Axis is a dimension of the grid.
type Axis uint8

// The axes.
const (
	X Axis = iota
	Y
	Z
)

var (
	itemIntrinsics  = [...]string{"llvm.amdgcn.workitem.id.x", "llvm.amdgcn.workitem.id.y", "llvm.amdgcn.workitem.id.z"}
	groupIntrinsics = [...]string{"llvm.amdgcn.workgroup.id.x", "llvm.amdgcn.workgroup.id.y", "llvm.amdgcn.workgroup.id.z"}
)

func (b *Builder) inKernel() bool {
	return b.usable() && b.require(b.isKernel(), "only a kernel has this, not a device function")
}

func (b *Builder) hasAxis(axis Axis) bool {
	return b.inKernel() && b.require(axis <= Z, "the axis must be X, Y or Z")
}

// input returns what the ABI gives in a register, which any block can read.
func (b *Builder) input(intrinsic string, t dag.Type) dag.Value {
	v := b.pure(b.g.Ops.Lookup(intrinsic), t, 0)
	b.info(v).scope, b.info(v).marks = 0, floating
	return v
}

// ItemID returns the work-item's index in its work-group, as an i32.
func (b *Builder) ItemID(axis Axis) Value {
	if !b.hasAxis(axis) {
		return Value{}
	}
	greatest := abi.MaxItemID(b.g.Kernel, int(axis))
	if greatest == 0 {
		return b.I32(0)
	}
	v := b.input(itemIntrinsics[axis], dag.I32)
	b.limit(v, uint64(greatest))
	return b.value(v)
}

// GroupID returns the work-group's index in the grid, as an i32.
func (b *Builder) GroupID(axis Axis) Value {
	if !b.hasAxis(axis) {
		return Value{}
	}
	return b.value(b.input(groupIntrinsics[axis], dag.I32))
}

// GroupSize returns the number of work-items in a work-group, as an i32.
func (b *Builder) GroupSize(axis Axis) Value {
	if !b.hasAxis(axis) {
		return Value{}
	}
	if size := b.g.Kernel.GroupSize[axis]; size != 0 {
		return b.I32(int64(size))
	}
	pair := b.hiddenWord(abi.HiddenGroupSizes + int64(axis/2*4)) // each size has 16 bits
	if axis == Y {
		return b.Op(dag.Srl, pair, b.I32(16))
	}
	return b.And(pair, b.I32(0xffff))
}

// GroupCount returns the number of work-groups in the grid, as an i32.
func (b *Builder) GroupCount(axis Axis) Value {
	if !b.hasAxis(axis) {
		return Value{}
	}
	return b.hiddenWord(abi.HiddenGroupCounts + 4*int64(axis))
}

// GlobalID returns the work-item's index in the grid, as an i32: GroupID × GroupSize + ItemID.
func (b *Builder) GlobalID(axis Axis) Value {
	return b.Add(b.Mul(b.GroupID(axis), b.GroupSize(axis)), b.ItemID(axis))
}

func (b *Builder) hiddenWord(offset int64) Value {
	address := b.arithmetic(dag.Add, 0, b.input("llvm.amdgcn.implicitarg.ptr", dag.I64), b.constant(dag.I64, offset))
	access := dag.MemOperand{Flags: dag.Reads | dag.Dereferenceable | dag.Invariant, Space: chip.Constant, Type: dag.I32, Bits: 32, Align: 4}
	return b.value(b.invariantLoad(access, address))
}

// stride returns the distance between the elements of an array of t.
func stride(t dag.Type) int64 { return 1 << bits.Len(uint(t.Bits()/8-1)) }

// arrayAlign suits the widest access, so that llc can merge neighbouring ones.
const arrayAlign = 16

func (b *Builder) isArray(t dag.Type, count int, used, most int64) bool {
	if b.isStorable(t) && (count < 1 || int64(count) > (most-used)/stride(t)) {
		b.fail(nil, "an array of %d %s does not fit: it needs at least one element, and %d of %d bytes are left", count, t, max(most-used, 0), most)
	}
	return b.err == nil
}

// LocalArray reserves LDS for count values of type t, and returns a pointer to the first. The
// work-group shares them, and they start undefined. A kernel has 64 KiB in all.
func (b *Builder) LocalArray(t dag.Type, count int) Value {
	if !b.inKernel() {
		return Value{}
	}
	at := (int64(b.g.Kernel.LDSBytes) + arrayAlign - 1) &^ (arrayAlign - 1)
	if !b.isArray(t, count, at, int64(b.selector.MaxLDSBytes())) {
		return Value{}
	}
	b.g.Kernel.LDSBytes = uint32(at + int64(count)*stride(t))
	return b.pointer(b.constant(dag.I32, at), Local)
}

// PrivateArray reserves stack for count values of type t, and returns a pointer to the first. Each
// work-item has its own, and they start undefined. A function has just under 128 KiB in all.
func (b *Builder) PrivateArray(t dag.Type, count int) Value {
	if !b.usable() || !b.isArray(t, count, b.privateBytes, maxPrivateBytes) {
		return Value{}
	}
	object := dag.StackObject{Index: int32(len(b.g.Stack)), Size: int64(count) * stride(t), Align: min(max(stride(t), 4), arrayAlign)}
	b.g.Stack, b.privateBytes = append(b.g.Stack, object), b.privateBytes+(object.Size+arrayAlign-1)&^(arrayAlign-1)
	return b.pointer(b.leaf(dag.FrameIndex, dag.I32, int64(object.Index)), Private)
}

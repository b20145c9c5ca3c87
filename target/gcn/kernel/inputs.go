package kernel

import (
	"math"
	"strings"
	"unicode"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// Param declares the next parameter, which is passed by value. The name goes in the code object's
// metadata; it may be empty, and must have no spaces.
func (b *Builder) Param(name string, t dag.Type) Value {
	if !b.usable() || !isData(t) || t != dag.I1 && t.Elem() == dag.I1 && b.isKernel() {
		return b.fail(nil, "a parameter cannot have the type %s", t)
	}
	return b.param(dag.Param{Name: name, Type: t}, 0)
}

// Pointer declares the next parameter, which is a pointer. A kernel's Local pointer gets LDS of a
// size that the launch gives, aligned to 16 bytes.
func (b *Builder) Pointer(name string, space Space) Value {
	if !b.isSpace(space) ||
		!b.require(space != Private || !b.isKernel(), "a parameter cannot point to this kind of memory") {
		return Value{}
	}
	return b.param(dag.Param{Name: name, Type: spaces[space].address, Pointer: true, Space: spaces[space].number},
		space)
}

// Struct declares a kernel's next parameter, which is a structure passed by value, and returns a
// ReadOnly pointer to it. Its size and its alignment are in bytes.
func (b *Builder) Struct(name string, size, align int) Value {
	const mostAlign = 16 // that of the parameters as a whole
	isAlignment := align > 0 && align <= mostAlign && align&(align-1) == 0
	if !b.inKernel() ||
		!b.require(size > 0 && size <= math.MaxInt32, "a structure has at least one byte, and under 2 GiB") ||
		!b.require(isAlignment, "the alignment must be 1, 2, 4, 8 or 16") {
		return Value{}
	}
	return b.param(dag.Param{Name: name, Type: dag.I64, Size: uint32(size), Align: uint32(align)}, ReadOnly)
}

func breaksText(r rune) bool {
	isLower := 'a' <= r && r <= 'z' // which spares most names the tables
	return !isLower && (!unicode.IsGraphic(r) || unicode.IsSpace(r) || r == ';' || r == '"')
}

func (b *Builder) param(param dag.Param, space Space) (v Value) {
	switch {
	case strings.ContainsFunc(param.Name, breaksText):
		return b.fail(nil, "the name %q has a space, a quote or a semicolon", param.Name)
	case b.isKernel():
		param.Reg = b.newReg(param.Type)
		b.g.Params = append(b.g.Params, param)
		v = b.value(b.add(typed(opRegister, param.Type, 0), uint32(param.Reg), floating))
	default:
		b.inEntry(func() { v = b.argument(param.Type) })
	}
	v.space = space
	return v
}

// inEntry adds nodes to the first block, so that any block can use them.
func (b *Builder) inEntry(build func()) {
	current, control := b.current, b.control
	b.current, b.control = entry, 0
	build()
	b.current, b.control = current, control
}

func (b *Builder) newReg(t dag.Type) dag.Reg {
	b.g.Regs = append(b.g.Regs, dag.VirtualReg{Number: uint32(len(b.g.Regs)), Type: t})
	return dag.Reg(len(b.g.Regs) - 1)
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
	itemIntrinsics = [...]string{
		"llvm.amdgcn.workitem.id.x", "llvm.amdgcn.workitem.id.y", "llvm.amdgcn.workitem.id.z",
	}
	groupIntrinsics = [...]string{
		"llvm.amdgcn.workgroup.id.x", "llvm.amdgcn.workgroup.id.y", "llvm.amdgcn.workgroup.id.z",
	}
)

func (b *Builder) inKernel() bool {
	return b.usable() && b.require(b.isKernel(), "only a kernel has this, not a device function")
}

func (b *Builder) hasAxis(axis Axis) bool {
	return b.inKernel() && b.require(axis <= Z, "the axis must be X, Y or Z")
}

// input returns what the ABI gives in a register, which any block can read.
func (b *Builder) input(intrinsic string, t dag.Type) dag.Value {
	return b.share(typed(b.g.Ops.Lookup(intrinsic), t, 0), 0, floating)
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
	var v dag.Value // it is made once, since it may have to be unpacked
	b.inEntry(func() { v = b.share(typed(b.g.Ops.Lookup(itemIntrinsics[axis]), dag.I32, 0), 0, perLane) })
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
	m := dag.MemOperand{
		Flags: dag.Reads | dag.Dereferenceable | dag.Invariant, Space: chip.Constant, Type: dag.I32, Bits: 32, Align: 4,
	}
	return b.value(b.shareLoad(dag.Load, dag.I32, m, address))
}

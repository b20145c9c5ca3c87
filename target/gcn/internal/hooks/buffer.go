package hooks

import (
	"math"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// maxBufferOffset is the largest immediate offset of a buffer instruction before gfx12, which
// reaches scratch and global memory in other ways.
const maxBufferOffset = 4095

func (h *hooks) addBuffer() {
	h.ComplexPatterns["MUBUFScratchOffen"] = h.scratchOffen
	h.ComplexPatterns["MUBUFScratchOffset"] = scratchOffset
	h.ComplexPatterns["MUBUFAddr64"] = h.addr64
	h.ComplexPatterns["MUBUFOffset"] = h.uniformBuffer
	h.ComplexPatterns["BUFSOffset"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		out[0] = isel.Val(v)
		if n, ok := m.Func().Constant(v); ok && n == 0 && h.Generation >= chip.GFX12 {
			out[0] = m.Register("sgpr_null")
		}
		return true
	}

	// An intrinsic's last immediate holds the cache policy and the swizzle bit.
	policy, swizzleBit := h.policyBits(), 3
	if h.Generation >= chip.GFX12 {
		swizzleBit = 6
	}
	const returnOld = 1
	h.Transforms["extract_cpol"] = arithmetic(func(aux, _ int64) int64 { return aux & policy })
	h.Transforms["set_glc"] = arithmetic(func(aux, _ int64) int64 { return aux&policy | returnOld })
	h.Transforms["clear_glc"] = arithmetic(func(aux, _ int64) int64 { return aux & policy &^ returnOld })
	h.Transforms["extract_swz"] = arithmetic(func(aux, _ int64) int64 { return aux >> swizzleBit & 1 })
}

// policyBits returns the bits of a cache policy that the processor has.
func (h *hooks) policyBits() int64 {
	const glc, slc, dlc, scc, hintAndScope = 1, 2, 4, 16, 31
	switch {
	case h.Generation >= chip.GFX12:
		return hintAndScope
	case h.Generation >= chip.GFX10:
		return glc | slc | dlc
	case h.Has("gfx90a-insts"):
		return glc | slc | scc
	}
	return glc | slc
}

func fitsBuffer(m *isel.Match, offset int64) bool {
	if offset < 0 {
		return m.Reject("offset %d is negative", offset)
	}
	return offset <= maxBufferOffset || m.Reject("offset %d exceeds %d", offset, maxBufferOffset)
}

// scratchOffen binds (rsrc, vaddr, soffset, offset) for any private address. soffset is zero even
// for a stack slot: llc adds the frame register when it knows the slot's place.
func (h *hooks) scratchOffen(m *isel.Match, v dag.Value, out []isel.Binding) bool {
	const privateNull = -1
	out[0], out[2] = m.Register("private_rsrc_reg"), isel.Imm(0)
	if at, ok := m.Func().Constant(v); ok && at != privateNull {
		out[1], out[3] = isel.Imm(at&^maxBufferOffset), isel.Imm(at&maxBufferOffset)
		return true
	}
	// Before gfx9 the range check looks at vaddr alone, so a negative one fails it even where
	// the whole address is valid.
	a := splitAddress(m, v)
	if !a.hasOffset || !fitsBuffer(m, a.offset) ||
		h.Generation < chip.GFX9 && mayBeNegative(m, a.base) && !m.Reject("base may be negative on %s") {
		a.base, a.offset = v, 0
	}
	out[1], out[3] = slotOr(m, a.base), isel.Imm(a.offset)
	return true
}

// scratchOffset binds (rsrc, soffset, offset) for a small constant, or for the stack pointer plus one.
func scratchOffset(m *isel.Match, v dag.Value, out []isel.Binding) bool {
	f := m.Func()
	out[0] = m.Register("private_rsrc_reg")
	if at, ok := f.Constant(v); ok {
		out[1], out[2] = isel.Imm(0), isel.Imm(at)
		return fitsBuffer(m, at)
	}
	a := splitAddress(m, v)
	out[1], out[2] = isel.Val(a.base), isel.Imm(a.offset)
	// Only that register is known to count bytes for the whole wave, as soffset does.
	if n := f.Def(a.base); n.Op == dag.CopyFromReg && CopiesStackPointer(f, n) {
		return fitsBuffer(m, a.offset)
	}
	return m.Reject("the address is not a constant or an offset from the stack pointer")
}

// CopiesStackPointer reports whether a CopyFromReg or a CopyToReg names the stack pointer.
func CopiesStackPointer(f *dag.Function, n *dag.Node) bool {
	r := dag.Reg(f.Def(f.Operand(n, 1)).Bits())
	return !r.IsVirtual() && isStackPointer(f, f.PhysicalName(r))
}

func isStackPointer(f *dag.Function, name string) bool {
	return name == f.Frame.StackPointer || name == DefaultFrame.StackPointer || strings.HasPrefix(name, "sp_reg")
}

// resourceFormat returns the last word of the descriptor through which global memory is reached.
func (h *hooks) resourceFormat() int64 {
	const dataFormat, addressTranslation = 0xf000, 1 << 24
	if h.IsHSA() {
		return dataFormat | addressTranslation
	}
	return dataFormat
}

// resource makes the descriptor of a buffer that starts at base and has no end.
func (h *hooks) resource(m *isel.Match, base dag.Value) isel.Binding {
	low, high := h.word(m, base, 0, 0), h.word(m, base, 1, 0)
	limit, format := m.NewConstant(dag.I32, -1), m.NewConstant(dag.I32, h.resourceFormat())
	return isel.Val(m.NewNode(dag.BuildVector, dag.Vector(dag.I32, 4), low, high, limit, format))
}

// addr64Resource makes a descriptor with no size, which ADDR64 ignores. It is made of two pairs, so
// that llc moves each with one instruction.
func (h *hooks) addr64Resource(m *isel.Match, base dag.Value) isel.Binding {
	pairs := m.NewNode(dag.BuildVector, dag.Vector(dag.I64, 2), base, m.NewConstant(dag.I64, h.resourceFormat()<<32))
	return isel.Val(cast(m, pairs, dag.Vector(dag.I32, 4)))
}

// splitGlobal binds a global address's constant as (soffset, offset), and returns the rest.
func splitGlobal(m *isel.Match, v dag.Value, out []isel.Binding) dag.Value {
	a := splitAddress(m, v)
	out[0], out[1] = isel.Imm(0), isel.Imm(0)
	switch {
	case fitsBuffer(m, a.offset):
		out[1] = isel.Imm(a.offset)
	case a.offset < 0 || a.offset > math.MaxUint32:
		return v
	default:
		out[0] = isel.Imm(a.offset)
	}
	return a.base
}

// addr64 binds (rsrc, vaddr, soffset, offset) for any global address.
func (h *hooks) addr64(m *isel.Match, v dag.Value, out []isel.Binding) bool {
	v = splitGlobal(m, v, out[2:])
	base, perLane, ok := scalarAndOther(m, v, func(dag.Value) bool { return true })
	if !ok {
		base, perLane = m.NewConstant(dag.I64, 0), v
	}
	out[0], out[1] = h.addr64Resource(m, base), isel.Val(perLane)
	return true
}

// uniformBuffer binds (rsrc, soffset, offset) for a uniform global address.
func (h *hooks) uniformBuffer(m *isel.Match, v dag.Value, out []isel.Binding) bool {
	if !isScalar(m, v) {
		return m.Reject("the address is in vector registers")
	}
	out[0] = h.resource(m, splitGlobal(m, v, out[1:]))
	return true
}

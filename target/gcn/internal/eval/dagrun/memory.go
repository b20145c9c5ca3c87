package dagrun

import (
	"errors"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

var memoryNodes = sync.OnceValue(func() map[string]compiler {
	return map[string]compiler{
		"load": plainLoad, "AtomicLoad": plainLoad, "store": plainStore, "AtomicStore": plainStore,

		"LOAD_D16_LO":    halfLoad(0, 16, false),
		"LOAD_D16_LO_U8": halfLoad(0, 8, false), "LOAD_D16_LO_I8": halfLoad(0, 8, true),
		"LOAD_D16_HI":    halfLoad(16, 16, false),
		"LOAD_D16_HI_U8": halfLoad(16, 8, false), "LOAD_D16_HI_I8": halfLoad(16, 8, true),

		"AtomicCmpSwap": throughPointer(3, 0, func(n *node, at locator) (func(), error) {
			return n.atomic("CMPSWAP", at, n.in[2].scalar, n.in[1].scalar)
		}),
		"ATOMIC_CMP_SWAP": throughPointer(2, 0, func(n *node, at locator) (func(), error) {
			width := n.out.width()
			return n.atomic("CMPSWAP", at, operandField(n.in[1], 0, width), operandField(n.in[1], width, width))
		}),
	}
})

var atomicNodes = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"AtomicSwap": "SWAP", "AtomicLoadAdd": "ADD", "AtomicLoadSub": "SUB",
		"AtomicLoadAnd": "AND", "AtomicLoadOr": "OR", "AtomicLoadXor": "XOR", "AtomicLoadNand": "NAND",
		"AtomicLoadMin": "SMIN", "AtomicLoadMax": "SMAX", "AtomicLoadUMin": "UMIN", "AtomicLoadUMax": "UMAX",
		"AtomicLoadUIncWrap": "INC", "AtomicLoadUDecWrap": "DEC",
		"AtomicLoadUSubCond": "COND_SUB_U#", "AtomicLoadUSubSat": "CSUB",
		"AtomicLoadFAdd": "FADD", "AtomicLoadFSub": "FSUB", "AtomicLoadFMin": "FMIN", "AtomicLoadFMax": "FMAX",
		"global.atomic.fmin.num": "FMIN", "global.atomic.fmax.num": "FMAX",
		"flat.atomic.fmin.num": "FMIN", "flat.atomic.fmax.num": "FMAX",
	}
})

// locator gives a lane's address, which is Nowhere if it is undefined or invalid.
type locator func(lane int) wave.Location

var nowhere = wave.Location{Space: wave.Nowhere}

// throughPointer compiles an access whose address is the given operand.
func throughPointer(operands, pointer int, compile func(n *node, at locator) (func(), error)) compiler {
	return compiler{operands, func(n *node) (func(), error) {
		memory := n.f.MemOperand(n.Node)
		if memory == nil {
			return nil, errors.New("the node has no memory operand")
		}
		stackPointer := n.stackPointerIn(n.operands[pointer], memory)
		return compile(n, func(lane int) wave.Location {
			address := n.in[pointer].scalar(lane)
			if stackPointer != nil {
				address.bits = n.outgoingArgument(stackPointer.scalar(lane).bits, address.bits)
			}
			return n.locate(lane, address, memory)
		})
	}}
}

// stackPointerIn returns the physical register to which a private address adds offsets, or nil.
func (p *Program) stackPointerIn(address dag.Value, memory *dag.MemOperand) *Value {
	for p.f.Def(address).Op == dag.Add || p.f.Def(address).Op == dag.Or {
		address = p.f.Operand(p.f.Def(address), 0)
	}
	base := p.f.Def(address)
	if _, isVirtual := p.copiedRegister(base); isVirtual || base.Op != dag.CopyFromReg || memory.Space != chip.Private {
		return nil
	}
	if p.registerNamed(p.f.PhysicalName(dag.Reg(p.f.Def(p.f.Operand(base, 1)).Bits()))) != p.stackPointer() {
		return nil
	}
	return p.value(address)
}

// outgoingArgument returns a lane's address for one that is the stack pointer plus an offset. A call's
// stack arguments are stored so, although the register may count a whole wave's bytes.
func (p *Program) outgoingArgument(stackPointer, address uint64) uint64 {
	const argumentArea = 1 << 12
	if offset := address - stackPointer; offset < argumentArea {
		return stackPointer/p.CPU.StackScale() + offset
	}
	return address
}

func (p *Program) locate(lane int, pointer field, memory *dag.MemOperand) wave.Location {
	if pointer.undefined != 0 {
		return nowhere
	}
	last := pointer.bits + uint64(max(memory.Bits/8, 1)-1)
	wraps := last < pointer.bits || last>>32 != pointer.bits>>32 && chip.IsShort(memory.Space)
	if wraps || wave.Aperture(last) != wave.Aperture(pointer.bits) {
		return nowhere // no object lies across the edge of an aperture or of an address space
	}
	isMisaligned := pointer.bits&uint64(max(memory.Align, 1)-1)&3 != 0
	if isMisaligned && memory.Bits == 16 && memory.Flags&dag.Reads != 0 && memory.Flags&dag.Writes != 0 {
		return nowhere // such an atomic is done on the word around it
	}
	p.Misaligned = p.Misaligned || isMisaligned
	switch memory.Space {
	case chip.Flat:
		return p.FlatAt(lane, pointer.bits, 0)
	case chip.Local, chip.Region:
		if p.CPU.Generation < 9 {
			p.releaseM0() // the access needs it for the size of LDS
		}
		return wave.LocalAt(pointer.bits, memory.Space == chip.Region)
	case chip.Private:
		return p.PrivateAt(lane, pointer.bits)
	case chip.Constant32:
		pointer.bits = p.widenedConstant(pointer.bits)
	}
	if wave.Aperture(pointer.bits) != wave.Global {
		return nowhere // no global object lies in an aperture
	}
	return wave.Location{Address: pointer.bits}
}

// pieces describes an access as equal pieces, each in a field of the value.
type pieces struct {
	count, memoryBits, valueBits int
	extension                    dag.Extension
}

// piecesOf cuts an access to v whose type in memory has the given width.
func piecesOf(v *Value, memoryBits int, extension dag.Extension) pieces {
	if memoryBits == 0 || memoryBits >= v.width() && v.width()%8 == 0 {
		width := min(v.width()&-v.width(), 32)
		return pieces{v.width() / width, width, width, dag.NoExtension}
	}
	count := v.Type.Lanes()
	return pieces{count, memoryBits / count, v.elemWidth(), extension}
}

func (n *node) memoryPieces(v *Value) (pieces, error) {
	memory := n.f.MemOperand(n.Node)
	width := int(memory.Bits)
	if memory.Type != dag.NoType {
		width = memory.Type.Bits()
	}
	p := piecesOf(v, width, memory.Extension)
	converts := v.Type.IsFloat() && p.memoryBits < p.valueBits
	if p.count > 1 && p.memoryBits%8 != 0 || p.memoryBits > 64 || p.valueBits > 64 || converts {
		return p, errors.New("the type in memory has no model")
	}
	return p, nil
}

func (p pieces) size() int { return (p.memoryBits + 7) / 8 }

// extend widens a piece that was loaded.
func (p pieces) extend(x field) field {
	if x.bits>>p.memoryBits != 0 {
		return poison // an i1 whose byte holds more
	}
	switch p.extension {
	case dag.SignExtension:
		width := p.memoryBits
		return field{uint64(intbits.SignExtend(x.bits, width)), uint64(intbits.SignExtend(x.undefined, width))}
	case dag.ZeroExtension:
		return x
	}
	return field{x.bits, x.undefined | ^intbits.Low(p.memoryBits)}
}

// load reads pieces into the result, from the bit first on.
func (n *node) load(at locator, p pieces, first int) func() {
	return n.perLane(func(lane int) {
		from := at(lane)
		n.logAccess(access{at: from, size: p.count * p.size(), reads: true, lane: lane})
		for i := range p.count {
			bits, undefined := n.Memory.Load(from.Plus(i*p.size()), p.size())
			x := p.extend(field{bits, undefined}).poisonedIf(from.Space == wave.Nowhere)
			n.out.set(lane, first+i*p.valueBits, p.valueBits, x)
		}
	})
}

// writing runs body for each active lane that has an address to write to.
func (n *node) writing(at locator, size int, body func(lane int, to wave.Location)) func() {
	return func() {
		for lane := range n.Exec.Lanes() {
			to := at(lane)
			if to.Space == wave.Nowhere {
				n.Misbehaved |= 1 << lane
			}
			n.logAccess(access{at: to, size: size, reads: n.Types[0].IsValue(), writes: true, lane: lane})
			body(lane, to)
		}
	}
}

func (n *node) store(at locator, p pieces) func() {
	return n.writing(at, p.count*p.size(), func(lane int, to wave.Location) {
		for i := range p.count {
			x := n.in[0].get(lane, i*p.valueBits, p.memoryBits)
			n.Memory.Store(lane, to.Plus(i*p.size()), p.size(), x.bits, x.undefined)
		}
	})
}

var plainLoad = throughPointer(1, 0, func(n *node, at locator) (func(), error) {
	p, err := n.memoryPieces(n.out)
	return n.load(at, p, 0), err
})

var plainStore = throughPointer(2, 1, func(n *node, at locator) (func(), error) {
	p, err := n.memoryPieces(n.in[0])
	return n.store(at, p), err
})

func extensionFor(signed bool) dag.Extension {
	if signed {
		return dag.SignExtension
	}
	return dag.ZeroExtension
}

// halfLoad compiles a load into one half of its last operand.
func halfLoad(half, width int, signed bool) compiler {
	return throughPointer(2, 0, func(n *node, at locator) (func(), error) {
		load := n.load(at, pieces{1, width, 16, extensionFor(signed)}, half)
		return func() {
			n.assign(n.out, n.in[len(n.in)-1], n.focus)
			load()
		}, nil
	})
}

func operandField(v *Value, offset, width int) func(lane int) field {
	return func(lane int) field { return v.get(lane, offset, width) }
}

func (n *node) atomic(name string, at locator, data, expected func(lane int) field) (func(), error) {
	if name == "FADD" && n.out.Type.IsVector() {
		name = "PK_ADD_" + strings.ToUpper(n.out.Type.Elem().String())
	}
	op := wave.AtomicOp(name, n.out.width())
	if op == nil || op.Out.Bits%8 != 0 {
		return nil, errNoModel
	}
	var places [wave.MaxLanes]wave.Location
	return n.writing(at, op.Out.Bits/8, func(lane int, to wave.Location) {
		// Atomics that overlap only in part are misaligned, and their order is open.
		for earlier := range (n.Exec & (1<<lane - 1)).Lanes() {
			if overlapsInPart(places[earlier], to, op.Out.Bits/8) {
				n.Misbehaved |= 1 << lane
			}
		}
		places[lane] = to
		a, b := data(lane), expected(lane)
		isOpen := func(old, updated uint64) bool {
			return a.undefined|b.undefined != 0 || n.mayFlush(old) || n.mayFlush(a.bits) || n.mayFlush(updated)
		}
		old, undefined := n.Memory.Atomic(lane, to, wave.Update{Op: op, Data: a.bits, Expected: b.bits, IsOpen: isOpen})
		n.out.setScalar(lane, field{old, undefined})
	}), nil
}

func overlapsInPart(a, b wave.Location, size int) bool {
	return a.Space == b.Space && a != b && min(a.Address-b.Address, b.Address-a.Address) < uint64(size)
}

// mayFlush reports whether a value of a float atomic has a denormal that the mode lets it take for zero.
// The memory system keeps one, and a compare-and-swap loop does not.
func (n *node) mayFlush(x uint64) bool {
	t, flags := elementType(n.out.Type), dag.FlushF64F16Inputs|dag.FlushF64F16Outputs
	if t == ops.F32 || t == ops.BF16 {
		flags = dag.FlushF32Inputs | dag.FlushF32Outputs
	}
	return t.IsFloat() && n.Mode&flags != 0 && (t.Is(x, ops.Denormal) || t.Is(x>>t.Bits, ops.Denormal))
}

func (n *node) atomicFamily() (compiler, bool) {
	name, ok := atomicNodes()[n.name]
	return throughPointer(2, 0, func(n *node, at locator) (func(), error) {
		return n.atomic(name, at, n.in[1].scalar, n.in[1].scalar)
	}), ok
}

package dagrun

import (
	"errors"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// AMDGPU's address spaces.
const (
	flatSpace       dag.AddrSpace = 0
	regionSpace     dag.AddrSpace = 2
	localSpace      dag.AddrSpace = 3
	privateSpace    dag.AddrSpace = 5
	constant32Space dag.AddrSpace = 6
)

var memoryNodes = map[string]compiler{
	"load": plainLoad, "AtomicLoad": plainLoad, "store": plainStore, "AtomicStore": plainStore,

	"LOAD_D16_LO": halfLoad(0, 16, false), "LOAD_D16_LO_U8": halfLoad(0, 8, false), "LOAD_D16_LO_I8": halfLoad(0, 8, true),
	"LOAD_D16_HI": halfLoad(16, 16, false), "LOAD_D16_HI_U8": halfLoad(16, 8, false), "LOAD_D16_HI_I8": halfLoad(16, 8, true),

	"AtomicCmpSwap": throughPointer(3, 0, func(n *node, at locator) (func(), error) {
		return n.atomic("CMPSWAP", at, operandField(n.in[2], 0, n.out.width()), operandField(n.in[1], 0, n.out.width()))
	}),
	"ATOMIC_CMP_SWAP": throughPointer(2, 0, func(n *node, at locator) (func(), error) {
		width := n.out.width()
		return n.atomic("CMPSWAP", at, operandField(n.in[1], 0, width), operandField(n.in[1], width, width))
	}),
}

var atomicNodes = map[string]string{
	"AtomicSwap": "SWAP", "AtomicLoadAdd": "ADD", "AtomicLoadSub": "SUB",
	"AtomicLoadAnd": "AND", "AtomicLoadOr": "OR", "AtomicLoadXor": "XOR", "AtomicLoadNand": "NAND",
	"AtomicLoadMin": "SMIN", "AtomicLoadMax": "SMAX", "AtomicLoadUMin": "UMIN", "AtomicLoadUMax": "UMAX",
	"AtomicLoadUIncWrap": "INC", "AtomicLoadUDecWrap": "DEC", "AtomicLoadUSubCond": "COND_SUB_U#", "AtomicLoadUSubSat": "CSUB",
	"AtomicLoadFAdd": "FADD", "AtomicLoadFSub": "FSUB", "AtomicLoadFMin": "FMIN", "AtomicLoadFMax": "FMAX",
	"global.atomic.fmin.num": "FMIN", "global.atomic.fmax.num": "FMAX", "flat.atomic.fmin.num": "FMIN", "flat.atomic.fmax.num": "FMAX",
}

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
		isArgument := memory.Space == privateSpace && n.isFromPhysical(n.operand(pointer))
		return compile(n, func(lane int) wave.Location {
			address := n.in[pointer].scalar(lane)
			if isArgument {
				address.bits = n.CPU.UnscaleStackAddress(address.bits)
			}
			return n.locate(lane, address, memory)
		})
	}}
}

// isFromPhysical reports whether an address is a physical register, such as the stack pointer,
// plus offsets.
func (p *Program) isFromPhysical(address *dag.Node) bool {
	for address.Op == dag.Add || address.Op == dag.Or {
		address = p.f.Def(p.f.Operand(address, 0))
	}
	_, isVirtual := p.copiedRegister(address)
	return address.Op == dag.CopyFromReg && !isVirtual
}

func (p *Program) locate(lane int, pointer field, memory *dag.MemOperand) wave.Location {
	if pointer.undefined != 0 {
		return nowhere
	}
	if last := pointer.bits + uint64(max(memory.Bits/8, 1)-1); last < pointer.bits || wave.Aperture(last) != wave.Aperture(pointer.bits) ||
		last>>32 != pointer.bits>>32 && p.f.Ops.Conventions.PointerType(memory.Space) == dag.I32 {
		return nowhere // no object lies across the edge of an aperture or of an address space
	}
	p.Misaligned = p.Misaligned || pointer.bits&uint64(max(memory.Align, 1)-1)&3 != 0
	switch memory.Space {
	case flatSpace:
		return p.FlatAt(lane, pointer.bits, 0)
	case localSpace, regionSpace:
		if p.CPU.Generation < 9 {
			p.releaseM0() // the access needs it for the size of LDS
		}
		return wave.LocalAt(pointer.bits, memory.Space == regionSpace)
	case privateSpace:
		return p.PrivateAt(lane, pointer.bits)
	case constant32Space:
		pointer.bits &= ops.Ones(32)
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
	if p.count > 1 && p.memoryBits%8 != 0 || p.memoryBits > 64 || p.valueBits > 64 || v.Type.IsFloat() && p.memoryBits < p.valueBits {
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
		return field{uint64(ops.SignExtend(x.bits, p.memoryBits)), uint64(ops.SignExtend(x.undefined, p.memoryBits))}
	case dag.ZeroExtension:
		return x
	}
	return field{x.bits, x.undefined | ^ops.Ones(p.memoryBits)}
}

// load reads pieces into the result, from the bit first on.
func (n *node) load(at locator, p pieces, first int) func() {
	return n.perLane(func(lane int) {
		from := at(lane)
		n.log.add(access{node: n.id, at: from, size: p.count * p.size()})
		for i := range p.count {
			bits, undefined := n.Memory.Load(from.Plus(i*p.size()), p.size())
			n.out.set(lane, first+i*p.valueBits, p.valueBits, p.extend(field{bits, undefined}).poisonedIf(from.Space == wave.Nowhere))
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
			n.log.add(access{node: n.id, at: to, size: size, write: true})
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
		return func() { n.out.assign(n.in[len(n.in)-1], n.focus); load() }, nil
	})
}

func operandField(v *Value, offset, width int) func(lane int) field {
	return func(lane int) field { return v.get(lane, offset, width) }
}

func (n *node) atomic(name string, at locator, data, expected func(lane int) field) (func(), error) {
	if name == "FADD" && n.out.Type.IsVector() {
		name = map[bool]string{true: "PK_ADD_F16", false: "PK_ADD_BF16"}[n.out.Type.Elem() == dag.F16]
	}
	op := wave.AtomicOp(name, n.out.width())
	if op == nil || op.Out.Bits%8 != 0 {
		return nil, errNoModel
	}
	return n.writing(at, op.Out.Bits/8, func(lane int, to wave.Location) {
		a, b := data(lane), expected(lane)
		old, undefined := n.Memory.Atomic(lane, to, op, a.bits, b.bits, a.undefined|b.undefined == 0)
		n.out.setScalar(lane, field{old, undefined})
	}), nil
}

func (n *node) atomicFamily() (compiler, bool) {
	name, ok := atomicNodes[n.name]
	return throughPointer(2, 0, func(n *node, at locator) (func(), error) {
		return n.atomic(name, at, n.in[1].scalar, n.in[1].scalar)
	}), ok
}

// bufferFamily compiles the buffer nodes. After any data, their operands are the resource, the
// index, the offset, the scalar offset, the immediate, a typed access's format, the cache policy
// and whether the index is used.
func (n *node) bufferFamily() (compiler, bool) {
	family, rest, _ := strings.Cut(n.name, "_")
	verb, detail, _ := strings.Cut(rest, "_")
	if family == "SBUFFER" && verb == "LOAD" {
		return always(3, func(n *node) func() {
			return n.load(n.withPolicy(n.in[2], false, n.scalarBufferAddress), n.bufferPieces(n.out, detail), 0)
		}), true
	}
	data := int(ops.Bit(verb != "LOAD") + ops.Bit(detail == "CMPSWAP"))
	typed := int(ops.Bit(family == "TBUFFER"))
	return compiler{data + typed + 7, func(n *node) (func(), error) {
		at := n.withPolicy(n.in[data+typed+5], verb == "ATOMIC", n.bufferAddress(n.in[data:], typed, verb, detail))
		switch verb {
		case "LOAD":
			return n.load(at, n.bufferPieces(n.out, detail), 0), nil
		case "STORE":
			return n.store(at, n.bufferPieces(n.in[0], detail)), nil
		}
		return n.atomic(detail, at, n.in[0].scalar, n.in[data-1].scalar)
	}}, family == "BUFFER" || family == "TBUFFER"
}

func (n *node) bufferPieces(v *Value, detail string) pieces {
	switch detail {
	case "BYTE", "UBYTE":
		return pieces{1, 8, v.width(), extensionFor(detail == "BYTE")}
	case "SHORT", "USHORT":
		return pieces{1, 16, v.width(), extensionFor(detail == "SHORT")}
	case "FORMAT_D16":
		// gfx8 gives each 16-bit component a word. Three packed ones are widened to four.
		stride := 16 << ops.Bit(n.CPU.Generation == 8 && v.width() > 16)
		count := v.width() / stride
		if memory := n.f.MemOperand(n.Node); memory != nil && memory.Bits != 0 {
			count = min(count, int(memory.Bits)/16)
		}
		n.out.forget()
		return pieces{count, 16, stride, dag.AnyExtension}
	}
	return piecesOf(v, 0, dag.NoExtension)
}

// withPolicy notes an access's cache policy whenever an active lane asks for its address.
func (n *node) withPolicy(policy *Value, isAtomic bool, at locator) locator {
	return func(lane int) wave.Location {
		n.NotePolicy(policy.constant(), isAtomic, n.Exec)
		return at(lane)
	}
}

func (n *node) bufferAddress(in []*Value, typed int, verb, detail string) locator {
	swizzleBit := 3 << ops.Bit(n.CPU.Generation >= 12)
	fixed := wave.BufferAccess{Swizzled: verb != "ATOMIC" && in[5+typed].constant()>>swizzleBit&1 != 0, Indexed: in[6+typed].constant() != 0}
	if format := int64(-1); strings.HasPrefix(detail, "FORMAT") {
		if typed == 1 {
			format = int64(in[5].constant())
		}
		fixed.Format = wave.FormatOf(format, detail == "FORMAT_D16")
	}
	return func(lane int) wave.Location {
		a := fixed
		if !in[0].defined(lane) || a.Indexed && !in[1].defined(lane) || !in[2].defined(lane) || !in[3].defined(lane) {
			return nowhere
		}
		a.Resource = wave.Descriptor(in[0].Bits, lane)
		a.Index = uint32(in[1].scalar(lane).bits * ops.Bit(a.Indexed))
		a.Offset = uint32(in[2].scalar(lane).bits + in[4].constant())
		a.ScalarOffset = uint32(in[3].scalar(lane).bits)
		return n.BufferAt(a)
	}
}

func (n *node) scalarBufferAddress(lane int) wave.Location {
	if !n.in[0].defined(lane) || !n.in[1].defined(lane) {
		return nowhere
	}
	offset := uint32(n.in[1].scalar(lane).bits)
	n.Misaligned = n.Misaligned || offset&3 != 0
	return n.BufferAt(wave.BufferAccess{Resource: wave.Descriptor(n.in[0].Bits, lane), Offset: offset})
}

package dagrun

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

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
		// Most of gfx8 gives each 16-bit component a word. Three packed ones are widened to four.
		stride := 16 << ops.Bit(n.CPU.Chip.Has("unpacked-d16-vmem") && v.width() > 16)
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
	fixed := wave.BufferAccess{
		Swizzled: verb != "ATOMIC" && in[5+typed].constant()>>swizzleBit&1 != 0,
		Indexed:  in[6+typed].constant() != 0,
	}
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
	if uint64(offset)+uint64(n.out.width()/8) > 1<<32 {
		return nowhere // no buffer is so large, and whether the offset wraps depends on how the load is split
	}
	n.Misaligned = n.Misaligned || offset&3 != 0
	return n.BufferAt(wave.BufferAccess{Resource: wave.Descriptor(n.in[0].Bits, lane), Offset: offset})
}

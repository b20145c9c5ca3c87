package kernel

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/irtext"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

const (
	// arrayAlign suits the widest access, so that neighbouring ones can be merged.
	arrayAlign = 16
	// maxPrivateBytes is the most that every processor lets one work-item have, in either wave size.
	maxPrivateBytes = 128<<10 - 256
	maxGlobalBytes  = math.MaxInt32
)

// stride returns the distance between the elements of an array of t.
func stride(t dag.Type) int64 { return 1 << bits.Len(uint(t.Bits()/8-1)) }

func (b *Builder) isArray(t dag.Type, count int, used, most int64) bool {
	if b.isStorable(t) && (count < 1 || int64(count) > (most-used)/stride(t)) {
		b.fail(nil, "an array of %d %s does not fit: it needs at least one element, and %d of %d bytes are left",
			count, t, max(most-used, 0), most)
	}
	return b.err == nil
}

// LocalArray reserves LDS for count values of type t, and returns a pointer to the first. The
// work-group shares them, and they start undefined. Most processors give a kernel 64 KiB in all.
func (b *Builder) LocalArray(t dag.Type, count int) Value {
	if !b.inKernel() {
		return Value{}
	}
	at := round.Up(int64(b.g.Kernel.LDSBytes), arrayAlign)
	if !b.isArray(t, count, at, int64(b.selector.MaxLDSBytes())) {
		return Value{}
	}
	b.g.Kernel.LDSBytes = uint32(at + int64(count)*stride(t))
	return b.pointer(b.constant(dag.I32, at), Local)
}

// DynamicLocal returns a pointer to the LDS whose size the launch gives. It follows the arrays of
// [Builder.LocalArray], and is aligned to 16 bytes.
func (b *Builder) DynamicLocal() Value {
	if !b.inKernel() {
		return Value{}
	}
	p := b.global(dag.Global{Name: "dynamic.lds", Space: chip.Local, Align: arrayAlign}, Local)
	if b.err == nil {
		b.limit(p.v, uint64(b.selector.MaxLDSBytes()))
	}
	return p
}

// PrivateArray reserves stack for count values of type t, and returns a pointer to the first. Each
// work-item has its own, and they start undefined. A function has just under 128 KiB in all.
func (b *Builder) PrivateArray(t dag.Type, count int) Value {
	if !b.usable() || !b.isArray(t, count, b.privateBytes, maxPrivateBytes) {
		return Value{}
	}
	object := dag.StackObject{
		Index: int32(len(b.g.Stack)), Size: int64(count) * stride(t), Align: min(max(stride(t), 4), arrayAlign),
	}
	b.g.Stack, b.privateBytes = append(b.g.Stack, object), round.Up(b.privateBytes, object.Align)+object.Size
	return b.pointer(b.leaf(dag.FrameIndex, dag.I32, int64(object.Index)), Private)
}

// GlobalArray returns a Global pointer to a variable of the code object, which has count values of
// type t. Its first bytes start as data, and the rest as zero. Functions that declare the same name
// share the variable, and must declare it alike. The host finds it by that name.
func (b *Builder) GlobalArray(name string, t dag.Type, count int, data []byte) Value {
	if !b.isSymbol(name) || !b.isArray(t, count, 0, maxGlobalBytes) {
		return Value{}
	}
	size := int64(count) * stride(t)
	if int64(len(data)) > size {
		return b.fail(nil, "%d bytes of data do not fit in %d", len(data), size)
	}
	return b.global(dag.Global{
		Name: irtext.Word(name), Space: chip.Global, Size: uint32(size), Align: arrayAlign, Data: data,
	}, Global)
}

// ConstantArray is [Builder.GlobalArray] for data that never change. It returns a ReadOnly pointer.
func (b *Builder) ConstantArray(name string, data []byte) Value {
	if !b.isSymbol(name) || !b.isArray(dag.I8, len(data), 0, maxGlobalBytes) {
		return Value{}
	}
	return b.global(dag.Global{
		Name: irtext.Word(name), Space: chip.Constant, Size: uint32(len(data)), Align: arrayAlign, Constant: true,
		Data: data,
	}, ReadOnly)
}

func (b *Builder) global(variable dag.Global, space Space) Value {
	if _, isKnown := b.symbols[variable.Name]; !isKnown {
		variable.Data = slices.Clone(variable.Data)
		b.g.Globals = append(b.g.Globals, variable)
	}
	address := b.symbol(variable.Name, variable.Space)
	if b.err == nil && !areAlike(b.g.Globals[b.symbols[variable.Name].global], variable) {
		return b.fail(nil, "%s was declared before, with another size or other data", variable.Name)
	}
	return b.pointer(address, space)
}

func areAlike(x, y dag.Global) bool { return x.Size == y.Size && slices.Equal(x.Data, y.Data) }

// declaration indexes the function's Symbols, and for a variable also its Globals.
type declaration struct{ symbol, global int }

// symbol returns the address of a variable, or in the flat address space that of a function.
func (b *Builder) symbol(name string, space dag.AddrSpace) dag.Value {
	declared, isKnown := b.symbols[name]
	if !isKnown {
		if b.symbols == nil {
			b.symbols = map[string]declaration{}
		}
		declared = declaration{symbol: len(b.g.Symbols), global: len(b.g.Globals) - 1}
		b.symbols[name] = declared
		b.g.Symbols = append(b.g.Symbols, dag.Symbol{Name: name, Space: space})
	}
	if b.g.Symbols[declared.symbol].Space != space {
		b.fail(nil, "%s was declared before, as something else", name)
	}
	return b.leaf(dag.GlobalAddress, b.g.Ops.Conventions.PointerType(space), int64(declared.symbol))
}

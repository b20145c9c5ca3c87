package legalize

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/hooks"
)

// transfer is a load or a store that is being done in pieces.
type transfer struct {
	op             dag.Op
	memory         dag.MemOperand
	divergent      dag.Flags
	chain, pointer dag.Value
}

func (x *transfer) stores() bool { return x.op == dag.Store || x.op == dag.AtomicStore }

// expandAccess returns the results of a memory node, or nil if the node is to stay as it is.
func (p *splitter) expandAccess(n *dag.Node, args []*value) []*value {
	x := &transfer{op: n.Op, memory: *p.In.MemOperand(n), divergent: n.Flags & dag.Divergent, chain: args[0].whole}
	t, pointer := n.Types[0], args[1]
	if x.stores() {
		t, pointer = args[1].t, args[2]
	}
	if isUpdate(n.Op) {
		if !isCarrier[t] {
			p.Refuse("no atomic of type %s serves address space %d at alignment %d", t, x.memory.Space, x.memory.Align)
		}
		return nil
	}
	x.pointer = p.whole(pointer)
	if x.memory.Space == chip.Constant32 && pointer.t == dag.I32 && !x.stores() {
		x.pointer = p.Op(dag.BuildPair, dag.I64, x.pointer, p.Int(dag.I32, hooks.HighAddressBits(p.In)))
		x.memory.Space, x.memory.Pointer = chip.Constant, ""
	}
	stored := t
	if x.memory.Extension != dag.NoExtension {
		stored = x.memory.Type
	}
	if stored.Lanes() != t.Lanes() || stored.IsFloat() != t.IsFloat() {
		p.Refuse("a %s in memory cannot be a %s in registers", stored, t)
		return nil
	}
	if x.stores() {
		p.store(x, p.adapt(dag.AnyExtend, stored, args[1]))
		return []*value{p.wrap(x.chain)}
	}
	extension := dag.AnyExtend
	switch x.memory.Extension {
	case dag.SignExtension:
		extension = dag.SignExtend
	case dag.ZeroExtension:
		extension = dag.ZeroExtend
	}
	loaded := p.adapt(extension, t, p.load(x, stored))
	return []*value{loaded, p.wrap(x.chain)}
}

// adapt converts between a value's types in memory and in registers.
func (p *splitter) adapt(extension dag.Op, t dag.Type, v *value) *value {
	if t.IsFloat() {
		return p.convert(t, v)
	}
	return p.resize(extension, t, v)
}

// piece is one access of a transfer. One of less than a word is an i32 in registers.
type piece struct {
	offset, size int // in bytes
	t            dag.Type
	node         dag.Node
	memory       dag.MemOperand
}

// pieces cuts a transfer into the largest accesses that the rules select.
func (p *splitter) pieces(x *transfer, t dag.Type) (pieces []piece) {
	for offset, total := 0, (t.Bits()+7)/8; offset < total; {
		var next piece
		fits := func(size int) bool {
			if size > total-offset || offset%min(size, 4) != 0 {
				return false
			}
			next = x.piece(offset, size)
			return p.selectsPiece(x, next)
		}
		if !slices.ContainsFunc([]int{64, 32, 16, 12, 8, 4, 2, 1}, fits) {
			p.Refuse("no instruction does this to address space %d through a pointer of type %s",
				x.memory.Space, p.Type(x.pointer))
		}
		pieces, offset = append(pieces, next), offset+next.size
	}
	if len(pieces) > 1 && x.memory.Ordering != dag.NotAtomic {
		p.Refuse("no one instruction moves a %s at alignment %d, and an atomic access cannot be split",
			t, x.memory.Align)
	}
	return pieces
}

func (p *splitter) selectsPiece(x *transfer, c piece) bool {
	s := shape{op: x.op, results: c.node.Types, memory: c.memory, flags: x.divergent, mode: p.Mode}
	for _, t := range operandsOf(x, c.t, p.Type(x.pointer), p.Type(x.pointer)) {
		s.add(operandShape{t: t})
	}
	return (!p.Portable || p.reachesAllMemory(p.In, &c.memory)) && p.selects(s)
}

// operandsOf arranges the value operands of a transfer's node.
func operandsOf[T any](x *transfer, data, pointer, noOffset T) []T {
	operands := []T{data, pointer, noOffset}
	if x.op != dag.Load && x.op != dag.Store {
		operands = operands[:2]
	}
	if !x.stores() {
		operands = operands[1:]
	}
	return operands
}

func (x *transfer) piece(offset, size int) piece {
	c := piece{offset: offset, size: size, t: wordsType((size + 3) / 4), memory: x.memory}
	c.node = dag.Node{Op: x.op, Flags: x.divergent, Types: dag.Types{c.t, dag.Chain}}
	m := &c.memory
	m.Bits, m.Type, m.Extension, m.Metadata = uint32(size*8), c.t, dag.NoExtension, ""
	if offset > 0 {
		m.Align, m.Pointer = min(m.Align, uint32(offset&-offset)), ""
	}
	narrowing := dag.ZeroExtension
	if x.stores() {
		c.node.Types, narrowing = dag.Types{dag.Chain}, dag.Truncation
	}
	if size < 4 {
		m.Type, m.Extension = dag.Int(size*8), narrowing
	}
	return c
}

// move emits one piece, and returns its first result.
func (p *splitter) move(x *transfer, c piece, data dag.Value) dag.Value {
	pointer, t := x.pointer, p.Type(x.pointer)
	if c.offset > 0 { // one object does not wrap around the address space
		add := dag.Node{Op: dag.Add, Types: dag.Types{t}, Flags: dag.NoUnsignedWrap}
		pointer = p.Add(add, 0, pointer, p.Int(t, int64(c.offset))).Value(0)
	}
	operands := operandsOf(x, data, pointer, p.Leaf(dag.Undef, t, 0))
	id := p.Access(c.node, c.memory, slices.Insert(operands, 0, x.chain)...)
	x.chain = id.Value(slices.Index(c.node.Types[:], dag.Chain))
	return id.Value(0)
}

func (p *splitter) load(x *transfer, t dag.Type) *value {
	var words []dag.Value
	for _, c := range p.pieces(x, t) {
		loaded := p.move(x, c, dag.NoValue)
		if last := len(words) - 1; c.offset%4 != 0 {
			words[last] = p.Op(dag.Or, dag.I32, words[last], p.onWord(dag.Shl, loaded, c.offset%4*8))
		} else {
			words = append(words, p.wordsOfWhole(loaded)...)
		}
	}
	return fromWords(t, words)
}

func (p *splitter) store(x *transfer, v *value) {
	words := slices.Clone(p.words(v))
	if last := len(words) - 1; v.t.Bits()%8 != 0 { // booleans fill their last byte with zeros
		words[last] = p.onWord(dag.And, words[last], 1<<(v.t.Bits()%wordBits)-1)
	}
	for _, c := range p.pieces(x, v.t) {
		rest := slices.Clone(words[c.offset/4:][:wordCount(c.t)])
		rest[0] = p.onWord(dag.Srl, rest[0], c.offset%4*8)
		p.move(x, c, p.whole(fromWords(c.t, rest)))
	}
}

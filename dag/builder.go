package dag

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// Builder makes a function, block by block and node by node. It keeps what must stay in step with
// the nodes: their use counts, origins and divergence, the blocks' bounds, and the registers' numbers.
//
// Begin with [Builder.Start] for a new function, or [Builder.Rewrite] to make one from another.
// Header fields, such as Params and LiveIns, are set directly. The zero Builder is ready to begin,
// and reuses its memory each time.
type Builder struct {
	*Function // the one being made

	// Chain is the latest side effect of the open block, or NoValue. [Builder.Effect] continues it.
	Chain Value

	checker *checker

	open   bool
	entry  Value     // of the open block; NoValue until it is needed
	leaves leafTable // of the open block

	nextReg, nextBlock uint32 // the numbers to give out
	countedRegs        int    // how many of Regs nextReg is known to exceed

	source   *Function // nil unless rewriting
	from     NodeID    // the node of source that new nodes stand for, or NoNode
	nextName uint64    // the Origin.ID of the latest node that stands for none
}

// Types are the types of a node's results, in order.
type Types = [MaxResults]Type

// Start begins to give f, which has its Ops and no nodes or blocks, a body.
func (b *Builder) Start(f *Function) {
	*b = Builder{Function: f, Chain: NoValue, entry: NoValue, leaves: b.leaves, checker: b.checker, from: NoNode}
	b.leaves.reset()
}

// Rewrite begins to make into from source. It gets source's header, registers, memory operands and
// symbols, with the same indices, but no nodes or blocks. into's memory is reused; source is not changed.
func (b *Builder) Rewrite(source, into *Function) {
	old := *into
	*into = *source
	into.Graph = old.Graph
	into.Reset()
	into.Origins, into.sources = old.Origins[:0], old.sources[:0]
	into.Blocks = reuse.WithRoom(old.Blocks[:0], len(source.Blocks)+fewMore)
	into.edges = reuse.WithRoom(old.edges[:0], 2*len(source.Blocks))
	into.phis = reuse.WithRoom(old.phis[:0], len(source.phis))
	into.phiInputs = reuse.WithRoom(old.phiInputs[:0], len(source.phiInputs))
	into.Params, into.LiveIns = append(old.Params[:0], source.Params...), append(old.LiveIns[:0], source.LiveIns...)
	into.Regs, into.Stack = copyWithRoom(old.Regs, source.Regs), append(old.Stack[:0], source.Stack...)
	into.Memory, into.Masks = copyWithRoom(old.Memory, source.Memory), append(old.Masks[:0], source.Masks...)
	into.Symbols, into.Globals = append(old.Symbols[:0], source.Symbols...), slices.Clip(source.Globals)
	b.Start(into)
	b.source = source
	for i := range source.Blocks {
		b.nextBlock = max(b.nextBlock, source.Blocks[i].Number+1)
	}
}

// fewMore is how many entries most passes add to a table.
const fewMore = 8

// copyWithRoom copies a table into old's memory, with room for a few more entries.
func copyWithRoom[T any](old, table []T) []T {
	return append(reuse.WithRoom(old[:0], len(table)+fewMore), table...)
}

// From says which node of the source the next nodes stand for. They get its name and its place in the
// text. After From(NoNode), as at first, they get names of their own and the place of the function.
func (b *Builder) From(id NodeID) { b.from = id }

// Source returns the node that id stands for in the function that was read or built, through any
// number of rewrites. It is NoNode for a node that stands for none.
func (f *Function) Source(id NodeID) NodeID {
	if uint(id) < uint(len(f.sources)) {
		return f.sources[id]
	}
	return id
}

func (b *Builder) noteOrigin() {
	if b.source != nil {
		b.noteSource()
	}
}

func (b *Builder) noteSource() {
	switch source := b.source; {
	case len(source.Origins) == 0:
		b.sources = append(b.sources, source.Source(b.from))
	case b.from == NoNode:
		b.nextName++
		b.sources = append(b.sources, NoNode)
		b.Origins = append(b.Origins, Origin{ID: b.nextName, Line: int32(b.Line), Column: 1})
	default:
		b.sources = append(b.sources, source.Source(b.from))
		b.Origins = append(b.Origins, source.Origins[b.from])
	}
}

// NewBlock ends the open block, if any, and opens one with an unused number.
func (b *Builder) NewBlock() BlockID { return b.OpenBlock(Block{Number: b.nextBlock}) }

// OpenBlock ends the open block, if any, and opens one with the Number, Line, Phis and Successors of like.
// It may share like's slices: replace them rather than change them in place.
func (b *Builder) OpenBlock(like Block) BlockID {
	b.endBlock()
	if b.source != nil && len(b.Blocks) == 0 { // only now, as the pass may have known to make more room
		b.Grow(b.source.Len() + b.source.Len()/4)
		b.sources = reuse.WithRoom(b.sources, cap(b.own.nodes))
	}
	if b.source != nil && len(b.source.Origins) > 0 {
		for _, origin := range b.source.Origins[like.First:like.End] {
			if origin.ID != noID {
				b.nextName = max(b.nextName, origin.ID)
			}
		}
	}
	like.First, like.End = NodeID(b.Len()), NodeID(b.Len())
	like.Phis, like.Successors = slices.Clip(like.Phis), slices.Clip(like.Successors)
	b.Blocks, b.nextBlock = append(b.Blocks, like), max(b.nextBlock, like.Number+1)
	b.open, b.entry, b.Chain = true, NoValue, NoValue
	b.leaves.reset()
	if b.source != nil { // the source's memory may be reused before this function's
		b.SetSuccessors(like.Successors...)
		b.SetPhis(like.Phis...)
	}
	return BlockID(len(b.Blocks) - 1)
}

// SetSuccessors gives the open block a copy of some edges, in the function's own memory.
func (b *Builder) SetSuccessors(edges ...Edge) {
	first := len(b.edges)
	b.edges = append(reuse.WithRoom(b.edges, len(edges)), edges...)
	b.Block().Successors = slices.Clip(b.edges[first:])
}

// SetPhis gives the open block a copy of some phis, in the function's own memory.
func (b *Builder) SetPhis(phis ...Phi) {
	first := len(b.phis)
	b.phis = reuse.WithRoom(b.phis, len(phis))
	for _, phi := range phis {
		firstInput := len(b.phiInputs)
		b.phiInputs = append(reuse.WithRoom(b.phiInputs, len(phi.Inputs)), phi.Inputs...)
		phi.Inputs = slices.Clip(b.phiInputs[firstInput:])
		b.phis = append(b.phis, phi)
	}
	b.Block().Phis = slices.Clip(b.phis[first:])
}

// Block returns the open block, for its Phis and Successors to be set.
func (b *Builder) Block() *Block { return &b.Blocks[len(b.Blocks)-1] }

func (b *Builder) endBlock() {
	if b.open {
		b.Block().End, b.open = NodeID(b.Len()), false
	}
}

// Entry returns the open block's entry token, which it adds if there is none yet. Its second result is glue.
func (b *Builder) Entry() Value {
	if b.entry == NoValue {
		b.put(Node{Op: EntryToken, Types: Types{Chain, Glue}}, 0, nil)
	}
	return b.entry
}

// Leaf returns the open block's leaf with the detail that [Node.Bits] describes, adding it if it is new.
// Leaves that name something rather than give a value (blocks, condition codes, value types) have the type Chain.
func (b *Builder) Leaf(op Op, t Type, bits int64) Value {
	v := b.leaves.find(leafKey{bits, op, t})
	if *v == NoValue {
		b.noteOrigin()
		*v = b.AddLeaf(op, t, bits)
	}
	return *v
}

// Int returns an integer constant, cut to the width of the scalar type t.
func (b *Builder) Int(t Type, n int64) Value {
	return b.Leaf(Constant, t, intbits.SignExtend(uint64(n), min(t.Bits(), 64)))
}

// Add adds a node with the Op, Flags and Types of n, and the detail that [Node.Detail] describes.
// It is divergent if n says so, or if its operation and operands make it so.
func (b *Builder) Add(n Node, detail uint32, operands ...Value) NodeID {
	id := b.put(n, detail, operands)
	if added := b.Node(id); b.diverges(added) {
		added.Flags |= Divergent
	}
	return id
}

// Copy adds a node of the source as it is, but with the given operands, and calls From for it.
// A leaf takes none. The detail of a BasicBlock leaf is not translated.
func (b *Builder) Copy(id NodeID, operands ...Value) NodeID {
	n := b.source.Node(id)
	b.from = id
	if n.Op.IsLeaf() {
		return b.Leaf(n.Op, n.Types[0], n.Bits()).Node()
	}
	return b.put(*n, n.detail, operands)
}

// CopyMapped is [Builder.Copy] for an inner node whose operands have been copied, at a third of the cost.
// copies has what stands for each value of the source, other than a leaf, and gets the node's results.
func (b *Builder) CopyMapped(id NodeID, copies []Value) NodeID {
	from := &b.source.own
	n, first := from.nodes[id], len(b.own.operands)
	b.from = id
	for _, v := range from.operands[n.first:][:n.numOperands] {
		copied := copies[v]
		if def := &from.nodes[v.Node()]; def.Op.IsLeaf() {
			copied = b.Leaf(def.Op, def.Types[0], def.Bits())
		}
		b.own.nodes[copied.Node()].use(copied.Result())
		b.own.operands = append(b.own.operands, copied)
	}
	if n.first, n.uses = uint32(first), [MaxResults]uint8{}; n.Flags&Escapes != 0 {
		n.escape()
	}
	b.noteOrigin()
	added := NodeID(len(b.own.nodes))
	b.own.nodes = append(b.own.nodes, n)
	results := copies[id.Value(0):][:MaxResults]
	results[0], results[1], results[2], results[3] = added.Value(0), added.Value(1), added.Value(2), added.Value(3)
	return added
}

// CopyBlock adds a block of the source just as it is, which is much faster than copying its nodes. Nothing
// more may be added to it.
func (b *Builder) CopyBlock(block Block) {
	b.OpenBlock(block)
	source, start := b.source, len(b.own.nodes)
	shift := NodeID(start).Value(0) - block.First.Value(0)
	b.own.nodes = append(b.own.nodes, source.own.nodes[block.First:block.End]...)
	nodes, operands := b.own.nodes[start:], b.own.operands
	for i := range nodes {
		if n := &nodes[i]; !n.Op.IsLeaf() {
			from := source.own.operands[n.first:][:n.numOperands]
			n.first = uint32(len(operands))
			for _, v := range from {
				operands = append(operands, v+shift)
			}
		}
	}
	b.own.operands = operands
	for id := block.First; id < block.End; id++ {
		b.sources = append(b.sources, source.Source(id))
	}
	if len(source.Origins) > 0 {
		b.Origins = append(b.Origins, source.Origins[block.First:block.End]...)
	}
}

func (b *Builder) put(n Node, detail uint32, operands []Value) NodeID {
	b.noteOrigin()
	id := b.AddNode(n, detail, operands...)
	if n.Op == EntryToken && b.entry == NoValue {
		b.entry = id.Value(0)
	}
	if n.Flags&Escapes != 0 {
		b.Node(id).escape()
	}
	return id
}

// escape makes a node's values count as used.
func (n *Node) escape() {
	for result, t := range n.Types {
		if t.IsValue() {
			n.use(result)
			n.Flags |= Escapes
		}
	}
}

// Op adds a node with one result.
func (b *Builder) Op(op Op, t Type, operands ...Value) Value {
	return b.Add(Node{Op: op, Types: Types{t}}, 0, operands...).Value(0)
}

// Cast returns v as another type of the same width.
func (b *Builder) Cast(v Value, t Type) Value {
	if b.Type(v) == t {
		return v
	}
	return b.Op(Bitcast, t, v)
}

// Access is [Builder.Add] for a node with a new memory operand.
func (b *Builder) Access(n Node, m MemOperand, operands ...Value) NodeID {
	b.Memory = append(b.Memory, m)
	n.Flags |= HasMemory
	return b.Add(n, uint32(len(b.Memory)-1), operands...)
}

// LastEffect returns Chain, or the entry token if the open block has no side effect yet.
func (b *Builder) LastEffect() Value {
	if b.Chain == NoValue {
		return b.Entry()
	}
	return b.Chain
}

// Effect adds a node that continues the open block's chain. It returns the node's value, which has the
// type t, or its chain if t is NoType.
func (b *Builder) Effect(op Op, t Type, operands ...Value) Value {
	n, chain := Node{Op: op, Types: Types{t, Chain}}, 1
	if t == NoType {
		n.Types, chain = Types{Chain}, 0
	}
	var room [8]Value
	id := b.Add(n, 0, append(append(room[:0], b.LastEffect()), operands...)...)
	b.Chain = id.Value(chain)
	return id.Value(0)
}

// NewReg adds a virtual register with an unused number.
func (b *Builder) NewReg(t Type, divergent bool) Reg {
	for _, reg := range b.Regs[b.countedRegs:] {
		b.nextReg = max(b.nextReg, reg.Number+1)
	}
	b.countedRegs = len(b.Regs)
	b.Regs = append(b.Regs, VirtualReg{Number: b.nextReg, Type: t, Divergent: divergent})
	return Reg(len(b.Regs) - 1)
}

// Physical returns the physical register with a name such as "vgpr0". It searches the function's symbols.
func (b *Builder) Physical(name string) Reg {
	index := slices.Index(b.Symbols, Symbol{Name: name})
	if index < 0 {
		index, b.Symbols = len(b.Symbols), append(b.Symbols, Symbol{Name: name})
	}
	return ^Reg(index)
}

// Read adds a copy from a virtual register, which waits for no side effect.
func (b *Builder) Read(r Reg) Value {
	t := b.Regs[r].Type
	return b.Add(Node{Op: CopyFromReg, Types: Types{t, Chain}}, 0, b.Entry(), b.Leaf(Register, t, int64(r))).Value(0)
}

// Write adds a copy to a register after chain, and returns the copy's chain.
func (b *Builder) Write(chain Value, r Reg, v Value) Value {
	return b.Op(CopyToReg, Chain, chain, b.Leaf(Register, b.Type(v), int64(r)), v)
}

// Finish ends the function. It checks it, as [Function.Check] does, and settles its divergence.
func (b *Builder) Finish() error {
	b.End()
	b.checked = false
	c := b.needChecker()
	err := c.checkStructure(b.Function)
	if err == nil {
		c.analysis.spreadTypes(b.Function)
		err = c.check(b.Function)
	}
	if err == nil {
		err = c.settle()
	}
	return err.orNil()
}

// SpreadDivergence marks every node and register of the ended function that the marks so far and its
// control flow make divergent. It removes only the marks on lane masks, and on a brcond whose
// condition is uniform.
func (b *Builder) SpreadDivergence() {
	c := b.needChecker()
	c.survey(b.Function)
	c.analysis.run(&c.outline)
}

func (b *Builder) needChecker() *checker {
	if b.checker == nil {
		b.checker = new(checker)
	}
	return b.checker
}

// End ends a rewrite without a check: the result counts as checked if its source was. It is for
// passes that keep a function's meaning, and whose own tests call [Function.Check].
func (b *Builder) End() {
	b.endBlock()
	b.source = nil
}

package kernel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

type blockID int32

const entry blockID = 0

// block is a list of nodes, with the parameters that edges pass to it and the way that it ends.
type block struct {
	first, last dag.NodeID
	params      reuse.List
	end         ending

	control controlID // the innermost if or loop around it
	joins   controlID // the one that it follows, or 0
	label   int32     // the number of the user's block that it is or continues
	// isFiller says that it only takes the code after a jump or a return.
	isFiller, isEntered, isTarget bool

	// The rest is for Finish.

	// A block that always follows another is merged into it. The merged block is the home of both,
	// and its tail is the one whose ending it has.
	home, tail blockID
	isReached  bool
	isStale    bool // global memory may have changed before it
	variable   variableInBlock
	// In the result it has a number, some edges that lead to it, and a run of the writer's phis.
	number                     dag.BlockID
	arrivals, firstPhi, endPhi int32
}

// ending is how control leaves a block.
type ending struct {
	kind      endingKind
	condition dag.Value // to take the first of a branch's edges
	edges     [2]edge   // a return's words are the first one's arguments
	control   controlID // the if or the loop that it belongs to, or 0
}

type endingKind uint8

const (
	notEnded endingKind = iota
	returns
	neverReached
	jumps
	branches
)

type edge struct {
	to   blockID
	args reuse.List
}

func (e *ending) successors() []edge { return e.edges[:max(int(e.kind)-int(neverReached), 0)] }

// edgeTo returns the edge to a block, or nil.
func (e *ending) edgeTo(to blockID) *edge {
	for i := range e.successors() {
		if e.edges[i].to == to {
			return &e.edges[i]
		}
	}
	return nil
}

func (b *Builder) paramsOf(id blockID) []dag.Value { return b.lists.Of(b.blocks[id].params) }

func (b *Builder) argsOf(e *edge) []dag.Value { return b.lists.Of(e.args) }

func (b *Builder) newBlock() blockID {
	id := blockID(len(b.blocks))
	b.blocks = append(reuse.WithRoom(b.blocks, 1), block{first: dag.NoNode, home: id, tail: id})
	b.blocks[id].label = b.blocks[b.current].label
	return id
}

func (b *Builder) enter(id blockID) {
	b.current, b.blocks[id].isEntered, b.blocks[id].control = id, true, b.control
	b.epoch++
}

func (b *Builder) addParam(id blockID, t dag.Type, of controlID) dag.Value {
	b.newInfo(anchored)
	v := b.g.AddNode(typed(opParam, t, 0), 0).Value(0)
	info := b.info(v)
	info.block, info.madeIn = id, id
	info.control, info.position = of, int32(b.blocks[id].params.Len())
	b.lists.Append(&b.blocks[id].params, v)
	return v
}

func (b *Builder) setEdge(slot int, to blockID, args []Value) {
	e := &b.blocks[b.current].end.edges[slot]
	b.pending, *e = unwrap(b.pending[:0], args), edge{to: to}
	b.lists.Append(&e.args, b.pending...)
}

// jump ends the current block, for a control or for none.
func (b *Builder) jump(of controlID, to blockID, args ...Value) {
	end := &b.blocks[b.current].end
	end.kind, end.control = jumps, of
	b.setEdge(0, to, args)
}

func (b *Builder) branch(of controlID, condition Value, then, otherwise Block) {
	end := &b.blocks[b.current].end
	end.kind, end.control, end.condition = branches, of, condition.v
	b.setEdge(0, then.id, then.args)
	b.setEdge(1, otherwise.id, otherwise.args)
}

// Block is a basic block, as the target of a jump or a branch. It belongs to the [Builder] that made it.
type Block struct {
	owner *Builder
	id    blockID
	args  []Value
}

// With returns the block as a target that is passed values for its parameters.
func (bl Block) With(args ...Value) Block {
	bl.args = slices.Clone(args)
	return bl
}

// NewBlock returns a block that has no code yet. Blocks may be entered in any order, and may form any
// flow graph. Messages number them from 1, in the order of these calls.
func (b *Builder) NewBlock() Block {
	if !b.usable() {
		return Block{}
	}
	id := b.newBlock()
	b.labels++
	b.isFree, b.blocks[id].label = true, b.labels
	return Block{owner: b, id: id}
}

func (b *Builder) blockName(id blockID) string {
	if label := b.blocks[id].label; label > 0 {
		return fmt.Sprint("block ", label)
	}
	return "the first block"
}

func (b *Builder) owns(bl Block) bool {
	return b.usable() && b.require(bl.owner == b, "the block must come from this builder's NewBlock")
}

// BlockParam declares a block's next parameter, before any jump to it.
func (b *Builder) BlockParam(bl Block, t dag.Type) Value {
	if !b.usable() || !isData(t) {
		return b.fail(nil, "no value has the type %s", t)
	}
	return b.declareParam(bl, t, 0)
}

// BlockPointer is [Builder.BlockParam] for a pointer.
func (b *Builder) BlockPointer(bl Block, space Space) Value {
	if !b.isSpace(space) {
		return Value{}
	}
	return b.declareParam(bl, spaces[space].address, space)
}

func (b *Builder) declareParam(bl Block, t dag.Type, space Space) Value {
	if !b.owns(bl) || !b.require(!b.blocks[bl.id].isTarget, "a block's parameters come before the first jump to it") {
		return Value{}
	}
	param := b.addParam(bl.id, t, 0)
	b.info(param).space = space
	return b.pointer(param, space)
}

// Enter makes later operations go in a block. The one before must have been ended, by [Builder.Jump],
// [Builder.Branch], [Builder.Switch], [Builder.Return] or [Builder.Unreachable].
func (b *Builder) Enter(bl Block) {
	if b.owns(bl) && b.require(!b.blocks[bl.id].isEntered, "the block has been entered before") {
		b.pinControls()
		b.dropUnusedFiller()
		b.enter(bl.id)
	}
}

// isTarget checks a block and the values that it is passed.
func (b *Builder) isTarget(to Block) bool {
	if !b.owns(to) || !b.usable(to.args...) {
		return false
	}
	b.blocks[to.id].isTarget = true
	declared := func(param dag.Value) Value { return b.pointer(param, b.info(param).space) }
	fits := func(arg Value, param dag.Value) bool { return arg.hasTypeOf(declared(param)) }
	if slices.EqualFunc(to.args, b.paramsOf(to.id), fits) {
		return true
	}
	var params []Value
	for _, param := range b.paramsOf(to.id) {
		params = append(params, declared(param))
	}
	b.fail(to.args, "%s takes %v", b.blockName(to.id), params)
	return false
}

// leaveFreely follows an ending that the user asked for. No path leads to the code after it.
func (b *Builder) leaveFreely() {
	b.pinControls()
	filler := b.spareFiller
	if b.spareFiller = entry; filler == entry {
		filler = b.newBlock()
	}
	b.blocks[filler].isFiller, b.blocks[filler].label = true, b.blocks[b.current].label
	b.enter(filler)
}

// dropUnusedFiller lets the current block serve again, if it is a filler that has been given nothing.
func (b *Builder) dropUnusedFiller() {
	isAccessed := len(b.accesses) > 0 && b.accesses[len(b.accesses)-1].block == b.current
	if bl := &b.blocks[b.current]; bl.isFiller && bl.first == dag.NoNode && !isAccessed {
		b.spareFiller = b.current
	}
}

// Jump ends the current block, and goes to another with the given values for its parameters.
func (b *Builder) Jump(to Block, args ...Value) {
	if len(to.args) > 0 {
		args = slices.Concat(to.args, args)
	}
	if to.args = args; b.isTarget(to) {
		b.jump(0, to.id, args...)
		b.leaveFreely()
	}
}

// Branch ends the current block. Each work-item goes to then if the condition holds there.
func (b *Builder) Branch(condition Value, then, otherwise Block) {
	if b.isCondition(condition) && b.isTarget(then) && b.isTarget(otherwise) {
		b.branchFreely(condition, then, otherwise)
		b.leaveFreely()
	}
}

func (b *Builder) branchFreely(condition Value, then, otherwise Block) {
	if then.id != otherwise.id {
		b.branch(0, condition, then, otherwise)
		return
	}
	args := make([]Value, len(then.args))
	for i := range args {
		args[i] = b.Select(condition, then.args[i], otherwise.args[i])
	}
	b.jump(0, then.id, args...)
}

// Case is one way out of a [Builder.Switch].
type Case struct {
	Value int64
	To    Block
}

// Switch ends the current block. Each work-item goes to the case that has its x, or else to otherwise.
func (b *Builder) Switch(x Value, otherwise Block, cases ...Case) {
	isInteger := isScalarInt(x.Type()) && x.Type() != dag.I128
	if !b.numbers(x) || !b.require(isInteger, "the value must be an integer of up to 64 bits", x) ||
		!b.isTarget(otherwise) {
		return
	}
	unsigned := func(c Case) uint64 { return uint64(c.Value) & intbits.Low(x.Type().Bits()) }
	cases = slices.Clone(cases)
	slices.SortFunc(cases, func(c, d Case) int { return cmp.Compare(unsigned(c), unsigned(d)) })
	for i, c := range cases {
		if i > 0 && unsigned(c) == unsigned(cases[i-1]) {
			b.fail([]Value{x}, "two cases have the value %d", c.Value)
		}
		if b.Int(x.Type(), c.Value); !b.isTarget(c.To) {
			return
		}
	}
	b.search(x, otherwise, cases)
	b.leaveFreely()
}

// search finds x among sorted cases, by halves until few are left.
func (b *Builder) search(x Value, otherwise Block, cases []Case) {
	const few = 3
	switch half := len(cases) / 2; {
	case len(cases) == 0:
		b.jump(0, otherwise.id, otherwise.args...)
	case len(cases) == 1:
		b.branchFreely(b.Compare(dag.SetEQ, x, b.Int(x.Type(), cases[0].Value)), cases[0].To, otherwise)
	case len(cases) <= few:
		rest := Block{id: b.newBlock()}
		b.branch(0, b.Compare(dag.SetEQ, x, b.Int(x.Type(), cases[0].Value)), cases[0].To, rest)
		b.enter(rest.id)
		b.search(x, otherwise, cases[1:])
	default:
		below, rest := Block{id: b.newBlock()}, Block{id: b.newBlock()}
		b.branch(0, b.Compare(dag.SetULT, x, b.Int(x.Type(), cases[half].Value)), below, rest)
		b.enter(below.id)
		b.search(x, otherwise, cases[:half])
		b.enter(rest.id)
		b.search(x, otherwise, cases[half:])
	}
}

// Return ends the current block, and the function for the work-items that reach it. Every return of a
// device function has results of the same types. A kernel has none.
func (b *Builder) Return(results ...Value) {
	if b.endWithReturn(results) {
		b.leaveFreely()
	}
}

func (b *Builder) endWithReturn(results []Value) bool {
	if !b.usable(results...) ||
		!b.require(len(results) == 0 || !b.isKernel(), "a kernel has no results; store them", results...) {
		return false
	}
	if !b.hasReturn {
		b.results, b.hasReturn = slices.Clone(results), true
	}
	if !b.alike(b.results, results, "the results of two returns") {
		return false
	}
	words := b.toRegisters(results, "returns")
	end := &b.blocks[b.current].end
	end.kind = returns
	b.lists.Append(&end.edges[0].args, words...)
	return b.err == nil
}

// Unreachable ends the current block, whose end no work-item reaches.
func (b *Builder) Unreachable() {
	if b.usable() {
		b.blocks[b.current].end.kind = neverReached
		b.leaveFreely()
	}
}

// Trap stops the whole launch, with an error that the runtime reports, if any work-item gets here.
func (b *Builder) Trap() {
	if b.usable() {
		b.add(typed(b.g.Ops.Lookup("trap"), dag.Chain, 0), 0, effect)
	}
}

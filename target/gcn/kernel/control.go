package kernel

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
)

type (
	blockID   int32
	scopeID   int32
	controlID int32
)

const noControl controlID = -1

// block is a run of the builder's nodes, up to the first of the next block.
type block struct {
	first dag.NodeID
	scope scopeID
	// opens is the if or loop whose head it is. ends is the one of which it is the last block of
	// an arm or of the body, or the flow block. Each is one more than a controlID, or 0.
	opens, ends controlID
	joins       controlID

	number dag.BlockID // in the result; dropped if it has no place there
}

// scope is an arm of an if, the body of a loop, or the whole function.
type scope struct {
	parent     scopeID
	control    controlID
	loopStart  dag.NodeID // one more than the first node of the outermost loop around it; 0 outside loops
	open, live bool
}

// control is an if or a loop. Its blocks are consecutive:
//
//	if:    head, the first arm up to last, flow, the second arm, join
//	loop:  head, the body up to last, join
//
// Only a divergent if with two arms keeps its flow block, where the active lanes are swapped.
type control struct {
	isLoop           bool
	condition        dag.Value // to take the first arm, or to go round again
	negation         dag.Value // of a loop's condition
	head, last, join blockID
	outer            scopeID
	firstPhi, endPhi int // those of the join; a loop's header has as many, from headerPhi on
	headerPhi        int

	// The rest is for Finish.
	live  bool
	masks [2]dag.Reg // the saved lanes: from the head, and from the flow block or the loop's end
}

func (c *control) flow() blockID { return c.last + 1 }

// phi is a value that depends on how control arrived.
type phi struct {
	node    dag.Value
	control controlID
	// inputs are those of an if's two arms, or a loop header's first and next values. At a loop's
	// join there is only the first.
	inputs   [2]dag.Value
	inHeader bool
	regs     [2]dag.Reg // that carry the inputs
}

func (b *Builder) newBlock() *block {
	b.blocks = append(b.blocks, block{first: dag.NodeID(b.g.Len()), scope: b.scope})
	return &b.blocks[len(b.blocks)-1]
}

// open ends the current block with a new if or loop.
func (b *Builder) open(c control) controlID {
	c.head, c.outer = b.currentBlock(), b.scope
	b.controls = append(b.controls, c)
	b.blocks[c.head].opens = controlID(len(b.controls))
	return controlID(len(b.controls) - 1)
}

func (b *Builder) enter(id controlID) {
	s := scope{parent: b.scope, control: id, loopStart: b.scopes[b.scope].loopStart, open: true}
	if b.controls[id].isLoop {
		s.loopStart = cmp.Or(s.loopStart, dag.NodeID(b.g.Len()+1))
	}
	b.scopes, b.scope = append(b.scopes, s), scopeID(len(b.scopes))
	b.newBlock()
}

func (b *Builder) leave(id controlID) {
	b.blocks[b.currentBlock()].ends = id + 1
	b.scopes[b.scope].open, b.scope = false, b.scopes[b.scope].parent
}

func (b *Builder) join(id controlID) *control {
	b.newBlock().joins = id + 1
	c := &b.controls[id]
	c.join, c.firstPhi, c.endPhi = b.currentBlock(), len(b.phis), len(b.phis)
	return c
}

func (b *Builder) addPhi(like Value, p phi) Value {
	p.node = b.add(opPhi, like.Type(), 0, uint32(len(b.phis)))
	b.phis = append(b.phis, p)
	return b.pointer(p.node, like.space)
}

func (b *Builder) isCondition(condition Value) bool {
	return b.usable(condition) && b.require(condition.Type() == dag.I1, "the condition must be an i1", condition)
}

// alike checks two lists of values that control flow merges.
func (b *Builder) alike(x, y []Value, what string) bool {
	if b.err == nil && !slices.EqualFunc(x, y, Value.hasTypeOf) {
		b.fail(nil, "%s must have the same types, but are %v and %v", what, x, y)
	}
	return b.err == nil
}

// If runs then in the work-items for which the condition holds.
func (b *Builder) If(condition Value, then func()) {
	if b.require(then != nil, "the body is nil", condition) {
		b.IfElse(condition, func() []Value { then(); return nil }, nil)
	}
}

// IfElse runs one of two arms in each work-item, and returns the values that this arm returned.
// Both must return the same types. A nil arm does nothing. If the condition is a constant, only
// the arm that it picks is built.
func (b *Builder) IfElse(condition Value, then, otherwise func() []Value) []Value {
	arm := func(build func() []Value) (results []Value) {
		if build != nil {
			results = slices.Clone(build())
			b.usable(results...)
		}
		return results
	}
	if !b.isCondition(condition) { // the caller will index the results
		return make([]Value, max(len(arm(then)), len(arm(otherwise))))
	}
	if n, isConstant := b.intOf(condition.v); isConstant && n != 0 {
		return arm(then)
	} else if isConstant {
		return arm(otherwise)
	}
	id := b.open(control{condition: condition.v})
	b.enter(id)
	first := arm(then)
	b.controls[id].last = b.currentBlock()
	b.leave(id)
	b.newBlock().ends = id + 1
	b.enter(id)
	second := arm(otherwise)
	b.leave(id)
	c := b.join(id)
	if !b.alike(first, second, "the results of the two arms") {
		return make([]Value, max(len(first), len(second)))
	}
	for i, x := range first {
		if y := second[i]; b.inScope(x.v) && b.inScope(y.v) && c.join == c.head+4 && b.isEmpty(c.head+1, c.join) {
			first[i] = b.Select(condition, x, y)
		} else if x != y {
			first[i] = b.addPhi(x, phi{control: id, inputs: [2]dag.Value{x.v, y.v}})
			b.limit(first[i].v, max(b.greatest(x.v), b.greatest(y.v)))
		}
	}
	c.endPhi = len(b.phis)
	return first
}

// isEmpty reports whether the blocks from first up to end have only leaves.
func (b *Builder) isEmpty(first, end blockID) bool {
	for id := b.blocks[first].first; id < b.blocks[end].first; id++ {
		if !b.g.Node(id).Op.IsLeaf() {
			return false
		}
	}
	return true
}

// Loop runs body once, and then again in each work-item for as long as it returns true. The body
// gets the carried values, which start as initial, and returns their next values. Loop returns the
// last that each work-item computed. A loop with no effect and no used result is dropped.
func (b *Builder) Loop(initial []Value, body func(carried []Value) (next []Value, again Value)) []Value {
	results := make([]Value, len(initial))
	if !b.usable(initial...) || !b.require(body != nil, "the body is nil", initial...) {
		return results
	}
	initial = slices.Clone(initial) // the body may write to the caller's slice
	id := b.open(control{isLoop: true, headerPhi: len(b.phis)})
	b.enter(id)
	carried := make([]Value, len(initial))
	for i, x := range initial {
		carried[i] = b.addPhi(x, phi{control: id, inputs: [2]dag.Value{x.v}, inHeader: true})
	}
	next, again := body(carried)
	ok := b.usable(next...) && b.isCondition(again) && b.alike(initial, next, "the initial and the next values")
	if c := &b.controls[id]; ok {
		c.condition, c.negation, c.last = again.v, b.Not(again).v, b.currentBlock()
	}
	b.leave(id)
	if c := b.join(id); ok {
		for i, x := range next {
			b.phis[c.headerPhi+i].inputs[1] = x.v
			results[i] = b.addPhi(x, phi{control: id, inputs: [2]dag.Value{x.v, dag.NoValue}})
		}
		c.endPhi = len(b.phis)
	}
	return results
}

// While is a loop that tests first, so its body may not run at all. It calls condition twice: once
// to build the test on entry, and once for the test after each round.
func (b *Builder) While(initial []Value, condition func(carried []Value) Value, body func(carried []Value) (next []Value)) []Value {
	if !b.usable(initial...) || !b.require(condition != nil && body != nil, "the condition or the body is nil", initial...) {
		return make([]Value, len(initial))
	}
	initial = slices.Clone(initial)
	round := func(carried []Value) ([]Value, Value) {
		next := body(carried)
		if !b.usable(next...) || !b.alike(initial, next, "the initial and the next values") {
			return nil, Value{}
		}
		return next, condition(slices.Clone(next))
	}
	return b.IfElse(condition(slices.Clone(initial)), func() []Value { return b.Loop(initial, round) }, func() []Value { return initial })
}

// For runs body for i = from, from + step and so on while i < limit. All are unsigned integers of
// one type, and i + step must not wrap.
func (b *Builder) For(from, limit, step Value, body func(i Value)) {
	if !b.numbers(from, limit, step) || !b.require(body != nil, "the body is nil", from, limit, step) ||
		!b.require(isScalarInt(from.Type()) && from.hasTypeOf(limit) && from.hasTypeOf(step), "the values must be integers of one type", from, limit, step) {
		return
	}
	b.While([]Value{from}, func(i []Value) Value { return b.Compare(dag.SetULT, i[0], limit) }, func(i []Value) []Value {
		b.limit(i[0].v, b.greatest(limit.v)-1)
		if body(i[0]); b.err != nil {
			return nil
		}
		return []Value{b.value(b.arithmetic(dag.Add, dag.NoUnsignedWrap, i[0].v, step.v))}
	})
}

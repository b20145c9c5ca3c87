package kernel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// controlID is an index into the builder's controls. 0 is the function as a whole.
type controlID int32

// control is an if, an arm of one, or a loop. It is remembered so that values stay in their function
// literals, and so that one with no effect can be dropped.
type control struct {
	outer  controlID
	join   blockID
	isOpen bool
	// isPinned says that the user's own blocks are inside it, so that it must stay.
	isPinned bool

	// The rest is for Finish.
	isLive    bool
	condition dag.Value // of its branch, if it still has one
}

// open starts a control.
func (b *Builder) open() controlID {
	b.controls = append(reuse.WithRoom(b.controls, 1), control{outer: b.control, isOpen: true, condition: dag.NoValue})
	b.control = controlID(len(b.controls) - 1)
	return b.control
}

func (b *Builder) close() {
	c := &b.controls[b.control]
	c.isOpen, b.control = false, c.outer
}

func (b *Builder) pinControls() {
	for id := b.control; id != 0 && !b.controls[id].isPinned; id = b.controls[id].outer {
		b.controls[id].isPinned = true
	}
}

// enterJoin closes a control, and goes on in the block after it, which has parameters like some values.
func (b *Builder) enterJoin(join blockID, like []Value) []Value {
	b.controls[b.control].join, b.blocks[join].joins = join, b.control
	b.close()
	b.enter(join)
	return b.paramsLike(join, like)
}

func (b *Builder) paramsLike(id blockID, like []Value) []Value {
	params := make([]Value, len(like))
	for i := 0; i < len(like) && b.err == nil; i++ {
		params[i] = b.pointer(b.addParam(id, like[i].Type(), b.control), like[i].space)
	}
	return params
}

func (b *Builder) isCondition(condition Value) bool {
	return b.usable(condition) && b.require(condition.Type() == dag.I1, "the condition must be an i1", condition)
}

// alike checks two lists of values that control flow merges.
func (b *Builder) alike(x, y []Value, what string) bool {
	if b.err == nil && !slices.EqualFunc(x, y, Value.hasTypeOf) {
		b.fail(nil, "%s must have the same types, but are %v and %v", what, typesOf(x), typesOf(y))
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
// Both must return the same types, unless one ends with a jump or a return of its own. A nil arm does
// nothing. If the condition is a constant, only the arm that it picks is built, unless that one ends so.
func (b *Builder) IfElse(condition Value, then, otherwise func() []Value) []Value {
	if !b.isCondition(condition) { // the caller will index the results
		return make([]Value, max(len(b.run(then)), len(b.run(otherwise))))
	}
	if n, isConstant := b.intOf(condition.v); isConstant && n != 0 {
		return b.runPicked(then, otherwise)
	} else if isConstant {
		return b.runPicked(otherwise, then)
	}

	first, second, join := b.openIf(condition)
	x, xArrives := b.buildArm(first, then, join)
	y, yArrives := b.buildArm(second, otherwise, join)
	return b.closeIf(join, x, y, xArrives, yArrives)
}

// What comes before and after a body is in functions of its own. That keeps small the frames which a nest
// piles up, and which the collector must scan.

func (b *Builder) openIf(condition Value) (first, second, join blockID) {
	first, second, join = b.newBlock(), b.newBlock(), b.newBlock()
	b.branch(b.open(), condition, Block{id: first}, Block{id: second})
	return first, second, join
}

func (b *Builder) closeIf(join blockID, x, y []Value, xArrives, yArrives bool) []Value {
	switch {
	case !xArrives && (yArrives || len(y) > 0):
		x = y
	case !yArrives || !xArrives:
		y = x
	case !b.alike(x, y, "the results of the two arms"):
		x = make([]Value, max(len(x), len(y)))
	}
	results := b.enterJoin(join, x)
	for i := 0; i < len(results) && b.err == nil; i++ {
		b.limit(results[i].v, max(b.greatest(x[i].v), b.greatest(y[i].v)))
	}
	return results
}

func (b *Builder) run(arm func() []Value) (results []Value) {
	if arm != nil {
		results = slices.Clone(arm())
		b.usable(results...)
	}
	return results
}

// runPicked builds the arm that a constant picks. If that leaves with no results, the caller will still
// index those of the other, which is then built where no path leads.
func (b *Builder) runPicked(picked, other func() []Value) []Value {
	before := b.current
	results := b.run(picked)
	if len(results) > 0 || b.err == nil && (b.current == before || !b.blocks[b.current].isFiller) {
		return results
	}
	return b.run(other)
}

func (b *Builder) buildArm(start blockID, arm func() []Value, join blockID) (results []Value, arrives bool) {
	b.open()
	b.enter(start)
	results = b.run(arm)
	b.jump(0, join, results...)
	b.close()
	return results, !b.blocks[b.current].isFiller
}

// Loop runs body once, and then again in each work-item for as long as it returns true. The body
// gets the carried values, which start as initial, and returns their next values. Loop returns the
// last that each work-item computed. A loop with no effect and no used result is dropped.
func (b *Builder) Loop(initial []Value, body func(carried []Value) (next []Value, again Value)) []Value {
	if !b.usable(initial...) || !b.require(body != nil, "the body is nil", initial...) {
		return make([]Value, len(initial))
	}
	initial = slices.Clone(initial) // the body may write to the caller's slice
	l, carried := b.openLoop(initial)
	next, again := body(carried)
	return b.closeLoop(l, initial, next, again)
}

// openedLoop is a loop whose body is being built.
type openedLoop struct {
	control      controlID
	header, join blockID
}

func (b *Builder) openLoop(initial []Value) (l openedLoop, carried []Value) {
	l.header, l.join, l.control = b.newBlock(), b.newBlock(), b.open()
	b.jump(l.control, l.header, initial...)
	b.enter(l.header)
	return l, b.paramsLike(l.header, initial)
}

func (b *Builder) closeLoop(l openedLoop, initial, next []Value, again Value) []Value {
	if b.usable(next...) && b.isCondition(again) && b.alike(initial, next, "the initial and the next values") {
		b.branch(l.control, again, Block{id: l.header, args: next}, Block{id: l.join, args: next})
	}
	return b.enterJoin(l.join, initial)
}

// While is a loop that tests first, so its body may not run at all. It calls condition twice: once
// to build the test on entry, and once for the test after each round.
func (b *Builder) While(
	initial []Value, condition func(carried []Value) Value, body func(carried []Value) (next []Value),
) []Value {
	if !b.usable(initial...) ||
		!b.require(condition != nil && body != nil, "the condition or the body is nil", initial...) {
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
	loop, skip := func() []Value { return b.Loop(initial, round) }, func() []Value { return initial }
	return b.IfElse(condition(slices.Clone(initial)), loop, skip)
}

// For runs body for i = from, from + step and so on while i < limit. All are unsigned integers of
// one type, and i + step must not wrap.
func (b *Builder) For(from, limit, step Value, body func(i Value)) {
	areIntegers := isScalarInt(from.Type()) && from.hasTypeOf(limit) && from.hasTypeOf(step)
	if !b.numbers(from, limit, step) || !b.require(body != nil, "the body is nil", from, limit, step) ||
		!b.require(areIntegers, "the values must be integers of one type", from, limit, step) {
		return
	}
	isBelow := func(i []Value) Value { return b.Compare(dag.SetULT, i[0], limit) }
	b.While([]Value{from}, isBelow, func(i []Value) []Value {
		b.limit(i[0].v, b.greatest(limit.v)-1)
		if body(i[0]); b.err != nil {
			return nil
		}
		return []Value{b.value(b.arithmetic(dag.Add, dag.NoUnsignedWrap, i[0].v, step.v))}
	})
}

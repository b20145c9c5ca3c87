package kernel

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// Variable holds a value that can be set any number of times, in any block. It lives in registers:
// Finish turns it into SSA form. It belongs to the [Builder] that made it.
type Variable struct {
	owner *Builder
	id    int32
}

type variable struct {
	t     dag.Type
	space Space
	// latest indexes its latest access, which starts a list of them all; it is None if there is none.
	latest int32
	scope  blockID // for Finish: see scopeOf
}

// variableAccess is the setting of a variable, or a reading of it before any setting in the block.
type variableAccess struct {
	block    blockID
	value    dag.Value
	isSet    bool
	previous int32
}

// Var returns a new variable, which holds zero until it is set.
func (b *Builder) Var(t dag.Type) Variable {
	if !b.usable() || !isData(t) {
		b.fail(nil, "no value has the type %s", t)
		return Variable{}
	}
	return b.newVariable(t, 0)
}

// PointerVar is [Builder.Var] for a pointer.
func (b *Builder) PointerVar(space Space) Variable {
	if !b.isSpace(space) {
		return Variable{}
	}
	return b.newVariable(spaces[space].address, space)
}

func (b *Builder) newVariable(t dag.Type, space Space) Variable {
	b.variables, b.isFree = append(b.variables, variable{t: t, space: space, latest: flow.None}), true
	return Variable{b, int32(len(b.variables) - 1)}
}

func (b *Builder) variableOf(v Variable, operands ...Value) *variable {
	if !b.usable(operands...) || !b.require(v.owner == b, "the variable must come from this builder", operands...) {
		return nil
	}
	return &b.variables[v.id]
}

func (b *Builder) access(v *variable, value dag.Value, isSet bool) {
	b.accesses = append(reuse.WithRoom(b.accesses, 1), variableAccess{b.current, value, isSet, v.latest})
	v.latest = int32(len(b.accesses) - 1)
}

// Set gives a variable a value.
func (b *Builder) Set(to Variable, x Value) {
	switch v := b.variableOf(to, x); {
	case v == nil:
	case x.Type() != v.t || x.space != v.space:
		b.fail([]Value{x}, "the variable holds a value of type %v", Value{owner: b, t: v.t, space: v.space})
	default:
		b.access(v, x.v, true)
	}
}

// Get returns the value that each work-item last gave a variable.
func (b *Builder) Get(from Variable) Value {
	v := b.variableOf(from)
	if v == nil {
		return Value{}
	}
	if v.latest == flow.None || b.accesses[v.latest].block != b.current {
		b.access(v, b.add(typed(opVariable, v.t, 0), 0, anchored), false)
	}
	return b.pointer(b.accesses[v.latest].value, v.space)
}

// variableInBlock is what one variable holds in a block, as far as is known.
type variableInBlock struct {
	of             int32 // the variable's latest access, plus one
	atStart, atEnd dag.Value
}

func (b *Builder) stateOf(v *variable, id blockID) *variableInBlock {
	state := &b.blocks[id].variable
	if state.of != v.latest+1 {
		*state = variableInBlock{v.latest + 1, dag.NoValue, dag.NoValue}
	}
	return state
}

// accessesTo yields the sets or the readings of a variable that control can reach, the latest first.
func (b *Builder) accessesTo(v *variable, isSet bool) iter.Seq[variableAccess] {
	return func(yield func(variableAccess) bool) {
		for at := v.latest; at != flow.None; at = b.accesses[at].previous {
			if a := b.accesses[at]; a.isSet == isSet && b.graph.Reachable(a.block) && !yield(a) {
				return
			}
		}
	}
}

// resolveVariables replaces each reading of a variable with a value that it was set to, or with a new
// parameter of a block where several meet.
func (b *Builder) resolveVariables() {
	for _, a := range b.accesses {
		b.checkUse(a.value, a.block)
	}
	for i := range b.variables {
		b.variables[i].scope = b.scopeOf(&b.variables[i])
	}
	b.variables = slices.DeleteFunc(b.variables, func(v variable) bool { return v.scope == flow.None })
	if len(b.variables) == 0 {
		return
	}
	slices.SortFunc(b.variables, func(v, w variable) int {
		return cmp.Or(b.graph.Rank(w.scope)-b.graph.Rank(v.scope), int(v.latest-w.latest))
	})
	b.reaching.Reset(&b.graph)
	for i := range b.variables {
		b.resolveVariable(&b.variables[i])
	}
}

// scopeOf returns the last block that sets a variable on every path to all its readings, or else the entry.
// The variable matters only in the blocks which that one dominates. It returns None if nothing reads it.
func (b *Builder) scopeOf(v *variable) blockID {
	var first, last, scope blockID = flow.None, flow.None, entry
	for reading := range b.accessesTo(v, false) {
		rank := b.graph.Rank(reading.block)
		if first == flow.None || rank < b.graph.Rank(first) {
			first = reading.block
		}
		if last == flow.None || rank > b.graph.Rank(last) {
			last = reading.block
		}
	}
	if first == flow.None {
		return flow.None
	}
	for set := range b.accessesTo(v, true) {
		precedesAll := set.block != first && b.graph.Dominates(set.block, first) && b.graph.Dominates(set.block, last)
		if precedesAll && b.graph.Dominates(scope, set.block) {
			scope = set.block
		}
	}
	return scope
}

// resolveVariable gives a parameter only to the merges that some reading needs.
func (b *Builder) resolveVariable(v *variable) {
	sets := b.worklist[:0]
	for set := range b.accessesTo(v, true) {
		if state := b.stateOf(v, set.block); state.atEnd == dag.NoValue {
			state.atEnd, sets = set.value, append(sets, set.block)
		}
	}
	b.reaching.Place(v.scope, sets)
	b.worklist = sets[:0]
	for reading := range b.accessesTo(v, false) {
		value := b.valueAtStart(v, reading.block)
		b.info(reading.value).replacement = value
	}
	for i := 0; i < len(b.worklist); i++ {
		merge := b.worklist[i]
		for _, from := range b.graph.Predecessors(merge) {
			b.lists.Append(&b.blocks[from].end.edgeTo(merge).args, b.valueAtEnd(v, from))
		}
	}
}

func (b *Builder) valueAtStart(v *variable, id blockID) dag.Value {
	switch {
	case id == entry:
		return b.zero(v.t)
	case !b.reaching.IsMerge(id):
		return b.valueAtEnd(v, b.graph.Dominator(id))
	}
	state := b.stateOf(v, id)
	if state.atStart == dag.NoValue {
		state.atStart, b.worklist = b.addParam(id, v.t, 0), append(b.worklist, id)
	}
	return state.atStart
}

func (b *Builder) valueAtEnd(v *variable, id blockID) dag.Value {
	nearest := b.reaching.Nearest(id)
	if nearest == flow.None {
		return b.zero(v.t)
	}
	if value := b.stateOf(v, nearest).atEnd; value != dag.NoValue {
		return value
	}
	return b.valueAtStart(v, nearest)
}

// zero returns the zero of any type, which is available everywhere.
func (b *Builder) zero(t dag.Type) dag.Value {
	op := dag.Constant
	if t.IsFloat() {
		op = dag.ConstantFP
	}
	return b.splat(t, b.leaf(op, t.Elem(), 0)).v
}

// resolve returns the value that stands for v now.
func (b *Builder) resolve(v dag.Value) dag.Value {
	final := v
	for b.info(final).replacement != dag.NoValue {
		final = b.info(final).replacement
	}
	for v != final {
		v, b.info(v).replacement = b.info(v).replacement, final
	}
	return final
}

// dropNeedlessParams replaces the parameters that are only ever passed one value, or themselves. A
// forward sweep finds those of joins, and a backward one those of nested loops. Each round reaches one
// level further where the two alternate; a parameter that is left only costs a register.
func (b *Builder) dropNeedlessParams() {
	const mostRounds = 8
	order := b.graph.Order()
	for round, dropped := 0, true; dropped && round < mostRounds; round++ {
		dropped = false
		for _, id := range order {
			dropped = b.dropNeedlessParamsOf(id) || dropped
		}
		for i := len(order) - 1; i >= 0; i-- {
			if b.isHeader(order[i]) {
				dropped = b.dropNeedlessParamsOf(order[i]) || dropped
			}
		}
	}
}

func (b *Builder) isHeader(id blockID) bool { return b.graph.Loop(id) == id }

func (b *Builder) dropNeedlessParamsOf(id blockID) (dropped bool) {
	for i, param := range b.paramsOf(id) {
		if b.info(param).replacement != dag.NoValue {
			continue
		}
		if sole := b.soleArgument(id, i); sole != dag.NoValue {
			b.info(param).replacement, dropped = sole, true
		}
	}
	return dropped
}

// soleArgument returns the one value other than itself that a parameter is passed, or NoValue.
func (b *Builder) soleArgument(id blockID, param int) dag.Value {
	sole, self := dag.NoValue, b.paramsOf(id)[param]
	for _, from := range b.graph.Predecessors(id) {
		e := b.liveEdge(from, id)
		if e == nil {
			continue
		}
		if v := b.resolve(b.argsOf(e)[param]); v != self && v != sole {
			if sole != dag.NoValue {
				return dag.NoValue
			}
			sole = v
		}
	}
	return sole
}

// liveEdge returns the edge between two blocks, or nil if control has been found never to take it.
func (b *Builder) liveEdge(from, to blockID) *edge {
	if !b.blocks[from].isReached {
		return nil
	}
	return b.blocks[from].end.edgeTo(to)
}

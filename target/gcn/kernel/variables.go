package kernel

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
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
	b.variables, b.isFree = append(b.variables, variable{t, space, flow.None}), true
	return Variable{b, int32(len(b.variables) - 1)}
}

func (b *Builder) variableOf(v Variable, operands ...Value) *variable {
	if !b.usable(operands...) || !b.require(v.owner == b, "the variable must come from this builder", operands...) {
		return nil
	}
	return &b.variables[v.id]
}

func (b *Builder) access(v *variable, value dag.Value, isSet bool) {
	b.accesses = append(b.accesses, variableAccess{b.current, value, isSet, v.latest})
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
	of             *variable
	atStart, atEnd dag.Value
}

func (b *Builder) stateOf(v *variable, id blockID) *variableInBlock {
	state := &b.blocks[id].variable
	if state.of != v {
		*state = variableInBlock{v, dag.NoValue, dag.NoValue}
	}
	return state
}

// resolveVariable replaces each reading of a variable. It walks back from there to the settings, and
// gives each block on the way that has several predecessors a parameter. Most of those prove needless.
func (b *Builder) resolveVariable(v *variable) {
	for at := v.latest; at != flow.None; at = b.accesses[at].previous {
		a := &b.accesses[at]
		if b.checkUse(a.value, a.block); a.isSet && b.stateOf(v, a.block).atEnd == dag.NoValue {
			b.stateOf(v, a.block).atEnd = a.value
		}
	}
	b.worklist = b.worklist[:0]
	for at := v.latest; at != flow.None; at = b.accesses[at].previous {
		if a := &b.accesses[at]; !a.isSet && b.graph.Reachable(a.block) {
			value := b.valueAtStart(v, a.block)
			b.info(a.value).replacement = value
		}
	}
	for i := 0; i < len(b.worklist); i++ {
		join := b.worklist[i]
		for _, from := range b.graph.Predecessors(join) {
			value := b.stateOf(v, from).atEnd
			if value == dag.NoValue {
				value = b.valueAtStart(v, from)
			}
			e := b.blocks[from].end.edgeTo(join)
			e.args = append(e.args, value)
		}
	}
}

func (b *Builder) valueAtStart(v *variable, id blockID) dag.Value {
	top, value := id, b.stateOf(v, id).atStart
	for value == dag.NoValue {
		switch from := b.graph.Predecessors(top); len(from) {
		case 0:
			value = b.zero(v.t)
		case 1:
			if value = b.stateOf(v, from[0]).atEnd; value == dag.NoValue {
				top, value = from[0], b.stateOf(v, from[0]).atStart
			}
		default:
			value, b.worklist = b.addParam(top, v.t, 0), append(b.worklist, top)
		}
	}
	for b.stateOf(v, id).atStart = value; id != top; b.stateOf(v, id).atStart = value {
		id = b.graph.Predecessors(id)[0]
	}
	return value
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
	for i, param := range b.blocks[id].params {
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
	sole, self := dag.NoValue, b.blocks[id].params[param]
	for _, from := range b.graph.Predecessors(id) {
		e := b.liveEdge(from, id)
		if e == nil {
			continue
		}
		if v := b.resolve(e.args[param]); v != self && v != sole {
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

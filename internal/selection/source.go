package selection

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

// source is where a value can be had.
type source struct {
	kind sourceKind
	reg  machine.Reg
	bits int64
}

type sourceKind uint8

const (
	noSource   sourceKind = iota
	inRegister            // reg
	isConstant            // bits
	isEncoded             // bits, as an operand writes them
	isUndefined
	isLeaf  // a frame index, a symbol or a block: bits is the node
	inFixed // bits is a table.RegisterID
	inFlag  // bits is an index into flagState.flags
)

func regSource(r machine.Reg) source { return source{kind: inRegister, reg: r} }

func constantSource(bits int64) source { return source{kind: isConstant, bits: bits} }

// place is a source in four bytes: a register, or the complement of an index into emitter.specials.
type place int32

func (w *Worker) placeOf(s source) place {
	if s.kind <= inRegister {
		return place(s.reg)
	}
	w.specials = append(w.specials, s)
	return ^place(len(w.specials) - 1)
}

func (w *Worker) sourceAt(at place) source {
	switch {
	case at < 0:
		return w.specials[^at]
	case at == 0:
		return source{}
	}
	return regSource(machine.Reg(at))
}

func (w *Worker) sourceOf(v dag.Value) source {
	n := w.f.Def(v)
	if n.Op.IsConstant() {
		return constantSource(n.Bits())
	}
	if state := &w.states[v.Node()]; state.marks&emitted != 0 && state.places[v&1] != 0 {
		return w.sourceAt(state.places[v&1])
	}
	if table.Canonical(n.Op) == dag.Undef {
		return source{kind: isUndefined}
	}
	if !n.Op.IsLeaf() {
		w.failNoValue(v)
	}
	return source{kind: isLeaf, bits: int64(v.Node())}
}

func (w *Worker) failNoValue(v dag.Value) {
	w.fail(w.origin, "its operand %s has no value at this point of the block", w.nodeName(v.Node()))
}

func (w *Worker) argSource(arg table.Arg, captures *bindings) source {
	switch arg.Kind {
	case table.CaptureArg:
		b := captures[uint8(arg.Value)]
		if kindOf(b) != valueBinding {
			return w.boundSource(b)
		}
		return w.sourceOf(valueOf(b))
	case table.TempArg:
		return w.temps[arg.Value][arg.Result&1]
	case convertedArg:
		return w.converted
	case table.FieldArg, immediateArg:
		return constantSource(int64(arg.Value))
	case table.IntArg:
		return constantSource(w.s.table.Ints[arg.Value])
	case table.RegisterArg:
		return source{kind: inFixed, bits: int64(arg.Value)}
	}
	return source{kind: isUndefined}
}

// boundSource returns the source of a binding that is no value of the graph.
func (w *Worker) boundSource(b isel.Binding) source {
	switch kindOf(b) {
	case encodedBinding:
		return source{kind: isEncoded, bits: payloadOf(b)}
	case registerBinding:
		return source{kind: inFixed, bits: payloadOf(b)}
	case restBinding:
		w.fail(w.origin, "its rule uses variable_ops where one value is needed")
	}
	return constantSource(payloadOf(b))
}

// appendSources appends the source of each argument, spreading variable_ops.
func (w *Worker) appendSources(sources []source, args []table.Arg, captures *bindings) []source {
	for _, arg := range args {
		if arg.Kind != table.CaptureArg || kindOf(captures[uint8(arg.Value)]) != restBinding {
			sources = append(sources, w.argSource(arg, captures))
			continue
		}
		for _, v := range w.rest(captures[uint8(arg.Value)]) {
			sources = append(sources, w.sourceOf(v))
		}
	}
	return sources
}

// argValue returns the value of the graph that an argument stands for, or dag.NoValue.
func argValue(arg table.Arg, captures *bindings) dag.Value {
	if arg.Kind != table.CaptureArg {
		return dag.NoValue
	}
	return captures[uint8(arg.Value)].Value()
}

// mayDiverge reports whether an argument may differ between lanes.
func (w *Worker) mayDiverge(arg table.Arg, captures *bindings) bool {
	if v := argValue(arg, captures); v != dag.NoValue {
		return w.f.Def(v).Divergent()
	}
	return arg.Kind != convertedArg && w.f.Node(w.current).Divergent()
}

// argReg returns the register of an argument whose source is one, and otherwise no positive number.
func (w *Worker) argReg(arg table.Arg, captures *bindings) machine.Reg {
	if b := captures[uint8(arg.Value)]; arg.Kind == table.CaptureArg && kindOf(b) == valueBinding {
		state := &w.states[valueOf(b).Node()]
		return machine.Reg(keepIf(state.marks&emitted != 0, state.places[valueOf(b)&1]))
	}
	if arg.Kind == table.TempArg || arg.Kind == convertedArg {
		s := w.argSource(arg, captures)
		return keepIf(s.kind == inRegister, s.reg)
	}
	return machine.NoReg
}

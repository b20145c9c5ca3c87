package isel

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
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

func (w *worker) placeOf(s source) place {
	if s.kind <= inRegister {
		return place(s.reg)
	}
	w.specials = append(w.specials, s)
	return ^place(len(w.specials) - 1)
}

func (w *worker) sourceOf(v dag.Value) source {
	if n := w.f.Def(v); n.Op.IsLeaf() {
		switch table.Canonical(n.Op) {
		case dag.Constant:
			return constantSource(n.Bits())
		case dag.Undef:
			return source{kind: isUndefined}
		}
		return source{kind: isLeaf, bits: int64(v.Node())}
	}
	state := &w.states[v.Node()]
	at := state.places[v&1]
	if state.marks&emitted == 0 || at == 0 {
		w.fail(w.origin, "its operand %s has no value at this point of the block", w.nodeName(v.Node()))
	}
	if at < 0 {
		return w.specials[^at]
	}
	return regSource(machine.Reg(at))
}

// frame is what the emits of one rule can refer to.
type frame struct {
	node     *dag.Node
	captures []Binding
	memory   dag.NodeID
	marks    nodeMarks
	// second is the input of a conversion, and then the second result of the last instruction.
	second source
}

func (w *worker) argSource(arg table.Arg, fr *frame) source {
	switch arg.Kind {
	case table.CaptureArg:
		b := fr.captures[arg.Value]
		if b.kind() == valueBinding {
			return w.sourceOf(b.value())
		}
		return w.boundSource(b)
	case table.TempArg:
		return w.temps[arg.Value][arg.Result&1]
	case convertedArg:
		return fr.second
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
func (w *worker) boundSource(b Binding) source {
	switch b.kind() {
	case encodedBinding:
		return source{kind: isEncoded, bits: b.payload()}
	case registerBinding:
		return source{kind: inFixed, bits: b.payload()}
	case restBinding:
		w.fail(w.origin, "its rule uses variable_ops where one value is needed")
	}
	return constantSource(b.payload())
}

// appendSources appends the source of each argument, spreading variable_ops.
func (w *worker) appendSources(sources []source, args []table.Arg, fr *frame) []source {
	for _, arg := range args {
		if arg.Kind != table.CaptureArg || fr.captures[arg.Value].kind() != restBinding {
			sources = append(sources, w.argSource(arg, fr))
			continue
		}
		for _, v := range w.rest(fr.captures[arg.Value]) {
			sources = append(sources, w.sourceOf(v))
		}
	}
	return sources
}

// argValue returns the value of the graph that an argument stands for, or dag.NoValue.
func argValue(arg table.Arg, fr *frame) dag.Value {
	if arg.Kind != table.CaptureArg {
		return dag.NoValue
	}
	return fr.captures[arg.Value].Value()
}

// mayDiverge reports whether an argument may differ between lanes.
func (w *worker) mayDiverge(arg table.Arg, fr *frame) bool {
	if v := argValue(arg, fr); v != dag.NoValue {
		return w.f.Def(v).Divergent()
	}
	return fr.node != nil && fr.node.Divergent()
}

package isel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// emitter is the state of the block being emitted.
type emitter struct {
	needed      []dag.NodeID // last first
	deferred    []dag.NodeID // the terminators, and the copies of their results
	hasPrologue bool

	origin     dag.NodeID // the source node that instructions are attributed to
	rule       ruleRef
	firstLocal reg // registers from this one on were made in this block
	terminator int // the index of the block's first terminator, or -1

	temps      [table.MaxEmits][2]source
	specials   []source  // the sources that a place cannot encode
	parts      []source  // of a Concat
	extra      []operand // of a call
	loading    bool      // a conversion is loading a constant
	constants  [64]constantCopy
	edgeCopies []edgeCopy

	nextArgument [Vector + 1]int // by bank; as a local it would escape to the heap
	flagState
}

// source is where a value can be had.
type source struct {
	kind sourceKind
	reg  reg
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

func regSource(r reg) source { return source{kind: inRegister, reg: r} }

// place is a source in four bytes: a reg, or the complement of an index into emitter.specials.
// Before a node is emitted, its first place is the register that a CopyToReg wants the value in.
type place int32

func (w *worker) placeOf(s source) place {
	if s.kind == inRegister {
		return place(s.reg)
	}
	w.specials = append(w.specials, s)
	return ^place(len(w.specials) - 1)
}

func (w *worker) sourceOf(v dag.Value) source {
	if state := &w.states[v.Node()]; state.marks&emitted != 0 {
		p := state.places[v&1]
		if p > 0 {
			return regSource(reg(p))
		}
		if p < 0 {
			return w.specials[^p]
		}
	}
	switch n := w.f.Def(v); {
	case n.Op.IsConstant():
		return source{kind: isConstant, bits: n.Bits()}
	case n.Op.IsUndef():
		return source{kind: isUndefined}
	case !n.Op.IsLeaf():
		w.fail(w.origin, "its operand %s has no value at this point of the block", w.nodeName(v.Node()))
	}
	return source{kind: isLeaf, bits: int64(v.Node())}
}

func (w *worker) beginRun() uint32 {
	w.firstLocal = reg(len(w.out.regs))
	w.specials, w.terminator = w.specials[:0], -1
	w.resetFlags()
	return uint32(len(w.out.instrs))
}

func (w *worker) emitBlock(b *block) {
	start := w.beginRun()
	if w.hasPrologue {
		w.emitPrologue()
	}
	w.deferred = w.deferred[:0]
	for _, id := range slices.Backward(w.needed) {
		if n := w.f.Node(id); w.endsBlock(id, n) {
			w.deferred = append(w.deferred, id)
		} else {
			w.emitSourceNode(id, n)
		}
	}
	for _, id := range w.deferred {
		w.emitSourceNode(id, w.f.Node(id))
		if last := len(w.out.instrs) - 1; w.terminator >= 0 && w.s.table.Instructions[w.out.instrs[last].opcode].Properties&table.Terminator == 0 {
			w.fail(id, "it needs an instruction after the block's first terminator")
		}
	}
	end := uint32(len(w.out.instrs))
	split := end
	if w.terminator >= 0 {
		split = uint32(w.terminator)
	}
	b.body, b.terminators = table.Span[instr]{Start: start, End: w.dropUnusedSaves(start, split)}, table.Span[instr]{Start: split, End: end}
}

// endsBlock reports whether a node is a terminator, or copies the result of one.
func (w *worker) endsBlock(id dag.NodeID, n *dag.Node) bool {
	if rule := w.states[id].rule; rule != 0 && w.s.table.Rules[rule-1].Properties&table.Terminator != 0 {
		return true
	}
	if len(w.deferred) == 0 {
		return false
	}
	if n.Op == dag.CopyToReg {
		return slices.Contains(w.deferred, w.f.Operand(n, 2).Node())
	}
	if hasChain(n) && slices.Contains(w.deferred, w.f.Operand(n, 0).Node()) {
		w.fail(id, "its chain puts it after the end of its block")
	}
	return false
}

// emitPrologue emits the nodes that set the active lanes, ahead of the pure nodes that happen to
// be written before them.
func (w *worker) emitPrologue() {
	for _, id := range slices.Backward(w.needed) {
		rule := w.states[id].rule
		if rule == 0 || w.s.table.Rules[rule-1].Properties&table.Prologue == 0 {
			continue
		}
		n := w.f.Node(id)
		pending := func(v dag.Value) bool { return w.f.Def(v).Op > dag.EntryToken && w.states[v.Node()].marks&emitted == 0 }
		if !slices.ContainsFunc(w.f.Operands(n), pending) {
			w.emitSourceNode(id, n)
		}
	}
}

func (w *worker) emitSourceNode(id dag.NodeID, n *dag.Node) {
	w.origin, w.rule = id, 0
	switch {
	case w.states[id].marks&emitted != 0:
	case n.Op == dag.CopyToReg:
		w.emitCopyTo(n)
	case n.Op == dag.CopyFromReg:
		w.emitCopyFromPhysical(id, n)
	default:
		w.emitNode(id, n)
		if n.Flags&dag.Escapes != 0 {
			w.keepResults(id, n)
		}
	}
}

// keepResults puts in registers the results that leave the graph with no node to take them.
func (w *worker) keepResults(id dag.NodeID, n *dag.Node) {
	for i, p := range w.states[id].places {
		if p < 0 && n.Uses(i) > 0 {
			p = place(w.inClass(w.specials[^p], w.classOfType(Scalar, n.Types[i])))
		}
		if p > 0 && n.Uses(i) > 0 {
			w.out.loose = append(w.out.loose, looseResult{id.Value(i), reg(p)})
		}
	}
}

// frame is what the emits of one rule can refer to.
type frame struct {
	node     *dag.Node
	captures []Binding
	memory   dag.NodeID
	vector   bool
	only     source // the one capture of a conversion
}

func (w *worker) emitNode(id dag.NodeID, n *dag.Node) {
	t, state := w.s.table, &w.states[id]
	rule := &t.Rules[state.rule-1]
	fr := frame{node: n, captures: w.captures[state.captures:][:rule.Captures.Len()], memory: id, vector: state.marks&inVector != 0}
	if state.marks&grew != 0 || id >= w.firstNew {
		w.emitAdded(fr.captures)
	}
	if rule.Folds {
		fr.memory = dag.NodeID(fr.captures[0].payload())
	}
	w.rule = state.rule
	emits := t.Emits.At(rule.Emits)
	for i := range emits {
		e, home := &emits[i], reg(0)
		last := i == len(emits)-1
		if last && rule.Results[0] == (table.Arg{Kind: table.TempArg, Value: int32(i)}) {
			home = reg(state.places[0])
		}
		if e.Kind != table.EmitInstruction {
			w.temps[i][0] = w.shuffle(e, &fr, home)
			continue
		}
		var flags dag.Flags
		if last {
			// The root's promise not to wrap says nothing about an instruction that does more.
			if flags = n.Flags & floatFlags; len(emits) == 1 && rule.Steps.Len() == int(rule.Filtered) {
				flags |= n.Flags & wrapFlags
			}
		}
		w.instruction(e, &fr, home, flags, &w.temps[i])
	}
	for i, result := range rule.Results {
		if result.Kind != table.NoArg {
			state.places[i] = w.placeOf(w.argSource(result, &fr))
		}
	}
	state.marks |= emitted
}

// emitAdded emits the nodes among the captures that rules added to the graph.
func (w *worker) emitAdded(captures []Binding) {
	emit := func(v dag.Value) {
		if id := v.Node(); id >= w.firstNew && w.states[id].marks&(needed|emitted) == needed {
			w.emitNode(id, w.f.Node(id))
		}
	}
	for _, b := range captures {
		switch b.kind() {
		case valueBinding:
			emit(b.value())
		case restBinding:
			for _, v := range w.rest(b) {
				emit(v)
			}
		}
	}
}

func (w *worker) argSource(arg table.Arg, fr *frame) source {
	switch arg.Kind {
	case table.CaptureArg:
		if fr.captures == nil {
			return fr.only
		}
		switch b := fr.captures[arg.Value]; b.kind() {
		case valueBinding:
			return w.sourceOf(b.value())
		case immBinding:
			return source{kind: isConstant, bits: b.payload()}
		case encodedBinding:
			return source{kind: isEncoded, bits: b.payload()}
		case registerBinding:
			return source{kind: inFixed, bits: b.payload()}
		}
		w.fail(w.origin, "its rule uses variable_ops where one value is needed")
	case table.TempArg:
		return w.temps[arg.Value][arg.Result&1]
	case table.IntArg:
		return source{kind: isConstant, bits: w.s.table.Ints[arg.Value]}
	case table.RegisterArg:
		return source{kind: inFixed, bits: int64(arg.Value)}
	}
	return source{kind: isUndefined}
}

// appendSources appends the source of each argument, spreading variable_ops.
func (w *worker) appendSources(sources []source, args []table.Arg, fr *frame) []source {
	for _, arg := range args {
		if arg.Kind == table.CaptureArg && fr.captures[arg.Value].kind() == restBinding {
			for _, v := range w.rest(fr.captures[arg.Value]) {
				sources = append(sources, w.sourceOf(v))
			}
		} else {
			sources = append(sources, w.argSource(arg, fr))
		}
	}
	return sources
}

// newReg returns a register of the class for a new value: home, if that can take it.
func (w *worker) newReg(class table.ClassID, home reg) reg {
	if home != 0 && w.claim(home, class) {
		return home
	}
	w.out.regs = append(w.out.regs, regInfo{class: class})
	return reg(len(w.out.regs) - 1)
}

// generic emits one of the instructions that every target has.
func (w *worker) generic(opcode table.InstructionID, operands ...operand) {
	first := len(w.out.operands)
	w.out.operands = append(w.out.operands, operands...)
	w.finishGeneric(opcode, first)
}

// finishGeneric emits a generic instruction whose operands are those from first on.
func (w *worker) finishGeneric(opcode table.InstructionID, first int) {
	w.out.operands[first].role = result
	w.out.instrs = append(w.out.instrs, instr{opcode: opcode, rule: w.rule, count: uint16(len(w.out.operands) - first),
		first: uint32(first), node: w.origin, memoryNode: noNode})
}

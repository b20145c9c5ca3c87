package isel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// emitter is the state of the block being emitted.
type emitter struct {
	needed     []dag.NodeID     // last first
	deferred   []dag.NodeID     // the terminators, and the copies of their results
	atEnd      bool             // the deferred nodes are being emitted
	properties table.Properties // of all the block's instructions together

	origin     dag.NodeID // the source node that instructions are attributed to
	rule       ruleRef
	firstLocal machine.Reg // registers from this one on were made in this block
	terminator int         // the index of the block's first terminator, or -1

	temps      [table.MaxEmits][2]source
	specials   []source // the sources that a place cannot encode
	parts      []source // of a Concat
	constants  [64]constantCopy
	copies     []machine.Reg // by register: the same value in another class; valid only in the block that made it
	edgeCopies []edgeCopy

	nextArgument [Vector + 1]int // by bank; as a local it would escape to the heap
	flagState
}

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
	switch state := &w.states[v.Node()]; {
	case state.op == dag.Constant:
		return source{kind: isConstant, bits: w.f.Def(v).Bits()}
	case state.op == dag.Undef:
		return source{kind: isUndefined}
	case state.op.IsLeaf():
		return source{kind: isLeaf, bits: int64(v.Node())}
	case state.marks&emitted != 0 && state.places[v&1] > 0:
		return regSource(machine.Reg(state.places[v&1]))
	case state.marks&emitted != 0 && state.places[v&1] < 0:
		return w.specials[^state.places[v&1]]
	}
	w.fail(w.origin, "its operand %s has no value at this point of the block", w.nodeName(v.Node()))
	return source{}
}

// setResult records where a node's first result is, and that the node has been emitted.
func (w *worker) setResult(state *nodeState, s source) {
	state.marks |= emitted
	if s.kind == inRegister {
		state.places[0], state.class = place(s.reg), w.out.Regs[s.reg].Class
	} else if s.kind != noSource {
		state.places[0] = w.placeOf(s)
	}
}

func (w *worker) beginRun() uint32 {
	w.firstLocal = machine.Reg(len(w.out.Regs))
	w.specials, w.terminator = w.specials[:0], -1
	w.resetFlags()
	return uint32(len(w.out.Instrs))
}

func (w *worker) emitBlock(b dag.BlockID) {
	start := w.beginRun()
	w.deferred, w.atEnd = w.deferred[:0], false
	if w.properties&table.Prologue != 0 {
		w.emitPrologue()
	}
	w.emitAll(w.needed)
	w.atEnd = true
	for i, id := range w.deferred {
		w.emitAll(w.deferred[i : i+1])
		if last := len(w.out.Instrs) - 1; w.terminator >= 0 && w.s.table.Instructions[w.out.Instrs[last].Op].Properties&table.Terminator == 0 {
			w.fail(id, "it needs an instruction after the block's first terminator")
		}
	}
	if w.terminator >= 0 {
		w.terminators[b] = uint32(len(w.out.Instrs) - w.terminator)
	}
	w.dropUnusedSaves(start)
	w.out.Blocks[b].Body = w.since(start)
}

// since returns the instructions from start on.
func (w *worker) since(start uint32) machine.Span[machine.Instr] {
	return machine.Span[machine.Instr]{Start: start, End: uint32(len(w.out.Instrs))}
}

// followsTerminator reports whether a node copies the result of a terminator.
func (w *worker) followsTerminator(id dag.NodeID, n *dag.Node) bool {
	if n.Op == dag.CopyToReg {
		return slices.Contains(w.deferred, w.f.Operand(n, 2).Node())
	}
	if n.HasChain() && slices.Contains(w.deferred, w.f.Operand(n, 0).Node()) {
		w.fail(id, "its chain puts it after the end of its block")
	}
	return false
}

// emitPrologue emits the nodes that set the active lanes, ahead of the pure nodes that happen to
// be written before them.
func (w *worker) emitPrologue() {
	for i, id := range slices.Backward(w.needed) {
		rule := w.states[id].rule
		if rule == 0 || w.s.byRule[rule-1].properties&table.Prologue == 0 {
			continue
		}
		n := w.f.Node(id)
		pending := func(v dag.Value) bool { return w.f.Def(v).Op > dag.EntryToken && w.states[v.Node()].marks&emitted == 0 }
		if !slices.ContainsFunc(w.f.Operands(n), pending) {
			w.emitAll(w.needed[i : i+1])
		}
	}
}

// emitAll emits source nodes, from the last in the list to the first. It sets aside those that
// belong at the end of the block.
func (w *worker) emitAll(ids []dag.NodeID) {
	for i := len(ids) - 1; i >= 0; i-- {
		id := ids[i]
		n, state := &w.nodes[id], &w.states[id]
		w.origin, w.rule = id, state.rule
		var p *program
		if state.rule != 0 {
			p = &w.s.byRule[state.rule-1]
		}
		switch {
		case state.marks&emitted != 0:
			continue
		case (p != nil && p.properties&table.Terminator != 0 || len(w.deferred) > 0 && !w.atEnd && w.followsTerminator(id, n)) && !w.atEnd:
			w.deferred = append(w.deferred, id)
			continue
		case p != nil:
			w.emitNode(id, n, p)
		case n.Op == dag.CopyToReg:
			w.emitCopyTo(n)
		default:
			w.emitCopyFromPhysical(id, n)
		}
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
			w.result.loose = append(w.result.loose, looseResult{id.Value(i), machine.Reg(p)})
		}
	}
}

// frame is what the emits of one rule can refer to.
type frame struct {
	node     *dag.Node
	operands []dag.Value // of a plain node
	captures []Binding   // of any other; nil for a conversion
	memory   dag.NodeID
	vector   bool
	second   source // the input of a conversion; then the second result of the last instruction
}

// instrFlagsOf returns the flags of a node's last instruction. Only a constrained node, which has
// a chain, may raise floating-point exceptions.
func instrFlagsOf(n *dag.Node, keeps machine.Flags) machine.Flags {
	if n.HasChain() {
		return machine.Flags(n.Flags) & (keeps | machine.NoFPExcept)
	}
	return machine.Flags(n.Flags)&keeps | machine.NoFPExcept
}

func (w *worker) emitNode(id dag.NodeID, n *dag.Node, p *program) {
	state := &w.states[id]
	if state.marks&plain != 0 && id < w.firstNew {
		if p.plain.layout != nil && len(p.plain.layout.extra) == 0 {
			var fr frame // a literal would be built aside and copied
			fr.node, fr.operands, fr.memory = n, w.valueOperands(n), id
			w.setResult(state, w.instruction(&p.plain, &fr, machine.Reg(state.places[0]), instrFlagsOf(n, p.keeps)))
			return
		}
		if p.alias != 0 {
			w.setResult(state, w.sourceOf(w.valueOperands(n)[p.alias-1]))
			return
		}
	}
	t := w.s.table
	rule := &t.Rules[state.rule-1]
	var fr frame
	fr.node, fr.captures, fr.memory, fr.vector = n, w.capturesOf(id), id, state.marks&inVector != 0
	if state.marks&grew != 0 || id >= w.firstNew {
		w.emitAdded(fr.captures)
		w.rule = state.rule
	}
	if rule.Folds {
		fr.memory = dag.NodeID(fr.captures[0].payload())
	}
	for at := rule.Emits.Start; at < rule.Emits.End; at++ {
		i, home, keeps := at-rule.Emits.Start, machine.Reg(0), machine.Flags(0)
		if at+1 == rule.Emits.End {
			if keeps = p.keeps; rule.Results[0] == (table.Arg{Kind: table.TempArg, Value: int32(i)}) {
				home = machine.Reg(state.places[0])
			}
		}
		if a := &w.s.actions[at]; a.layout != nil {
			made := w.instruction(a, &fr, home, instrFlagsOf(n, keeps))
			w.temps[i%table.MaxEmits] = [2]source{made, fr.second}
		} else {
			w.temps[i%table.MaxEmits][0] = w.shuffle(&t.Emits[at], &fr, home)
		}
	}
	var first source
	if rule.Results[0].Kind != table.NoArg {
		first = w.argSource(rule.Results[0], &fr)
	}
	if w.setResult(state, first); rule.Results[1].Kind != table.NoArg {
		state.places[1] = w.placeOf(w.argSource(rule.Results[1], &fr))
	}
}

// emitAdded emits the nodes among the captures that rules added to the graph.
func (w *worker) emitAdded(captures []Binding) {
	for _, b := range captures {
		if b.kind() == valueBinding {
			w.emitIfAdded(b.value().Node())
		} else if b.kind() == restBinding {
			for _, v := range w.rest(b) {
				w.emitIfAdded(v.Node())
			}
		}
	}
}

func (w *worker) emitIfAdded(id dag.NodeID) {
	if id >= w.firstNew && w.states[id].marks&(settled|emitted) == 0 {
		w.emitNode(id, w.f.Node(id), &w.s.byRule[w.states[id].rule-1])
	}
}

func (w *worker) argSource(arg table.Arg, fr *frame) source {
	switch arg.Kind {
	case operandArg:
		return w.sourceOf(fr.operands[arg.Value])
	case table.CaptureArg:
		if fr.captures == nil {
			return fr.second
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
	case table.FieldArg:
		return source{kind: isConstant, bits: int64(arg.Value)}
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
func (w *worker) newReg(class table.ClassID, home machine.Reg) machine.Reg {
	if home != 0 && w.claim(home, class) {
		return home
	}
	return w.out.NewReg(class)
}

// generic emits one of the instructions that every target has.
func (w *worker) generic(opcode table.InstructionID, operands ...machine.Operand) {
	first := len(w.out.Operands)
	w.out.Operands = append(w.out.Operands, operands...)
	w.finishGeneric(opcode, first)
}

// finishGeneric emits a generic instruction whose operands are those from first on.
func (w *worker) finishGeneric(opcode table.InstructionID, first int) {
	w.out.Operands[first].Role = machine.Result
	w.addInstr(opcode, first, len(w.out.Operands)-first)
}

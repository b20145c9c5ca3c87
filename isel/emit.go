package isel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// emitter is the state of the block being emitted.
type emitter struct {
	needed        []dag.NodeID     // last first
	deferred      []dag.NodeID     // the terminators, and the copies of their results
	properties    table.Properties // of all the block's instructions together
	lanesMayLeave bool             // the block is in a loop that lanes might leave at different times

	origin      dag.NodeID // the source node that instructions are attributed to
	rule        ruleRef
	firstLocal  machine.Reg // registers from this one on were made in this block
	terminator  int         // the index of the block's first terminator, or -1
	terminators []uint32    // by block: how many instructions end it

	specials   []source      // the sources that a place cannot encode
	parts      []source      // of a Concat
	copies     []machine.Reg // by register: the same value in another class; valid only in the block that made it
	edgeCopies []edgeCopy
	flagState
	temps     [table.MaxEmits][2]source
	constants [1 << constantBits]constantCopy
}

func (w *worker) resetEmitter() {
	w.terminators = cleared(w.terminators, len(w.f.Blocks), 0)
	w.copies = w.copies[:0]
	w.loadsFlagFromMask, w.branchesOnRegister = false, false
	clear(w.constants[:])
}

// beginRun starts a run of instructions that shares no copy or constant with those before it.
func (w *worker) beginRun() (start uint32) {
	w.firstLocal = machine.Reg(len(w.out.Regs))
	w.specials, w.terminator = w.specials[:0], -1
	w.resetFlags()
	return uint32(len(w.out.Instrs))
}

// since returns the instructions from start on.
func (w *worker) since(start uint32) machine.Span[machine.Instr] {
	return machine.Span[machine.Instr]{Start: start, End: uint32(len(w.out.Instrs))}
}

func (w *worker) emitBlock(b dag.BlockID) {
	start := w.beginRun()
	w.deferred = w.deferred[:0]
	if w.properties&table.Prologue != 0 {
		w.emitPrologue()
	}
	for _, id := range slices.Backward(w.needed) {
		switch state := &w.states[id]; {
		case state.marks&emitted != 0:
		case w.s.programs[state.rule].properties&table.Terminator != 0, len(w.deferred) > 0 && w.followsTerminator(id):
			w.deferred = append(w.deferred, id)
		default:
			w.emit(id, &w.nodes[id])
		}
	}
	w.emitTerminators(b)
	w.dropUnusedSaves(start)
	w.out.Blocks[b].Body = w.since(start)
}

// emitPrologue emits the nodes that set the active lanes, ahead of the pure nodes that happen to
// be written before them.
func (w *worker) emitPrologue() {
	isPending := func(v dag.Value) bool {
		return w.f.Def(v).Op > dag.EntryToken && w.states[v.Node()].marks&emitted == 0
	}
	for _, id := range slices.Backward(w.needed) {
		properties, n := w.s.programs[w.states[id].rule].properties, &w.nodes[id]
		opensBlock := properties&(table.Prologue|table.Terminator) == table.Prologue
		if opensBlock && !slices.ContainsFunc(w.f.Operands(n), isPending) {
			w.emit(id, n)
		}
	}
}

// followsTerminator reports whether a node copies the result of a terminator.
func (w *worker) followsTerminator(id dag.NodeID) bool {
	n := &w.nodes[id]
	if n.Op == dag.CopyToReg {
		return slices.Contains(w.deferred, w.f.Operand(n, 2).Node())
	}
	if n.HasChain() && slices.Contains(w.deferred, w.f.Operand(n, 0).Node()) {
		w.fail(id, "its chain puts it after the end of its block")
	}
	return false
}

func (w *worker) emitTerminators(b dag.BlockID) {
	for _, id := range w.deferred {
		w.emit(id, &w.nodes[id])
		if w.terminator >= 0 && w.s.table.Instructions[w.lastInstr().Op].Properties&table.Terminator == 0 {
			w.fail(id, "it needs an instruction after the block's first terminator")
		}
	}
	if w.terminator >= 0 {
		w.terminators[b] = uint32(len(w.out.Instrs) - w.terminator)
	}
}

func (w *worker) lastInstr() *machine.Instr { return &w.out.Instrs[len(w.out.Instrs)-1] }

// emit emits a node, after those that its rule added.
func (w *worker) emit(id dag.NodeID, n *dag.Node) {
	if id < w.firstNew {
		w.origin = id
	}
	state := &w.states[id]
	w.rule = state.rule
	switch {
	case state.marks&plain != 0:
		w.emitPlain(id, n, state)
	case state.rule != 0:
		w.emitRule(id, n, state)
	case n.Op == dag.CopyToReg:
		w.emitWrite(n)
	default:
		w.emitPhysicalRead(n, state)
	}
	state.marks |= emitted
	if n.Flags&dag.Escapes != 0 {
		w.keepResults(id, n)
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

// flagsOf returns the flags of an instruction for a node. Only a constrained node, which has a
// chain, may raise floating-point exceptions.
func flagsOf(n *dag.Node, marks nodeMarks, keeps machine.Flags) machine.Flags {
	flags := machine.Flags(n.Flags) & (keeps | machine.NoFPExcept)
	if marks&chained == 0 {
		flags |= machine.NoFPExcept
	}
	return flags
}

func (w *worker) emitPlain(id dag.NodeID, n *dag.Node, state *nodeState) {
	p, operands := &w.s.programs[state.rule], w.f.Operands(n)
	if state.marks&chained != 0 && len(operands) > 0 {
		operands = operands[1:]
	}
	var captures [table.FilteredOperands]Binding
	for i, v := range operands[:min(len(operands), len(captures))] {
		captures[i] = Val(v)
	}
	if id >= w.firstNew {
		for _, i := range p.inputs[:p.numInputs] {
			w.emitIfAdded(operands[i].Node())
		}
		w.rule = state.rule
	}
	if p.alias != 0 {
		state.places[0] = w.placeOf(w.sourceOf(operands[p.alias-1]))
		return
	}
	var fr frame // a literal would be built aside and copied
	fr.node, fr.captures, fr.memory = n, captures[:], id
	made := w.instruction(&p.plain, &fr, machine.Reg(state.places[0]), flagsOf(n, state.marks, p.keeps))
	state.places[0] = w.placeOf(made)
}

func (w *worker) emitRule(id dag.NodeID, n *dag.Node, state *nodeState) {
	p, rule := &w.s.programs[state.rule], &w.s.table.Rules[state.rule-1]
	var fr frame
	fr.node, fr.captures, fr.memory, fr.marks = n, w.capturesOf(id), id, state.marks
	if state.marks&grew != 0 || id >= w.firstNew {
		w.emitAdded(fr.captures)
		w.rule = state.rule
	}
	if p.folds {
		fr.memory = dag.NodeID(fr.captures[0].payload())
	}
	for at := rule.Emits.Start; at < rule.Emits.End; at++ {
		i, home, keeps := at-rule.Emits.Start, machine.NoReg, machine.Flags(0)
		if at+1 == rule.Emits.End {
			keeps = p.keeps
			if rule.Results[0] == (table.Arg{Kind: table.TempArg, Value: int32(i)}) {
				home = machine.Reg(state.places[0])
			}
		}
		temps := &w.temps[i%table.MaxEmits]
		if a := &w.s.actions[at]; a.layout != nil {
			temps[0] = w.instruction(a, &fr, home, flagsOf(n, state.marks, keeps))
			temps[1] = fr.second
		} else {
			temps[0] = w.shuffle(&w.s.table.Emits[at], &fr, home)
		}
	}
	for i := range rule.Results {
		if result := rule.Results[i]; result.Kind != table.NoArg {
			state.places[i] = w.placeOf(w.argSource(result, &fr))
		}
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
	if id >= w.firstNew && w.states[id].marks&(needed|emitted) == needed {
		w.emit(id, w.f.Node(id))
	}
}

// newReg returns a register of the class for a new value: home, if that can take it.
func (w *worker) newReg(class table.ClassID, home machine.Reg) machine.Reg {
	if home != machine.NoReg && w.claim(home, class) {
		return home
	}
	return w.out.NewReg(class)
}

// addInstr appends an instruction whose operands start at first. It sets the fields in place,
// since copying a struct that was just written field by field stalls the processor.
func (w *worker) addInstr(opcode machine.Opcode, first, count int) *machine.Instr {
	w.out.Instrs = append(w.out.Instrs, machine.Instr{})
	in := w.lastInstr()
	in.Op, in.Rule, in.Node = opcode, w.rule, w.origin
	in.First, in.Count = uint32(first), uint16(count)
	return in
}

// generic emits one of the instructions that every target has.
func (w *worker) generic(opcode machine.Opcode, result machine.Operand, inputs ...machine.Operand) {
	first := len(w.out.Operands)
	w.out.Operands = append(w.out.Operands, result.As(machine.Result))
	w.out.Operands = append(w.out.Operands, inputs...)
	w.addInstr(opcode, first, 1+len(inputs))
}

// emitCopy emits a COPY.
func (w *worker) emitCopy(to, from machine.Operand) {
	first := len(w.out.Operands)
	w.out.Operands = append(w.out.Operands, to.As(machine.Result), from)
	w.addInstr(table.Copy, first, 2)
}

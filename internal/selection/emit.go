package selection

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

// emitter is the state of the block being emitted.
type emitter struct {
	openers       []dag.NodeID // the nodes that set the active lanes, last first
	deferred      []dag.NodeID // the terminators, and the copies of their results
	lanesMayLeave bool         // the block is in a loop that lanes might leave at different times

	origin      dag.NodeID // the source node that instructions are attributed to
	current     dag.NodeID // the node being emitted: that one, or one that rules added for it
	rule        machine.RuleRef
	second      source      // the second result of the last instruction that had one
	converted   source      // the input of the conversion being emitted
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

func (w *Worker) resetEmitter() {
	w.terminators = reuse.ClearedWithRoom(w.terminators, len(w.f.Blocks), 0)
	w.copies = w.copies[:0]
	w.loadsFlagFromMask, w.branchesOnRegister = false, false
	clear(w.constants[:])
}

// beginRun starts a run of instructions that shares no copy or constant with those before it.
func (w *Worker) beginRun() (start uint32) {
	w.firstLocal = machine.Reg(len(w.out.Regs))
	w.specials, w.terminator = w.specials[:0], -1
	w.resetFlags()
	return uint32(len(w.out.Instrs))
}

// since returns the instructions from start on.
func (w *Worker) since(start uint32) machine.Span[machine.Instr] {
	return machine.Span[machine.Instr]{Start: start, End: uint32(len(w.out.Instrs))}
}

func (w *Worker) emitBlock(b dag.BlockID) {
	start := w.beginRun()
	w.deferred = w.deferred[:0]
	w.emitPrologue()
	w.emitNeeded(w.survey.innerOf(b))
	w.emitTerminators(b)
	w.dropUnusedSaves(start)
	w.out.Blocks[b].Body = w.since(start)
}

// emitPrologue emits the nodes that set the active lanes. They hold for their whole block, wherever they
// are written or chained, unless the block computes their operands.
func (w *Worker) emitPrologue() {
	isPending := func(v dag.Value) bool {
		return w.f.Def(v).Op > dag.EntryToken && w.f.Type(v) != dag.Chain && w.states[v.Node()].marks&emitted == 0
	}
	for _, id := range slices.Backward(w.openers) {
		if !slices.ContainsFunc(w.f.Operands(&w.nodes[id]), isPending) {
			w.emit(id)
		}
	}
}

// followsTerminator reports whether a node copies the result of a terminator.
func (w *Worker) followsTerminator(id dag.NodeID) bool {
	n := &w.nodes[id]
	if n.Op == dag.CopyToReg {
		return slices.Contains(w.deferred, w.f.Operand(n, 2).Node())
	}
	if n.HasChain() && slices.Contains(w.deferred, w.f.Operand(n, 0).Node()) {
		w.fail(id, "its chain puts it after the end of its block")
	}
	return false
}

func (w *Worker) emitTerminators(b dag.BlockID) {
	for _, id := range w.deferred {
		w.emit(id)
		if w.terminator >= 0 && w.s.table.Instructions[w.lastInstr().Op].Properties&table.Terminator == 0 {
			w.fail(id, "it needs an instruction after the block's first terminator")
		}
	}
	if w.terminator >= 0 {
		w.terminators[b] = uint32(len(w.out.Instrs) - w.terminator)
	}
}

func (w *Worker) lastInstr() *machine.Instr { return &w.out.Instrs[len(w.out.Instrs)-1] }

// emitNeeded emits the block's nodes in order, but sets aside those that belong at its end.
func (w *Worker) emitNeeded(ids []dag.NodeID) {
	for _, id := range ids {
		state := &w.states[uint32(id)]
		if !state.isDue() {
			continue
		}
		p := &w.programs[state.rule]
		w.origin, w.current, w.rule = id, id, p.rule
		if state.marks&(inFull|chained) != 0 || p.way != onOperands || p.isTerminator {
			w.emitNode(&w.nodes[id], p, state)
			continue
		}
		// This is emitNode, less all that most nodes do not need.
		state.setEmitted()
		flags := flagsOf(&w.nodes[id], 0, p.keeps)
		state.places[0] = w.instruction(p.single, w.operandsAsCaptures(state), machine.Reg(state.places[0]), flags)
	}
}

// emitNode emits the current node of the source, or sets it aside.
func (w *Worker) emitNode(n *dag.Node, p *program, state *nodeState) {
	switch id := w.current; {
	case p.isTerminator || len(w.deferred) > 0 && w.followsTerminator(id):
		w.deferred = append(w.deferred, id)
	case state.marks&inFull != 0:
		w.emit(id)
	default:
		w.emitByWay(n, p, state)
	}
}

// emitByWay emits the current node, whose operands have been emitted.
func (w *Worker) emitByWay(n *dag.Node, p *program, state *nodeState) {
	home, flags := machine.Reg(state.places[0]), flagsOf(n, state.marks, p.keeps)
	switch p.way {
	case onCaptures:
		state.places[0] = w.instruction(p.single, w.capturesFrom(state.captures), home, flags)
	case onOperands:
		state.places[0] = w.instruction(p.single, w.operandsAsCaptures(state), home, flags)
	case asOperand:
		state.places[0] = w.placeOfValue(state.operands[p.alias])
	case byEmits:
		w.emitOther(n, p, state)
	}
	state.setEmitted()
}

// operandsAsCaptures puts a plain node's operands in the slots, which matching is done with.
func (w *Worker) operandsAsCaptures(state *nodeState) *bindings {
	operands := &state.operands
	w.slots[0], w.slots[1], w.slots[2] = isel.Val(operands[0]), isel.Val(operands[1]), isel.Val(operands[2])
	return &w.slots
}

// emit emits a node, after those that its rule added.
func (w *Worker) emit(id dag.NodeID) {
	n, state := w.f.Node(id), &w.states[id]
	if id < w.firstNew {
		w.origin = id
	}
	if state.marks&inFull != 0 || id >= w.firstNew {
		w.emitAdded(id)
	}
	p := &w.programs[state.rule]
	w.current, w.rule = id, p.rule
	w.emitByWay(n, p, state)
	if n.Flags&dag.Escapes != 0 {
		w.keepResults(id, n)
	}
}

// placeOfValue returns the place of a value that another node has as its own result too.
func (w *Worker) placeOfValue(v dag.Value) place {
	if state := &w.states[v.Node()]; state.marks&emitted != 0 && state.places[v&1] != 0 {
		return state.places[v&1]
	}
	return w.placeOf(w.sourceOf(v))
}

// emitOther emits a node that has no rule, or whose rule is not one instruction.
func (w *Worker) emitOther(n *dag.Node, p *program, state *nodeState) {
	switch n.Op {
	case dag.CopyToReg:
		w.emitWrite(w.registerIn(state), state.operands[1])
	case dag.CopyFromReg:
		w.emitPhysicalRead(n, state)
	case dag.InlineAsm:
		w.emitAssembly(n)
	default:
		w.emitRule(n, p, state)
	}
}

// keepResults puts in registers the results that leave the graph with no node to take them.
func (w *Worker) keepResults(id dag.NodeID, n *dag.Node) {
	for i, p := range w.states[id].places {
		if p < 0 && n.Uses(i) > 0 {
			p = place(w.inClass(w.specials[^p], w.classOfType(table.Scalar, n.Types[i])))
		}
		if p > 0 && n.Uses(i) > 0 {
			w.result.Loose = append(w.result.Loose, backstage.LooseResult{Value: id.Value(i), Reg: machine.Reg(p)})
		}
	}
}

// flagsOf returns the flags of an instruction for a node. Only a constrained node, which has a
// chain, may raise floating-point exceptions.
func flagsOf(n *dag.Node, marks nodeMarks, keeps machine.Flags) machine.Flags {
	return machine.Flags(n.Flags)&(keeps|machine.NoFPExcept) | keepIf(marks&chained == 0, machine.NoFPExcept)
}

func (w *Worker) emitRule(n *dag.Node, p *program, state *nodeState) {
	rule, captures := w.ruleOf(p), w.capturesFrom(state.captures)
	for i, a := range p.actions {
		home, keeps := machine.NoReg, machine.Flags(0)
		if i+1 == len(p.actions) {
			keeps = p.keeps
			if rule.Results[0] == (table.Arg{Kind: table.TempArg, Value: int32(i)}) {
				home = machine.Reg(state.places[0])
			}
		}
		temps := &w.temps[i%table.MaxEmits]
		if a != nil {
			temps[0] = w.sourceAt(w.instruction(a, captures, home, flagsOf(n, state.marks, keeps)))
			temps[1] = w.second
		} else {
			temps[0] = w.shuffle(&w.s.table.Emits.At(rule.Emits)[i], captures, home)
		}
	}
	state.places[0] = 0
	for i := range rule.Results {
		if result := rule.Results[i]; result.Kind != table.NoArg {
			state.places[i] = w.placeOf(w.argSource(result, captures))
		}
	}
}

// emitAdded emits the nodes that rules added to the graph, and that a node's rule takes.
func (w *Worker) emitAdded(id dag.NodeID) {
	if state := &w.states[id]; state.marks&plain != 0 {
		p := &w.programs[state.rule]
		for _, i := range p.inputs[:p.numInputs] {
			w.emitIfAdded(state.operands[i].Node())
		}
		return
	}
	for _, b := range w.capturesOf(id) {
		if kindOf(b) == valueBinding {
			w.emitIfAdded(valueOf(b).Node())
		} else if kindOf(b) == restBinding {
			for _, v := range w.rest(b) {
				w.emitIfAdded(v.Node())
			}
		}
	}
}

func (w *Worker) emitIfAdded(id dag.NodeID) {
	if id >= w.firstNew && w.states[id].isDue() {
		w.emit(id)
	}
}

// newReg returns a register of the class for a new value: home, if that can take it.
func (w *Worker) newReg(class table.ClassID, home machine.Reg) machine.Reg {
	if home != machine.NoReg && w.claim(home, class) {
		return home
	}
	return w.out.NewReg(class)
}

// addInstr appends an instruction whose operands start at first. It sets the fields in place,
// since copying a struct that was just written field by field stalls the processor.
func (w *Worker) addInstr(opcode machine.Opcode, first, count int) *machine.Instr {
	out := &w.out
	at := len(out.Instrs)
	out.Instrs = append(out.Instrs, machine.Instr{})
	in := &out.Instrs[at]
	in.Op, in.Rule, in.Node = opcode, w.rule, w.origin
	in.First, in.Count = uint32(first), uint16(count)
	return in
}

// generic emits one of the instructions that every target has.
func (w *Worker) generic(opcode machine.Opcode, result machine.Operand, inputs ...machine.Operand) {
	first := len(w.out.Operands)
	w.out.Operands = append(w.out.Operands, result.As(machine.Result))
	w.out.Operands = append(w.out.Operands, inputs...)
	w.addInstr(opcode, first, 1+len(inputs))
}

// emitCopy emits a COPY.
func (w *Worker) emitCopy(to, from machine.Operand) {
	first := len(w.out.Operands)
	w.out.Operands = append(w.out.Operands, to.As(machine.Result), from)
	w.addInstr(table.Copy, first, 2)
}
